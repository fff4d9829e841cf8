package cufft_test

import (
	"errors"
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A trial is a random layout with random options.
type trial struct {
	Env
	cufft.Layout
	rng     *rand.Rand
	rows    int // how many of the batch to run
	dir     cufft.Direction
	scales  map[cufft.Direction]float64
	opts    []cufft.Option
	summary string
}

// A subject is what a property is about.
type subject int

const (
	complexPlans subject = iota
	realPlans            // whose output has half of the shape
	copies
	hermitianCopies // whose input has half of the shape
)

// trials runs a property.
func trials(t *testing.T, quick, full int, about subject, property func(trial)) {
	t.Helper()
	halves := [2]bool{about == hermitianCopies, about == realPlans}
	Computing(t, func(e Env) {
		quick := quick
		if e.Kind != "cpu" { // where each trial compiles something
			quick /= 10
		}
		for seed := range uint64(Size(quick, full)) {
			rng := Rand(seed + 1000*uint64(len(t.Name())))
			c := trial{Env: e, rng: rng, dir: []cufft.Direction{cufft.Forward, cufft.Inverse}[rng.IntN(2)]}
			c.Shape, c.Batch = randomShape(rng), 1+rng.IntN(6)
			shapes := map[bool][]int{false: c.Shape, true: half(c.Shape)}
			c.In, c.Out = randomStrides(rng, shapes[halves[0]], c.Batch, false), randomStrides(rng, shapes[halves[1]], c.Batch, true)
			c.rows, c.scales = min(c.Batch, 1+rng.IntN(12)), map[cufft.Direction]float64{cufft.Forward: 1, cufft.Inverse: 1}
			if rng.IntN(2) == 0 {
				c.scales[cufft.Forward], c.scales[cufft.Inverse] = []float64{1, -0.3}[rng.IntN(2)], 1/float64(product(c.Shape))
				c.opts = append(c.opts, cufft.WithScale(c.scales[cufft.Forward], c.scales[cufft.Inverse]))
			}
			if rng.IntN(3) == 0 { // room for a row or two, so that the batch is split
				c.opts = append(c.opts, cufft.WithWorkLimit(1024+product(c.Shape)*[]int{40, 200}[min(1, product(c.Shape)/512)]))
			}
			if e.OnCUDA() && seed%2 == 1 {
				c.opts = append(c.opts, cufft.WithBackend(cufft.Generated))
			}
			c.summary = fmt.Sprintf("seed %d: %+v, %d rows, %v, %v, %d options", seed, c.Layout, c.rows, c.dir, c.scales, len(c.opts))
			property(c)
		}
	})
}

// first returns the values of the rows that run.
func (c trial) first(x []complex128) []complex128 { return x[:len(x)/c.Batch*c.rows] }

func (c trial) transformed(x []complex128) []complex128 {
	return times(dftN(c.first(x), c.Shape, len(c.Shape), int(c.dir)), c.scales[c.dir])
}

func (c trial) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatalf("%s: %+v", c.summary, err)
	}
}

func (c trial) inPlaces() []int  { return places(c.In, c.Shape, c.Batch) }
func (c trial) outPlaces() []int { return places(c.Out, c.Shape, c.Batch) }

// eitherPrecision picks one of two properties at random.
func eitherPrecision(single, double func(trial)) func(trial) {
	return func(c trial) { c.anyOf(single, single, double) }
}

// anyOf runs one of some properties.
func (c trial) anyOf(properties ...func(trial)) { properties[c.rng.IntN(len(properties))](c) }

func complexProperty[T cufft.Complex](c trial) {
	inPlace := c.rng.IntN(4) == 0
	if inPlace {
		c.In = c.Out
	}
	plan, err := cufft.New[T](c.Stream, c.Layout, c.opts...)
	c.check(err)
	src := newGuarded[T](c.Env, c.rng, c.inPlaces(), plan.InputLen())
	dst := src
	if !inPlace {
		dst = newGuarded[T](c.Env, c.rng, c.outPlaces(), plan.OutputLen())
		defer src.unchanged(c.summary)
	}
	c.check(errors.Join(plan.ExecuteRows(dst.rows(c.rows, c.Batch), src.rows(c.rows, c.Batch).View(), c.dir, c.rows), plan.Close()))
	dst.holds(c.summary, c.transformed(src.values()), Tolerance[T]())
}

func TestRandomComplexPlans(t *testing.T) {
	trials(t, 200, 120, complexPlans, eitherPrecision(complexProperty[complex64], complexProperty[complex128]))
}

