package iq

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// pack stores values in little-endian order, and strings as they are.
func pack(values ...any) (b []byte) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			v = []byte(s)
		}
		b = must(binary.Append(b, binary.LittleEndian, v))
	}
	return b
}

// folder makes a temporary folder of the files, given as name, contents, name, ...
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for f := range slices.Chunk(files, 2) {
		check(os.WriteFile(filepath.Join(dir, f[0]), []byte(f[1]), 0o600))
	}
	return dir + "/"
}

func open(t *testing.T, path string, opts ...Option) *Reader {
	t.Helper()
	r, err := Open(path, opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { check(r.Close()) })
	return r
}

// pipe gives b in short reads, and cannot seek.
func pipe(b []byte) io.Reader { return iotest.HalfReader(bytes.NewReader(b)) }

func raw(src io.Reader, format string, opts ...Option) *Reader {
	return must(NewReader(src, append(opts, WithFormat(must(ParseFormat(format))), WithRate(1))...))
}

func readAll(r *Reader) (all []complex64) {
	for block := make([]complex64, 100_003); ; {
		n, err := r.Read(block)
		if errors.Is(err, io.EOF) {
			return all
		}
		check(err)
		all = append(all, block[:n]...)
	}
}

// expect checks the rest of r's samples, and that its only warning, if any, has the text.
func expect(t *testing.T, r *Reader, warning string, want ...complex64) {
	t.Helper()
	if got := readAll(r); !slices.Equal(got, want) {
		t.Errorf("%v: got %v, want %v", r.Format(), got, want)
	}
	if got := r.Warnings(); len(got) != min(len(warning), 1) || !strings.Contains(strings.Join(got, ""), warning) {
		t.Errorf("got warnings %q, want %q", got, warning)
	}
}

// refused checks an error's text and, unless target is nil, its type.
func refused(t *testing.T, err, target error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || target != nil && !errors.Is(err, target) {
		t.Errorf("got error %v, want %q (%v)", err, text, target)
	}
}

func errOf[T any](_ T, err error) error { return err }
