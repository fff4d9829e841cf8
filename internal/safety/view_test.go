package safety

import (
	"encoding/binary"
	"errors"

	"github.com/gpudsp/gpudsp"
)

type element interface {
	float32 | complex64 | complex128
}

// width returns the words in one T.
func width[T element]() int { return binary.Size(*new(T)) / 4 }

// A view is one of the library's, and the span that it should stand for.
type view[T element] struct {
	span
	mut gpudsp.MutView[T]
}

func (v view[T]) len() int { return v.size() / width[T]() }

// viewCall starts the description of a call that makes one view from another.
func viewCall(verb string, s span, args ...any) call {
	c := call{verb: verb, args: append([]any{s}, args...), needs: []*life{s.life}}
	c.refuse(errors.Is(s.defect, gpudsp.ErrInvalid), gpudsp.ErrInvalid)
	return c
}

// slice returns elements lo up to hi of v. If that is refused it returns v, so that
// the next call gets an old view of a closed buffer, or one of the wrong length.
func slice[T element](w *worker, v view[T], lo, hi int) view[T] {
	part := view[T]{span: span{v.memory, v.lo + lo*width[T](), v.lo + hi*width[T]()}}
	c := viewCall("slice", v.span, lo, hi)
	c.refuse(lo < 0 || hi < lo || hi > v.len(), gpudsp.ErrLength)
	c.run = func() (err error) {
		part.mut, err = v.mut.Slice(lo, hi)
		return err
	}
	if !w.perform(c) {
		return v
	}
	return part
}

// part returns n elements from somewhere in v, or all if it has fewer. Now and then it
// asks for bounds that are wrong.
func part[T element](w *worker, v view[T], n int) view[T] {
	n = min(n, v.len())
	lo := w.rng.IntN(v.len() - n + 1)
	if w.oneIn(100) {
		bounds := oneOf(w, [2]int{-1, n}, [2]int{lo + 1, lo}, [2]int{lo, v.len() + 1})
		return slice(w, v, bounds[0], bounds[1])
	}
	return slice(w, v, lo, lo+n)
}

// near returns n elements of v that overlap or just touch other, a part of v.
func near[T element](w *worker, v, other view[T], n int) view[T] {
	n = min(n, v.len())
	shift := oneOf(w, -n, 1-n, -1, 1, w.rng.IntN(n+1), other.len()-1, other.len())
	lo := max(0, min((other.lo-v.lo)/width[T]()+shift, v.len()-n))
	return slice(w, v, lo, lo+n)
}

// reinterpret returns v as elements of type U, and whether that was allowed.
func reinterpret[U, T element](w *worker, v view[T]) (view[U], bool) {
	result := view[U]{span: v.span}
	c := viewCall("reinterpret", v.span, "in words of", width[U]())
	c.refuse(v.size()%width[U]() != 0, gpudsp.ErrLength)
	c.refuse(v.lo%width[U]() != 0, gpudsp.ErrInvalid)
	c.run = func() (err error) {
		result.mut, err = gpudsp.ReinterpretMut[U](v.mut)
		return err
	}
	ok := w.perform(c)
	return result, ok
}

func wordsOf(x []complex64) []float32 {
	words := make([]float32, 0, 2*len(x))
	for _, z := range x {
		words = append(words, real(z), imag(z))
	}
	return words
}
