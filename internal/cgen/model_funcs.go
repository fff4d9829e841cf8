package cgen

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"
	"modernc.org/cc/v4"
)

func (b *builder) binding(lib library) (*binding, error) {
	if b.typedefs[lib.result] == nil {
		return nil, errors.Errorf("the headers do not declare %s", lib.result)
	}
	resultType, err := b.goType(b.typedefs[lib.result].typ)
	if err != nil {
		return nil, err
	}
	bound := &binding{library: lib, resultType: resultType}
	for _, c := range b.declared[resultType].values {
		bound.reasons = append(bound.reasons, reason{c.name, reasonText(c.name, lib.resultPrefixes)})
	}

	versions := b.driverVersions()
	for _, d := range b.unit.functions {
		if !b.wanted(lib, d) {
			continue
		}
		for _, name := range b.documentedNames(lib, d.name) {
			fn, err := b.function(lib, name, d)
			if err != nil {
				return nil, errors.WithMessage(err, name)
			}
			fn.since = introduced(d.name, versions[unversioned(d.name)])
			bound.functions = append(bound.functions, fn)
		}
	}
	return bound, nil
}

// wanted is the rule for which functions are bound.
func (b *builder) wanted(lib library, d *cDecl) bool {
	result := d.typ.(*cc.FunctionType).Result().Typedef()
	return slices.Contains(lib.headers, d.header) && !d.deprecated && !matches(b.spec.omit, d.name) &&
		result != nil && result.Name() == lib.result
}

// documentedNames returns the names by which a C program calls symbol: each
// macro that maps to it, and its own unless that merely adds a version.
func (b *builder) documentedNames(lib library, symbol string) []string {
	var names []string
	for _, m := range b.unit.macros {
		if strings.HasPrefix(m.name, lib.prefix) && slices.Contains(m.tokens, symbol) && m.name != symbol {
			names = append(names, m.name)
		}
	}
	if !slices.Contains(names, unversioned(symbol)) {
		names = append(names, symbol)
	}
	return names
}

var prototypeName = regexp.MustCompile(`^PFN_(\w+)_v(\d{4,})$`)

// driverVersions lists, for each function, the driver versions that gave it a
// new symbol.
func (b *builder) driverVersions() map[string][]int {
	versions := map[string][]int{}
	for _, d := range b.unit.typedefs {
		if m := prototypeName.FindStringSubmatch(d.name); m != nil {
			v, _ := strconv.Atoi(m[2]) // the pattern admits only digits
			versions[m[1]] = append(versions[m[1]], v)
		}
	}
	return versions
}

// introduced picks symbol's version. A symbol without a suffix is its
// function's first form, and the only other form a header declares is the last.
func introduced(symbol string, versions []int) int {
	switch {
	case len(versions) == 0:
		return 0
	case symbol == unversioned(symbol):
		return slices.Min(versions)
	}
	return slices.Max(versions)
}

func (b *builder) function(lib library, name string, d *cDecl) (function, error) {
	fn := function{
		name: name, symbol: d.name, method: exported(strings.TrimPrefix(name, lib.prefix)),
		changesSignals: matches(lib.changesSignals, name),
	}
	t := d.typ.(*cc.FunctionType)
	if t.IsVariadic() {
		return fn, errors.New("it is variadic")
	}
	for i, c := range t.Parameters() {
		typ := c.Type().Decay()
		if typ.Kind() == cc.Void {
			continue
		}
		p, err := b.param(lib, c)
		if err != nil {
			return fn, errors.WithMessagef(err, "parameter %d", i+1)
		}
		p.name = fmt.Sprintf("arg%d", i)
		if c.Name() != "" {
			p.name = paramName(c.Name(), lib.receiver)
		}
		if p.passing == byString && matches(lib.keepsStrings, name) {
			p.passing = byKeptString
		}
		fn.callsBack = fn.callsBack || isFuncPointer(typ)
		fn.params = append(fn.params, p)
	}
	return fn, nil
}
