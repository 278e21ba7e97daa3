package command

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// stamped is set by the linker where a build has no version control to ask, as in an image.
var stamped string

// Version is the module's version as the Go toolchain stamped it: a tag, or a commit's time and hash.
func Version() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// VersionCommand prints the version, and the lines that more returns.
func VersionCommand(short string, more func() string) *cobra.Command {
	return &cobra.Command{Use: "version", Short: short, Args: NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		_, err := cmd.OutOrStdout().Write([]byte(cmd.Root().Name() + " version " + Version() + "\n" + more()))
		return err
	}}
}
