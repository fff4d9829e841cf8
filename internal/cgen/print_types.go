package cgen

func printTypes(m *model) []byte {
	var p printer
	for _, t := range m.types {
		p.typeComment(t)
		switch t.kind {
		case definedKind, enumKind:
			p.line("type %s %s\n", t.name, t.base)
		case aliasKind:
			p.line("type %s = %s\n", t.name, t.base)
		case structKind:
			p.line("type %s struct {", t.name)
			for _, f := range t.fields {
				p.line("%s %s", f.name, f.typ)
			}
			p.line("}\n")
		case unionKind:
			p.union(t)
		}
	}
	return p.Bytes()
}

func (p *printer) typeComment(t *typeDecl) {
	switch {
	case !t.nested:
		p.line("// %s is the C type %s.", t.name, t.cName)
	case t.anonymous:
		p.line("// %s is the anonymous member of %s.", t.name, t.cName)
	default:
		p.line("// %s is the type of %s.", t.name, t.cName)
	}
	if t.align > maxAlign {
		p.line("// C aligns it to %d bytes and Go does not, so the caller must.", t.align)
	}
}

func (p *printer) union(t *typeDecl) {
	word := min(t.align, maxAlign)
	p.line("type %s struct { storage [%d]uint%d }\n", t.name, t.size/word, 8*word)
	for _, f := range t.fields {
		p.line("// %s points to the union's member %s.", f.name, f.cName)
		p.line("func (u *%s) %s() *%s { return (*%[3]s)(unsafe.Pointer(&u.storage)) }\n", t.name, f.name, f.typ)
	}
}

func printConstants(m *model) []byte {
	var p printer
	for _, t := range m.types {
		if t.kind == enumKind {
			p.line("// The values of [%s].", t.name)
			p.constants(t.values)
		}
	}
	p.line("// The integer macros.")
	p.constants(m.macros)
	return p.Bytes()
}

func (p *printer) constants(list []constant) {
	p.line("const (")
	for _, c := range list {
		p.line("%s %s = %s", c.name, c.typ, c.value)
	}
	p.line(")\n")
}