func realProperty[R cufft.Real, C cufft.Complex](c trial) {
	plan, err := cufft.NewReal[R, C](c.Stream, c.Layout, c.opts...)
	c.check(err)
	defer func() { c.check(plan.Close()) }()
	sides := func() (guarded[R], guarded[C]) {
		return newGuarded[R](c.Env, c.rng, c.inPlaces(), plan.RealLen()), newGuarded[C](c.Env, c.rng, places(c.Out, half(c.Shape), c.Batch), plan.ComplexLen())
	}
	samples, spectrum := sides()
	c.check(plan.ForwardRows(spectrum.rows(c.rows, c.Batch), samples.rows(c.rows, c.Batch).View(), c.rows))
	c.dir = cufft.Forward
	spectrum.holds(c.summary+": forward", firstHalves(c.transformed(samples.values()), c.Shape[len(c.Shape)-1]), Tolerance[C]())
	samples.unchanged(c.summary + ": forward")

	samples, spectrum = sides() // a spectrum of noise, which no real signal has
	err = plan.InverseRows(samples.rows(c.rows, c.Batch), spectrum.rows(c.rows, c.Batch).View(), c.rows)
	if !distinct(c.inPlaces()) {
		Refused(c, err, gpudsp.ErrOverlap)
		return
	}
	c.check(err)
	want := times(inverseReal(spectrum.values(), c.Shape), c.scales[cufft.Inverse])
	samples.holds(c.summary+": inverse", c.first(want), Tolerance[C]())
	spectrum.unchanged(c.summary + ": inverse")
	samples, _ = sides()
	c.check(plan.InverseDestroyingRows(samples.rows(c.rows, c.Batch), spectrum.rows(c.rows, c.Batch), c.rows))
	samples.holds(c.summary+": destroying inverse", c.first(want), Tolerance[C]())
}

func TestRandomRealPlans(t *testing.T) {
	trials(t, 150, 100, realPlans, eitherPrecision(realProperty[float32, complex64], realProperty[float64, complex128]))
}

// The layouts around one that cuFFT refuses when it is given them as they are.
func TestRealLayoutsWithOddSteps(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		for i, l := range []cufft.Layout{
			{Shape: []int{2, 6, 2}, In: cufft.Strides{Stride: 4, Dist: 151, Embed: []int{2, 7, 3}}},
			{Shape: []int{2, 6, 2}, In: cufft.Strides{Embed: []int{2, 7, 3}}}, {Shape: []int{3, 5, 3}}, {Shape: []int{3, 131, 1}},
			{Shape: []int{2}, In: cufft.Strides{Dist: 3}}, {Shape: []int{16384}, In: cufft.Strides{Dist: 16385}},
		} {
			l.Batch = 4
			c := trial{Env: e, Layout: l, rng: Rand(uint64(i)), rows: 4, scales: map[cufft.Direction]float64{cufft.Forward: 1, cufft.Inverse: 1}, summary: fmt.Sprint(l)}
			realProperty[float64, complex128](c)
		}
	})
}

func paddedProperty[R cufft.Real, C cufft.Complex](c trial) {
	for c.In = (cufft.Strides{}); c.Out.Stride > 1; {
		c.Out = randomStrides(c.rng, half(c.Shape), c.Batch, true)
	}
	plan, err := cufft.NewReal[R, C](c.Stream, c.Layout, append(c.opts, cufft.WithPadding())...)
	c.check(err)
	defer func() { c.check(plan.Close()) }()
	n := c.Shape[len(c.Shape)-1]
	both := newGuarded[C](c.Env, c.rng, places(c.Out, half(c.Shape), c.Batch), plan.ComplexLen())
	var signal []complex128
	for line := range slices.Chunk(both.values(), n/2+1) {
		for i := range n {
			signal = append(signal, complex([]float64{real(line[i/2]), imag(line[i/2])}[i%2], 0))
		}
	}
	reals := Must(gpudsp.ReinterpretMut[R](both.view))
	c.dir, c.rows = cufft.Forward, c.Batch
	c.check(plan.Forward(both.view, reals.View()))
	both.holds(c.summary+": forward", firstHalves(c.transformed(signal), n), Tolerance[C]())

	// Out of place, and then in place.
	for _, dst := range []gpudsp.MutView[R]{Alloc[R](c.Env, plan.RealLen()), reals} {
		c.check(plan.Inverse(dst, both.view.View()))
		all := Values(Download(c.Env, dst))
		var got []complex128
		for line := range slices.Chunk(both.places, n/2+1) {
			got = append(got, all[2*line[0]:][:n]...)
		}
		if e := RelErr(got, times(signal, float64(product(c.Shape))*c.scales[cufft.Forward]*c.scales[cufft.Inverse])); !(e <= Tolerance[C]()) {
			c.Errorf("%s: inverse: relative error %.2g", c.summary, e)
		}
	}
}

func TestRandomRealPlansInPlace(t *testing.T) {
	trials(t, 100, 40, realPlans, eitherPrecision(paddedProperty[float32, complex64], paddedProperty[float64, complex128]))
}

