package cli

import (
	"context"
	"errors"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/queries/answer/basis"
	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/terminal"
	"github.com/fleetline/fleetline/services/server/api"
)

func basisOf(ctx context.Context, c *client.Client, path string, query url.Values) (rests basis.Basis, err error) {
	err = c.Get(ctx, path, query, &rests)
	return rests, err
}

func tellEach(cmd *cobra.Command, sentences []string) {
	for _, sentence := range sentences {
		tell(cmd, "%s", terminal.Line(sentence))
	}
}

// tellEmpty says how far an empty answer holds, or fails if it holds for nothing.
func tellEmpty(cmd *cobra.Command, rests basis.Basis, calm string) error {
	if rests.CannotTell != "" {
		return command.CannotTell(rests.CannotTell)
	}
	tellEach(cmd, append([]string{calm}, rests.Covered...))
	return nil
}

// unrecorded returns the API's refusal if it means that Fleetline cannot tell.
func unrecorded(err error) (*api.Error, bool) {
	refusal, ok := errors.AsType[*api.Error](err)
	return refusal, ok && refusal.CannotTell
}

// printUnrecorded keeps stdout valid for a program that reads it when there is no object to tell of. It passes err on.
func printUnrecorded(cmd *cobra.Command, err error, format string, header [][]string) error {
	switch refusal, is := unrecorded(err); {
	case is && format == asJSON:
		return errors.Join(err, printJSON(cmd.OutOrStdout(), api.Failure{Error: refusal}))
	case is && format == asCSV:
		return errors.Join(err, printCSV(cmd.OutOrStdout(), header))
	}
	return err
}
