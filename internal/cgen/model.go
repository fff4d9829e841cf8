package cgen

import (
	"slices"

	"github.com/pkg/errors"
)

// A model is the generated package, with every name and type decided.
type model struct {
	types     []*typeDecl
	macros    []constant
	libraries []*binding
}

type typeKind int

const (
	definedKind typeKind = iota // type Name Base
	aliasKind                   // type Name = Base
	enumKind
	structKind
	unionKind
)

type typeDecl struct {
	kind        typeKind
	name        string
	cName       string     // a typedef, or the path from one to a nested member
	nested      bool       // it is written inside another type
	anonymous   bool       // and that member has no name
	base        string     // of a defined type, an alias or an enum
	values      []constant // of an enum
	fields      []field    // of a struct or a union
	size, align int64      // of a struct or a union, in C
	used        bool       // a function or a field has this type
}

type field struct {
	name, cName string // both empty for an anonymous member, which is embedded
	typ         string
}

type constant struct {
	name, typ string // typ is empty for an untyped constant
	value     string
}

// A binding is what is generated for one library.
type binding struct {
	library
	resultType string
	reasons    []reason
	functions  []function
}

type reason struct{ constant, text string }

type function struct {
	name, symbol, method string
	since                int // the driver version that introduced symbol, or 0
	params               []param
	callsBack            bool // it takes a function pointer
	changesSignals       bool
}

// A passing is the way in which a Go argument reaches C.
type passing int

const (
	byInt32 passing = iota // also narrower integers, which C widens
	byInt64
	byFloat32
	byFloat64
	byPointer
	byUnsafePointer
	byString
	byKeptString // a string that C uses after the call
	byStrings
	byStruct
)

type param struct {
	name, typ string
	passing   passing
	members   []string // for byStruct: C declarations with the struct's layout
}

// A builder holds the state of the modelling pass.
type builder struct {
	spec     spec
	unit     *unit
	model    *model
	typedefs map[string]*cDecl
	renamed  map[string]string    // X_v1 to X, where the header has "typedef X_v1 X;"
	declared map[string]*typeDecl // by Go name
}

func buildModel(s spec, u *unit) (*model, error) {
	b := &builder{
		spec: s, unit: u, model: &model{},
		typedefs: map[string]*cDecl{},
		renamed:  map[string]string{},
		declared: map[string]*typeDecl{},
	}
	for _, d := range u.typedefs {
		b.typedefs[d.name] = d
		if d.aliasOf != "" && unversioned(d.aliasOf) == d.name {
			b.renamed[d.aliasOf] = d.name
		}
	}
	for _, d := range u.typedefs {
		// Function pointer types are declared only when something needs them.
		if !b.binds(d.header) || matches(s.omit, d.name) || isFuncPointer(d.typ) {
			continue
		}
		if _, err := b.named(d.name); err != nil {
			return nil, err
		}
	}
	for _, lib := range s.libraries {
		bound, err := b.binding(lib)
		if err != nil {
			return nil, errors.Wrapf(err, "binding %s", lib.goType)
		}
		b.model.libraries = append(b.model.libraries, bound)
	}
	b.addConstants()
	return b.model, nil
}

func (b *builder) binds(header string) bool {
	return slices.ContainsFunc(b.spec.libraries, func(l library) bool {
		return slices.Contains(l.headers, header)
	})
}
