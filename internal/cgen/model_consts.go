package cgen

import (
	"fmt"

	"modernc.org/cc/v4"
)

// addConstants types the enumerators and adds the integer macros.
//
// An enum that no function or field uses lists flags that are passed as plain
// integers, so its enumerators stay untyped.
func (b *builder) addConstants() {
	enumerators := map[string]bool{}
	for _, decl := range b.model.types {
		for i := range decl.values {
			enumerators[decl.values[i].name] = true
			if decl.used {
				decl.values[i].typ = decl.name
			}
		}
	}
	for _, m := range b.unit.macros {
		if !b.binds(m.header) || !matches(b.spec.macros, m.name) || matches(b.spec.omit, m.name) {
			continue
		}
		if len(m.tokens) == 1 && enumerators[m.tokens[0]] {
			b.model.macros = append(b.model.macros, constant{name: m.name, value: m.tokens[0]})
		} else if c, ok := b.integerMacro(m); ok {
			b.model.macros = append(b.model.macros, c)
		}
	}
}

// integerMacro gives a macro that casts to one of our types that type.
func (b *builder) integerMacro(m cMacro) (constant, bool) {
	c := constant{name: m.name}
	switch v := m.value.(type) {
	case cc.Int64Value, cc.UInt64Value:
		c.value = fmt.Sprintf("%d", v)
	default:
		return c, false
	}
	for _, token := range m.tokens {
		if token == "void" {
			return c, false
		}
		if b.typedefs[token] != nil && b.declared[exported(token)] != nil {
			c.typ = exported(token)
		}
	}
	return c, len(m.tokens) > 0
}
