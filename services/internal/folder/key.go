package folder

import (
	"github.com/spf13/pflag"

	"github.com/fleetline/fleetline/ingest/object/redact"
)

// AddKeyFlag defines --hash-key-file.
func AddKeyFlag(flags *pflag.FlagSet, given *string) {
	flags.StringVar(given, "hash-key-file", "",
		"hash secret values with the key in this `file`, which is created if it is missing (default: hash.key in the data folder)")
}

// HashKey loads the key from the file that --hash-key-file gave, or else from the folder that --data gave.
func HashKey(file, data string) ([]byte, error) {
	if file == "" {
		f, err := Find(data)
		if err != nil {
			return nil, err
		}
		file = f.Path("hash.key")
	}
	return redact.LoadKey(file)
}
