// Package cgen generates the bindings in package driver from C headers.
//
// It works in three passes. Parsing runs a C front end over the headers and
// lists their declarations. Modelling chooses what to bind and decides every
// Go name and type. Printing writes the model out and knows nothing of the
// headers.
package cgen

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/pkg/errors"
)

// A spec says which headers to read and what to bind from them.
type spec struct {
	includes  []string // the headers to parse
	libraries []library

	// The headers are refused unless versionMacro has this value.
	versionMacro string
	version      int64

	macros  *regexp.Regexp    // the macros that become constants, if they are integers
	omit    *regexp.Regexp    // functions, types and macros to leave out
	replace map[string]string // typedefs that stand for another typedef or a Go type
}

// A library is one shared library, and becomes one Go type with methods.
type library struct {
	goType, receiver string
	prefix           string   // starts every function's name
	headers          []string // the headers whose declarations are bound
	result           string   // the enum that its functions return
	resultPrefixes   []string // what to strip from a result's name to get its reason

	deviceTypes  []string // pointers to these typedefs are device addresses
	deviceParams []string // so are void pointers with these names

	keepsStrings   *regexp.Regexp // functions that use a string after they return
	changesSignals *regexp.Regexp // functions that may replace signal handlers
}

// Generate reads the CUDA headers in the folder include and writes the
// generated files of package driver to the folder out.
func Generate(include, out string) error {
	files, err := generate(cudaSpec(), include)
	if err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(out, name), text, 0o644); err != nil {
			return errors.WithStack(err)
		}
	}
	return nil
}

func generate(s spec, include string) (map[string][]byte, error) {
	m, err := load(s, include)
	if err != nil {
		return nil, err
	}
	return printFiles(m)
}

func load(s spec, include string) (*model, error) {
	u, err := parse(s, include)
	if err != nil {
		return nil, err
	}
	return buildModel(s, u)
}

func matches(re *regexp.Regexp, name string) bool {
	return re != nil && re.MatchString(name)
}
