package expr

import "fmt"

// Eval computes, on the host, a signed integer that depends on the scalars of a call alone.
// It is how a call learns its number of rows.
func (e *Node) Eval(scalars []uint64) int { return int(e.eval(scalars)) }

// CanEval reports whether [Node.Eval] can compute e.
func (e *Node) CanEval() bool {
	return !Any(func(e Expr) bool {
		return e.Op == Var || e.Op > Equal && e.Op != Convert || e.Type.Float() || e.Type == Uint64
	}, e)
}

func (e *Node) eval(scalars []uint64) int64 {
	switch e.Op {
	case Const, Setting:
		return e.Int
	case Scalar:
		return e.Type.Wrap(int64(scalars[e.Int]))
	case Convert:
		return e.Type.Wrap(e.Args[0].eval(scalars))
	}
	return e.Type.Wrap(apply(e.Op, e.Args[0].eval(scalars), e.Args[1].eval(scalars)))
}

// apply computes a binary operator of signed integers.
func apply(op Op, a, b int64) int64 {
	switch op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Rem:
		return a % b
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Shl:
		return a << b
	case Shr:
		return a >> b
	case Less, Equal:
		if op == Less && a < b || op == Equal && a == b {
			return 1
		}
		return 0
	}
	panic(fmt.Sprintf("expr: operator %d cannot be computed on the host", op))
}
