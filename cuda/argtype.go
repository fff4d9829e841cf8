package cuda

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/compiler"
)

// maxParamBytes is CUDA's limit on a kernel's parameters.
const maxParamBytes = 32764

// An argType says how values of a Go type are passed to a kernel.
type argType struct {
	goType      reflect.Type
	goSize      int
	kind        compiler.Kind
	size, align int     // in C
	pieces      []piece // where its bytes go; none for a view
	elem        reflect.Type
	refusal     string // why it cannot be passed, if so
}

// A piece is a run of bytes that lies alike in Go and in C.
type piece struct{ from, to, size int }

var argTypes sync.Map // from reflect.Type to *argType

func argTypeOf(t reflect.Type) *argType {
	if t == nil {
		return &argType{refusal: "nil is not an argument"}
	}
	if known, ok := argTypes.Load(t); ok {
		return known.(*argType)
	}
	a := newArgType(t)
	argTypes.Store(t, a)
	return a
}

// alignUp rounds n up to a multiple of align, a power of two.
func alignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// viewElem returns the element type of a View or a MutView, or nil.
func viewElem(t reflect.Type) reflect.Type {
	if t.PkgPath() != reflect.TypeFor[gpudsp.Use]().PkgPath() ||
		!strings.HasPrefix(t.Name(), "View[") && !strings.HasPrefix(t.Name(), "MutView[") {
		return nil
	}
	return t.Field(0).Type.Elem().Elem() // of the field _ [0]*T
}

func newArgType(t reflect.Type) *argType {
	if elem := viewElem(t); elem != nil {
		return &argType{goType: t, kind: compiler.Pointer, size: 8, align: 8, elem: elem}
	}
	a := &argType{goType: t, goSize: int(t.Size()), kind: compiler.Aggregate, align: 1}
	if t.Size() == 0 || t.Size() > maxParamBytes {
		a.refusal = fmt.Sprintf("an argument must have 1 to %d bytes", maxParamBytes)
		return a
	}
	switch t.Kind() {
	case reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		a.scalar(compiler.Integer)
	case reflect.Float32, reflect.Float64:
		a.scalar(compiler.Float)
	case reflect.Complex64, reflect.Complex128: // float2 and double2, which C aligns more than Go does
		a.scalar(compiler.Aggregate)
	case reflect.Array:
		for i := range t.Len() {
			a.member(t.Elem(), i*int(t.Elem().Size()))
		}
	case reflect.Struct:
		for field := range t.Fields() {
			a.member(field.Type, int(field.Offset))
		}
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		a.refusal = fmt.Sprintf("the width of %v in C is a guess: use a type such as int32 or int64", t.Kind())
	default:
		a.refusal = "an argument is a View, a MutView, a fixed-size number, or a struct or array of such numbers"
	}
	a.size = alignUp(a.size, a.align)
	return a
}

func (a *argType) scalar(kind compiler.Kind) {
	size := int(a.goType.Size())
	a.kind, a.size, a.align, a.pieces = kind, size, size, []piece{{0, 0, size}}
}

// member appends a field or an element that lies at from in the Go value.
func (a *argType) member(t reflect.Type, from int) {
	if t.Size() == 0 {
		return
	}
	m := argTypeOf(t)
	if m.kind == compiler.Pointer {
		a.refusal = "a view must be an argument of its own"
	} else if m.refusal != "" {
		a.refusal = m.refusal
	}
	to := alignUp(a.size, m.align)
	a.size, a.align = to+m.size, max(a.align, m.align)
	for _, p := range m.pieces {
		p.from, p.to = p.from+from, p.to+to
		if n := len(a.pieces); n > 0 && a.pieces[n-1].from+a.pieces[n-1].size == p.from && a.pieces[n-1].to+a.pieces[n-1].size == p.to {
			a.pieces[n-1].size += p.size
		} else {
			a.pieces = append(a.pieces, p)
		}
	}
}

// String describes the type for an error, such as "a Go float64 of 8 bytes".
func (a *argType) String() string {
	switch {
	case a.goType == nil:
		return "nil"
	case a.kind == compiler.Pointer:
		return fmt.Sprintf("a %s (a pointer of 8 bytes)", a.goType.Name())
	case a.refusal != "":
		return fmt.Sprintf("a Go %v of %d bytes", a.goType, a.goType.Size())
	}
	return fmt.Sprintf("a Go %v of %d bytes", a.goType, a.size)
}
