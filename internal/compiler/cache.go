package compiler

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpudsp/gpudsp/internal/blobcache"
)

// cacheFormat changes with Program and with the way it is made.
const cacheFormat = 1

func (c *Compiler) key(r Request) (key blobcache.Key) {
	h, source := sha256.New(), r.Source
	r.Source = "" // it goes last and as it is, since quoting it is slow
	_, _ = fmt.Fprintf(h, "%d %d %q %q %#v\n%s", cacheFormat, c.Version, c.build, probeSource, r, source)
	h.Sum(key[:0])
	return key
}

var (
	includeOption = regexp.MustCompile(`^\s*(-I|-include|--include-path|--pre-include)`)
	// With none of those options, only an absolute path can reach the disk.
	include = regexp.MustCompile(`(?:#\s*include\s*["<]?|include\s*\(?\s*["<])([^">\n]*)`)
)

// SelfContained reports whether the request holds all that the compiler will
// read. A file on disk could change behind the cache's back.
func (r Request) SelfContained() bool {
	if slices.ContainsFunc(r.Options, func(o string) bool {
		return includeOption.MatchString(o)
	}) {
		return false
	}
	text := r.Source
	for _, header := range r.Headers {
		text += "\n" + header
	}
	if !strings.Contains(text, "include") {
		return true
	}
	for _, match := range include.FindAllStringSubmatch(text, -1) {
		if _, given := r.Headers[match[1]]; !given {
			return false
		}
	}
	return true
}

func decode(data []byte, found bool) (*Program, bool) {
	p := new(Program)
	return p, found && gob.NewDecoder(bytes.NewReader(data)).Decode(p) == nil
}

// Compile returns the program for r, from a cache if it is there.
func (c *Compiler) Compile(r Request) (*Program, error) {
	if !r.SelfContained() {
		return c.compile(r)
	}
	key := c.key(r)
	if p, ok := decode(blobcache.Kernels.Get(key)); ok {
		return p, nil
	}
	p, err := c.compile(r)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(p); err != nil {
		return nil, fmt.Errorf("encode a compiled program: %w", err)
	}
	blobcache.Kernels.Put(key, encoded.Bytes())
	return p, nil
}
