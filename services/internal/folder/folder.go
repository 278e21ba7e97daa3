// Package folder is the data folder: where it is, and which process holds it.
//
// The holder has an OS lock, which ends with the process, and serves a Unix
// socket in the folder. What a killed holder leaves is replaced by the next.
package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/pflag"
)

// Folder is a data folder's absolute path.
type Folder string

// AddFlag defines --data.
func AddFlag(flags *pflag.FlagSet, given *string) {
	flags.StringVar(given, "data", "", "use this data `folder` (default: on Linux, $XDG_DATA_HOME/fleetline or ~/.local/share/fleetline)")
}

// Find returns the folder that --data gave, or else the default. It creates nothing.
func Find(given string) (Folder, error) { return find(given, "fleetline") }

// FindDemo has a default for each edition of the demo, which so mixes neither with real records nor with another edition.
func FindDemo(given, edition string) (Folder, error) { return find(given, "fleetline-demo-"+edition) }

func find(path, defaultName string) (Folder, error) {
	if path == "" {
		home, err := dataHome()
		if err != nil {
			return "", fmt.Errorf("there is no default data folder (%w); name one with --data", err)
		}
		path = filepath.Join(home, defaultName)
	}
	path, err := filepath.Abs(path)
	return Folder(path), err
}

func dataHome() (string, error) {
	if home := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(home) {
		return home, nil
	}
	if runtime.GOOS == "darwin" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Path names something in the folder.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Spools is where the shippers of a command keep their spools: `up` and `ship` send to different places.
func (f Folder) Spools(command string) string { return f.Path("spool-" + command) }

// Subfolder creates a private folder inside, since one that --data named may be open to others.
func (f Folder) Subfolder(name string) (string, error) {
	if err := os.MkdirAll(f.Path(name), 0o700); err != nil {
		return "", f.unusable(err)
	}
	return f.Path(name), nil
}

func (f Folder) unusable(err error) error {
	return fmt.Errorf("cannot use %s as the data folder (%w); choose a writable one with --data", f, err)
}
