package command

import "runtime/debug"

// Version is the module's version as the Go toolchain stamped it: a tag, or a commit's time and hash.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
