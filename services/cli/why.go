package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/queries/answer/why"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/hint"
	"github.com/fleetline/fleetline/services/internal/timeflag"
)

// Prose is hard to read beyond this width, and a pipe has none of its own.
const proseWidth = 120

func whyCommand() *cobra.Command {
	var (
		from   source
		object objectFlags
		until  timeflag.Flag
	)
	cmd := &cobra.Command{
		Use:   "why KIND/NAME [-n NAMESPACE] [--cluster NAME]",
		Short: "Explain what happened to one object, and the root cause",
		Long: `Explain what happened to one object: for example, why it is stuck in Terminating or why it came back.
The answer gives the root cause, a timeline, what is not known, and the next steps.
This also works after the object was deleted.`,
		Example: `  fleetline why ns/installer
  fleetline why deploy web -n shop --cluster edge-1`,
		Args: objectArgs,
	}
	format := addOutputFlag(cmd.Flags())
	object.add(cmd.Flags())
	cmd.Flags().Var(&until, "until", "explain only what had begun by this time: "+wording.TimeForms)
	from.add(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query := object.parameters(args)
		query["until"] = until.String()
		return from.ask(cmd, func(c *client.Client) error {
			var story why.Story
			if err := c.Get(cmd.Context(), "why", query.values(), &story); err != nil {
				return printUnrecorded(cmd, err, format.Value, timelineRows(story))
			}
			if err := printStory(cmd, story, format.Value, from.hint()); err != nil || story.CannotTell == "" {
				return err
			}
			return command.CannotTell(story.CannotTell)
		})
	}
	return cmd
}

func printStory(cmd *cobra.Command, story why.Story, format string, source hint.Source) error {
	out := cmd.OutOrStdout()
	if format == asTable {
		story.NextSteps = source.Steps(story.NextSteps)
		return printText(out, story.Text(min(cmp.Or(terminalWidth(out), proseWidth), proseWidth)))
	}
	tellEach(cmd, slices.Concat(story.Covered, story.Age))
	if format == asCSV {
		return printCSV(out, timelineRows(story))
	}
	return printJSON(out, story)
}

func timelineRows(story why.Story) [][]string {
	rows := [][]string{{"time", "confidence", "text", "cluster", "api_group", "kind", "namespace", "name", "uid", "resource_version"}}
	for _, e := range story.Timeline {
		rows = append(rows, []string{exactTime(e.Time), string(e.Confidence), e.Text,
			e.Object.Cluster, e.Object.Group, e.Object.Kind, e.Object.Namespace, e.Object.Name, e.Object.UID, e.ResourceVersion})
	}
	return rows
}
