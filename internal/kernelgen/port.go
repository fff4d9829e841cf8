package kernelgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// Scalar is the type of a number in memory.
type Scalar int

// The scalars.
const (
	Float32 Scalar = iota
	Float64
	Int8
	Uint8
	Int16
)

// Form is the way in which the parts of an element are stored.
type Form int

const (
	// Interleaved is a real part and then an imaginary part.
	Interleaved Form = iota
	// Planar is one array of real parts and another of imaginary parts.
	Planar
	// Real has no imaginary part.
	Real
)

// A Format is the type of an element.
type Format struct {
	Scalar Scalar
	Form   Form
}

// FormatOf returns the format of a Go type that holds a sample.
func FormatOf[T complex64 | complex128 | float32 | float64 | int8 | uint8 | int16 | [2]int8 | [2]uint8 | [2]int16]() Format {
	switch any(*new(T)).(type) {
	case complex128:
		return Format{Float64, Interleaved}
	case [2]int8:
		return Format{Int8, Interleaved}
	case [2]uint8:
		return Format{Uint8, Interleaved}
	case [2]int16:
		return Format{Int16, Interleaved}
	case float32:
		return Format{Float32, Real}
	case float64:
		return Format{Float64, Real}
	case int8:
		return Format{Int8, Real}
	case uint8:
		return Format{Uint8, Real}
	case int16:
		return Format{Int16, Real}
	}
	return Format{Float32, Interleaved}
}

// Size returns the bytes that an element takes in one array.
func (f Format) Size() int {
	size := [...]int{4, 8, 1, 1, 2}[f.Scalar]
	if f.Form == Interleaved {
		return 2 * size
	}
	return size
}

// Integer reports whether the scalars are integers.
func (f Format) Integer() bool { return f.Scalar >= Int8 }

// Middle returns the middle of an unsigned format's range, and 0 for the others.
func (f Format) Middle() float64 {
	if f.Scalar == Uint8 {
		return 127.5
	}
	return 0
}

// CType returns the type of an element of one array, in CUDA C.
func (f Format) CType() string {
	if f.Form == Interleaved {
		return [...]string{"float2", "double2", "char2", "uchar2", "short2"}[f.Scalar]
	}
	return [...]string{"float", "double", "signed char", "unsigned char", "short"}[f.Scalar]
}

// A Port is one end of a kernel: where its elements lie, and what is done to each
// on the way in or out.
type Port struct {
	Format
	// Array's batch gives the distance between rows. Their number is an argument.
	Array layout.Array
	// Adjust subtracts the kernel's centre argument from what is loaded, or
	// multiplies what is stored by its scale argument.
	Adjust bool
	// Callback comes after that, if it has a name.
	Callback Callback
}

// offset returns the place of element i of a row, in CUDA C.
func (p Port) offset() string {
	var axes layout.Array // the fastest first, with contiguous ones joined
	for _, a := range slices.Backward(p.Array[1:]) {
		if last := len(axes) - 1; last >= 0 && axes[last].N*axes[last].Stride == a.Stride {
			axes[last].N *= a.N
		} else if a.N > 1 {
			axes = append(axes, a)
		}
	}
	terms, inside := []string{fmt.Sprintf("row * index(%d)", p.Array[0].Stride)}, 1
	for k, a := range axes {
		digit := fmt.Sprintf("i / index(%d)", inside)
		if k < len(axes)-1 {
			digit += fmt.Sprintf(" %% index(%d)", a.N)
		}
		terms, inside = append(terms, fmt.Sprintf("%s * index(%d)", digit, a.Stride)), inside*a.N
	}
	return strings.Join(terms, " + ")
}

// portParameters are those of every kernel whose two ends are ports. They are
// what [Code.Pack] packs.
const portParameters = "void* dst, void* dst_im, const void* src, const void* src_im, void* load_data, void* store_data,\n" +
	"    long long rows, long long first_row, double scale, double centre, int sign"

// prelude prints the types that ports use.
func (p *printer) prelude(index string, double bool) {
	scalar := "float"
	if double {
		scalar = "double"
	}
	p.printf("typedef %s index;\ntypedef %s real;\ntypedef %[2]s2 value;\n", index, scalar)
	p.printf("extern __shared__ __align__(16) float2 shared[];\n")
	p.printf("struct Port {\nvoid *re, *im, *data, *scratch;\nlong long first_row;\nreal adjust;\n};\n")
}

// ports prints the variables in and out, from portParameters. The callbacks'
// scratch memory starts at the given byte of shared memory.
func (p *printer) ports(in, out Port, start int) {
	scratch := fmt.Sprintf("(char*)shared + %d + threadIdx.x * %d", start, scratchBytes(in, out))
	p.printf("const Port in = {(void*)src, (void*)src_im, load_data, %s, first_row, (real)centre};", scratch)
	p.printf("const Port out = {dst, dst_im, store_data, %s + %d, first_row, (real)scale};", scratch, in.Callback.scratch())
}

// load prints the load step. read is the function that reads memory, or "*".
func (p *printer) load(port Port, read string) {
	p.declareCallback("load", port)
	p.printf("__device__ __forceinline__ value load(const Port& in, index row, index i) {")
	p.printf("const index at = %s;", port.offset())
	p.printf("const auto raw = %s((const %s*)in.re + at);", read, port.CType())
	switch port.Form {
	case Interleaved:
		p.printf("value z = {(real)raw.x, (real)raw.y};")
	case Planar:
		p.printf("value z = {(real)raw, (real)%s((const %s*)in.im + at)};", read, port.CType())
	case Real:
		p.printf("value z = {(real)raw, 0};")
	}
	if port.Adjust {
		p.printf("z.x -= in.adjust;")
		if port.Form != Real {
			p.printf("z.y -= in.adjust;")
		}
	}
	p.callCallback("load", "in", port)
	p.printf("return z;\n}\n")
}

// store prints the store step, whose scalars are floats.
func (p *printer) store(port Port, streaming bool) {
	p.declareCallback("store", port)
	p.printf("__device__ __forceinline__ void store(const Port& out, index row, index i, value z) {")
	p.printf("const index at = %s;", port.offset())
	if port.Adjust {
		p.printf("z = {z.x * out.adjust, z.y * out.adjust};")
	}
	p.callCallback("store", "out", port)
	write := func(array, value string) {
		p.printf("%s;", writeTo(fmt.Sprintf("(%s*)out.%s + at", port.CType(), array), value, streaming))
	}
	scalar := Format{port.Scalar, Real}.CType()
	if port.Form == Interleaved {
		write("re", fmt.Sprintf("%s{(%s)z.x, (%[2]s)z.y}", port.CType(), scalar))
	} else {
		write("re", "("+scalar+")z.x")
	}
	if port.Form == Planar {
		write("im", "("+scalar+")z.y")
	}
	p.printf("}\n")
}

func writeTo(address, value string, streaming bool) string {
	if streaming {
		return fmt.Sprintf("__stcs(%s, %s)", address, value)
	}
	return fmt.Sprintf("*(%s) = %s", address, value)
}
