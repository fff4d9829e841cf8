package dsp_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

type correlatorCase struct{ n, batch, hop, references int }

func checkCorrelator(e Env, c correlatorCase, backend dsp.Option) {
	e.Helper()
	name := fmt.Sprintf("%+v", c)
	var references [][]complex64
	for j := range c.references {
		references = append(references, Noise[complex64](uint64(j), c.n))
	}
	correlator := Keep(e, Must(dsp.NewCorrelatorBank(e.Stream, references, c.batch, backend, dsp.WithHop(c.hop), dsp.WithScale(-2))))
	x := Noise[complex64](7, correlator.InputLen())
	var want []complex128
	for row := range c.batch {
		for _, reference := range references {
			for _, z := range correlation(x[row*c.hop:], reference) {
				want = append(want, -2*z)
			}
		}
	}
	if correlator.OutputLen() != len(want) || len(x) != (c.batch-1)*c.hop+c.n {
		e.Fatalf("%s: lengths %d and %d", name, len(x), correlator.OutputLen())
	}
	for _, rows := range []int{c.batch, c.batch / 2} {
		src, want := Upload(e, x[:(rows-1)*c.hop+c.n]).View(), want[:rows*c.references*c.n]
		near(e, name+": lags", produce(e, len(want), func(dst gpudsp.MutView[complex64]) error { return correlator.ExecuteRows(dst, src, rows) }), want, 2e-6)
		near(e, name+": power", produce(e, len(want), func(dst gpudsp.MutView[float32]) error { return correlator.PowerRows(dst, src, rows) }), powers(want), 4e-6)

		peaks := Upload(e, slices.Repeat([]dsp.Peak{math.MaxUint64}, rows*c.references))
		Check(e, correlator.PeaksRows(peaks, src, rows))
		for row, peak := range Download(e, peaks) {
			lags := powers(want[row*c.n:][:c.n])
			best := slices.MaxFunc(lags, func(a, b complex128) int { return int(math.Copysign(1, real(a-b))) })
			if peak.Lag() != slices.Index(lags, best) || math.Abs(float64(peak.Power())/real(best)-1) > 1e-5 {
				e.Errorf("%s: row %d peaks at %d with %v, want %d with %v", name, row, peak.Lag(), peak.Power(), slices.Index(lags, best), best)
			}
		}
	}
}

func TestCorrelator(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		defer dsp.SetScratchLen(5000)() // so that the longer rows run in chunks
		cases := []correlatorCase{
			{1, 3, 1, 1}, {17, 70, 17, 1}, {60, 45, 7, 3}, {1023, 7, 1023, 1}, {1031, 6, 500, 2}, {4092, 3, 5000, 2}, {38192, 2, 38192, 1},
		}
		for _, c := range cases[:Size(6, 7)] {
			checkCorrelator(e, c, backend)
		}
	})
}

func TestSelectedReferencesInLittleMemory(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		const n, batch, limit = 256, 40, 3 * 32 * 256
		var references [][]complex64
		for j := range uint64(5) {
			references = append(references, Noise[complex64](j, n))
		}
		before := Must(e.Device.Memory()).Allocated
		bank := Keep(e, Must(dsp.NewCorrelatorBank(e.Stream, references, batch, backend, dsp.WithWorkLimit(limit))))
		if took := Must(e.Device.Memory()).Allocated - before - 5*n*8; took > limit && e.Kind != "cpu" {
			e.Errorf("it works in %d bytes, with a limit of %d", took, limit)
		}
		x := Noise[complex64](7, n*batch)
		src := Upload(e, x).View()
		for _, c := range []struct {
			*dsp.Correlator
			references [][]complex64
		}{{Must(bank.Select(1, 4)), references[1:4]}, {Must(Must(bank.Select(2, 5)).Select(2, 3)).On(e.NewStream()), references[4:]}} {
			var want []complex128
			for row := range batch {
				for _, reference := range c.references {
					want = append(want, correlation(x[row*n:], reference)...)
				}
			}
			near(e, "lags", produce(e, c.OutputLen(), func(dst gpudsp.MutView[complex64]) error { return c.Execute(dst, src) }), want, 2e-6)
			near(e, "power", produce(e, c.OutputLen(), func(dst gpudsp.MutView[float32]) error { return c.Power(dst, src) }), powers(want), 4e-6)
		}
		for _, bounds := range [][2]int{{-1, 2}, {2, 2}, {3, 6}, {0, math.MaxInt}} {
			Refused(e, Err(bank.Select(bounds[0], bounds[1])), gpudsp.ErrLength, "of the 5")
		}
		Refused(e, Err(dsp.NewCorrelatorBank(e.Stream, references, batch, dsp.WithWorkLimit(8191))), gpudsp.ErrOutOfMemory, "8191", "8192")
		Refused(e, Err(dsp.NewCorrelatorBank(e.Stream, references, batch, dsp.WithWorkLimit(-1))), gpudsp.ErrInvalid, "negative")
	})
}

