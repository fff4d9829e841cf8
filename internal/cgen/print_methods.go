package cgen

import (
	"fmt"
	"slices"
	"strings"
)

// printLibrary prints a library's methods and the tables that they index.
func printLibrary(lib *binding) []byte {
	var p printer
	for _, fn := range lib.functions {
		p.method(lib, fn)
	}

	p.line("const (")
	for i, fn := range lib.functions {
		if i == 0 {
			p.line("%s funcID = iota", fn.name)
		} else {
			p.line("%s", fn.name)
		}
	}
	p.line(")\n")

	p.line("var %sFunctions = [...]function{", lib.prefix)
	for _, fn := range lib.functions {
		entry := fmt.Sprintf("name: %q, symbol: %q", fn.name, fn.symbol)
		if fn.since != 0 {
			entry += fmt.Sprintf(", since: %d", fn.since)
		}
		if fn.changesSignals {
			entry += ", changesSignals: true"
		}
		p.line("{%s},", entry)
	}
	p.line("}\n")

	p.line("func (r %s) reason() string {\nswitch r {", lib.resultType)
	for _, r := range lib.reasons {
		p.line("case %s:\nreturn %q", r.constant, r.text)
	}
	p.line("}\nreturn \"\"\n}")
	return p.Bytes()
}

func (p *printer) method(lib *binding, fn function) {
	var params []string
	args := []string{fmt.Sprintf("%s.site(%s)", lib.receiver, fn.name)}
	for _, a := range fn.params {
		params = append(params, a.name+" "+a.typ)
		args = append(args, argument(a))
	}
	if fn.symbol == fn.name {
		p.line("// %s calls %s.", fn.method, fn.name)
	} else {
		p.line("// %s calls %s, whose symbol is %s.", fn.method, fn.name, fn.symbol)
	}
	p.line("func (%s %s) %s(%s) error {", lib.receiver, lib.goType, fn.method, strings.Join(params, ", "))
	if slices.ContainsFunc(fn.params, func(a param) bool { return a.passing == byString || a.passing == byStrings }) {
		p.line("var strs cStrings\ndefer strs.free()")
	}
	p.line("return %s.check(%s, %s(%s))\n}\n", lib.receiver, fn.name, shapeOf(fn).name, strings.Join(args, ", "))
}

// argument converts a parameter to the type that the trampoline takes.
func argument(a param) string {
	switch a.passing {
	case byString:
		return "strs.one(" + a.name + ")"
	case byStrings:
		return "strs.list(" + a.name + ")"
	case byKeptString:
		return "keptString(" + a.name + ")"
	case byStruct:
		return "unsafe.Pointer(&" + a.name + ")"
	}
	if to := slotOf(a).goType; to != a.typ {
		return to + "(" + a.name + ")"
	}
	return a.name
}