func less(x []complex128, centre float64) []complex128 {
	for i := range x {
		x[i] -= complex(centre, centre)
	}
	return x
}

func iqProperty[S cufft.IQ, C cufft.Complex](centre float64) func(trial) {
	return func(c trial) {
		centre := centre
		if c.rng.IntN(3) == 0 {
			centre = 3.25
			c.opts = append(c.opts, cufft.WithCentre(centre))
		}
		plan, err := cufft.NewIQ[S, C](c.Stream, c.Layout, c.opts...)
		c.check(err)
		src, dst := newGuarded[S](c.Env, c.rng, c.inPlaces(), plan.InputLen()), newGuarded[C](c.Env, c.rng, c.outPlaces(), plan.OutputLen())
		c.check(errors.Join(plan.ExecuteRows(dst.rows(c.rows, c.Batch), src.rows(c.rows, c.Batch).View(), c.dir, c.rows), plan.Close()))
		dst.holds(c.summary, c.transformed(less(src.values(), centre)), Tolerance[C]())
		src.unchanged(c.summary)
	}
}

func TestRandomIQPlans(t *testing.T) {
	properties := []func(trial){iqProperty[[2]int8, complex64](0), iqProperty[[2]uint8, complex64](127.5), iqProperty[[2]int16, complex64](0), iqProperty[[2]uint8, complex128](127.5)}
	trials(t, 100, 40, complexPlans, func(c trial) { c.anyOf(properties...) })
}

// planes is a guarded side of planar data.
type planes[R cufft.Real] struct{ re, im guarded[R] }

func newPlanes[R cufft.Real](c trial, places []int, length int) planes[R] {
	return planes[R]{newGuarded[R](c.Env, c.rng, places, length), newGuarded[R](c.Env, c.rng, places, length)}
}

func (p planes[R]) rows(rows, batch int) cufft.MutPlanes[R] {
	return cufft.MutPlanes[R]{Re: p.re.rows(rows, batch), Im: p.im.rows(rows, batch)}
}

func (p planes[R]) values() []complex128 {
	x := p.re.values()
	for i, im := range p.im.values() {
		x[i] += 1i * im
	}
	return x
}

func (p planes[R]) holds(what string, want []complex128, tolerance float64) {
	p.re.Helper()
	var re, im []complex128
	for _, z := range want {
		re, im = append(re, complex(real(z), 0)), append(im, complex(imag(z), 0))
	}
	p.re.holds(what+": Re", re, tolerance)
	p.im.holds(what+": Im", im, tolerance)
}

func planarProperty[R cufft.Real, C cufft.Complex](c trial) {
	inPlace := c.rng.IntN(4) == 0
	if inPlace {
		c.In = c.Out
	}
	plan, err := cufft.NewPlanar[R](c.Stream, c.Layout, c.opts...)
	c.check(err)
	src := newPlanes[R](c, c.inPlaces(), plan.InputLen())
	dst := src
	if !inPlace {
		dst = newPlanes[R](c, c.outPlaces(), plan.OutputLen())
		defer src.holds(c.summary+": src", nil, 0)
	}
	c.check(errors.Join(plan.ExecuteRows(dst.rows(c.rows, c.Batch), src.rows(c.rows, c.Batch).View(), c.dir, c.rows), plan.Close()))
	dst.holds(c.summary, c.transformed(src.values()), Tolerance[C]())
}

func TestRandomPlanarPlans(t *testing.T) {
	trials(t, 100, 40, complexPlans, eitherPrecision(planarProperty[float32, complex64], planarProperty[float64, complex128]))
}

func converterProperty[D cufft.Float, S cufft.Number](centre complex128, tolerance float64) func(trial) {
	return func(c trial) {
		convert, err := cufft.NewConverter[D, S](c.Stream, c.Layout, c.opts...)
		c.check(err)
		src, dst := newGuarded[S](c.Env, c.rng, c.inPlaces(), convert.InputLen()), newGuarded[D](c.Env, c.rng, c.outPlaces(), convert.OutputLen())
		c.check(errors.Join(convert.ExecuteRows(dst.rows(c.rows, c.Batch), src.rows(c.rows, c.Batch).View(), c.rows), convert.Close()))
		want := c.first(src.values())
		for i := range want {
			want[i] -= centre
		}
		dst.holds(c.summary, times(want, c.scales[cufft.Forward]), tolerance)
		src.unchanged(c.summary)
	}
}

