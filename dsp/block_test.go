package dsp_test

import (
	"errors"
	"math"
	"math/cmplx"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A block is what every type that works on a stream has.
type block[In, Out gpudsp.Element] interface {
	NextLen(int) int
	MaxLen() int
	Process(gpudsp.MutView[Out], gpudsp.View[In]) error
	Reset() error
	Close() error
}

// cuts returns lengths that add up to n: empty ones, short ones, the longest, and others.
func cuts(seed uint64, n, longest int) (lengths []int) {
	for rng := Rand(seed); n > 0; n -= lengths[len(lengths)-1] {
		lengths = append(lengths, min(n, longest, [...]int{0, 1, rng.IntN(40), rng.IntN(longest), rng.IntN(longest), longest}[rng.IntN(6)]))
	}
	return lengths
}

// feed gives a block some samples in calls of some lengths, and returns all its outputs.
func feed[In, Out gpudsp.Element](e Env, b block[In, Out], x []In, lengths ...int) (y []complex128) {
	e.Helper()
	src := Upload(e, x)
	for _, n := range lengths {
		if b.NextLen(n) > b.MaxLen() {
			e.Errorf("%d samples give %d outputs, and MaxLen is %d", n, b.NextLen(n), b.MaxLen())
		}
		y = append(y, produce(e, b.NextLen(n), func(dst gpudsp.MutView[Out]) error { return b.Process(dst, Part(src, 0, n).View()) })...)
		src = Part(src, n, src.Len())
	}
	return y
}

// checkBlock compares a block with its definition, as the input is cut in two ways with a reset between.
func checkBlock[In, Out gpudsp.Element](e Env, what string, b block[In, Out], x []In, maxInput int, want []complex128) {
	e.Helper()
	for seed := range uint64(2) {
		got := feed(e, b, x, cuts(seed+uint64(len(want)), len(x), maxInput)...)
		if len(got) != len(want) {
			e.Fatalf("%s: %d outputs, want %d", what, len(got), len(want))
		}
		size := 0.0
		for _, z := range want {
			size = max(size, cmplx.Abs(z))
		}
		for i, z := range got {
			if !(cmplx.Abs(z-want[i]) <= 1e-5*size) {
				e.Fatalf("%s: output %d of %d is %v, want %v", what, i, len(want), z, want[i])
			}
		}
		near(e, what, got, want, 1e-5)
		Check(e, b.Reset())
	}
	Check(e, b.Close())
}

// centred returns samples, and their values with the default centre taken off.
func centred[T dsp.Sample](seed uint64, n int) ([]T, []complex128) {
	x, values := Samples[T](seed, n)
	if _, unsigned := any(x).([][2]uint8); unsigned {
		for i := range values {
			values[i] -= 127.5 + 127.5i
		}
	}
	return x, values
}

func randomTaps(seed uint64, n int) []float32 {
	taps, _ := Samples[float32](seed, n)
	return taps
}

// everyBlock returns one of each kind that turns complex samples into complex ones, in each of its ways.
func everyBlock(s *gpudsp.Stream, maxInput int) map[string]block[complex64, complex64] {
	return map[string]block[complex64, complex64]{
		"resampler":        Must(dsp.NewResampler[complex64, complex64](s, randomTaps(1, 20), 2, 3, maxInput, dsp.WithShift(0.1))),
		"resampler by FFT": Must(dsp.NewResampler[complex64, complex64](s, randomTaps(1, 700), 1, 1, maxInput)),
		"channelizer":      Must(dsp.NewChannelizer[complex64](s, randomTaps(1, 30), 8, 6, maxInput)),
		"IIR":              Must(dsp.NewIIR[complex64](s, Must(dsp.DCBlocker(0.01)), maxInput)),
	}
}

func TestARefusedCallLeavesABlockAsItWas(t *testing.T) {
	Computing(t, func(e Env) {
		const n = 900
		x, closed := Noise[complex64](1, 2*n), Must(gpudsp.Alloc[complex64](e.Stream, 2*n))
		Check(e, closed.Close())
		for name, b := range everyBlock(e.Stream, n) {
			want := feed(e, b, x, 101, n)
			Check(e, b.Reset())
			got := feed(e, b, x, 101)
			src, room := Upload(e, x), Alloc[complex64](e, 4*n)
			dst := Part(room, 0, b.NextLen(n))
			Refused(e, b.Process(Part(room, 0, dst.Len()+1), Part(src, 0, n).View()), gpudsp.ErrLength, "dst")
			Refused(e, b.Process(dst, Part(src, 0, n+1).View()), gpudsp.ErrLength, "maxInput is 900")
			Refused(e, b.Process(dst, Part(room, 0, n).View()), gpudsp.ErrOverlap)
			Refused(e, b.Process(Part(room, 0, 1), Part(src, 0, 0).View()), gpudsp.ErrLength, "dst")
			Refused(e, b.Process(dst, closed.View()), gpudsp.ErrClosed)
			if b.NextLen(-1) != 0 || b.NextLen(n+1) != 0 || b.NextLen(0) != 0 {
				e.Errorf("%s: NextLen is not 0 for a length that gives nothing", name)
			}
			near(e, name, append(got, feed(e, b, x[101:], n)...), want, 0)
			Check(e, b.Close())
			Refused(e, b.Process(Part(room, 0, b.NextLen(n)), Part(src, 0, n).View()), gpudsp.ErrClosed)
			Refused(e, b.Reset(), gpudsp.ErrClosed)
		}
	})
}

// On the stand-in this also compiles each kernel for CUDA.
func TestBlocksAllocateNothingAndStayOutOfGraphs(t *testing.T) {
	Each(t, func(e Env) {
		if e.OnCUDA() {
			NeedNVRTC(e)
		}
		src, dst := Upload(e, Noise[complex64](1, 900)), Alloc[complex64](e, 2000)
		for name, b := range everyBlock(e.Stream, 900) {
			n := 0
			call := func() error {
				n = (n + 331) % 900
				return b.Process(Part(dst, 0, b.NextLen(n)), Part(src, 0, n).View())
			}
			if allocs := Allocs(10, func() { Check(e.T, call()) }); allocs > 0 && !Race {
				e.Errorf("%s: a call allocates %v times", name, allocs)
			}
			if e.OnCUDA() {
				before := b.NextLen(1)
				Refused(e, Err(cuda.Capture(e.Device, func(*gpudsp.Stream) error { return call() })), cuda.ErrCapture)
				Refused(e, Err(cuda.Capture(e.Device, func(*gpudsp.Stream) error { return b.Reset() })), cuda.ErrCapture)
				if b.NextLen(1) != before {
					e.Errorf("%s moved on", name)
				}
			}
			Check(e, b.Close())
		}
	})
}

func TestBlocksOnTheCPUDoNotDependOnTheCores(t *testing.T) {
	ComputingBuiltIn(t, func(e Env) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		x, want := Noise[complex64](1, 200_000), map[string][]complex128{}
		for _, cores := range []int{1, 5} {
			runtime.GOMAXPROCS(cores)
			for name, b := range everyBlock(e.Stream, len(x)) {
				if got := feed(e, Keep(e, b), x, len(x)); cores == 1 {
					want[name] = got
				} else if !slices.Equal(got, want[name]) {
					e.Errorf("%s: %d cores give other results than one", name, cores)
				}
			}
		}
	})
}

