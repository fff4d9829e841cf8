//go:build !gpu

package release

import (
	"go/types"
	"strings"
	"testing"
)

// A type that is defined as an internal one keeps that one's exported fields, and the
// methods of what it embeds, though go doc does not show them.
func TestAPINeedsNothingInternal(t *testing.T) {
	for path, pkg := range load(t, ".", nil, publicPackages(t)...) {
		if !strings.HasPrefix(path, module) {
			continue
		}
		for _, object := range reachable(pkg) {
			text := object.Pkg().Path() + " " + types.TypeString(object.Type(), nil)
			if strings.Contains(text, module+"/internal/") {
				t.Errorf("%s exposes %v", path, object)
			}
		}
	}
}

// reachable returns the exported names of pkg, and the exported fields and methods of its types.
func reachable(pkg *types.Package) (all []types.Object) {
	add := func(object types.Object) {
		if object.Exported() && object.Pkg() != nil {
			all = append(all, object)
		}
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		add(object)
		if _, isType := object.(*types.TypeName); !isType || !object.Exported() {
			continue
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			add(method.Obj())
		}
		for _, field := range fields(object.Type()) {
			add(field)
		}
	}
	return all
}

// fields returns those of a struct, with the promoted ones.
func fields(of types.Type) (all []*types.Var) {
	if pointer, ok := of.(*types.Pointer); ok {
		of = pointer.Elem()
	}
	if s, ok := of.Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			if all = append(all, field); field.Embedded() {
				all = append(all, fields(field.Type())...)
			}
		}
	}
	return all
}
