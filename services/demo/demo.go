// Package demo holds the recordings that `fleetline demo` imports.
package demo

import (
	"embed"
	"io/fs"

	"github.com/fleetline/fleetline/schema/record"
)

//go:embed recordings
var recordings embed.FS

// Recording is an export, gzipped.
type Recording struct {
	Name string
	Data []byte
}

// Load returns the recordings, and a short name that changes whenever they do.
func Load() (all []Recording, edition string, err error) {
	names, err := fs.Glob(recordings, "recordings/*.jsonl.gz")
	if err != nil {
		return nil, "", err
	}
	for _, name := range names {
		data, err := recordings.ReadFile(name)
		if err != nil {
			return nil, "", err
		}
		all, edition = append(all, Recording{Name: name, Data: data}), edition+record.Digest(string(data))
	}
	return all, record.Digest(edition)[:6], nil
}
