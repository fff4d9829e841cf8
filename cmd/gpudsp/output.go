package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpudsp/gpudsp/internal/errs"
)

// printResult writes a result as JSON, or else as its text.
func printResult(w io.Writer, result interface{ Text() string }, asJSON bool) error {
	if !asJSON {
		_, err := io.WriteString(w, result.Text())
		return err
	}
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(result)
}

// checkPlot finds, before any long work, why a picture could not go to path.
func checkPlot(flag, path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".png") {
		return usagef("--%s takes a file name that ends in .png, not %q", flag, path)
	}
	f, _, err := createBeside(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	return errs.First(f.Close(), os.Remove(f.Name()))
}

// replaceFile gives path the contents that write makes. If that fails or ctx ends,
// path stays as it was.
func replaceFile(ctx context.Context, path string, write func(io.Writer) error) error {
	f, target, err := createBeside(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	w := bufio.NewWriter(f)
	if err = errs.First(write(w), w.Flush(), f.Sync(), f.Close(), ctx.Err()); err == nil {
		err = os.Rename(f.Name(), target)
	}
	if err != nil {
		return errors.Join(cannotWrite(path, err), os.Remove(f.Name()))
	}
	return nil
}

// createBeside makes a file that can be renamed to target, which is path or what
// path links to.
func createBeside(path string) (f *os.File, target string, err error) {
	if target, err = filepath.EvalSymlinks(path); err != nil {
		target = path
	}
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(target); err == nil {
		if !old.Mode().IsRegular() {
			return nil, "", errors.New("it is not a regular file")
		}
		mode = old.Mode().Perm()
	}
	f, err = os.OpenFile(filepath.Join(filepath.Dir(target), ".gpudsp-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the temporary name means nothing to the user
	}
	return f, target, err
}

func cannotWrite(path string, err error) error { return fmt.Errorf("cannot write %s: %w", path, err) }
