package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/ingest/files"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/access"
	"github.com/fleetline/fleetline/services/api"
	"github.com/fleetline/fleetline/services/command"
	"github.com/fleetline/fleetline/services/folder"
	"github.com/fleetline/fleetline/services/importer"
	"github.com/fleetline/fleetline/services/moment"
)

type importFlags struct {
	to                   source
	cluster, hashKeyFile string
	at                   moment.Flag
}

func importCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import [--cluster NAME] [--at TIME] PATH...",
		Short: "Load exports and recorded watch streams",
		Long: `Load exports and recorded watch streams, plain or gzip, from files, folders or - for stdin.
Secret values are redacted before anything leaves this process. Importing a file
again doubles nothing. The command returns once the findings are up to date.`,
		Example: `  fleetline import incident.jsonl.gz
  fleetline import --cluster edge-1 --at 2026-03-01T09:30:00Z watch.jsonl`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("import needs a file, a folder, or - for stdin")
			}
			return nil
		},
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.cluster, "cluster", "", "the `name` of the cluster that a watch stream is from; it renames an export of one cluster")
	cmd.Flags().Var(&f.at, "at", "when a watch stream was stopped, if that is after its last record: "+moment.Forms)
	folder.AddKeyFlag(cmd.Flags(), &f.hashKeyFile)
	f.to.add(cmd.Flags())
	return cmd
}

func (f *importFlags) run(cmd *cobra.Command, paths []string) error {
	if err := record.CheckClusterName(f.cluster); err != nil && (f.cluster != "" || cmd.Flags().Changed("cluster")) {
		return command.Usagef("%w", err)
	}
	if err := f.to.settle(cmd); err != nil {
		return err
	}
	paths, err := listInputs(paths)
	if err != nil {
		return err
	}
	destination, err := access.OpenDestination(cmd.Context(), f.to.Config, f.to.nats)
	if err != nil {
		return err
	}
	defer destination.Close()
	options := files.Options{Cluster: f.cluster, At: f.at.Time}
	if options.HashKey, err = folder.HashKey(f.hashKeyFile, f.to.Data); err != nil {
		return err
	}

	// A signal ends only the reading. What was read is kept, unless a second one follows.
	keeping := context.WithoutCancel(cmd.Context())
	var faults []error
	for _, path := range paths {
		summary, err := importPath(keeping, cmd, path, options, destination)
		if path == "-" {
			path = "stdin"
		}
		switch {
		case errors.As(err, new(importer.SendError)):
			return fmt.Errorf("%s was not imported in full: %w. Importing it again doubles nothing", path, err)
		case err != nil:
			faults = append(faults, describeFault(path, summary, err))
		default:
			tell(cmd, "%s: read %s.", path, describeSummary(summary))
		}
		if cmd.Context().Err() != nil && err != nil {
			break
		}
	}
	totals, err := destination.Finish(keeping)
	if err == nil && len(faults) < len(paths) {
		tell(cmd, "%s", describeTotals(totals))
	}
	return errors.Join(append(faults, err)...)
}

func importPath(ctx context.Context, cmd *cobra.Command, path string, options files.Options, to importer.Publisher) (files.Summary, error) {
	input := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return files.Summary{}, errors.Unwrap(err)
		}
		defer file.Close()
		input = file
	}
	summary, err := importer.Import(ctx, interruptible(cmd.Context(), input), options, to)
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return summary, err
}

func describeFault(path string, summary files.Summary, fault error) error {
	switch {
	case errors.Is(fault, files.ErrNeedsCluster):
		return command.Usagef("%s: %w", path, fault)
	case summary.Changes+summary.Events == 0:
		return fmt.Errorf("%s: %w. Nothing of it was imported", path, fault)
	}
	return fmt.Errorf("%s: %w. Kept the %s before that; import the whole file when you have it, which doubles nothing", path, fault, describeCounts(summary))
}

func describeCounts(s files.Summary) string {
	return phrase.Count(s.Changes, "change") + " and " + phrase.Count(s.Events, "Event")
}

func describeSummary(s files.Summary) string {
	text := describeCounts(s) + " of " + phrase.List(s.Clusters)
	if !s.Since.IsZero() {
		text += ", from " + phrase.Time(s.Since) + " to " + phrase.Time(s.Until)
	}
	return text
}

func describeTotals(totals *api.Totals) string {
	if totals == nil {
		return "Stored. To wait for the analyser too, and learn the number of findings, add --server or --clickhouse."
	}
	text := phrase.Count(totals.Findings, "finding") + " in all"
	if totals.Findings > 0 {
		text += "; see `fleetline findings`"
	}
	if totals.Quarantined > 0 {
		text += ". The sink has set aside " + phrase.Count(totals.Quarantined, "message") + "; see the view quarantine"
	}
	return text + "."
}
