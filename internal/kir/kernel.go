// Package kir is the language that GPU kernels are written in: typed statements over the
// expressions of package expr, with structured control flow. A [Builder] makes a [Kernel],
// and package emit prints it for each kind of GPU.
//
// A kernel runs as a row of groups (CUDA's blocks), each of the same number of threads.
// In a finished kernel every expression is a small tree with no loop in it, and each load is a
// statement of its own. So a printer only spells things.
package kir

import (
	"errors"

	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
)

// A Target is what a GPU offers to kernels.
type Target struct {
	Name         string // for errors
	Family       string // selects tuned kernels, as sm_90 or vulkan
	Arch         int    // NVIDIA's compute capability, as 90; else 0
	Processors   int
	SharedMemory int // the most bytes for one group
	MaxThreads   int // in a group

	Shuffles  bool // threads exchange values within warps of [Warp]
	Prefetch  bool // a range of memory can be asked into the cache
	Doubles   bool
	Atomics64 bool // atomic sums of doubles, and maxima of 64-bit integers
	Callbacks bool // users' CUDA C
}

// Warp is the number of neighbouring threads that a shuffle spans.
const Warp = 32

// Caching tells a GPU how a buffer is used. A printer may ignore it.
type Caching int

// The kinds of caching.
const (
	Cached    Caching = iota
	ReadOnly          // a store to an element, if there is one, depends on its load
	Streaming         // no element is used twice
)

// A Param is a buffer that a kernel takes.
type Param struct {
	*expr.Buffer
	Written bool
	Caching Caching
}

// A Shared is a buffer that each group has to itself.
type Shared struct {
	*expr.Buffer
	Len    int
	Offset int // in bytes, if all of a kernel's lie in one piece of memory
}

// Needs are the optional abilities that a kernel uses.
type Needs struct{ Doubles, Atomics64 bool }

// A Launch is what a device needs to start a kernel that it has compiled.
type Launch struct {
	Threads int // in a group
	// Groups returns how many groups a call takes, on a GPU that holds resident at once.
	// It may be none.
	Groups func(scalars []uint64, resident int) int
	// Persistent says that Groups depends on resident.
	Persistent bool
	// The kernel's parameters are Buffers, the Tables that are not in its source, and then Scalars.
	Buffers []Param
	Scalars []expr.Expr
	// SharedBytes is the size of the shared buffers, and then of each thread's memory for each callback.
	SharedBytes int
}

// A Kernel is a program for one thread, and the shape to launch it in.
type Kernel struct {
	Launch
	Name    string // an identifier
	Comment string
	// MinGroups is how many groups a processor should hold, which bounds their registers.
	// Zero leaves that to the compiler.
	MinGroups int
	Tables    []Table
	Shared    []Shared
	Callbacks []*expr.Callback
	Needs     Needs
	Body      []Stmt
}

// Entry returns the kernel's name in printed source.
func (k *Kernel) Entry() string { return "gpudsp_" + k.Name }

// Check returns errors.ErrUnsupported if the GPU cannot run a kernel.
func (t Target) Check(k *Kernel) error {
	lacks := func(what string) error {
		return errs.Errorf(errors.ErrUnsupported, "unsupported on %s: this needs %s", t.Name, what)
	}
	switch {
	case len(k.Callbacks) > 0 && !t.Callbacks:
		return lacks("a CUDA device, for its callbacks")
	case k.Needs.Doubles && !t.Doubles:
		return lacks("double precision")
	case k.Needs.Atomics64 && !t.Atomics64:
		return lacks("64-bit atomic operations")
	case k.Threads > t.MaxThreads || k.SharedBytes > t.SharedMemory:
		return lacks("larger groups of threads, or more local memory")
	}
	return nil
}
