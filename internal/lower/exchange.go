package lower

import "github.com/gpudsp/gpudsp/internal/expr"

// Lines that are too long for shared memory stay in the threads' registers. Between two stages they pass
// through shared memory in two or four parts, as the tricks Apart and Halves say.

func (v Variant) inParts() bool { return v.Tricks&(Apart|Halves) != 0 }

// registers declares a variable for each of a butterfly's elements.
func (b *butterfly) registers(name string) []expr.Complex {
	all := make([]expr.Complex, b.digits[b.q].size)
	for j := range all {
		all[j] = expr.Complex{Re: b.Unset(name+"_re", b.fft.precision()), Im: b.Unset(name+"_im", b.fft.precision())}
	}
	return all
}

// handOver ends a stage. The next can then load what it stored.
func (s *stager) handOver() {
	if !s.inParts() { // or else the next stage starts with an exchange
		s.Barrier()
	}
}

// exchange gives a stage's butterflies the results of the stage before, if there was one.
func (s *stager) exchange(takers []*butterfly) {
	if s.givers == nil {
		return
	}
	for _, b := range takers {
		b.inputs = b.registers("in")
	}
	parts := [][]int{{0, 1}} // each has the real numbers, the imaginary ones or both
	if s.Tricks&Apart != 0 {
		parts = [][]int{{0}, {1}}
	}
	for _, part := range parts {
		for first := 0; first < s.digits[0].size; first += s.window {
			if s.exchanged {
				s.Barrier()
			}
			for _, b := range s.givers {
				b.inWindow(first, func(j int, slot expr.Expr) { s.Store(s.data, slot, numbersOf(b.results[j], part)...) })
			}
			s.Barrier()
			for _, b := range takers {
				b.inWindow(first, func(j int, slot expr.Expr) {
					for i, number := range s.Let("taken", s.data.At(slot)).Numbers() {
						s.Set(numbersOf(b.inputs[j], part)[i], number)
					}
				})
			}
			s.exchanged = true
		}
	}
	s.givers = nil
}

func numbersOf(z expr.Complex, part []int) (numbers []expr.Expr) {
	for _, i := range part {
		numbers = append(numbers, [...]expr.Expr{z.Re, z.Im}[i])
	}
	return numbers
}

// inWindow does something with those of a butterfly's elements whose digit 0 is in the window that starts at first.
func (b *butterfly) inWindow(first int, do func(j int, slot expr.Expr)) {
	lo, hi, wanted := 0, b.digits[b.q].size, b.exists
	switch {
	case b.q == 0:
		lo, hi = first, min(hi, first+b.window)
	case first > 0:
		wanted = wanted.And(b.top.Below(first).Not())
	case b.window < b.digits[0].size:
		wanted = wanted.And(b.top.Below(b.window))
	}
	b.If(wanted, func() {
		for j := lo; j < hi; j++ {
			do(j, b.start.Plus(j*b.digits[b.q].stride-first*b.digits[0].stride))
		}
	})
}
