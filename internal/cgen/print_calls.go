package cgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// supported is the build constraint under which the libraries can be called.
const supported = "cgo && linux && (amd64 || arm64)"

// A slot is one argument of a trampoline.
type slot struct {
	code                   string // its part of the trampoline's name
	goType, cType, cgoType string
	members                []string // of a struct that is passed by value, and that the argument points to
}

// slotOf gives pointers the C type char*. With void*, cgo would search the
// whole Go object around each one and panic on finding an unrelated pointer.
func slotOf(a param) slot {
	pointer := slot{code: "p", goType: "unsafe.Pointer", cType: "char *", cgoType: "(*C.char)"}
	switch a.passing {
	case byInt32:
		return slot{code: "i", goType: "uint32", cType: "uint32_t ", cgoType: "C.uint32_t"}
	case byInt64:
		return slot{code: "l", goType: "uint64", cType: "uint64_t ", cgoType: "C.uint64_t"}
	case byFloat32:
		return slot{code: "f", goType: "float32", cType: "float ", cgoType: "C.float"}
	case byFloat64:
		return slot{code: "d", goType: "float64", cType: "double ", cgoType: "C.double"}
	case byStruct:
		pointer.code, pointer.members = "_"+a.typ+"_", a.members
	}
	return pointer
}

// A shape is a list of argument types. Functions of one shape share a trampoline.
type shape struct {
	name      string
	slots     []slot
	callsBack bool
}

func shapeOf(fn function) shape {
	s := shape{name: "call_", callsBack: fn.callsBack}
	if fn.callsBack {
		s.name = "callback_"
	}
	for _, a := range fn.params {
		next := slotOf(a)
		s.name += next.code
		s.slots = append(s.slots, next)
	}
	return s
}

func collectShapes(m *model) []shape {
	byName := map[string]shape{}
	for _, lib := range m.libraries {
		for _, fn := range lib.functions {
			s := shapeOf(fn)
			byName[s.name] = s
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b shape) int { return strings.Compare(a.name, b.name) })
}

func (s shape) signature() string {
	params := []string{"s site"}
	for i, a := range s.slots {
		params = append(params, fmt.Sprintf("a%d %s", i, a.goType))
	}
	return fmt.Sprintf("func %s(%s) status", s.name, strings.Join(params, ", "))
}

func printTrampolines(shapes []shape) []byte {
	var p printer
	p.start(supported)
	p.line("/*\n#include \"call.h\"")
	for _, s := range shapes {
		p.trampoline(s)
	}
	p.line("*/\nimport \"C\"\n\nimport \"unsafe\"\n")
	for _, s := range shapes {
		args := []string{"s.c()"}
		for i, a := range s.slots {
			args = append(args, fmt.Sprintf("%s(a%d)", a.cgoType, i))
		}
		p.line("%s {\nreturn status(C.%s(%s))\n}\n", s.signature(), s.name, strings.Join(args, ", "))
	}
	return p.Bytes()
}

func (p *printer) trampoline(s shape) {
	params := []string{"gpudsp_site s"}
	var types, args, locals []string
	for i, a := range s.slots {
		typ, arg := strings.TrimSpace(a.cType), fmt.Sprintf("a%d", i)
		params = append(params, a.cType+arg)
		if a.members != nil {
			typ = fmt.Sprintf("struct s%d", i)
			locals = append(locals,
				fmt.Sprintf("%s { %s } v%d;", typ, strings.Join(a.members, " "), i),
				fmt.Sprintf("memcpy(&v%d, a%[1]d, sizeof v%[1]d);", i))
			arg = fmt.Sprintf("v%d", i)
		}
		types, args = append(types, typ), append(args, arg)
	}
	if len(types) == 0 {
		types = []string{"void"}
	}
	p.line("")
	if !s.callsBack {
		p.line("#cgo noescape %s\n#cgo nocallback %[1]s", s.name)
	}
	p.line("static int64_t %s(%s) {", s.name, strings.Join(params, ", "))
	for _, local := range locals {
		p.line("\t%s", local)
	}
	p.line("\treturn GPUDSP_CALL(s, (%s), (%s));\n}", strings.Join(types, ", "), strings.Join(args, ", "))
}

// printUnavailable prints the trampolines for builds that can load no library.
func printUnavailable(shapes []shape) []byte {
	var p printer
	for _, s := range shapes {
		p.line("%s {\nreturn statusNoFunction\n}\n", s.signature())
	}
	return p.Bytes()
}
