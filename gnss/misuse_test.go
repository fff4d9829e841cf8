package gnss_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestBadSettingsAreRefused(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	Computing(t, func(e Env) {
		for text, opts := range map[string][]gnss.Option{
			"option is nil": {nil}, "empty": {gnss.WithPRNs()}, "no PRN 64": {gnss.WithPRNs(64)}, "PRN 3 is listed twice": {gnss.WithPRNs(3, 4, 3)},
			"IF is NaN": {gnss.WithIF(nan)}, "is 0s": {ms(0)}, "is 21ms": {ms(21)}, "whole code periods of 1ms": {gnss.WithCoherent(1500 * time.Microsecond)},
			"sums is 0": {gnss.WithSums(0)}, "1 to 3276": {ms(20), gnss.WithSums(math.MaxInt)}, "5 to 4 Hz": {gnss.WithDopplerRange(5, 4)},
			"NaN to 0 Hz": {gnss.WithDopplerRange(nan, 0)}, "within ±770000": {gnss.WithDopplerRange(0, 3e6)}, "step is -1": {gnss.WithDopplerStep(-1)},
			"step is +Inf": {gnss.WithDopplerStep(inf)}, "more than 1048576 Dopplers": {gnss.WithDopplerStep(1e-300)},
			"9 to 8 samples": {gnss.WithDelayRange(9, 8)}, "0 to +Inf samples": {gnss.WithDelayRange(0, inf)}, "1/64 to 1": {gnss.WithDelayStep(2)},
			"false-alarm rate is 0": {gnss.WithFalseAlarm(0)}, "false-alarm rate is NaN": {gnss.WithFalseAlarm(nan)},
		} {
			Refused(e, Err(gnss.NewAcquirer[complex64](e.Stream, gnss.GPSL1CA(), 4e6, opts...)), gpudsp.ErrInvalid, "gnss: new acquirer", text)
		}
		for _, rate := range []float64{0, -4e6, 4, 1e13, nan, inf} {
			Refused(e, Err(gnss.NewAcquirer[complex64](e.Stream, gnss.GPSL1CA(), rate)), gpudsp.ErrInvalid, "sample rate")
		}
		Refused(e, Err(gnss.NewAcquirer[int8](e.Stream, gnss.GPSL5I(), 20e6, ms(20))), gpudsp.ErrInvalid, "lasts only 10ms")
		nearZero := gnss.GPSL1CA()
		nearZero.Codes[0].Offset = 5200 - nearZero.Carrier // so a Doppler could stop its code, or reverse it
		Refused(e, Err(gnss.NewAcquirer[int8](e.Stream, nearZero, 4e6)), gpudsp.ErrInvalid, "within ±104")
		Refused(e, Err(gnss.NewAcquirer[int8](e.Stream, gnss.Signal{}, 4e6)), gpudsp.ErrInvalid)
		Refused(e, Err(gnss.NewAcquirer[int8](nil, gnss.GPSL1CA(), 4e6)), gpudsp.ErrInvalid, "stream")
	})
	CallUnset(t, new(gnss.Acquirer[int16]))
}

var oneSatellite = gnss.Scene{Signal: toySignal(255, 4, 20), Rate: 1e6, Emitters: []gnss.Emitter{{PRN: 3, Doppler: 1500, Delay: 200, CN0: 48}}}

func TestAcquirerOutlivesBadRecordings(t *testing.T) {
	Computing(t, func(e Env) {
		a, ctx := acquirer[complex64](e, oneSatellite.Signal, 1e6), e.Context()
		good := sceneSamples(oneSatellite, 10000)
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			x := slices.Clone(good)
			x[100], x[7000] = complex(0, float32(bad)), complex(float32(bad), 0)
			Refused(e, Err(a.Acquire(ctx, x)), gpudsp.ErrInvalid, "sample 100 is")
		}
		Refused(e, Err(a.Acquire(ctx, good[:9999])), gpudsp.ErrLength, "gnss: acquire: samples: got 9999 need 10000")
		Refused(e, Err(a.Surface(ctx, good, 5)), gpudsp.ErrInvalid, "PRN 5")
		unused := append(slices.Clone(good), complex(float32(math.NaN()), 0))
		findsScene(e, "afterwards", Must(a.Acquire(ctx, unused)), oneSatellite, tolerance{15, 0.4, 1.5})

		Check(e, errors.Join(a.Close(), a.Close()))
		Refused(e, Err(a.Acquire(ctx, good)), gpudsp.ErrClosed)
	})
}

