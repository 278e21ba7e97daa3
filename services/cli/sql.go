package cli

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/services/client"
)

func sqlCommand() *cobra.Command {
	var from source
	cmd := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run a read-only ClickHouse query",
		Long: `Run a read-only ClickHouse query; - reads it from stdin.
The views are changes, objects, events, requests, deletions, deletion_phases, finalizer_waits,
recreations, update_rates, findings, clusters, coverage and quarantine.`,
		Example: `  fleetline sql "SELECT kind, actor, count() AS writes FROM changes GROUP BY ALL ORDER BY writes DESC LIMIT 10"
  fleetline sql -o csv - < slow-deletions.sql`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
				return errors.New("sql takes one query, in quotes")
			}
			return nil
		},
	}
	format := addOutputFlag(cmd.Flags())
	from.add(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query := args[0]
		if query == "-" {
			text, err := io.ReadAll(interruptible(cmd.Context(), cmd.InOrStdin()))
			if err != nil {
				return err
			}
			query = string(text)
		}
		return from.ask(cmd, func(c *client.Client) error {
			result, err := c.SQL(cmd.Context(), query)
			if err == nil {
				err = printRows(cmd.OutOrStdout(), result, format.Value)
			}
			if err == nil && result.Truncated {
				tell(cmd, "The result was cut after %s. Narrow the query, or page through it with LIMIT and OFFSET.", phrase.Count(len(result.Rows), "row"))
			}
			return err
		})
	}
	return cmd
}

func printRows(out io.Writer, result client.Rows, format string) error {
	if format == asJSON {
		return printJSON(out, result.Rows)
	}
	rows := [][]string{slices.Clone(result.Columns)}
	for _, object := range result.Rows {
		var values map[string]json.RawMessage
		if err := json.Unmarshal(object, &values); err != nil {
			return err
		}
		row := make([]string, len(result.Columns))
		for i, column := range result.Columns {
			value := values[column]
			switch {
			case string(value) == "null" && format == asTable:
				row[i] = "NULL"
			case json.Unmarshal(value, &row[i]) != nil:
				// Numbers keep every digit, and arrays and maps stay JSON.
				row[i] = string(value)
			}
		}
		rows = append(rows, row)
	}
	if format == asCSV {
		return printCSV(out, rows)
	}
	return printText(out, align(rows))
}
