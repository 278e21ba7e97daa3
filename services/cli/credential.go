package cli

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/credentials/authority"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/natsflags"
	"github.com/fleetline/fleetline/services/internal/timeflag"
)

// shipperSecret is what the shipper's chart mounts by default.
const shipperSecret = "fleetline-credential"

func credentialCommand() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Issue and revoke the credentials that clusters send their records with",
		Long: `Issue and revoke the credentials that clusters send their records with.
A cluster's credential can publish only as that cluster, and can read nothing.
The authority is the set of keys that signs every credential and server certificate.`,
	}
	cmd.AddCommand(initCommand(), issueCommand(), revokeCommand(), listCredentialsCommand())
	var verbs []string
	for _, child := range cmd.Commands() {
		verbs = append(verbs, child.Name())
	}
	cmd.Use = "credential " + strings.Join(verbs, "|")
	cmd.RunE = func(*cobra.Command, []string) error {
		last := len(verbs) - 1
		return command.Usagef("say what to do: %s or %s", strings.Join(verbs[:last], ", "), verbs[last])
	}
	return cmd
}

// onStorage gives a command the flags that name an authority.
func onStorage(cmd *cobra.Command, run func(storage authority.Storage, args []string) error) *cobra.Command {
	var f authorityFlags
	f.add(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		storage, err := f.open()
		if err != nil {
			return err
		}
		return run(storage, args)
	}
	return cmd
}

func addHostFlag(flags *pflag.FlagSet, hosts *[]string) {
	flags.StringSliceVar(hosts, "host", nil, "put these host `names` or addresses in the server certificate, as well as localhost")
}

func initCommand() *cobra.Command {
	var hosts []string
	cmd := &cobra.Command{
		Use:     "init --authority FOLDER [--host NAME]...",
		Short:   "Create an authority, or add hosts to its server certificate and renew it",
		Example: "  fleetline credential init --authority ./authority --host fleet.example.com",
		Args:    command.NoArgs,
	}
	addHostFlag(cmd.Flags(), &hosts)
	return onStorage(cmd, func(storage authority.Storage, _ []string) error {
		if err := authority.CheckHosts(hosts); err != nil {
			return command.Usagef("--host: %w", err)
		}
		a, err := authority.Init(cmd.Context(), storage, hosts)
		if err != nil {
			return err
		}
		hosts, expires := a.Server()
		tell(cmd, "The authority is in %s. Back it up, and keep it private.\nIts servers' certificate is for %s, until %s.",
			storage, strings.Join(hosts, ", "), expires.UTC().Format(time.DateOnly))
		return nil
	})
}

