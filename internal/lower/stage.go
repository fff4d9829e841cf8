package lower

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
)

// unrolledElements is the most that a thread takes in one stage for which the stage's loop is unrolled.
const unrolledElements = 36

// A stager writes the stages of transforms whose lines lie in shared memory.
type stager struct {
	*kir.Builder
	Variant
	placement
	fft      FFT
	data     *expr.Buffer
	twiddles []twiddles // for each stage but the last
	left     expr.Expr  // how many of the group's lines exist

	// These are for lines that pass through shared memory in parts.
	givers    []*butterfly // those whose results are still to be exchanged
	exchanged bool         // the shared memory has been used
}

func newStager(b *kir.Builder, f FFT, v Variant) *stager {
	s := &stager{Builder: b, Variant: v, fft: f}
	s.placement = f.place(v, (sharedEach(b.Target, v.Blocks)-v.Threads*f.Scratch)/f.slotSize(v)&^3)
	s.data = b.Shared("data", f.precision(), v.Tricks&Apart == 0, s.elements())
	for q := range s.last() {
		s.twiddles = append(s.twiddles, s.newTwiddles(q))
	}
	return s
}

func (s *stager) last() int { return len(s.Radices) - 1 }

// A butterfly is the work of one thread in one round of a stage. Its numbers are Int32s.
type butterfly struct {
	*stager
	q     int
	round int       // how many the thread has taken before it, in a stage with a body for each
	row   expr.Expr // its line, within the group
	start expr.Expr // its first element in shared memory
	top   expr.Expr // its digit 0, after stage 0
	time  expr.Expr // its place, in the digits that are still to come
	bins  expr.Expr // and in those that are done
	// exists is false past the stage's last butterfly, and for a line that the call lacks.
	exists  expr.Expr
	factors map[int]expr.Complex // the entries of the stage's twiddle table that it has loaded
	// inputs and results take the place of its slots, where lines pass through shared memory in parts.
	inputs, results []expr.Complex
}

// stage has the threads take the butterflies of stage q. Every thread reaches the body in each
// round. With apart, the body is written out for each round.
func (s *stager) stage(q int, apart bool, body func(*butterfly)) {
	s.Comment("Stage %d, of radix %d.", q, s.Radices[q])
	rounds, unroll := s.fft.rounds(s.Variant, q), 1
	inRound := func(round int) *butterfly {
		b := s.locate(q, kir.Thread.Plus(round*s.Threads))
		b.round = round
		return b
	}
	if s.inParts() {
		all := make([]*butterfly, rounds)
		for round := range all {
			all[round] = inRound(round)
		}
		s.exchange(all)
		for _, b := range all {
			body(b)
		}
		return
	}
	if apart || rounds == 1 {
		for round := range rounds {
			body(inRound(round))
		}
		return
	}
	if rounds*s.Radices[q] <= unrolledElements {
		unroll = rounds
	}
	s.For("round", expr.Int(0), expr.Int(rounds).To(expr.Int32), expr.Int(1), unroll, func(round expr.Expr) {
		body(s.locate(q, round.Times(s.Threads).To(expr.Uint32).Add(kir.Thread)))
	})
}

// locate returns the butterfly with some number in stage q.
func (s *stager) locate(q int, number expr.Expr) *butterfly {
	zero := expr.Int(0).To(expr.Int32)
	b := &butterfly{stager: s, q: q, row: zero, start: zero, time: zero, bins: zero, exists: expr.True, factors: map[int]expr.Complex{}}
	number = s.Let("butterfly", number)
	inside := 1
	for i, other := range s.orders[q] {
		d, digit := s.digits[other], zero
		switch {
		case other <= s.last():
			digit = s.Let("digit", number.Over(inside).Modulo(d.size).To(expr.Int32))
		case s.Rows > 1:
			if digit = number.Over(inside); i < s.last() {
				digit = digit.Modulo(s.Rows)
			}
			digit = s.Let("r", digit.To(expr.Int32))
			b.row, b.exists = digit, digit.Less(s.left)
		}
		if other == 0 {
			b.top = digit
		}
		if other < q {
			b.bins = b.bins.Add(digit.Times(s.fft.N / s.span(other)))
		} else if other <= s.last() {
			b.time = b.time.Add(digit.Times(s.span(other + 1)))
		}
		b.start, inside = b.start.Add(digit.Times(d.stride)), inside*d.size
	}
	b.start, b.time, b.bins = s.Let("start", b.start), s.Let("time", b.time), s.Let("bins", b.bins)
	if inside%s.Threads != 0 {
		b.exists = number.Below(inside).And(b.exists)
	}
	return b
}

// An input gives element j of a butterfly, and an output takes its result k.
type (
	input  func(j int) expr.Complex
	output func(k int, z expr.Complex)
)

// run does the butterfly, with the given sign of its exponent.
func (b *butterfly) run(sign int, in input, out output) {
	c := b.fft.codelet(b.Variant, b.q, sign)
	x := make([]expr.Complex, c.Inputs())
	for j := range x {
		x[j] = b.LetComplex("x", in(j))
	}
	c.Apply(x, func(e expr.Expr) expr.Expr { return b.Let("t", e) },
		func(k int, z expr.Complex) { out(k, b.LetComplex("y", z)) })
}

// load and store are the input and the output in shared memory.
func (b *butterfly) load(j int) expr.Complex {
	if b.inParts() {
		return b.inputs[j]
	}
	return b.data.At(b.slot(j)).Parts()
}

func (b *butterfly) store(k int, z expr.Complex) {
	if b.inParts() {
		b.SetComplex(b.results[k], z)
	} else {
		b.Store(b.data, b.slot(k), z.Re, z.Im)
	}
}

func (b *butterfly) slot(j int) expr.Expr { return b.start.Plus(j * b.digits[b.q].stride) }

// storeTwiddled is the output of a forward stage before the last.
func (b *butterfly) storeTwiddled(k int, z expr.Complex) {
	if k > 0 {
		z = z.Mul(b.twiddle(k))
	}
	b.store(k, z)
}

// loadTwiddled is the input that undoes it.
func (b *butterfly) loadTwiddled(j int) expr.Complex {
	if j == 0 {
		return b.load(0)
	}
	return b.LetComplex("held", b.load(j)).MulConj(b.twiddle(j))
}

// position returns the number within its line, as an Int64, of element j in the first or the
// last stage. That is a time in the one, and a bin in the other.
func (b *butterfly) position(j int) expr.Expr {
	if b.q == 0 {
		return b.time.To(expr.Int64).Plus(j * b.span(1))
	}
	return b.bins.To(expr.Int64).Plus(j * b.fft.N / b.span(b.last()))
}
