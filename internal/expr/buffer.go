package expr

// A Buffer is memory that holds numbers of one type, or pairs of them.
type Buffer struct {
	Name string
	Type Type
	Pair bool
	// Slot is its place among the buffers of a call.
	Slot int
	// Writable says that the call may write to it.
	Writable bool
	// Swapped says of a source that a thread may write over an element with something else that it has read. A GPU
	// would otherwise be free to put off the load until after that store.
	Swapped bool
	// Private says that no other buffer of the call shares its memory.
	Private bool
	// Values, unless it is nil, says that this is a table of constants, and no buffer of the call.
	// Each call of it gives a new slice. Only GPUs have tables.
	Values func() ([]complex128, error)
}

// NewTable returns a buffer of complex constants, which are worked out when a kernel is loaded.
func NewTable(name string, precision Type, values func() ([]complex128, error)) *Buffer {
	return &Buffer{Name: name, Type: precision, Pair: true, Values: values}
}

// ReadOnly reports whether a kernel may assume that nothing changes the buffer under its loads.
func (b *Buffer) ReadOnly() bool { return !b.Writable && !b.Swapped }

// ElementSize returns the bytes of one element.
func (b *Buffer) ElementSize() int {
	if b.Pair {
		return 2 * b.Type.Size()
	}
	return b.Type.Size()
}

// At returns an element. That of a buffer of pairs must be taken apart with [Node.Parts].
func (b *Buffer) At(index Expr) Expr { return b.AtIf(True, index) }

// AtIf is At where a condition holds. Elsewhere it is zero, and touches no memory.
func (b *Buffer) AtIf(condition, index Expr) Expr {
	return &Node{Op: Load, Type: b.Type, Pair: b.Pair, Buffer: b, Args: []Expr{Index(index), condition.As(Bool)}}
}

// Index returns e, which must be an integer, with a type if it is a constant without one.
func Index(e Expr) Expr {
	if e.Type == anyInt || e.Type.Float() {
		return e.As(Int64)
	}
	return e
}
