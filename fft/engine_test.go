package fft

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestMatchesDFT(t *testing.T) {
	t.Run("complex64", func(t *testing.T) { Each(t, matchesDFT[complex64]) })
	t.Run("complex128", func(t *testing.T) { Each(t, matchesDFT[complex128]) })
}

func matchesDFT[T cufft.Complex](e Env) {
	chunk, mapped := tiny.chunkBytes/sizeOf[T](), tiny.mappedBytes/sizeOf[T]()
	shapes := append([]shape{
		{"one point", 1, 1},
		{"one point, chunked", 1, 3*chunk + 1},
		{"largest mapped", 8, mapped / 8},
		{"smallest copied", 8, mapped/8 + 1},
		{"whole chunks", 32, 20 * chunk / 32},
		{"row of one chunk", chunk, 7},
		{"row just over a chunk", chunk + 1, 3},
		{"row over the budget", 2500, 2},
	}, paths...)
	engine := newTiny[T](e)
	for i, s := range shapes {
		in := Noise[T](uint64(i), s.len())
		for dir, run := range map[cufft.Direction]func(dst, src []T, nfft int) error{cufft.Forward: engine.Forward, cufft.Inverse: engine.Inverse} {
			want := rowDFTs(in, s.nfft, dir)
			eachPlacement(e, engine, in, func(where string, dst, src []T) {
				what := fmt.Sprintf("%s, %v, %s", s.name, dir, where)
				Check(e, run(dst, src, s.nfft))
				Matches(e, what, dst, want)
				if &dst[0] != &src[0] && !slices.Equal(src, in) {
					e.Errorf("%s: src was changed", what)
				}
			})
		}
	}
}

// eachPlacement calls fn with dst and src in each kind of memory, and with src a
// copy of in. It checks that nothing around them is written.
func eachPlacement[T cufft.Complex](e Env, engine *Engine[T], in []T, fn func(where string, dst, src []T)) {
	n := len(in)
	plain, buffer := make([]T, 2*n+3), Must(engine.Buffer(2*n+3))
	first, second := func(x []T) []T { return x[1 : n+1] }, func(x []T) []T { return x[n+2 : 2*n+2] }
	for where, c := range map[string]struct{ dst, src []T }{
		"slices":             {second(plain), first(plain)},
		"in place":           {first(plain), first(plain)},
		"from a buffer":      {first(plain), second(buffer)},
		"to a buffer":        {second(buffer), first(plain)},
		"within a buffer":    {first(buffer), second(buffer)},
		"in place in buffer": {second(buffer), second(buffer)},
	} {
		clear(plain)
		clear(buffer)
		copy(c.src, in)
		fn(where, c.dst, c.src)
		clear(c.dst)
		clear(c.src)
		if slices.ContainsFunc(slices.Concat(plain, buffer), func(v T) bool { return v != 0 }) {
			e.Errorf("%s: memory outside dst was written", where)
		}
	}
	Check(e, engine.Release(buffer))
}

func TestDefaultTuning(t *testing.T) {
	Each(t, func(e Env) {
		engine := Keep(e, Must(NewEngine[complex64](e.Device)))
		shapes := []shape{{"small", 4096, 1}, {"prime", 1021, 2}, {"chunks", 16, Size(17_000, 420_000)}}
		if OnGPU {
			shapes = append(shapes, shape{"long rows", 5 << 16, Size(1, 3)})
		}
		for _, s := range shapes {
			in := Noise[complex64](1, s.len())
			want := rowDFTs(in, s.nfft, cufft.Forward)
			eachPlacement(e, engine, in, func(where string, dst, src []complex64) {
				Check(e, engine.Forward(dst, src, s.nfft))
				Matches(e, s.name+", "+where, dst, want)
			})
		}
	})
}

func TestConcurrentCalls(t *testing.T) {
	Each(t, func(e Env) {
		// The cache holds two of the three plans.
		engine := newTiny[complex64](e, WithCacheLimit(estimateTables[complex64](longRows.nfft)*5/2))
		shared := Must(engine.Buffer(chunked.len()))
		copy(shared, Noise[complex64](1, len(shared)))
		want := rowDFTs(shared, chunked.nfft, cufft.Forward)
		var wg sync.WaitGroup
		for g := range 2 * tiny.lanes {
			wg.Go(func() {
				for i := range 6 {
					checkForward(e, engine, paths[(g+i)%len(paths)], uint64(10*g+i))
				}
				dst := Must(engine.Buffer(len(shared)))
				if err := errors.Join(engine.Forward(dst, shared, chunked.nfft), engine.Release(dst), engine.ClearCache()); err != nil {
					e.Error(err)
				}
				Matches(e, "from a shared buffer", dst, want)
			})
		}
		wg.Wait()
	})
}

