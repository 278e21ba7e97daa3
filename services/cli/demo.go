package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/ingest/files"
	"github.com/fleetline/fleetline/queries/answer/basis"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/services/cli/access"
	"github.com/fleetline/fleetline/services/cli/importer"
	"github.com/fleetline/fleetline/services/demo"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/server"
)

func demoCommand() *cobra.Command {
	f := serviceFlags{Service: server.Service{Listen: monitor.DemoAddress, API: true}}
	clusters := 0
	cmd := &cobra.Command{
		Use:   "demo [--clusters N]",
		Short: "Try Fleetline on recorded incidents, without a cluster",
		Long: `Load the recorded incidents that come with Fleetline, print their findings, and serve the web UI and the API.
The demo needs no cluster. It has a data folder of its own, so it never mixes with your real records.`,
		Args: command.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			load, edition, err := demoContent(cmd, clusters)
			if err != nil {
				return err
			}
			data, err := folder.FindDemo(f.Data, edition)
			if err != nil {
				return err
			}
			f.Data = string(data)
			f.Prepare = func(ctx context.Context, n *server.Instance, url string) (func(context.Context) error, error) {
				if err := load(ctx, n); err != nil {
					return nil, err
				}
				findings, rests, err := awaitFindings(ctx, n)
				if err != nil {
					return nil, err
				}
				out := cmd.OutOrStdout()
				return nil, printText(out, findingsTable(findings, rests, terminalWidth(out))+invitation(findings, f.Data, url))
			}
			return f.run(cmd, nil)
		},
	}
	f.addLocal(cmd.Flags())
	cmd.Flags().IntVar(&clusters, "clusters", 0,
		fmt.Sprintf("load one generated day of a hub and this `number` of clusters instead, at most %d", mostDemoClusters))
	cmd.Flag("data").Usage = "keep the records in this data `folder` (default: a folder for the demo, next to the usual one)"
	return cmd
}

// demoContent returns what fills the store, and the edition that its data folder is named for.
func demoContent(cmd *cobra.Command, clusters int) (load func(context.Context, *server.Instance) error, edition string, err error) {
	switch {
	case clusters < 0 || clusters > mostDemoClusters:
		return nil, "", command.Usagef("--clusters must be between 1 and %d", mostDemoClusters)
	case clusters > 0:
		config, edition := demoFleet(clusters)
		return func(ctx context.Context, n *server.Instance) error {
			tell(cmd, "Generating and analysing a day of a hub and %d clusters.", clusters)
			return loadFleet(ctx, n, config)
		}, edition, nil
	}
	recordings, edition, err := demo.Load()
	return func(ctx context.Context, n *server.Instance) error { return importRecordings(ctx, n, recordings) }, edition, err
}

func importRecordings(ctx context.Context, n *server.Instance, recordings []demo.Recording) error {
	c, done := access.InProcess(n.Handler)
	defer done()
	for _, recording := range recordings {
		if _, err := importer.Import(ctx, bytes.NewReader(recording.Data), files.Options{}, c); err != nil {
			return fmt.Errorf("%s: %w", recording.Name, err)
		}
	}
	return nil
}

func awaitFindings(ctx context.Context, n *server.Instance) ([]finding.Finding, basis.Basis, error) {
	c, done := access.InProcess(n.Handler)
	defer done()
	if _, err := c.Sync(ctx); err != nil {
		return nil, basis.Basis{}, err
	}
	findings, findingsErr := all[finding.Finding](ctx, c, "findings", nil)
	rests, err := basisOf(ctx, c, "basis", nil)
	return findings, rests, cmp.Or(findingsErr, err)
}

// invitation gives commands that work as printed, from any folder.
func invitation(findings []finding.Finding, data, url string) string {
	program := os.Args[0]
	if absolute, err := filepath.Abs(program); err == nil && strings.ContainsRune(program, filepath.Separator) {
		program = absolute
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nOpen %s, or try these in another terminal. Ctrl-C stops the server; they work without it too.\n\n", url)
	suggest := func(what, line string) {
		fmt.Fprintf(&text, "  # %s\n  %s%s %s\n",
			what, wording.Command(program), strings.TrimPrefix(line, "fleetline"), wording.Command("--data", data))
	}
	for _, stop := range tour {
		if f, found := longest(findings, stop.cause); found {
			suggest(stop.question, wording.Fleetline("why", f.Key()))
		}
	}
	suggest("Which deletions took longest?",
		wording.Command("fleetline", "sql",
			"SELECT cluster, kind, name, duration_seconds FROM deletions ORDER BY duration_seconds DESC LIMIT 5"))
	return text.String() + "\n"
}

// tour has the question that each cause answers. The objects come from the findings.
var tour = []struct{ cause, question string }{
	{"forced-after-timeout", "Why did this take minutes to delete?"},
	{"controller-gone", "Why does this never go?"},
	{"timestamp-only", "Who keeps rewriting this?"},
	{"dependency-removed", "Why did its controller stop?"},
	{"inventory-dropped", "Did its resources really vanish?"},
}

func longest(findings []finding.Finding, cause string) (best finding.Finding, found bool) {
	for _, f := range findings {
		if f.Cause == cause && (!found || f.DurationSeconds > best.DurationSeconds) {
			best, found = f, true
		}
	}
	return best, found
}
