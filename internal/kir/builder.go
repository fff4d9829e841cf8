package kir

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/gpudsp/gpudsp/internal/expr"
)

// A Builder collects the statements of a kernel. An expression is evaluated by each statement
// that it is given to. To evaluate one once, or before memory changes, bind it with Let.
type Builder struct {
	Target
	kernel  Kernel
	block   []Stmt
	names   map[string]int
	streams map[*expr.Buffer]bool
	local   map[*expr.Buffer]bool // tables and shared buffers, which are not parameters
}

// New starts a kernel with the given number of threads in a group.
func New(t Target, name string, threads int) *Builder {
	return &Builder{
		Target: t, kernel: Kernel{Name: name, Launch: Launch{Threads: threads}},
		names: map[string]int{}, streams: map[*expr.Buffer]bool{}, local: map[*expr.Buffer]bool{},
	}
}

// Finish returns the kernel, for the caller to complete with its launch.
func (b *Builder) Finish() *Kernel {
	k := new(b.kernel)
	k.Body = tidy(b.block)
	slices.SortFunc(k.Buffers, func(a, b Param) int { return a.Slot - b.Slot })
	// The widest come first, so that the packed arguments have no gaps.
	slices.SortStableFunc(k.Scalars, func(a, b expr.Expr) int { return b.Type.Size() - a.Type.Size() })
	for _, c := range k.Callbacks {
		k.SharedBytes += k.Threads * c.Scratch
	}
	k.checkNames()
	return k
}

var variableName = regexp.MustCompile(`_\d+$`)

// checkNames panics if a variable could hide a parameter or a table, or one of those another.
func (k *Kernel) checkNames() {
	var names []string
	for _, p := range k.Buffers {
		names = append(names, p.Name)
	}
	for _, t := range k.Tables {
		names = append(names, t.Name)
	}
	for _, s := range k.Scalars {
		names = append(names, s.Name)
	}
	for i, name := range names {
		if variableName.MatchString(name) || slices.Contains(names[:i], name) {
			panic(fmt.Sprintf("kir: in %s, the name %s is used twice or ends as a variable's does", k.Name, name))
		}
	}
}

// Stream says of a parameter, before its first use, that no element is used twice.
func (b *Builder) Stream(buffer *expr.Buffer) { b.streams[buffer] = true }

// Table returns a small buffer of constants.
func (b *Builder) Table(name string, precision expr.Type, values []complex128) *expr.Buffer {
	buffer := expr.NewTable(name, precision, func() ([]complex128, error) { return slices.Clone(values), nil })
	b.local[buffer], b.kernel.Tables = true, append(b.kernel.Tables, Table{buffer, values})
	return buffer
}

// Shared returns a buffer of n elements that each group has to itself.
func (b *Builder) Shared(name string, t expr.Type, pair bool, n int) *expr.Buffer {
	buffer := &expr.Buffer{Name: b.unique(name), Type: t, Pair: pair, Writable: true}
	b.local[buffer], b.kernel.Shared = true, append(b.kernel.Shared, Shared{buffer, n, b.kernel.SharedBytes})
	b.kernel.SharedBytes += (n*buffer.ElementSize() + 15) &^ 15
	return buffer
}

// unique returns a name that ends in an underscore and a number from 1 on.
func (b *Builder) unique(name string) string {
	b.names[name]++
	return name + "_" + strconv.Itoa(b.names[name])
}

func (b *Builder) newVar(name string, like expr.Expr) expr.Expr {
	v := expr.NewVar(b.unique(name), like.Type)
	v.Pair = like.Pair
	return v
}

func (b *Builder) add(s Stmt) { b.block = append(b.block, s) }

// nested returns the statements that body adds.
func (b *Builder) nested(body func()) []Stmt {
	outer := b.block
	b.block = nil
	body()
	inner := b.block
	b.block = outer
	return inner
}

// bind declares a variable for a tree, unless that is a constant or an argument.
func (b *Builder) bind(name string, tree expr.Expr) expr.Expr {
	if tree.Leaf() && tree.Op != expr.Var {
		return tree
	}
	v := b.newVar(name, tree)
	b.add(Let{v, tree})
	return v
}

// Comment adds a line for the reader.
func (b *Builder) Comment(format string, args ...any) { b.add(Comment(fmt.Sprintf(format, args...))) }

// Let evaluates e here.
func (b *Builder) Let(name string, e expr.Expr) expr.Expr { return b.LetAll(name, e)[0] }

// Define gives a value to a variable that was made elsewhere, until the end of the block.
func (b *Builder) Define(v, value expr.Expr) { b.add(Let{v, b.trees(value.As(v.Type))[0]}) }

// LetAll evaluates some expressions here, and what they share only once.
func (b *Builder) LetAll(name string, all ...expr.Expr) []expr.Expr {
	f := b.flattener(all)
	values := make([]expr.Expr, len(all))
	for i, e := range all {
		values[i] = f.value(name, e)
	}
	return values
}

// LetComplex evaluates z here.
func (b *Builder) LetComplex(name string, z expr.Complex) expr.Complex {
	f := b.flattener([]expr.Expr{z.Re, z.Im})
	return expr.Complex{Re: f.value(name+"_re", z.Re), Im: f.value(name+"_im", z.Im)}
}

// Var declares a variable with a first value.
func (b *Builder) Var(name string, first expr.Expr) expr.Expr {
	v := b.newVar(name, first)
	b.add(Declare{v, b.trees(first)[0]})
	return v
}

