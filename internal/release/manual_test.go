//go:build !gpu

package release

import (
	"bytes"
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

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	. "github.com/gpudsp/gpudsp/internal/devtest"
)

const (
	root          = "../.."
	module        = "github.com/gpudsp/gpudsp"
	adapterDir    = "interop/gorgonia"
	adapterModule = module + "/" + adapterDir
)

// A page is a Markdown file.
type page struct {
	name    string
	anchors []string
	links   []string
	blocks  []block
}

// A block is Go code in a page.
type block struct {
	page string
	line int
	code string
}

func manual() (pages []page) {
	files := os.DirFS(root)
	for _, name := range append([]string{"README.md"}, Must(fs.Glob(files, "docs/*.md"))...) {
		pages = append(pages, readPage(files, name))
	}
	return pages
}

func readPage(files fs.FS, name string) page {
	p, source := page{name: name}, Must(fs.ReadFile(files, name))
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	walk(document, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Heading:
			p.addAnchor(n, source)
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.FencedCodeBlock:
			if language := string(n.Language(source)); language == "go" || language == "golang" {
				fence := 1 + bytes.Count(source[:n.Info.Segment.Start], []byte("\n"))
				p.blocks = append(p.blocks, block{name, fence + 1, string(n.Lines().Value(source))})
			}
		}
	})
	return p
}

func walk(n ast.Node, visit func(ast.Node)) {
	visit(n)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading *ast.Heading, source []byte) {
	var title []byte
	walk(heading, func(n ast.Node) {
		if n, ok := n.(*ast.Text); ok {
			title = append(title, n.Value(source)...)
		}
	})
	base := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(title)), ""), " ", "-")
	anchor := base
	for i := 1; slices.Contains(p.anchors, anchor); i++ {
		anchor = fmt.Sprint(base, "-", i)
	}
	p.anchors = append(p.anchors, anchor)
}

// brokenLinks returns the relative links that lead nowhere.
func (p page) brokenLinks(files fs.FS) []string {
	return slices.DeleteFunc(slices.Clone(p.links), func(link string) bool {
		u, err := url.Parse(link)
		if err != nil || u.IsAbs() {
			return err == nil
		}
		target := p.name
		if u.Path != "" {
			target = path.Join(path.Dir(p.name), u.Path)
		}
		if _, err := fs.Stat(files, target); err != nil {
			return false
		}
		return u.Fragment == "" || path.Ext(target) == ".md" && slices.Contains(readPage(files, target).anchors, u.Fragment)
	})
}

func TestLinksResolve(t *testing.T) {
	for _, p := range manual() {
		for _, link := range p.brokenLinks(os.DirFS(root)) {
			t.Errorf("%s: the link to %s leads nowhere", p.name, link)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"top.md": {Data: []byte("# The `cuda.Op` type, again\n## Twice\n## Twice\n```sh\n# comment\n```\n")},
		"docs/a.md": {Data: []byte(`# Here
[a](#here) [b](../top.md#the-cudaop-type-again) [c](../top.md#twice-1) [d](../docs) [e](https://example.com/x)
[f](#there) [g](top.md) ![h](x.png)

| table |
|---|
| [i](../top.md#comment) |
`)},
	}
	want := []string{"#there", "top.md", "x.png", "../top.md#comment"}
	if got := readPage(files, "docs/a.md").brokenLinks(files); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