func TestSearchReportsProgressAndCanBeStopped(t *testing.T) {
	Computing(t, func(e Env) {
		var (
			fractions []float64
			onPiece   = func() {}
		)
		a := acquirer[complex64](e, oneSatellite.Signal, 1e6, gnss.WithMemoryLimit(1<<20), gnss.WithProgress(func(f float64) {
			fractions = append(fractions, f)
			onPiece()
		}))
		x := sceneSamples(oneSatellite, 10000)
		ctx, cancel := context.WithCancel(e.Context())
		onPiece = cancel
		if Refused(e, Err(a.Acquire(ctx, x)), context.Canceled); len(fractions) != 1 {
			e.Errorf("it went on to %v", fractions)
		}

		fractions, onPiece = nil, func() {}
		findsScene(e, "afterwards", Must(a.Acquire(e.Context(), x)), oneSatellite, tolerance{15, 0.4, 1.5})
		if len(fractions) < 20 || !slices.IsSorted(fractions) || fractions[len(fractions)-1] != 1 {
			e.Errorf("the progress was %v", fractions)
		}

		onPiece = func() { Check(e, a.Close()) }
		Refused(e, Err(a.Acquire(e.Context(), x)), gpudsp.ErrClosed)
	})
}

func TestSearchesTakeTurns(t *testing.T) {
	Computing(t, func(e Env) {
		a := acquirer[complex64](e, oneSatellite.Signal, 1e6, gnss.WithDopplerRange(1000, 2000))
		var wg sync.WaitGroup
		for prn := 1; prn <= 4; prn++ {
			scene := oneSatellite
			scene.Emitters = []gnss.Emitter{{PRN: prn, Doppler: 1500, Delay: 100 * float64(prn), CN0: 48}}
			x := sceneSamples(scene, 10000)
			wg.Go(func() {
				for range 5 {
					findsScene(e, "concurrent", Must(a.Acquire(e.Context(), x)), scene, tolerance{15, 0.4, 1.5})
				}
			})
		}
		wg.Wait()
	})
}

func TestASearchThatWaitsItsTurnObeysItsContext(t *testing.T) {
	Computing(t, func(e Env) {
		var (
			a     *gnss.Acquirer[complex64]
			first sync.Once
		)
		x := sceneSamples(oneSatellite, 10000)
		a = acquirer[complex64](e, oneSatellite.Signal, 1e6, gnss.WithDopplerRange(1000, 2000), gnss.WithProgress(func(float64) {
			first.Do(func() { // the search that reports has the turn until these return
				ctx, cancel := context.WithTimeout(e.Context(), time.Millisecond)
				defer cancel()
				Refused(e, Err(a.Acquire(ctx, x)), context.DeadlineExceeded, "gnss: acquire")
				Refused(e, Err(a.Surface(ctx, x, 3)), context.DeadlineExceeded, "gnss: surface")
			})
		}))
		findsScene(e, "the first", Must(a.Acquire(e.Context(), x)), oneSatellite, tolerance{15, 0.4, 1.5})
	})
}

func TestLargeResultsAreRefusedUnderAMemoryLimit(t *testing.T) {
	if !InChild(t) {
		return
	}
	_, s := Open(t, "cpu")
	a := Keep(t, Must(gnss.NewAcquirer[complex64](s, oneSatellite.Signal, 1e6, gnss.WithPRNs(3), gnss.WithDopplerStep(0.1))))
	LimitAddressSpace(t, 512<<20)
	Refused(t, Err(a.Surface(t.Context(), sceneSamples(oneSatellite, 10000), 3)), gpudsp.ErrOutOfMemory, "ulimit -v")
	Refused(t, Err(gnss.GPSL1CA().Replica(1, 4e6, 1<<27)), gpudsp.ErrOutOfMemory, "ulimit -v")
	Refused(t, Err(gnss.NewAcquirer[int8](s, gnss.GPSL1CA(), 16e9, gnss.WithSums(8))), gpudsp.ErrOutOfMemory, "ulimit -v")
}
