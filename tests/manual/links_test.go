package manual

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/ast"
)

func TestEveryLinkResolves(t *testing.T) {
	checked, broken := checkLinks(t, os.DirFS(Root))
	require.NotZero(t, checked)
	assert.Empty(t, strings.Join(broken, "\n"))
}

func TestBrokenLinksAreFound(t *testing.T) {
	checked, broken := checkLinks(t, fstest.MapFS{
		"a.md":      {Data: []byte("# 1. An `a_b`\n[x](#1-an-a_b) [x](docs/b.md#twice-1) [x](docs) [x](https://example.com/c.md)")},
		"docs/b.md": {Data: []byte("# Twice\n# Twice\n[x](../a.md#twice) ![x](c.png) [x](#thrice) `[x](code.md)`")},
	})
	assert.Equal(t, 6, checked)
	assert.Equal(t, []string{"docs/b.md: ../a.md#twice", "docs/b.md: c.png", "docs/b.md: #thrice"}, broken)
}

func checkLinks(t *testing.T, files fs.FS) (checked int, broken []string) {
	var pages []string
	links, anchors := map[string][]string{}, map[string][]string{}
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules" || name == "dist"):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			source, err := fs.ReadFile(files, name)
			pages = append(pages, name)
			links[name], anchors[name] = linksAndAnchors(source)
			return err
		}
		return nil
	}))
	for _, page := range pages {
		for _, link := range links[page] {
			address, err := url.Parse(link)
			require.NoError(t, err, page)
			if address.IsAbs() {
				continue
			}
			checked++
			target := page
			if address.Path != "" {
				target = path.Join(path.Dir(page), address.Path)
			}
			_, err = fs.Stat(files, target)
			if err != nil || address.Fragment != "" && !slices.Contains(anchors[target], address.Fragment) {
				broken = append(broken, page+": "+link)
			}
		}
	}
	return checked, broken
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// linksAndAnchors names the anchors as GitHub does.
func linksAndAnchors(source []byte) (links, anchors []string) {
	_ = ast.Walk(parseMarkdown(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			first := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(plainText(node, source)), ""), " ", "-")
			anchor := first
			for n := 1; slices.Contains(anchors, anchor); n++ {
				anchor = fmt.Sprint(first, "-", n)
			}
			anchors = append(anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return links, anchors
}
