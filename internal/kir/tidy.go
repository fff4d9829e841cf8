package kir

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
)

// tidy drops the constants that no statement reads, which C compilers warn of.
func tidy(body []Stmt) []Stmt { return liveness{}.sweep(body) }

// liveness has the variables that later statements read.
type liveness map[expr.Expr]bool

func (l liveness) read(trees ...expr.Expr) {
	for _, e := range trees {
		if e != nil && e.Op == expr.Var {
			l[e] = true
		} else if e != nil {
			l.read(e.Args...)
		}
	}
}

func (l liveness) sweep(block []Stmt) (kept []Stmt) {
	for _, s := range slices.Backward(block) {
		switch t := s.(type) {
		case Let:
			if !l[t.Var] {
				continue
			}
			delete(l, t.Var) // another block may define it too
			l.read(t.Value)
		case Declare:
			l.read(t.Value)
		case Assign:
			l.read(t.Value)
		case Store:
			l.read(t.Index)
			l.read(t.Values...)
		case Atomic:
			l.read(t.Index, t.Value)
		case Shuffle:
			l.read(t.Value)
		case Prefetch:
			l.read(t.From, t.To)
		case If:
			l.read(t.Condition)
			t.Body = l.sweep(t.Body)
			s = t
		case For:
			l.read(t.From, t.To, t.Step)
			t.Body = l.sweep(t.Body)
			s = t
		}
		kept = append(kept, s)
	}
	slices.Reverse(kept)
	return kept
}
