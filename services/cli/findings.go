package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/services/client"
	"github.com/fleetline/fleetline/services/command"
	"github.com/fleetline/fleetline/services/terminal"
)

func findingsCommand() *cobra.Command {
	var (
		from    source
		within  timeRange
		cluster string
	)
	findingType := command.Choice{Allowed: finding.Types}
	cmd := &cobra.Command{
		Use:   "findings [--type TYPE] [--cluster NAME]",
		Short: "List stalled deletions, races and hot loops, the latest first",
		Example: `  fleetline findings --since 24h
  fleetline findings --type stall --cluster edge-1 -o json`,
		Args: command.NoArgs,
	}
	format := addOutputFlag(cmd.Flags())
	cmd.Flags().Var(&findingType, "type", "list only findings of this type")
	cmd.Flags().StringVar(&cluster, "cluster", "", "list only the findings of the cluster with this `name`")
	within.add(cmd.Flags())
	from.add(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := within.check(); err != nil {
			return err
		}
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		query := parameters{"type": findingType.Value, "cluster": cluster}.with(within).values()
		return from.ask(cmd, func(c *client.Client) error {
			defer tellWarnings(cmd, c, parameters{"cluster": cluster}.with(within).values())
			if format.Value == asJSON {
				return printList(ctx, out, c, "findings", query)
			}
			findings, err := all[finding.Finding](ctx, c, "findings", query)
			switch {
			case err != nil:
				return err
			case format.Value == asCSV:
				return printCSV(out, findingRows(findings))
			case len(findings) > 0:
				return printText(out, findingsTable(findings, terminalWidth(out)))
			}
			clusters, err := all[coverage.Summary](ctx, c, "clusters", nil)
			if err == nil {
				tell(cmd, "%s", whyNoFindings(clusters, cluster, len(query) > 0))
			}
			return err
		})
	}
	return cmd
}

// tellWarnings ignores a failure, since an older server has none to give.
func tellWarnings(cmd *cobra.Command, c *client.Client, query url.Values) {
	const most = 3
	once := *c
	once.Unanswered = func(_ context.Context, cause error) error { return cause }
	warnings, _ := all[coverage.Warning](cmd.Context(), &once, "warnings", query)
	for _, w := range warnings[:min(len(warnings), most)] {
		tell(cmd, "Warning about %s, at %s: %s", w.Cluster, phrase.Time(w.Since), w.Message)
	}
	if len(warnings) > most {
		tell(cmd, "`fleetline sql 'SELECT * FROM warnings'` has %d more.", len(warnings)-most)
	}
}

// all is never nil, so that none is [] in JSON.
func all[T any](ctx context.Context, c *client.Client, path string, query url.Values) ([]T, error) {
	items := []T{}
	err := client.Each(ctx, c, path, query, func(item T) error {
		items = append(items, item)
		return nil
	})
	return items, err
}

// printList passes the items on as they are, with any fields that a newer server adds.
func printList(ctx context.Context, out io.Writer, c *client.Client, path string, query url.Values) error {
	items, err := all[json.RawMessage](ctx, c, path, query)
	if err != nil {
		return err
	}
	return printJSON(out, items)
}

func whyNoFindings(clusters []coverage.Summary, wanted string, filtered bool) string {
	names := make([]string, len(clusters))
	for i, cluster := range clusters {
		names[i] = cluster.Cluster
	}
	switch {
	case len(names) == 0:
		return "No findings, because nothing is recorded here yet. Record a cluster with `fleetline up`, load a file with `fleetline import`, or look around with `fleetline demo`."
	case wanted != "" && !slices.Contains(names, wanted):
		return fmt.Sprintf("No findings, because no cluster named %q is recorded. There are records of %s.", wanted, phrase.List(names))
	case filtered:
		return "No findings match."
	}
	return fmt.Sprintf("No findings in the records of %s.", phrase.List(names))
}

// findingsTable puts each summary under its row on a terminal, and keeps to one line each for grep.
func findingsTable(findings []finding.Finding, width int) string {
	rows := [][]string{{"ID", "TYPE", "CAUSE", "CLUSTER", "SUBJECT", "START", "DURATION"}}
	for _, f := range findings {
		duration := phrase.Seconds(f.DurationSeconds)
		if f.End == nil {
			duration += " so far"
		}
		rows = append(rows, []string{f.ID, f.Type, f.Cause, f.Cluster, f.Subject.String(), phrase.Time(f.Start), duration})
	}
	if width == 0 {
		rows[0] = append(rows[0], "SUMMARY")
		for i, f := range findings {
			rows[i+1] = append(rows[i+1], f.Summary)
		}
		return align(rows)
	}
	const indent, narrowest = "    ", 40
	lines := strings.SplitAfter(align(rows), "\n")
	for i, f := range findings {
		summary := wordwrap.WrapString(terminal.Line(f.Summary), uint(max(width-len(indent), narrowest)))
		lines[i+1] += indent + strings.ReplaceAll(summary, "\n", "\n"+indent) + "\n"
	}
	return strings.Join(lines, "")
}

// findingRows names its columns as the findings view does.
func findingRows(findings []finding.Finding) [][]string {
	rows := [][]string{{"id", "type", "cause", "cluster", "api_group", "kind", "namespace", "name", "uid",
		"start", "end", "duration_seconds", "summary", "confidence", "actors", "next_steps"}}
	for _, f := range findings {
		end := ""
		if f.End != nil {
			end = exactTime(*f.End)
		}
		rows = append(rows, []string{f.ID, f.Type, f.Cause, f.Cluster, f.Subject.Group, f.Subject.Kind, f.Subject.Namespace, f.Subject.Name, f.Subject.UID,
			exactTime(f.Start), end, strconv.FormatFloat(f.DurationSeconds, 'f', -1, 64), f.Summary, string(f.Confidence),
			strings.Join(f.Actors, ", "), strings.Join(f.NextSteps, "\n")})
	}
	return rows
}