func issueCommand() *cobra.Command {
	var out string
	term, format := timeflag.Term(365*24*time.Hour), &command.Choice{Value: "creds", Allowed: []string{"creds", "secret"}}
	cmd := &cobra.Command{
		Use:   "issue CLUSTER",
		Short: "Print a new credential for a cluster",
		Long:  "Print a new credential for a cluster. No server needs a restart, and earlier credentials stay valid until you revoke them.",
		Example: `  fleetline credential issue edge-1 --authority ./authority --out edge-1.creds
  fleetline credential issue edge-1 --authority secret:fleetline/fleetline-authority -o secret |
    kubectl --context edge-1 -n fleetline create -f -`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().Var(&term, "valid-for", "make the credential expire after this long, such as 90d or forever")
	cmd.Flags().VarP(format, "output", "o", "print a NATS credentials file, or a Kubernetes Secret that contains one")
	cmd.Flags().StringVar(&out, "out", "", "write the credential to this `file`, which only you can read")
	return onStorage(cmd, func(storage authority.Storage, args []string) error {
		if err := record.CheckClusterName(args[0]); err != nil {
			return command.Usagef("%w", err)
		}
		var text []byte
		_, err := authority.Edit(cmd.Context(), storage, func(a *authority.Authority) (err error) {
			text, err = a.Issue(args[0], time.Duration(term))
			return err
		})
		if err == nil && format.Value == "secret" {
			text, err = yaml.Marshal(map[string]any{
				"apiVersion": "v1", "kind": "Secret", "metadata": map[string]string{"name": shipperSecret},
				"data": map[string][]byte{stream.CredentialKey: text},
			})
		}
		switch {
		case err != nil:
			return err
		case out == "":
			return printText(cmd.OutOrStdout(), string(text))
		}
		if err := renameio.WriteFile(out, text, 0o600, renameio.WithTempDir(filepath.Dir(out)),
			renameio.WithStaticPermissions(0o600)); err != nil {
			return fmt.Errorf("cannot write %s (%w); choose another file with --out", out, errors.Unwrap(err))
		}
		return nil
	})
}

func revokeCommand() *cobra.Command {
	var (
		url      string
		access   stream.Access
		services bool
	)
	cmd := &cobra.Command{
		Use:   "revoke CLUSTER | --services",
		Short: "Revoke all of a cluster's credentials, and close its connections",
		Long: `Revoke all of a cluster's credentials, and close its connections. No server needs a restart.
The registrar gives the cluster no new credential until you run ` + "`fleetline credential issue` for it.",
		Example: "  fleetline credential revoke edge-1 --authority secret:fleetline/fleetline-authority --nats wss://fleet.example.com",
		Args: func(_ *cobra.Command, args []string) error {
			if services == (len(args) == 1) || len(args) > 1 {
				return errors.New("name one cluster, or give --services")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&services, "services", false, "replace the credential of the sink and the query service instead")
	cmd.Flags().StringVar(&url, "nats", "", "tell the NATS servers at this `URL` now, and print how many confirmed it")
	natsflags.AddRoute(cmd.Flags(), &access)
	return onStorage(cmd, func(storage authority.Storage, args []string) error {
		a, err := authority.Edit(cmd.Context(), storage, func(a *authority.Authority) error {
			if services && len(args) == 0 {
				a.ReplaceServiceCredential()
				return nil
			}
			return a.Revoke(args[0])
		})
		if err != nil {
			return err
		}
		if url == "" {
			tell(cmd, "Revoked. It takes effect within seconds where a registrar runs, "+
				"or `fleetline up` or `serve` has this authority. To be sure, run this again with --nats URL.")
			return nil
		}
		heard := 0
		servers, err := a.Connect(url, access, *zerolog.Ctx(cmd.Context()))
		if err == nil {
			defer servers.Close()
			heard, err = servers.Tell(cmd.Context(), storage)
		}
		if err != nil {
			return fmt.Errorf("the revocation is stored, but NATS has not been told: %w", err)
		}
		tell(cmd, "Revoked. NATS servers that have it: %d.", heard)
		return nil
	})
}

func listCredentialsCommand() *cobra.Command {
	type listed struct {
		Cluster   string    `json:"cluster"`
		State     string    `json:"state"`
		Expires   time.Time `json:"expires,omitzero"`
		Registrar bool      `json:"registrar"`
	}
	cmd := &cobra.Command{Use: "list", Short: "List the state and expiry of each cluster's credential", Args: command.NoArgs}
	format := addOutputFlag(cmd.Flags())
	return onStorage(cmd, func(storage authority.Storage, _ []string) error {
		a, err := authority.Load(cmd.Context(), storage)
		if err != nil {
			return err
		}
		entries, all, rows := a.Clusters(), []listed{}, [][]string{{"CLUSTER", "STATE", "EXPIRES", "RENEWED BY"}}
		for _, cluster := range slices.Sorted(maps.Keys(entries)) {
			entry := entries[cluster]
			one, expires := listed{cluster, entry.State(), entry.Expires, entry.Enrolled}, "-"
			if entry.Forever() {
				one.Expires, expires = time.Time{}, "never"
			} else if !entry.Expires.IsZero() {
				expires = exactTime(entry.Expires)
			}
			all, rows = append(all, one), append(rows,
				[]string{cluster, one.State, expires, map[bool]string{true: "registrar", false: "-"}[entry.Enrolled]})
		}
		switch format.Value {
		case asJSON:
			return printJSON(cmd.OutOrStdout(), all)
		case asCSV:
			rows[0] = []string{"cluster", "state", "expires", "renewed_by"}
			return printCSV(cmd.OutOrStdout(), rows)
		}
		return printText(cmd.OutOrStdout(), align(rows))
	})
}
