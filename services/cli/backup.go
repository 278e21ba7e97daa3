package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/server"
)

// fileCommand is for the work on a data folder that takes one file.
func fileCommand(cmd *cobra.Command, work func(from source, path string) error) *cobra.Command {
	var from source
	folder.AddFlag(cmd.Flags(), &from.Data)
	// With FLEETLINE_CLICKHOUSE set, the data folder is not what the user means.
	cmd.Flags().StringVar(&from.ClickHouse, "clickhouse", "", "")
	cmd.Flags().Lookup("clickhouse").Hidden = true
	cmd.Args = oneArgument("the backup's file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case from.ClickHouse != "":
			return command.Usagef("%w", store.ErrNotEmbedded)
		case args[0] == "-":
			return command.Usagef("a backup is a file, and cannot go through a pipe")
		}
		path, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		return work(from, path)
	}
	return cmd
}

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Back up the data folder to a new file",
		Long: `Write all the records and findings in the data folder to a new file. Recording continues during the backup.
The backup does not contain the hash key.`,
		Example: "  fleetline backup /backups/fleetline-2026-03-01.tar",
	}
	return fileCommand(cmd, func(from source, path string) error {
		return from.ask(cmd, func(c *client.Client) error {
			clusters, err := all[coverage.Summary](cmd.Context(), c, "clusters", nil)
			if err != nil {
				return err
			} else if len(clusters) == 0 {
				return errors.New("nothing is recorded in this data folder; name the right one with --data")
			}
			if err := c.Backup(cmd.Context(), path); err != nil {
				return fmt.Errorf("no backup was made: %w", err)
			}
			file, err := os.Stat(path)
			if err == nil {
				tell(cmd, "Wrote %s: %s.", path, humanize.IBytes(uint64(file.Size())))
			}
			return err
		})
	})
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Restore a backup into a data folder that has no records yet",
		Example: "  fleetline restore /backups/fleetline-2026-03-01.tar --data /var/lib/fleetline",
	}
	return fileCommand(cmd, func(from source, path string) error {
		if file, err := os.Stat(path); err != nil {
			return fmt.Errorf("cannot read the backup: %w", err)
		} else if file.IsDir() {
			return fmt.Errorf("%s is a folder; name the file that `fleetline backup` wrote", path)
		}
		dir, err := server.Restore(cmd.Context(), from.Data, path)
		if err == nil {
			tell(cmd, "Restored into %s.", dir)
		}
		return err
	})
}
