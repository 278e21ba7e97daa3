package engine

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
)

//go:embed config.xml
var config []byte

// writeConfig leaves a file that is right alone, so that the engine starts on a full disk.
func writeConfig(dir string) (path string, err error) {
	path = filepath.Join(dir, "fleetline.xml")
	if present, _ := os.ReadFile(path); bytes.Equal(present, config) {
		return path, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, config, 0o600)
}
