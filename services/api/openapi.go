package api

import (
	"embed"
	"io/fs"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

//go:embed openapi/*.json
var openAPIParts embed.FS

// describe answers with the parts in openapi/, merged into one description.
func describe(w http.ResponseWriter, _ *http.Request) {
	whole, err := mergeParts()
	if err != nil {
		writeError(w, newError(CodeInternal, "the API's description is broken: %v", err))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(whole)
}

func mergeParts() ([]byte, error) {
	names, err := fs.Glob(openAPIParts, "openapi/*.json")
	if err != nil {
		return nil, err
	}
	whole := []byte("{}")
	for _, name := range names {
		part, err := openAPIParts.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if whole, err = jsonpatch.MergePatch(whole, part); err != nil {
			return nil, err
		}
	}
	return whole, nil
}