func TestCorrelatorInPlaceAndShared(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		const n, batch = 93, 5
		reference := Noise[complex64](1, n)
		correlator := Keep(e, Must(dsp.NewCorrelator(e.Stream, reference, batch, backend)))
		var wg sync.WaitGroup
		for g := range 4 {
			x, s := Noise[complex64](uint64(g+2), n*batch), e.NewStream()
			data := Upload(e, x)
			wg.Go(func() {
				for range 20 {
					if err := errors.Join(gpudsp.CopyToDevice(s, data, x), correlator.On(s).Execute(data, data.View())); err != nil {
						e.Error(err)
					}
					Matches(e, "last row", Download(e, data)[n*(batch-1):], correlation(x[n*(batch-1):], reference))
				}
			})
		}
		wg.Wait()
	})
}

func TestPeaksOfSilenceAndNaN(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		x := make([]complex64, 2*64)
		x[70] = complex(float32(math.NaN()), 0)
		peaks := Alloc[dsp.Peak](e, 2)
		Check(e, Keep(e, Must(dsp.NewCorrelator(e.Stream, Noise[complex64](1, 64), 2, backend))).Peaks(peaks, Upload(e, x).View()))
		if got := Download(e, peaks); got[0].Lag() != 0 || got[0].Power() != 0 || !math.IsNaN(float64(got[1].Power())) {
			e.Errorf("got %#x", got)
		}
	})
}

func checkFilter(e Env, tapCount, outputs int, backend dsp.Option) {
	e.Helper()
	taps := Noise[complex64](1, tapCount)
	filter := Keep(e, Must(dsp.NewFilter(e.Stream, taps, outputs, backend)))
	x := Noise[complex64](2, filter.InputLen())
	want := make([]complex128, filter.OutputLen())
	for k := range want {
		for j, tap := range taps {
			want[k] += complex128(tap) * complex128(x[k+tapCount-1-j])
		}
	}
	if len(x) != outputs+tapCount-1 || len(want) != outputs {
		e.Fatalf("%d taps: lengths %d and %d", tapCount, len(x), len(want))
	}
	// A NaN past the end would spoil a whole block, if it were read.
	for _, outputs := range []int{outputs, (outputs + 1) / 2} {
		length := outputs + tapCount - 1
		src := Part(Upload(e, append(slices.Clone(x[:length]), complex(float32(math.NaN()), 0))), 0, length).View()
		got := produce(e, outputs, func(dst gpudsp.MutView[complex64]) error { return filter.ExecuteRows(dst, src, outputs) })
		Refused(e, filter.ExecuteRows(Alloc[complex64](e, 1), src, 0), gpudsp.ErrLength, "outputs is 0")
		near(e, fmt.Sprintf("%d taps", tapCount), got, want[:outputs], 2e-6)
	}
}

func TestFilter(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		defer dsp.SetScratchLen(5000)()
		cases := []struct{ taps, outputs int }{{1, 1}, {3, 10}, {31, 9941}, {257, 4000}, {3000, 500}, {20000, 300}}
		for _, c := range cases[:Size(5, 6)] {
			checkFilter(e, c.taps, c.outputs, backend)
		}
	})
}

