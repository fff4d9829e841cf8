package expr

import (
	"fmt"
	"math"
)

// Add returns e + b.
func (e *Node) Add(b Expr) Expr { return binary(Add, e, b) }

// Sub returns e - b.
func (e *Node) Sub(b Expr) Expr { return binary(Sub, e, b) }

// Mul returns e * b.
func (e *Node) Mul(b Expr) Expr { return binary(Mul, e, b) }

// Div returns e / b. Integers round towards zero.
func (e *Node) Div(b Expr) Expr { return binary(Div, e, b) }

// Rem returns the remainder of integers, which has the sign of e.
func (e *Node) Rem(b Expr) Expr { return binary(Rem, e, b) }

// Min returns the smaller.
func (e *Node) Min(b Expr) Expr { return binary(Min, e, b) }

// Max returns the greater.
func (e *Node) Max(b Expr) Expr { return binary(Max, e, b) }

// And returns e & b, or e && b.
func (e *Node) And(b Expr) Expr { return binary(And, e, b) }

// Or returns e | b, or e || b.
func (e *Node) Or(b Expr) Expr { return binary(Or, e, b) }

// Xor returns e ^ b.
func (e *Node) Xor(b Expr) Expr { return binary(Xor, e, b) }

// Shl returns e << n.
func (e *Node) Shl(n int) Expr { return binary(Shl, e, Int(n)) }

// Shr returns e >> n.
func (e *Node) Shr(n int) Expr { return binary(Shr, e, Int(n)) }

// Less returns e < b.
func (e *Node) Less(b Expr) Expr { return binary(Less, e, b) }

// Equal returns e == b.
func (e *Node) Equal(b Expr) Expr { return binary(Equal, e, b) }

// Plus is Add for a constant.
func (e *Node) Plus(n int) Expr {
	if n < 0 {
		return e.Sub(Int(-n))
	}
	return e.Add(Int(n))
}

// Times is Mul for a constant.
func (e *Node) Times(n int) Expr { return e.Mul(Int(n)) }

// Over is Div for a constant.
func (e *Node) Over(n int) Expr { return e.Div(Int(n)) }

// Modulo is Rem for a constant.
func (e *Node) Modulo(n int) Expr { return e.Rem(Int(n)) }

// Digits returns e / n and e % n, for an e from 0 up to some bound. It divides in 32 bits if
// it can, which is several times faster on a GPU. NVIDIA's Vulkan driver (580) also gives wrong addresses
// where the numbers of a line's elements are taken apart in 64.
func (e *Node) Digits(n, bound int) (high, low Expr) {
	if e.Type != Int64 || e.Op == Const || n == 1 || bound > math.MaxInt32 {
		return e.Over(n), e.Modulo(n)
	}
	narrow := e.To(Uint32)
	return narrow.Over(n).To(Int64), narrow.Modulo(n).To(Int64)
}

// Below is Less for a constant.
func (e *Node) Below(n int) Expr { return e.Less(Int(n)) }

// CeilOver returns e / n rounded up, for integers that are not negative.
func (e *Node) CeilOver(n int) Expr { return e.Plus(n - 1).Over(n) }

// Neg returns -e.
func (e *Node) Neg() Expr {
	if e.Op == Const {
		return &Node{Op: Const, Type: e.Type, Int: e.Type.Wrap(-e.Int), Float: -e.Float}
	}
	return &Node{Op: Neg, Type: e.Type, Args: []Expr{e}}
}

// Not returns !e.
func (e *Node) Not() Expr {
	if e.As(Bool).Op == Const {
		return &Node{Op: Const, Type: Bool, Int: 1 - e.Int}
	}
	return &Node{Op: Not, Type: Bool, Args: []Expr{e}}
}

// MulAdd returns e*b + c, for floats.
func (e *Node) MulAdd(b, c Expr) Expr {
	t := common(e, b, c)
	if !t.Float() {
		panic(fmt.Sprintf("expr: MulAdd of %v", t))
	}
	return &Node{Op: MulAdd, Type: t, Args: []Expr{e.As(t), b.As(t), c.As(t)}}
}

// Accumulate returns e + term for floats, in any order of adding. Each product in term then
// takes one instruction.
func (e *Node) Accumulate(term Expr) Expr {
	switch term.Op {
	case Add:
		return e.Accumulate(term.Args[1]).Accumulate(term.Args[0])
	case Mul:
		return term.Args[0].MulAdd(term.Args[1], e)
	}
	return e.Add(term)
}

// If returns yes where the condition holds, and no elsewhere.
func If(condition, yes, no Expr) Expr {
	t := common(yes, no)
	switch yes, no = yes.As(t), no.As(t); {
	case condition.As(Bool).Is(1):
		return yes
	case condition.Is(0):
		return no
	case t >= anyInt:
		panic("expr: a choice between two constants needs a type")
	}
	return &Node{Op: Choose, Type: t, Args: []Expr{condition, yes, no}}
}

// common returns the type that some operands are to have.
func common(operands ...Expr) Type {
	t := anyInt
	for _, e := range operands {
		if e.Type < anyInt || e.Type == anyFloat && t == anyInt {
			t = e.Type
		}
	}
	return t
}

func binary(op Op, a, b Expr) Expr {
	t := common(a, b)
	a, b = a.As(t), b.As(t)
	bitwise := op == Rem || op >= And && op <= Shr
	if a.Pair || b.Pair || bitwise && t.Float() || t == Bool && op != And && op != Or || t != Bool && t.Size() < 4 {
		panic(fmt.Sprintf("expr: operator %d does not take %v, or a pair", op, t))
	}
	if simpler := simplify(op, a, b); simpler != nil {
		return simpler
	}
	if op == Less || op == Equal {
		t = Bool
	}
	return &Node{Op: op, Type: t, Args: []Expr{a, b}}
}

// simplify works out what needs no instruction, or returns nil. It leaves floats alone, since
// even a product with zero can be NaN.
func simplify(op Op, a, b Expr) Expr {
	t := a.Type
	switch {
	case t.Float():
	case a.Op == Const && b.Op == Const && t != Uint64:
		if op == Less || op == Equal {
			t = Bool
		}
		return &Node{Op: Const, Type: t, Int: t.Wrap(apply(op, a.Int, b.Int))}
	case b.Is(0) && (op == Add || op == Sub || op == Or), b.Is(1) && (op == Mul || op == Div || op == And && t == Bool):
		return a
	case a.Is(0) && (op == Add || op == Or), a.Is(1) && (op == Mul || op == And && t == Bool):
		return b
	case (a.Is(0) || b.Is(0)) && (op == Mul || op == And), b.Is(1) && op == Rem, op == Sub && a == b:
		return Int(0).To(t)
	case op == Add && b.Displaced():
		return a.Add(b.Args[0]).Add(b.Args[1])
	}
	return nil
}

// Displaced reports whether e is an Int64 plus a constant. A sum keeps such a constant outermost,
// since a GPU's loads and stores add one to their address for nothing.
func (e *Node) Displaced() bool { return e.Op == Add && e.Type == Int64 && e.Args[1].Op == Const }