func TestSmallCallsDoNotAllocate(t *testing.T) {
	if Race {
		t.Skip("the race detector allocates")
	}
	Each(t, func(e Env) {
		engine := Keep(e, Must(NewEngine[complex64](e.Device)))
		eachPlacement(e, engine, Noise[complex64](1, 64), func(where string, dst, src []complex64) {
			allocs := Allocs(10, func() {
				Check(e.T, engine.Forward(dst, src, 64))
				Check(e.T, engine.Inverse(dst, src, 16))
			})
			if allocs != 0 {
				e.Errorf("%s: %v allocations, want 0", where, allocs)
			}
		})
	})
}

func TestRefusals(t *testing.T) {
	Each(t, func(e Env) {
		engine := newTiny[complex64](e)
		in := Noise[complex64](1, 32)
		x := slices.Clone(in)
		for _, c := range []struct {
			dst, src []complex64
			nfft     int
			kind     error
			text     string
		}{
			{x[:8], x[8:16], 0, gpudsp.ErrLength, "nfft is 0"},
			{nil, nil, -4, gpudsp.ErrLength, "nfft is -4"},
			{x[:7], x[8:16], 8, gpudsp.ErrLength, "dst: got 7 need 8"},
			{nil, x, 8, gpudsp.ErrLength, "dst: got 0 need 32"},
			{x[:8], x[8:16], 3, gpudsp.ErrLength, "8 elements, which is not a multiple of nfft 3"},
			{x[:8], x[8:16], 16, gpudsp.ErrLength, "not a multiple of nfft 16"},
			{x[7:15], x[:8], 8, gpudsp.ErrOverlap, "dst overlaps src"},
			{x[:16], x[8:24], 8, gpudsp.ErrOverlap, "dst overlaps src"},
		} {
			Refused(e, engine.Forward(c.dst, c.src, c.nfft), c.kind, "fft: forward: ", c.text)
			Refused(e, engine.Inverse(c.dst, c.src, c.nfft), c.kind, "fft: inverse: ", c.text)
		}
		if length, ok := errors.AsType[*gpudsp.LengthError](engine.Forward(x[:7], x[8:16], 8)); !ok || length.Got != 7 || length.Need != 8 {
			e.Errorf("got length error %v, want 7 and 8", length)
		}
		Check(e, engine.Forward(nil, nil, 8))
		if !slices.Equal(x, in) || engine.CacheSize() != 0 {
			e.Error("a refused call wrote to dst, or made a plan")
		}
		Check(e, engine.Forward(x[:16], x[16:], 8)) // neighbours do not overlap
		Matches(e, "after refusals", x[:16], rowDFTs(in[16:], 8, cufft.Forward))

		Refused(e, Err(NewEngine[complex64](nil)), gpudsp.ErrInvalid, "fft: new engine")
		Refused(e, Err(NewEngine[complex64](e.Device, nil)), gpudsp.ErrInvalid, "option")
		Refused(e, Err(NewEngine[complex64](e.Device, WithCacheLimit(-1))), gpudsp.ErrInvalid, "-1")
	})
}

func TestNilAndZeroEngines(t *testing.T) {
	for _, engine := range []*Engine[complex64]{nil, {}} {
		refusesEverything(t, engine, gpudsp.ErrInvalid)
		Check(t, engine.Close())
		if engine.Name() != "" || engine.CacheSize() != 0 || engine.Timings() != nil {
			t.Error("an unset engine has a name, plans or timings")
		}
	}
}

func refusesEverything(tb testing.TB, engine *Engine[complex64], kind error) {
	tb.Helper()
	x := make([]complex64, 8)
	for _, err := range []error{engine.Forward(x, x, 8), engine.Inverse(nil, nil, 8), Err(engine.Buffer(8)), engine.Release(x), engine.ClearCache()} {
		Refused(tb, err, kind, "engine")
	}
}

func TestName(t *testing.T) {
	d, _ := Open(t, "cpu")
	engine := Keep(t, Must(NewEngine[complex64](d, WithName("radar"))))
	if engine.Name() != "radar" {
		t.Errorf("got name %q, want radar", engine.Name())
	}
	Refused(t, engine.Forward(nil, nil, 0), gpudsp.ErrLength, `fft: engine "radar": forward: nfft is 0`)
}

func TestTimings(t *testing.T) {
	Each(t, func(e Env) {
		timed, untimed := newTiny[complex64](e, WithTiming()), newTiny[complex64](e)
		for _, s := range []shape{longRows, small, chunked, chunked, small, longRows} {
			checkForward(e, timed, s, 1)
			checkForward(e, untimed, s, 1)
		}
		Refused(e, timed.Forward(nil, make([]complex64, small.nfft), small.nfft), gpudsp.ErrLength)
		Check(e, timed.Close())
		got := timed.Timings()
		if len(got) != len(paths) || untimed.Timings() != nil {
			e.Fatalf("got %+v with timing and %+v without, want %d and none", got, untimed.Timings(), len(paths))
		}
		for i, s := range paths {
			if g := got[i]; g.NFFT != s.nfft || g.Calls != 2 || g.Rows != int64(2*s.rows) || g.Transform <= 0 || (min(g.Upload, g.Download) > 0) == timed.onHost {
				e.Errorf("got %+v, want 2 calls of %d rows of %d, with a time for each step", g, s.rows, s.nfft)
			}
		}
	})
}
