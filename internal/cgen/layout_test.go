package cgen

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestToyLayoutMatchesC(t *testing.T) { checkAgainstC(t, toySpec(t), "testdata", 60) }

func TestCUDALayoutMatchesC(t *testing.T) {
	checkAgainstC(t, cudaSpec(), headersOf(t, "CUDA_PATH"), 2500)
}

// checkAgainstC takes sizes, alignments, offsets and constants from the
// generated Go source, and has the C compiler assert each against the headers.
func checkAgainstC(t *testing.T, s spec, include string, atLeast int) {
	t.Helper()
	m, err := load(s, include)
	if err != nil {
		t.Fatal(err)
	}
	files, err := printFiles(m)
	if err != nil {
		t.Fatal(err)
	}
	pkg := typeCheck(t, files["ztypes.go"], files["zconsts.go"])

	a := assertions{pkg: pkg, sizes: types.SizesFor("gc", runtime.GOARCH), decls: map[string]*typeDecl{}}
	for _, name := range s.includes {
		a.line("#include <%s>", name)
	}
	for _, decl := range m.types {
		a.decls[decl.name] = decl
	}
	for _, decl := range m.types {
		a.layout(decl)
	}
	for _, name := range pkg.Scope().Names() {
		if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok {
			a.equal("(long long)"+name, c.Val())
		}
	}
	if a.count < atLeast {
		t.Errorf("made %d assertions, want at least %d", a.count, atLeast)
	}

	source := filepath.Join(t.TempDir(), "layout.c")
	writeFile(t, source, a.String())
	if out, err := exec.CommandContext(t.Context(), "cc", "-fsyntax-only", "-w", "-I", include, source).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func typeCheck(t *testing.T, sources ...[]byte) *types.Package {
	t.Helper()
	fset := token.NewFileSet()
	var files []*ast.File
	for _, source := range sources {
		f, err := parser.ParseFile(fset, "", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, f)
	}
	pkg, err := (&types.Config{Importer: importer.Default()}).Check("driver", fset, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

type assertions struct {
	printer
	pkg   *types.Package
	sizes types.Sizes
	decls map[string]*typeDecl
	count int
}

func (a *assertions) equal(c string, inGo any) {
	a.line(`_Static_assert((%s) == %v, "in Go, %[1]s is %[2]v");`, c, inGo)
	a.count++
}

func (a *assertions) layout(decl *typeDecl) {
	goType := a.pkg.Scope().Lookup(decl.name).Type()
	cType := decl.cName
	if root, path, ok := strings.Cut(cType, "."); ok {
		cType = fmt.Sprintf("__typeof__(((%s *)0)->%s)", root, path)
	}
	if !decl.anonymous { // C has no name for that type, but its members are checked
		a.equal("sizeof("+cType+")", a.sizes.Sizeof(goType))
		a.equal(fmt.Sprintf("_Alignof(%s) > 8 ? 8 : _Alignof(%[1]s)", cType), a.sizes.Alignof(goType))
	}
	for i, f := range decl.fields {
		member := f.cName
		if member == "" {
			member = a.decls[f.typ].fields[0].cName
		}
		var memberType types.Type
		if decl.kind == unionKind {
			accessor, _, _ := types.LookupFieldOrMethod(goType, true, a.pkg, f.name)
			memberType = accessor.Type().(*types.Signature).Results().At(0).Type().(*types.Pointer).Elem()
		} else {
			fields := goType.Underlying().(*types.Struct)
			a.equal(fmt.Sprintf("__builtin_offsetof(%s, %s)", cType, member), a.sizes.Offsetsof(slices.Collect(fields.Fields()))[i])
			memberType = fields.Field(i).Type()
		}
		if f.cName != "" {
			a.equal(fmt.Sprintf("sizeof(((%s *)0)->%s)", cType, member), a.sizes.Sizeof(memberType))
		}
	}
}
