// Package expr has typed expressions of numbers. Operations (package op) and kernels (package
// kir) are both written in them, so each piece of arithmetic is written once for all devices.
//
// An expression is a graph of [Node] values, which never change. Both operands of an operator
// have one type, and only [Node.To] converts. A constant from [Int] or [Float] takes the type
// of what it meets. Mixing types is a mistake in this module, never in a user's input, so it
// panics as the expression is built.
package expr

import (
	"fmt"
	"math"
)

// An Expr is an expression.
type Expr = *Node

// Op says what a node computes.
type Op uint8

// The leaves.
const (
	Const   Op = iota
	Var        // a value that whoever made it provides
	Scalar     // an argument of the call, in slot Int
	Setting    // an argument that is always the bits in Int
)

// The operators, which take Args. They mean what they do in C.
const (
	Add Op = iota + Setting + 1
	Sub
	Mul
	Div
	Rem
	Min // of floats, it passes over a NaN
	Max
	And // of the bits of integers, or of booleans
	Or
	Xor
	Shl
	Shr
	Less
	Equal
	Neg
	Not
	Choose  // Args[1] if Args[0], else Args[2]; both may be evaluated
	Convert // to Type
	Bitcast // a Float32 to a Uint32, or back
	MulAdd  // Args[0]*Args[1] + Args[2], rounded once or twice
	Call    // of Function
	Load    // element Args[0] of Buffer, or zero without Args[1]
	Part    // number Int of the results of Args[0]
	Folding // the loop Fold; Args are the count, the first state and the next state
	Foreign // a call of Callback
)

// A Node is one step of an expression.
type Node struct {
	Op   Op
	Type Type
	// Pair says that the node has two results of that type, which Part takes apart.
	Pair bool
	Args []Expr
	Name string // for printed source

	Int      int64
	Float    float64
	Buffer   *Buffer
	Function *Function
	Fold     *Fold
	Callback *Callback
}

// Int returns a constant that takes the type of the number that it meets.
func Int(n int) Expr { return &Node{Op: Const, Type: anyInt, Int: int64(n)} }

// Float returns a constant that takes the precision of the float that it meets.
func Float(x float64) Expr { return &Node{Op: Const, Type: anyFloat, Float: x} }

// Word returns a constant of type Uint64.
func Word(bits uint64) Expr { return &Node{Op: Const, Type: Uint64, Int: int64(bits)} }

// True is the condition that always holds.
var True = &Node{Op: Const, Type: Bool, Int: 1}

// NewVar returns a variable.
func NewVar(name string, t Type) Expr { return &Node{Op: Var, Type: t, Name: name} }

// NewScalar returns the argument in a slot of the call.
func NewScalar(name string, t Type, slot int) Expr {
	return &Node{Op: Scalar, Type: t, Name: name, Int: int64(slot)}
}

// IntSetting returns a number that is fixed, but that a kernel takes as an argument. So one
// compiled kernel serves every value.
func IntSetting(name string, t Type, n int) Expr {
	return &Node{Op: Setting, Type: t, Name: name, Int: int64(n)}
}

// FloatSetting is [IntSetting] for a float.
func FloatSetting(name string, t Type, x float64) Expr {
	return &Node{Op: Setting, Type: t, Name: name, Int: int64(FloatBits(t, x))}
}

// Argument returns the bits of a scalar or a setting, in a call with the given scalars.
func (e *Node) Argument(scalars []uint64) uint64 {
	if e.Op == Setting {
		return uint64(e.Int)
	}
	return scalars[e.Int]
}

// Leaf reports whether e has no operands.
func (e *Node) Leaf() bool { return e.Op <= Setting }

// Is reports whether e is the integer or boolean constant n.
func (e *Node) Is(n int) bool { return e.Op == Const && !e.Type.Float() && e.Int == int64(n) }

// Named returns e with a name, under which printed source computes it.
func (e *Node) Named(name string) Expr {
	if e.Leaf() {
		return e
	}
	named := *e
	named.Name = name
	return &named
}

// To converts e to a type. A float becomes an integer by dropping its fraction.
func (e *Node) To(t Type) Expr {
	switch {
	case e.Type == t:
		return e
	case e.Op != Const:
		return &Node{Op: Convert, Type: t, Args: []Expr{e}}
	case e.Type.Float() && t.Float():
		return &Node{Op: Const, Type: t, Float: e.Float}
	case e.Type.Float():
		return &Node{Op: Const, Type: t, Int: t.Wrap(int64(e.Float))}
	case t.Float():
		return &Node{Op: Const, Type: t, Float: float64(e.Int)}
	}
	return &Node{Op: Const, Type: t, Int: t.Wrap(e.Int)}
}

// As returns e, which must be of type t or be a constant that can take it.
func (e *Node) As(t Type) Expr {
	if e.Type != t && e.Type != anyInt && (e.Type != anyFloat || !t.Float()) {
		panic(fmt.Sprintf("expr: got %v, need %v", e.Type, t))
	}
	return e.To(t)
}

// Bits returns a Float32's bits, as a Uint32.
func (e *Node) Bits() Expr { return &Node{Op: Bitcast, Type: Uint32, Args: []Expr{e.As(Float32)}} }

// FromBits undoes [Node.Bits].
func (e *Node) FromBits() Expr { return &Node{Op: Bitcast, Type: Float32, Args: []Expr{e.As(Uint32)}} }

// FloatBits returns x as the slot of a scalar of type t holds it.
func FloatBits(t Type, x float64) uint64 {
	if t == Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (e *Node) part(i int, t Type) Expr {
	return &Node{Op: Part, Type: t, Args: []Expr{e}, Int: int64(i)}
}

// Parts returns the two results of a pair.
func (e *Node) Parts() Complex { return Complex{e.part(0, e.Type), e.part(1, e.Type)} }

// Numbers returns the two results of a pair, or else e alone.
func (e *Node) Numbers() []Expr {
	if e.Pair {
		return []Expr{e.part(0, e.Type), e.part(1, e.Type)}
	}
	return []Expr{e}
}

// Walk calls visit for each node of some expressions, once and after its operands.
func Walk(visit func(Expr), roots ...Expr) {
	seen := map[Expr]bool{}
	var walk func(Expr)
	walk = func(e Expr) {
		if !seen[e] {
			seen[e] = true
			for _, a := range e.Args {
				walk(a)
			}
			visit(e)
		}
	}
	for _, e := range roots {
		walk(e)
	}
}

// Rewrite returns some expressions with each node replaced by what change makes of it. change sees a
// node once, with its operands already replaced.
func Rewrite(change func(Expr) Expr, roots ...Expr) []Expr {
	done := map[Expr]Expr{}
	replaced := func(all []Expr) (results []Expr) {
		for _, e := range all {
			results = append(results, done[e])
		}
		return results
	}
	Walk(func(e Expr) {
		node := e
		if !e.Leaf() {
			node = new(*e)
			node.Args = replaced(e.Args)
		}
		done[e] = change(node)
	}, roots...)
	return replaced(roots)
}

// Any reports whether some node of some expressions passes a test.
func Any(test func(Expr) bool, roots ...Expr) (found bool) {
	Walk(func(e Expr) { found = found || test(e) }, roots...)
	return found
}

// Uses counts how often each node of some expressions is an operand or a root.
func Uses(roots ...Expr) map[Expr]int {
	uses := map[Expr]int{}
	countUses(uses, roots)
	return uses
}

func countUses(uses map[Expr]int, operands []Expr) {
	for _, e := range operands {
		if uses[e]++; uses[e] == 1 {
			countUses(uses, e.Args)
		}
	}
}
