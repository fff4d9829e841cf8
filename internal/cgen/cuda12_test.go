package cgen

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	cuda12       = 12090
	oldestDriver = 12000 // that package gpudsp accepts
)

func cuda12Spec() spec {
	s := cudaSpec()
	s.version = cuda12
	return s
}

func TestCUDA12LayoutMatchesC(t *testing.T) {
	checkAgainstC(t, cuda12Spec(), headersOf(t, "CUDA12_PATH"), 2500)
}

// optional lists the functions in use that some driver for CUDA 12 lacks, each with
// the test that goes without it.
var optional = map[string]string{
	"cuEventElapsedTime": "driver.TestSymbolsOfCUDA12",
	"cuFuncGetParamInfo": "cuda.TestDriverWithoutParameterInfo",
}

// That the libraries have what their headers declare is tested in package driver.
func TestCUDA12HasAllThatTheModuleUses(t *testing.T) {
	ours, older := loadABI(t, cudaSpec(), "CUDA_PATH"), loadABI(t, cuda12Spec(), "CUDA12_PATH")
	used := usedBindings(t)
	for _, name := range []string{"cuLaunchKernel", "cufftMakePlanMany64", "nvrtcGetCUBIN", "CUuuid", "CUFFT_ALLOC_FAILED"} {
		if !slices.Contains(used, name) {
			t.Errorf("the search for uses missed %s", name)
		}
	}
	for _, name := range used {
		if fn, ok := ours.functions[name]; ok {
			if isNew := fn.since > oldestDriver; isNew != (optional[name] != "") {
				t.Errorf("%s needs driver %s: listed as optional is %t, want %t", name, versionText(int64(fn.since)), !isNew, isNew)
			}
			name = fn.symbol
		}
		if got, want := older.forms[name], ours.forms[name]; got != want || want == "" {
			t.Errorf("%s is %q in CUDA 12, and %q in the bindings", name, got, want)
		}
	}
	if got, want := older.forms["cuEventElapsedTime"], ours.forms["cuEventElapsedTime_v2"]; got != want {
		t.Errorf("cuEventElapsedTime takes %s, so it cannot stand in for a function of %s", got, want)
	}
}

// An abi is what a compiled program relies on.
type abi struct {
	forms     map[string]string   // each constant's value, type's layout and symbol's parameters
	functions map[string]function // by documented name
	decls     map[string]*typeDecl
}

func loadABI(t *testing.T, s spec, variable string) abi {
	t.Helper()
	m, err := load(s, headersOf(t, variable))
	if err != nil {
		t.Fatal(err)
	}
	a := abi{map[string]string{}, map[string]function{}, map[string]*typeDecl{}}
	for _, decl := range m.types {
		a.decls[decl.name] = decl
	}
	for _, decl := range m.types {
		a.forms[decl.name] = a.spell(decl.name)
		for _, c := range decl.values {
			a.forms[c.name] = c.value
		}
	}
	for _, c := range m.macros {
		a.forms[c.name] = cmp.Or(a.forms[c.value], c.value) // it may name an enumerator
	}
	for _, lib := range m.libraries {
		for _, fn := range lib.functions {
			var params []string
			for _, p := range fn.params {
				params = append(params, a.spell(p.typ))
			}
			a.forms[fn.symbol], a.functions[fn.name] = "("+strings.Join(params, ", ")+")", fn
		}
	}
	return a
}

// spell writes a Go type out down to its numbers. It is inside the given records.
func (a abi) spell(typ string, inside ...string) string {
	name := strings.TrimLeft(typ, "*[]0123456789")
	decl, prefix := a.decls[name], strings.TrimSuffix(typ, name)
	if decl == nil || slices.Contains(inside, name) {
		return typ
	}
	if decl.base != "" {
		return prefix + a.spell(decl.base, inside...)
	}
	separator := map[typeKind]string{structKind: "; ", unionKind: " | "}[decl.kind]
	var fields []string
	for _, f := range decl.fields {
		fields = append(fields, f.name+" "+a.spell(f.typ, append(inside, name)...))
	}
	return fmt.Sprintf("%s{%s}/%d", prefix, strings.Join(fields, separator), decl.size)
}

// usedBindings lists what the module's own code, without its tests, takes from the
// generated files, with functions under their documented names.
func usedBindings(t *testing.T) []string {
	t.Helper()
	all, err := packages.Load(&packages.Config{Context: t.Context(), Dir: "../..", Mode: packages.LoadSyntax}, "./...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("the module does not load: %v", err)
	}
	prefixes := map[string]string{}
	for _, lib := range cudaSpec().libraries {
		prefixes[lib.goType] = lib.prefix
	}
	used := map[string]bool{}
	for _, pkg := range all {
		isGenerated := func(pos token.Pos) bool {
			dir, file := filepath.Split(pkg.Fset.Position(pos).Filename)
			return filepath.Base(dir) == "driver" && strings.HasPrefix(file, "z")
		}
		for id, object := range pkg.TypesInfo.Uses {
			if isGenerated(id.Pos()) || !isGenerated(object.Pos()) {
				continue
			}
			switch object := object.(type) {
			case *types.Const, *types.TypeName: // a function's number has its C name
				used[object.Name()] = true
			case *types.Func:
				if receiver, ok := object.Signature().Recv().Type().(*types.Named); ok && object.Exported() {
					used[prefixes[receiver.Obj().Name()]+object.Name()] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}
