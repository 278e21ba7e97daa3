// Package web holds the browser app, as `make web` last built it.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Files has index.html and assets/, or nothing if the app was not built.
func Files() fs.FS {
	files, _ := fs.Sub(dist, "dist/app") // Only a malformed path fails.
	return files
}
