package safety

import "github.com/gpudsp/gpudsp"

// The widths of elements, in words.
const reals, complexes = 1, 2

// An operand is a view of real or of complex numbers, for a call that computes.
type operand struct {
	span
	width int
	mut   any             // a MutView of float32 or of complex64
	whole view[complex64] // which it is a part of
}

func (o operand) len() int { return o.size() / o.width }

func output[T float32 | complex64](o operand) gpudsp.MutView[T] { return o.mut.(gpudsp.MutView[T]) }
func input[T float32 | complex64](o operand) gpudsp.View[T]     { return output[T](o).View() }

// pickOperand is [part] for elements of some width, in any buffer. It reports whether it has found some.
func (w *worker) pickOperand(width, n int) (operand, bool) {
	whole := w.pickView()
	if width == complexes {
		v := part(w, whole, n)
		return operand{v.span, width, v.mut, whole}, true
	}
	words, ok := reinterpret[float32](w, whole)
	if !ok {
		return operand{}, false
	}
	v := part(w, words, n)
	return operand{v.span, width, v.mut, whole}, true
}

// computing returns the effect of a kernel. The stand-in's kernels leave memory as it was.
func (w *worker) computing(dst, src span, apply func(dst, src []word)) effect {
	if w.StandIn != nil {
		return effect{dst, src, keepWords}
	}
	return effect{dst, src, apply}
}

// misleads reports whether o would make the stand-in see a race. That takes a kernel to read a byte at
// each address that it is given, even an empty view's.
func (w *worker) misleads(o operand) bool { return w.StandIn != nil && o.len() == 0 }

// compute performs a call that writes dst, and often has that result checked.
func (w *worker) compute(c call, dst operand) {
	if w.perform(c) && w.oneIn(2) {
		w.note(slice(w, dst.whole, (dst.lo-dst.whole.lo)/2, (dst.hi-dst.whole.lo+1)/2))
	}
}