// With one input in every call, the order of the calls does not matter, but a lost one would.
func TestABlockTakesCallsFromManyGoroutines(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		integrator := Keep(e, Must(dsp.NewIIR[float32](e.Stream, []dsp.Section{{B0: 1, A1: -1}}, 3)))
		ones := Upload(e, []float32{1, 1, 1}).View()
		var wg sync.WaitGroup
		for range 4 {
			dst := Alloc[float32](e, 3)
			wg.Go(func() {
				for range 25 {
					if err := integrator.Process(dst, ones); err != nil {
						e.Error(err)
					}
				}
			})
		}
		wg.Wait()
		near(e, "the sum", feed(e, integrator, []float32{0}, 1), []complex128{300}, 0)
	})
}

func TestBadBlocksAreRefused(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		s, taps, nan := e.Stream, []float32{1, 2}, math.NaN()
		resampler := func(taps []float32, up, down, maxInput int, opts ...dsp.Option) error {
			return Err(dsp.NewResampler[complex64, complex64](s, taps, up, down, maxInput, opts...))
		}
		channelizer := func(taps []float32, channels, hop, maxInput int, opts ...dsp.Option) error {
			return Err(dsp.NewChannelizer[[2]int8](s, taps, channels, hop, maxInput, opts...))
		}
		for text, err := range map[string]error{
			"0 taps": resampler(nil, 1, 1, 1), "up is 0": resampler(taps, 0, 1, 1), "down is -1": resampler(taps, 1, -1, 1),
			"maxInput is 0": resampler(taps, 1, 1, 0), "too large": resampler(taps, 2, 1, math.MaxInt), "at most 4194304": resampler(taps, 1, 1<<22+1, 1),
			"channels is 0": channelizer(taps, 0, 1, 1), "hop is 0": channelizer(taps, 1, 0, 1), "at most 1048576": channelizer(taps, 1<<21, 1, 1),
			"1 to 32768": channelizer(make([]float32, 40000), 2, 2, 1), "0 sections": Err(dsp.NewIIR[float32](s, nil, 1)),
			"17 sections": Err(dsp.NewIIR[float32](s, make([]dsp.Section, 17), 1)), "maxInput is -3": Err(dsp.NewFMDemodulator(s, 0.1, -3)),
		} {
			Refused(e, err, gpudsp.ErrLength, text)
		}
		for text, err := range map[string]error{
			"tap 1 is NaN": resampler([]float32{1, float32(nan)}, 1, 1, 1), "scale of 1e+300": channelizer(taps, 2, 2, 1, dsp.WithScale(1e300)),
			"shift is +Inf": resampler(taps, 1, 1, 1, dsp.WithShift(math.Inf(1))), "WithCentre": resampler(taps, 1, 1, 1, dsp.WithCentre(1)),
			"WithShift": channelizer(taps, 2, 2, 1, dsp.WithShift(0.1)), "centre 1e+39": channelizer(taps, 2, 2, 1, dsp.WithCentre(1e39)),
			"real input":       Err(dsp.NewResampler[complex64, float32](s, taps, 1, 1, 1)),
			"no shift":         Err(dsp.NewResampler[float32, float32](s, taps, 1, 1, 1, dsp.WithShift(0.1))),
			"deviation is NaN": Err(dsp.NewFMDemodulator(s, nan, 1)), "cycles a sample": Err(dsp.NewFMDemodulator(s, 75e3, 1)),
			"section 0 is": Err(dsp.NewIIR[float32](s, []dsp.Section{{B1: nan}}, 1)), "unstable": Err(dsp.NewIIR[float32](s, []dsp.Section{{B0: 1, A1: -1.001}}, 1)),
		} {
			Refused(e, err, gpudsp.ErrInvalid, text)
		}
		if err := resampler(randomTaps(1, 999), 1, 1, 1<<50); !errors.Is(err, gpudsp.ErrOutOfMemory) {
			e.Errorf("a resampler's huge maxInput gives %v", err)
		}
		// Only a GPU keeps states in proportion to maxInput.
		halving, err := dsp.NewIIR[float32](s, slices.Repeat([]dsp.Section{{B0: 0.5}}, 16), 1<<57)
		if e.Kind == "cpu" {
			near(e, "an IIR filter's huge maxInput", feed(e, Keep(e, Must(halving, err)), []float32{1 << 16, 1 << 17}, 2), []complex128{1, 2}, 0)
		} else if !errors.Is(err, gpudsp.ErrOutOfMemory) {
			e.Errorf("an IIR filter's huge maxInput gives %v", err)
		}
	})
	for _, zero := range []any{new(dsp.Resampler[int8, float32]), new(dsp.Channelizer[complex64]), new(dsp.FMDemodulator), new(dsp.IIR[float32])} {
		CallUnset(t, zero)
	}
}