func interleaverProperty[R cufft.Real, C cufft.Complex](c trial) {
	convert, err := cufft.NewInterleaver[R, C](c.Stream, c.Layout, c.opts...)
	c.check(err)
	defer func() { c.check(convert.Close()) }()
	sides := func() (planes[R], guarded[C]) {
		return newPlanes[R](c, c.inPlaces(), convert.PlaneLen()), newGuarded[C](c.Env, c.rng, c.outPlaces(), convert.ComplexLen())
	}
	apart, together := sides()
	c.check(convert.InterleaveRows(together.rows(c.rows, c.Batch), apart.rows(c.rows, c.Batch).View(), c.rows))
	together.holds(c.summary, times(c.first(apart.values()), c.scales[cufft.Forward]), Tolerance[C]())
	apart, together = sides()
	if err := convert.SplitRows(apart.rows(c.rows, c.Batch), together.rows(c.rows, c.Batch).View(), c.rows); !distinct(c.inPlaces()) {
		Refused(c, err, gpudsp.ErrOverlap)
	} else {
		c.check(err)
		apart.holds(c.summary, times(c.first(together.values()), c.scales[cufft.Inverse]), Tolerance[C]())
	}
}

func TestRandomConverters(t *testing.T) {
	const single, double = 2e-7, 1e-15
	properties := []func(trial){
		converterProperty[complex64, complex64](0, single), converterProperty[complex128, complex128](0, double),
		converterProperty[complex64, complex128](0, single), converterProperty[complex128, complex64](0, double),
		converterProperty[float32, float32](0, single), converterProperty[complex64, float32](0, single),
		converterProperty[complex64, [2]int8](0, single), converterProperty[complex128, [2]uint8](127.5+127.5i, double),
		converterProperty[complex64, [2]int16](0, single), converterProperty[complex64, uint8](127.5, single),
		converterProperty[float64, int16](0, double), converterProperty[float32, int8](0, single),
		interleaverProperty[float32, complex64], interleaverProperty[float64, complex128],
	}
	next := 0
	trials(t, 210, 56, copies, func(c trial) {
		next++
		properties[next%len(properties)](c)
	})
}

// The whole spectrum of a real signal is the independent answer.
func hermitianProperty[C cufft.Complex](c trial) {
	n := c.Shape[len(c.Shape)-1]
	for !distinct(places(c.In, half(c.Shape), c.Batch)) {
		c.In = randomStrides(c.rng, half(c.Shape), c.Batch, true)
	}
	expand, expandErr := cufft.NewHermitianExpand[C](c.Stream, c.Layout)
	halve, halveErr := cufft.NewHermitianHalve[C](c.Stream, cufft.Layout{Shape: c.Shape, Batch: c.Batch, In: c.Out, Out: c.In})
	c.check(errors.Join(expandErr, halveErr))
	_, signal := Samples[float64](c.rng.Uint64(), c.Batch*product(c.Shape))
	spectrum := dftN(signal, c.Shape, len(c.Shape), -1)
	given := make([]C, halve.InputLen())
	for i, at := range c.outPlaces() {
		if given[at] = C(spectrum[i]); i%n > n/2 {
			given[at] = C(cmplx.NaN())
		}
	}
	halves := newGuarded[C](c.Env, c.rng, places(c.In, half(c.Shape), c.Batch), expand.InputLen())
	whole := newGuarded[C](c.Env, c.rng, c.outPlaces(), expand.OutputLen())
	c.check(errors.Join(halve.Execute(halves.view, Upload(c.Env, given).View()), expand.Execute(whole.view, halves.view.View()), halve.Close(), expand.Close()))
	halves.holds(c.summary+": halve", firstHalves(spectrum, n), Tolerance[C]())
	whole.holds(c.summary+": expand", spectrum, Tolerance[C]())
}

func TestRandomHermitianCopies(t *testing.T) {
	trials(t, 100, 30, hermitianCopies, eitherPrecision(hermitianProperty[complex64], hermitianProperty[complex128]))
}

func TestOverlapCheckAgreesWithBruteForce(t *testing.T) {
	_, s := Open(t, "cpu")
	rng, refused := Rand(1), 0
	for range 3000 {
		shape := randomShape(rng)
		l := cufft.Layout{Shape: shape, Batch: 1 + rng.IntN(6)}
		if l.Out = randomStrides(rng, shape, l.Batch, false); product(shape) > 500 {
			continue
		}
		plan, err := cufft.New[complex64](s, l)
		if fine := distinct(places(l.Out, shape, l.Batch)); fine != (err == nil) || !fine && !errors.Is(err, gpudsp.ErrOverlap) {
			t.Errorf("%+v: got %v", l, err)
		} else if !fine {
			refused++
		}
		Check(t, plan.Close())
	}
	if refused < 100 {
		t.Errorf("only %d layouts overlapped", refused)
	}
	huge := cufft.Layout{Shape: []int{9001, 9007, 9011}, Batch: 9013, Out: cufft.Strides{Stride: 1009, Dist: 1009 * ((3*10007+5)*10009 + 7), Embed: []int{9001, 10007, 10009}}}
	Refused(t, Err(cufft.New[complex64](s, huge)), gpudsp.ErrOverlap)
}
