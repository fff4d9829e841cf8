package cuda

import (
	"reflect"
	"unsafe"

	"github.com/gpudsp/gpudsp/internal/core"
)

// These read a value where its interface holds it. Package reflect could too,
// but it would move each argument of each launch to the heap. They are for types
// that are not a single pointer, which an interface holds by their address.

func boxedAddress(boxed *any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(boxed))[1] }

func boxedBytes(boxed *any, size int) []byte { return unsafe.Slice((*byte)(boxedAddress(boxed)), size) }

// boxedUse reads a View or a MutView, whose only field of any size is a Use.
func boxedUse(boxed *any) *core.Use { return (*core.Use)(boxedAddress(boxed)) }

// boxedType returns a number that differs between any two types.
func boxedType(boxed *any) uintptr { return *(*uintptr)(unsafe.Pointer(boxed)) }

// valueBytes returns the memory of v, an addressable value with no pointers.
func valueBytes(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// setSlice makes v, an addressable slice, n elements that lie in b.
func setSlice(v reflect.Value, b []byte, n int) { *(*[]byte)(v.Addr().UnsafePointer()) = b[:n:n] }
