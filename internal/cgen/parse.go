package cgen

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pkg/errors"
	"modernc.org/cc/v4"
)

// A unit holds the declarations of the parsed headers, each list in source order.
type unit struct {
	typedefs  []*cDecl
	functions []*cDecl
	macros    []cMacro
}

// A cDecl is a typedef or a function prototype.
type cDecl struct {
	name, header string
	typ          cc.Type
	aliasOf      string // for "typedef A B;" where A is a typedef: A
	deprecated   bool
}

// A cMacro is a macro without parameters.
type cMacro struct {
	name, header string
	line         int
	tokens       []string
	value        cc.Value
}

func parse(s spec, include string) (*unit, error) {
	cfg, err := cc.NewConfig(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, errors.Wrap(err, "asking the C compiler for its settings")
	}
	cfg.IncludePaths = append([]string{"", include}, cfg.IncludePaths...)
	cfg.SysIncludePaths = append([]string{include}, cfg.SysIncludePaths...)
	cfg.Header, cfg.EvalAllMacros, cfg.ABILayout = true, true, true

	var source strings.Builder
	for _, name := range s.includes {
		fmt.Fprintf(&source, "#include <%s>\n", name)
	}
	ast, err := cc.Translate(cfg, []cc.Source{
		{Name: "<predefined>", Value: cfg.Predefined},
		{Name: "<builtin>", Value: cc.Builtin},
		{Name: "<includes>", Value: source.String()},
	})
	if err != nil {
		return nil, errors.Wrapf(err, "parsing the headers in %s", include)
	}
	if err := checkVersion(s, ast, include); err != nil {
		return nil, err
	}

	u := &unit{macros: listMacros(ast)}
	for tu := ast.TranslationUnit; tu != nil; tu = tu.TranslationUnit {
		if d := tu.ExternalDeclaration.Declaration; d != nil {
			u.add(d)
		}
	}
	return u, nil
}

func checkVersion(s spec, ast *cc.AST, include string) error {
	macro := ast.Macros[s.versionMacro]
	if macro == nil {
		return errors.Errorf("the headers in %s do not define %s", include, s.versionMacro)
	}
	if got := integer(macro.Value()); got != s.version {
		return errors.Errorf("the headers in %s are from CUDA %s, and the bindings are pinned to CUDA %s: %s",
			include, versionText(got), versionText(s.version), installHint)
	}
	return nil
}

func versionText(v int64) string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }

func (u *unit) add(decl *cc.Declaration) {
	for list := decl.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		d := list.InitDeclarator.Declarator
		c := &cDecl{name: d.Name(), header: filepath.Base(d.Position().Filename), typ: d.Type()}
		switch {
		case d.IsTypename():
			if d.Pointer == nil && d.DirectDeclarator.Case == cc.DirectDeclaratorIdent {
				c.aliasOf = typedefName(decl.DeclarationSpecifiers)
			}
			u.typedefs = append(u.typedefs, c)
		case c.typ.Kind() == cc.Function:
			c.deprecated = strings.Contains(cc.NodeSource(decl), "((deprecated")
			u.functions = append(u.functions, c)
		}
	}
}

// typedefName returns the typedef that the specifiers name, or "".
func typedefName(specs *cc.DeclarationSpecifiers) string {
	for ; specs != nil; specs = specs.DeclarationSpecifiers {
		if t := specs.TypeSpecifier; t != nil && t.Case == cc.TypeSpecifierTypeName {
			return t.Token.SrcStr()
		}
	}
	return ""
}

func listMacros(ast *cc.AST) []cMacro {
	var list []cMacro
	for name, m := range ast.Macros {
		if m.IsFnLike {
			continue
		}
		pos := m.Position()
		c := cMacro{name: name, header: filepath.Base(pos.Filename), line: pos.Line, value: m.Value()}
		for _, t := range m.ReplacementList() {
			if text := strings.TrimSpace(t.SrcStr()); text != "" {
				c.tokens = append(c.tokens, text)
			}
		}
		list = append(list, c)
	}
	slices.SortFunc(list, func(a, b cMacro) int {
		return cmp.Or(cmp.Compare(a.header, b.header), cmp.Compare(a.line, b.line), cmp.Compare(a.name, b.name))
	})
	return list
}

func integer(v cc.Value) int64 {
	switch v := v.(type) {
	case cc.Int64Value:
		return int64(v)
	case cc.UInt64Value:
		return int64(v)
	}
	return 0
}