func TestBadArguments(t *testing.T) {
	Computing(t, func(e Env) {
		s, four, window := e.Stream, make([]complex64, 4), dsp.Hann(4)
		for text, err := range map[string]error{
			"reference has 0": Err(dsp.NewCorrelator(s, nil, 1)), "batch is 0": Err(dsp.NewCorrelator(s, four, 0)),
			"0 references": Err(dsp.NewCorrelatorBank(s, nil, 1)), "got 3 need 4": Err(dsp.NewCorrelatorBank(s, [][]complex64{four, four[:3]}, 1)),
			"hop is 0": Err(dsp.NewCorrelator(s, four, 1, dsp.WithHop(0))), "overflows": Err(dsp.NewCorrelator(s, four, math.MaxInt/4)),
			"taps has 0": Err(dsp.NewFilter(s, nil, 1)), "outputs is -1": Err(dsp.NewFilter(s, four, -1)),
			"window has 0": Err(dsp.NewPSD[int8](s, nil, 1, 1)), "hop is -4": Err(dsp.NewPSD[int8](s, window, -4, 1)),
			"frames is 0": Err(dsp.NewPSD[int8](s, window, 1, 0)), "too large": Err(dsp.NewPSD[int8](s, window, 1<<40, 1<<40)),
			"average is 0": Err(dsp.NewSpectrogram[int8](s, window, 1, 1, dsp.WithAverage(0))),
		} {
			Refused(e, err, gpudsp.ErrLength, text)
		}
		for text, err := range map[string]error{
			"WithAverage": Err(dsp.NewPSD[int8](s, window, 1, 1, dsp.WithAverage(2))), "WithHop": Err(dsp.NewFilter(s, four, 1, dsp.WithHop(1))),
			"WithCentre": Err(dsp.NewPSD[float32](s, window, 1, 1, dsp.WithCentre(2))), "finite": Err(dsp.NewFilter(s, four, 1, dsp.WithScale(math.NaN()))),
			"option": Err(dsp.NewCorrelator(s, four, 1, dsp.Option{})), "backend": Err(dsp.NewCorrelator(s, four, 1, dsp.WithBackend(5))),
			"stream": Err(dsp.NewFilter(nil, four, 1)), "stream is nil": Err(dsp.NewPSD[int8](nil, window, 1, 1)),
		} {
			Refused(e, err, gpudsp.ErrInvalid, text)
		}
	})
	for _, zero := range []any{new(dsp.Correlator), new(dsp.Filter), new(dsp.PSD[int8]), new(dsp.Spectrogram[complex64])} {
		CallUnset(t, zero)
	}
}

func TestBadCallsQueueNothing(t *testing.T) {
	eachBackend(t, func(e Env, backend dsp.Option) {
		x := Noise[complex64](1, 40)
		all, closed := Upload(e, x), Must(gpudsp.Alloc[complex64](e.Stream, 16))
		a, b := Part(all, 0, 16), Part(all, 16, 32)
		correlator := Must(dsp.NewCorrelator(e.Stream, x[:8], 2, backend))
		Refused(e, correlator.Execute(Part(a, 0, 15), b.View()), gpudsp.ErrLength, "dsp: correlate: dst", "got 15 need 16")
		Refused(e, correlator.Execute(a, all.View()), gpudsp.ErrLength, "src", "got 40 need 16")
		Refused(e, correlator.ExecuteRows(a, b.View(), 3), gpudsp.ErrLength, "rows is 3")
		Refused(e, correlator.Execute(a, Part(all, 8, 24).View()), gpudsp.ErrOverlap)
		Refused(e, correlator.Power(Must(gpudsp.ReinterpretMut[float32](Part(a, 0, 8))), a.View()), gpudsp.ErrOverlap)
		Refused(e, correlator.Execute(a, gpudsp.View[complex64]{}), gpudsp.ErrInvalid)
		pinned := Keep(e, Must(gpudsp.AllocPinned[complex64](e.Device, 16)))
		Refused(e, pinned.Write(15, 16, func([]complex64) error {
			return correlator.Peaks(Must(gpudsp.ReinterpretMut[dsp.Peak](Part(a, 0, 2))), pinned.View())
		}), gpudsp.ErrBusy)
		Check(e, closed.Close())
		Refused(e, correlator.Peaks(Must(gpudsp.ReinterpretMut[dsp.Peak](Part(a, 0, 2))), closed.View()), gpudsp.ErrClosed)
		Check(e, errors.Join(correlator.Close(), correlator.Close()))
		Refused(e, correlator.Execute(a, b.View()), gpudsp.ErrClosed)
		Refused(e, Keep(e, Must(dsp.NewFilter(e.Stream, x[:1], 16, backend))).Execute(a, a.View()), gpudsp.ErrOverlap)
		if !slices.Equal(Download(e, all), x) {
			e.Error("a refused call wrote something")
		}
	})
}