// Unset declares a variable that must be set before it is read.
func (b *Builder) Unset(name string, t expr.Type) expr.Expr {
	v := expr.NewVar(b.unique(name), t)
	b.add(Declare{Var: v})
	return v
}

// VarComplex is Var for a complex number.
func (b *Builder) VarComplex(name string, first expr.Complex) expr.Complex {
	first = b.LetComplex(name, first)
	return expr.Complex{Re: b.Var(name+"_re", first.Re), Im: b.Var(name+"_im", first.Im)}
}

// Set changes a variable.
func (b *Builder) Set(v, value expr.Expr) { b.add(Assign{v, b.trees(value.As(v.Type))[0]}) }

// SetComplex changes both parts of a variable at once.
func (b *Builder) SetComplex(v, value expr.Complex) {
	value = b.LetComplex("next", value)
	b.Set(v.Re, value.Re)
	b.Set(v.Im, value.Im)
}

// Store writes an element: one value, or two to a buffer of pairs.
func (b *Builder) Store(buffer *expr.Buffer, index expr.Expr, values ...expr.Expr) {
	if !buffer.Writable || buffer.Pair != (len(values) == 2) {
		panic(fmt.Sprintf("kir: %d values cannot be stored to %+v", len(values), *buffer))
	}
	operands := []expr.Expr{expr.Index(index)}
	for _, v := range values {
		operands = append(operands, v.As(buffer.Type))
	}
	trees := b.trees(operands...)
	b.useBuffer(buffer, true)
	b.add(Store{buffer, trees[0], trees[1:]})
}

// Atomic merges a value into an element of a parameter. See the statement.
func (b *Builder) Atomic(op expr.Op, buffer *expr.Buffer, index, value expr.Expr) {
	if (op != expr.Add || buffer.Type != expr.Float64) && (op != expr.Max || buffer.Type != expr.Uint64) {
		panic(fmt.Sprintf("kir: no atomic operator %d for %v", op, buffer.Type))
	}
	trees := b.trees(expr.Index(index), value.As(buffer.Type))
	b.useBuffer(buffer, true)
	b.kernel.Needs.Atomics64 = true
	b.add(Atomic{op, buffer, trees[0], trees[1]})
}

// If adds statements that run where a condition holds.
func (b *Builder) If(condition expr.Expr, body func()) {
	switch {
	case condition.As(expr.Bool).Is(1):
		body()
	case !condition.Is(0):
		b.add(If{b.trees(condition)[0], b.nested(body)})
	}
}

// For adds a loop. Its bounds are evaluated once, and have the type of to.
func (b *Builder) For(name string, from, to, step expr.Expr, unroll int, body func(i expr.Expr)) {
	bounds := b.LetAll(name+"_bound", from.As(to.Type), to, step.As(to.Type))
	i := b.newVar(name, to)
	b.add(For{i, bounds[0], bounds[1], bounds[2], unroll, b.nested(func() { body(i) })})
}

// Barrier waits for the whole group, all of which must reach it.
func (b *Builder) Barrier() { b.add(Barrier{}) }

// Shuffle returns another thread's value, on a target with Shuffles.
func (b *Builder) Shuffle(value expr.Expr, from Neighbour, distance int) expr.Expr {
	v := b.newVar("other", value)
	b.add(Shuffle{v, b.trees(value)[0], from, distance})
	return v
}

// Prefetch asks for some elements to be brought into the cache, if the target can.
func (b *Builder) Prefetch(buffer *expr.Buffer, from, to expr.Expr) {
	if b.Target.Prefetch {
		b.If(Thread.Equal(expr.Int(0)), func() {
			trees := b.trees(from, to)
			b.useBuffer(buffer, false)
			b.add(Prefetch{buffer, trees[0], trees[1]})
		})
	}
}

// use notes what a node needs of the kernel's parameters and of the GPU.
func (b *Builder) use(e expr.Expr) {
	k := &b.kernel
	k.Needs.Doubles = k.Needs.Doubles || e.Type == expr.Float64
	switch {
	case (e.Op == expr.Scalar || e.Op == expr.Setting) && !slices.Contains(k.Scalars, e):
		k.Scalars = append(k.Scalars, e)
	case e.Op == expr.Load:
		b.useBuffer(e.Buffer, false)
	case e.Op == expr.Foreign && !slices.Contains(k.Callbacks, e.Callback):
		k.Callbacks = append(k.Callbacks, e.Callback)
		if data := e.Callback.Data; data != nil {
			b.useBuffer(data, data.Writable)
		}
	}
}

func (b *Builder) useBuffer(buffer *expr.Buffer, written bool) {
	if b.local[buffer] {
		return
	}
	k := &b.kernel
	if buffer.Values != nil {
		b.local[buffer], k.Tables = true, append(k.Tables, Table{Buffer: buffer})
		return
	}
	i := slices.IndexFunc(k.Buffers, func(p Param) bool { return p.Buffer == buffer })
	if i < 0 {
		p := Param{Buffer: buffer}
		if b.streams[buffer] {
			p.Caching = Streaming
		} else if buffer.ReadOnly() {
			p.Caching = ReadOnly
		}
		i, k.Buffers = len(k.Buffers), append(k.Buffers, p)
	}
	k.Buffers[i].Written = k.Buffers[i].Written || written
}
