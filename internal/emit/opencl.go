package emit

import (
	"fmt"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
)

var openclC = &dialect{
	scalars: map[expr.Type]string{
		expr.Float32: "float", expr.Float64: "double", expr.Int8: "char", expr.Uint8: "uchar", expr.Int16: "short",
		expr.Int32: "int", expr.Uint32: "uint", expr.Int64: "long", expr.Uint64: "ulong", expr.Bool: "bool",
	},
	pairs:    pairTypes,
	suffixes: map[expr.Type]string{expr.Uint32: "u", expr.Int64: "L", expr.Uint64: "UL"},
	builtins: map[expr.Expr]string{kir.Thread: "(uint)get_local_id(0)", kir.Group: "(uint)get_group_id(0)", kir.Groups: "(uint)get_num_groups(0)"},
	pair:     "(%s)(%s, %s)",
	bitcasts: map[expr.Type]string{expr.Uint32: "as_uint", expr.Float32: "as_float"},
	barrier:  "GPUDSP_BARRIER",
	atomics:  map[expr.Op]string{expr.Add: "gpudsp_atomic_add", expr.Max: "atom_max"},
}

// barrierMacro orders global memory too, since a kernel may write over what it read. PoCL 3.1 takes a branch
// that directly follows a barrier to be the same for every thread, so there a store keeps the two apart.
const barrierMacro = `#ifdef POCL_DEVICE_ADDRESS_BITS
#define GPUDSP_BARRIER { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); volatile int after = 0; }
#else
#define GPUDSP_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif`

// atomicAdd adds to a double, for which OpenCL 1.2 has no function. A thread takes the sum out, adds to it, and
// puts it back. If that displaces another thread's sum, it goes on to add that. Many threads can succeed at once
// in this way, whereas each success of a compare-and-exchange makes all the others try again.
const atomicAdd = `void gpudsp_atomic_add(volatile __global double* sum, double term) {
  volatile __global ulong* bits = (volatile __global ulong*)sum;
  ulong left = as_ulong(term);
  while (left != 0) {
    left = atom_xchg(bits, as_ulong(as_double(left) + as_double(atom_xchg(bits, (ulong)0))));
  }
}`

// OpenCL prints a kernel as OpenCL C 1.2. For each of the kernel's buffers, and then for each
// of its tables, the entry takes a memory object and a ulong offset in bytes. Its scalars
// come last.
func OpenCL(k *kir.Kernel) string {
	p := newPrinter(openclC, k)
	enable := func(extension string) { p.line("#pragma OPENCL EXTENSION cl_khr_%s : enable", extension) }
	if k.Needs.Doubles {
		enable("fp64")
	}
	if k.Needs.Atomics64 {
		enable("int64_base_atomics")
		enable("int64_extended_atomics")
	}
	if k.Needs.Atomics64 && k.Needs.Doubles {
		p.line("%s", atomicAdd)
	}
	if k.Shared != nil {
		p.line("%s", barrierMacro)
	}
	buffers := k.Buffers[:len(k.Buffers):len(k.Buffers)]
	for _, t := range k.Tables {
		buffers = append(buffers, kir.Param{Buffer: t.Buffer})
	}
	var params []string
	for _, b := range buffers {
		params = append(params, fmt.Sprintf("__global char* %s_base, ulong %[1]s_offset", b.Name))
	}
	p.block(fmt.Sprintf("__kernel __attribute__((reqd_work_group_size(%d, 1, 1))) void %s", k.Threads, p.signature(params)), func() {
		for _, s := range k.Shared {
			p.line("__local %s %s[%d];", p.typeName(s.Type, s.Pair), s.Name, s.Len)
		}
		for _, b := range buffers {
			p.line("__global %s const %s = (__global %[1]s)(%[2]s_base + %[2]s_offset);", p.pointerType(b.Buffer, b.Written), b.Name)
		}
		p.statements(k.Body)
	})
	return p.text.String()
}