// spoilt returns the first and the last output that a NaN at some sample leaves not finite.
func spoilt[Out gpudsp.Element](e Env, b block[complex64, Out], n, at, maxInput int) (first, last int) {
	e.Helper()
	x := Noise[complex64](1, n)
	x[at] = complex64(cmplx.NaN())
	y := feed(e, b, x, cuts(1, n, maxInput)...)
	first = slices.IndexFunc(y, cmplx.IsNaN)
	slices.Reverse(y)
	return first, len(y) - 1 - slices.IndexFunc(y, cmplx.IsNaN)
}

func TestHowFarANaNSpreadsInABlock(t *testing.T) {
	Computing(t, func(e Env) {
		const n, at = 18000, 9000
		for name, b := range everyBlock(e.Stream, 900) {
			want := map[string]struct{ first, last, slack int }{
				"resampler": {at * 2 / 3, (at*2 + 19) / 3, 8 + 4*2/3}, "resampler by FFT": {at, at + 699, 1024 + 8*700},
				"channelizer": {at / 6 * 8, (at+31)/6*8 + 7, 0}, "IIR": {at, n - 1, 0},
			}[name]
			if first, last := spoilt(e, Keep(e, b), n, at, 900); first > want.first || first < want.first-want.slack || last < want.last || last > want.last+want.slack {
				e.Errorf("%s: outputs %d to %d are spoilt, want %+v", name, first, last, want)
			}
			if Check(e, b.Reset()); slices.ContainsFunc(feed(e, b, make([]complex64, 900), 900), cmplx.IsNaN) {
				e.Errorf("%s: a NaN outlives Reset", name)
			}
		}
		if first, last := spoilt(e, Keep(e, Must(dsp.NewFMDemodulator(e.Stream, 0.1, 900))), n, at, 900); first != at || last != at+1 {
			e.Errorf("FM: outputs %d to %d are spoilt", first, last)
		}
	})
}

func TestBlocksHaveNoRacesAndStayInBounds(t *testing.T) {
	Oclgrind(t, func(e Env) {
		_, cpu := Open(e, "cpu")
		const n = 1800
		blocks := func(s *gpudsp.Stream) map[string]block[complex64, complex64] {
			all := everyBlock(s, n)
			all["channelizer whose rows share samples"] = Must(dsp.NewChannelizer[complex64](s, randomTaps(1, 30), 8, 4, n))
			all["resampler with its taps compiled in"] = Must(dsp.NewResampler[complex64, complex64](s, randomTaps(1, 20), 1, 4, 1<<20))
			return all
		}
		x, references := Noise[complex64](1, 2*n), blocks(cpu)
		for name, b := range blocks(e.Stream) {
			var got []complex128
			for _, part := range [][]complex64{x[:7], x[7 : 7+n]} { // whole buffers, since the simulator knows only their bounds
				dst := Alloc[complex64](e, b.NextLen(len(part)))
				Check(e, b.Process(dst, Upload(e, part).View()))
				got = append(got, Values(Download(e, dst))...)
			}
			near(e, name, got, feed(Env{T: e.T, Stream: cpu}, Keep(e, references[name]), x, 7, n), 1e-5)
			Check(e, b.Close())
		}
	})
}
