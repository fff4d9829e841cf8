package emit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
)

var cudaC = &dialect{
	scalars: map[expr.Type]string{
		expr.Float32: "float", expr.Float64: "double", expr.Int8: "signed char", expr.Uint8: "unsigned char", expr.Int16: "short",
		expr.Int32: "int", expr.Uint32: "unsigned", expr.Int64: "long long", expr.Uint64: "unsigned long long", expr.Bool: "bool",
	},
	pairs:       pairTypes,
	suffixes:    map[expr.Type]string{expr.Uint32: "u", expr.Int64: "ll", expr.Uint64: "ull"},
	builtins:    map[expr.Expr]string{kir.Thread: "threadIdx.x", kir.Group: "blockIdx.x", kir.Groups: "gridDim.x"},
	floatSuffix: "f",
	pair:        "%s{%s, %s}",
	bitcasts:    map[expr.Type]string{expr.Uint32: "__float_as_uint", expr.Float32: "__uint_as_float"},
	barrier:     "__syncthreads()",
	atomics:     map[expr.Op]string{expr.Add: "atomicAdd", expr.Max: "atomicMax"},
	loads:       map[kir.Caching]string{kir.ReadOnly: "__ldg", kir.Streaming: "__ldcs"},
	stores:      map[kir.Caching]string{kir.Streaming: "__stcs"},
}

var pairTypes = map[expr.Type]string{
	expr.Float32: "float2", expr.Float64: "double2", expr.Int8: "char2", expr.Uint8: "uchar2", expr.Int16: "short2",
}

// CUDA prints a kernel as CUDA C, and returns the headers that hold its callbacks' source.
// The entry takes a pointer for each of the kernel's buffers and large tables, and then its scalars.
// Small tables are part of the source, and shared memory is given at the launch.
func CUDA(k *kir.Kernel) (source string, headers map[string]string) {
	p := newPrinter(cudaC, k)
	var buffers []string
	for _, b := range k.Buffers {
		buffers = append(buffers, p.pointerType(b.Buffer, b.Written)+" "+b.Name)
	}
	for _, t := range k.Tables {
		if t.Small != nil {
			p.table(t)
		} else {
			buffers = append(buffers, p.pointerType(t.Buffer, false)+" "+t.Name)
		}
	}
	if k.SharedBytes > 0 {
		p.line("extern __shared__ __align__(16) char gpudsp_shared[];")
	}
	p.declareCallbacks()
	bounds := fmt.Sprint(k.Threads)
	if k.MinGroups > 0 {
		bounds += fmt.Sprint(", ", k.MinGroups)
	}
	p.block(`extern "C" __global__ void __launch_bounds__(`+bounds+") "+p.signature(buffers), func() {
		for _, s := range k.Shared {
			p.line("%s const %s = (%[1]s)(gpudsp_shared + %[3]d);", p.pointerType(s.Buffer, true), s.Name, s.Offset)
		}
		p.statements(k.Body)
	})
	headers = p.defineCallbacks()
	return p.text.String(), headers
}

func (p *printer) table(t kir.Table) {
	const perLine = 4
	suffix, bits := map[expr.Type]string{expr.Float32: "f"}[t.Type], 8*t.Type.Size()
	p.line("__device__ const %s %s[] = {", p.pairs[t.Type], t.Name)
	var line []byte // a table may be most of the source, so this allocates nothing for a number
	for values := range slices.Chunk(t.Small, perLine) {
		line = append(line[:0], ' ')
		for _, z := range values {
			line = append(strconv.AppendFloat(append(line, " {"...), real(z), 'e', -1, bits), suffix...)
			line = append(strconv.AppendFloat(append(line, ", "...), imag(z), 'e', -1, bits), suffix...)
			line = append(line, "},"...)
		}
		p.text.Write(append(line, '\n'))
	}
	p.line("};")
}

// Only CUDA's targets have shuffles and prefetches, so no other dialect meets them.

func (p *printer) shuffle(s kir.Shuffle) {
	from := [...]string{kir.Above: "down", kir.Below: "up", kir.Opposite: "xor"}[s.From]
	p.line("const %s %s = __shfl_%s_sync(~0u, %s, %d);", p.scalars[s.Var.Type], s.Var.Name, from, p.expr(s.Value), s.Distance)
}

// prefetch prints an instruction that takes whole runs of 16 bytes.
func (p *printer) prefetch(s kir.Prefetch) {
	p.line("const size_t from = ((size_t)&%s + 15) / 16 * 16, to = (size_t)&%s / 16 * 16;", p.element(s.Buffer, s.From), p.element(s.Buffer, s.To))
	p.line(`if (from < to) asm volatile("cp.async.bulk.prefetch.L2.global [%%0], %%1;" ::"l"(from), "r"(unsigned(to - from)));`)
}
