package monitor

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/internal/command"
)

// ProbeCommand is a health check for images that have no shell and no curl.
func ProbeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "probe URL",
		Short:   "Check a service's /healthz or /readyz, and exit with 0 if it is healthy",
		Example: "  fleetline probe http://" + ServeAddress + "/readyz",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := http.NewRequestWithContext(cmd.Context(), http.MethodGet, args[0], nil)
			if err != nil || request.URL.Host == "" {
				return command.Usagef("probe takes a URL like http://%s/readyz", ServeAddress)
			}
			// A new transport, since the usual one would go through the container's proxy.
			response, err := (&http.Client{Transport: &http.Transport{}, Timeout: 5 * time.Second}).Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				reason, err := io.ReadAll(io.LimitReader(response.Body, 1<<10))
				return errors.Join(fmt.Errorf("%s: %s", response.Status, strings.TrimSpace(string(reason))), err)
			}
			return nil
		},
	}
}
