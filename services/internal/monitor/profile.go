package monitor

import (
	"context"
	"net/http"
	"net/http/pprof"
	"sync"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/internal/command"
)

// Profiled gives a service the flag --pprof.
func Profiled(cmd *cobra.Command) *cobra.Command {
	var address Address
	cmd.Flags().Var(&address, "pprof", "serve Go's profiles at /debug/pprof/ on this loopback address")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if address == "" {
			return run(cmd, args)
		} else if !address.IsLoopback() {
			return command.Usagef("--pprof has no login, so it must be on loopback; reach a Pod's with kubectl port-forward")
		}
		listener, err := ListenAs("--pprof", address)
		if err != nil {
			return err
		}
		// The command line is left out, since it may hold a password.
		routes := http.NewServeMux()
		routes.HandleFunc("/debug/pprof/", pprof.Index)
		routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
		routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
		log := *zerolog.Ctx(cmd.Context())
		log.Info().Str("pprof", URL(listener)+"/debug/pprof/").Msg("serving profiles")
		ctx, stop := context.WithCancel(cmd.Context())
		var serving sync.WaitGroup
		defer serving.Wait()
		defer stop()
		serving.Go(func() { _ = Serve(ctx, listener, routes, 0, log) })
		return run(cmd, args)
	}
	return cmd
}
