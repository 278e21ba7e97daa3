package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// interruptible ends a read that waits on a pipe or a keyboard when ctx ends.
func interruptible(ctx context.Context, input io.Reader) io.Reader {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, input)
		writer.CloseWithError(err)
	}()
	return reader
}

var recordingName = regexp.MustCompile(`\.(json|jsonl|ndjson)(\.gz)?$`)

// listInputs replaces each folder by the recordings below it. It finds a mistyped path before anything is imported.
func listInputs(paths []string) ([]string, error) {
	var inputs []string
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case path == "-", err == nil && !info.IsDir():
			inputs = append(inputs, path)
			continue
		case err != nil:
			return nil, fmt.Errorf("cannot read %s (%w); check the path", path, errors.Unwrap(err))
		}
		before := len(inputs)
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && recordingName.MatchString(name) {
				inputs = append(inputs, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("cannot read the folder %s (%w)", path, err)
		}
		if len(inputs) == before {
			return nil, fmt.Errorf("the folder %s has no .json, .jsonl or .ndjson file, plain or .gz; name the files themselves", path)
		}
	}
	return inputs, nil
}
