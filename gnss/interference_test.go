package gnss_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestStrongSatellitesDoNotLeak(t *testing.T) {
	Computing(t, func(e Env) {
		skip := Thinned(e, 3)
		for i, c := range []struct {
			cn0            float64
			coherent, sums int
			lo, hi         float64
		}{{50, 1, 100, 0, 500}, {57, 1, 10, 0, 1000}, {65, 1, 2, 0, 1000}, {46, 20, 3, 200, 270}, {52, 10, 4, 200, 270}} {
			if skip() {
				continue
			}
			// They are not among the PRNs that are searched for, so nothing can know of them.
			scene := gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 2.6e6, Seed: uint64(i), Emitters: []gnss.Emitter{
				{PRN: 31, Doppler: 2240, Delay: 777, CN0: c.cn0}, {PRN: 32, Doppler: -1300, Delay: 9000, CN0: c.cn0 - 3},
			}}
			if OnGPU && !testing.Short() {
				c.lo, c.hi = -5e3, 5e3
			}
			result := acquireScene(e, scene, firstPRNs(Size(12, 30)), ms(c.coherent), gnss.WithSums(c.sums), gnss.WithDopplerRange(c.lo, c.hi))
			findsScene(e, fmt.Sprintf("%+v", c), result, scene, tolerance{})
		}
	})
}

// unscouted moves each code by a trifle, so that no quick search goes before the real one.
func unscouted(signal gnss.Signal) gnss.Signal {
	for i := range signal.Codes {
		signal.Codes[i].Offset = 1e-6 * float64(i)
	}
	return signal
}

// Random codes have a few peaks of cross-correlation far above the rest.
func TestRarePeaksOfCrossCorrelation(t *testing.T) {
	Computing(t, func(e Env) {
		passed := 0
		for i := range Size(6, 24) {
			scene := gnss.Scene{Signal: unscouted(toySignal(255, 16, 20)), Rate: 0.7e6, IF: 31e3, Seed: uint64(i)}
			scene.Emitters = []gnss.Emitter{{PRN: 1 + i%16, Doppler: 1040, Delay: 1111.3 * float64(i), CN0: 39 + float64(i%3), Bits: []int8{1, -1}}}
			result := acquireScene(e, scene, ms(20), gnss.WithSums(3), gnss.WithDopplerRange(1000, 1075))
			findsScene(e, fmt.Sprint("scene ", i), result, scene, tolerance{3, 0.4, 5})
			for _, s := range result.Satellites {
				if refused := !s.Detected && s.PeakToMean > result.Threshold; refused != (s.Refused != "") {
					e.Errorf("scene %d: %+v has the wrong reason", i, s)
				} else if refused {
					passed++
				}
			}
		}
		if passed < 5 {
			e.Errorf("only %d cross-correlations passed the threshold", passed)
		}
	})
}

// The cross-correlation is the strongest peak here, and passes the threshold.
func TestWeakSatelliteBesideCrossCorrelation(t *testing.T) {
	Computing(t, func(e Env) {
		strong, weak := gnss.Emitter{PRN: 31, Doppler: 2000, Delay: 777, CN0: 54}, gnss.Emitter{PRN: 1, Doppler: 1330, Delay: 5000, CN0: 29}
		scene := gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 2.6e6, Emitters: []gnss.Emitter{strong, weak}}
		x, known := sceneSamples(scene, 600_000), gnss.GPSL1CA()
		known.Codes = known.Codes[:3] // so the strong one cannot be subtracted
		result := Must(acquirer[complex64](e, known, scene.Rate, ms(20), gnss.WithSums(10), gnss.WithDopplerRange(950, 1400)).Acquire(e.Context(), x))
		findsScene(e, "25 dB apart", result, scene, tolerance{3, 0.7, 2.5})
		if got := result.Satellites; !strings.Contains(got[1].Refused+got[2].Refused, "cross-correlation") {
			e.Errorf("no cross-correlation passed the threshold of %v: %+v", result.Threshold, got)
		}
	})
}

func TestDCAndTonesAreNotSatellites(t *testing.T) {
	Computing(t, func(e Env) {
		scene := gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 3e6, Emitters: []gnss.Emitter{{PRN: 2, Doppler: 10, Delay: 100, CN0: 44}}}
		a := acquirer[complex64](e, scene.Signal, scene.Rate, firstPRNs(8), gnss.WithDopplerRange(-1000, 1000))
		x := sceneSamples(scene, 30000)
		for i := range x {
			x[i] += 300 - 200i + complex64(cmplx.Rect(0.2, 2*math.Pi*41e3*float64(i)/scene.Rate))
		}
		findsScene(e, "DC and a tone", Must(a.Acquire(e.Context(), x)), scene, tolerance{20, 0.4, 2})
	})
}

func TestUnevenNoise(t *testing.T) {
	Computing(t, func(e Env) {
		skip := Thinned(e, 3)
		for i, c := range []struct {
			coherent, sums, spoilt int // spoilt is in milliseconds
			gain, offset           complex64
		}{{10, 1, 5, 2, 0}, {10, 1, 1, 3, 0}, {10, 4, 1, 30, 9i}, {10, 1, 9, 0, 0}, {10, 2, 9, 0, -127}, {1, 10, 3, 2, 0}} {
			if skip() {
				continue
			}
			scene := gnss.Scene{Signal: toySignal(511, 16, 20), Rate: 1.1e6, Seed: uint64(i), Emitters: []gnss.Emitter{{PRN: 3, Doppler: 60, Delay: 11000, CN0: 40}}}
			a := acquirer[complex64](e, scene.Signal, scene.Rate, ms(c.coherent), gnss.WithSums(c.sums), gnss.WithDopplerRange(-100, 125))
			_, most := a.InputRange()
			x := sceneSamples(scene, most)
			for k := range c.spoilt*1100 + 77 {
				x[k] = x[k]*c.gain + c.offset
			}
			findsScene(e, fmt.Sprintf("%+v", c), Must(a.Acquire(e.Context(), x)), scene, tolerance{40, 0.6, 4})
		}
	})
}

// A wide peak has more variance than a triangle, and is no cross-correlation for that.
func TestStrongSatellitesAreNotRefused(t *testing.T) {
	Computing(t, func(e Env) {
		skip := Thinned(e, 3)
		for _, c := range []struct {
			signal    gnss.Signal
			delayStep float64
			smoothing int // the samples of two moving sums
		}{{gnss.GLONASSL1OF(), 1, 1}, {gnss.GLONASSL1OF(), 0, 12}, {gnss.GPSL1CA(), 0, 6}, {toySignal(127, 1, 20), 0, 1}, {toySignal(255, 1, 20), 1, 1}} {
			if skip() {
				continue
			}
			for _, cn0 := range []float64{45, 52, 70} {
				scene := gnss.Scene{Signal: c.signal, Rate: 4e6, Emitters: []gnss.Emitter{{PRN: 1, Doppler: 130, Delay: 1000, CN0: cn0}}}
				x := sceneSamples(scene, 40000)
				for range 2 {
					for i := range x { // about the satellite's carrier
						for k := 1; k < c.smoothing && i+k < len(x); k++ {
							x[i] += x[i+k] * complex64(cmplx.Rect(1, -2*math.Pi*Must(c.signal.Code(1)).Offset*float64(k)/scene.Rate))
						}
					}
				}
				a := acquirer[complex64](e, c.signal, scene.Rate, gnss.WithPRNs(1), gnss.WithDelayStep(c.delayStep), gnss.WithFalseAlarm(1e-9), gnss.WithDopplerRange(-2e3, 2e3))
				if got := Must(a.Acquire(e.Context(), x)).Satellites[0]; !got.Detected || math.Abs(got.Doppler-130) > 20 {
					e.Errorf("%s with %v and %d at %v dB-Hz: got %+v", c.signal.Name, c.delayStep, c.smoothing, cn0, got)
				}
			}
		}
	})
}

func TestSidelobesLeadToTheirSatellite(t *testing.T) {
	Computing(t, func(e Env) {
		skip := Thinned(e, 3)
		for _, c := range []struct {
			doppler, cn0, want     float64
			coherent, sums, symbol int
		}{{-860, 54, -400, 5, 8, 20}, {560, 48, 400, 20, 8, 20}, {-1900, 56, -400, 1, 20, 20}, {2900, 58, 400, 1, 20, 20}, {130, 43, 130, 20, 5, 2}} {
			if skip() {
				continue
			}
			scene := gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 2.6e6, Emitters: []gnss.Emitter{{PRN: 131, Doppler: c.doppler, Delay: 700, CN0: c.cn0}}}
			scene.Signal.SymbolPeriods = c.symbol
			a := acquirer[complex64](e, gnss.GPSL1CA(), scene.Rate, gnss.WithPRNs(131), ms(c.coherent), gnss.WithSums(c.sums), gnss.WithDopplerRange(-400, 400))
			_, most := a.InputRange()
			got := Must(a.Acquire(e.Context(), sceneSamples(scene, most))).Satellites[0]
			if !got.Detected || math.Abs(got.Doppler-c.want) > 3 || got.OnEdge != (c.want != c.doppler) || got.Delay != 700 || math.Abs(got.CN0-c.cn0) > 3 {
				e.Errorf("%+v: got %+v", c, got)
			}
		}
	})
}

func TestChannelsThatAliasAreFoundOnce(t *testing.T) {
	Computing(t, func(e Env) {
		scene := gnss.Scene{Signal: gnss.GLONASSL1OF(), Rate: 8 * 562.5e3, Emitters: []gnss.Emitter{{PRN: 2, Doppler: 300, Delay: 10, CN0: 45}, {PRN: -3, Delay: 10, CN0: 44}}}
		findsScene(e, "8 channels wide", acquireScene(e, scene, gnss.WithDopplerRange(-500, 500)), scene, tolerance{20, 1, 1.5})
		scene.Emitters = []gnss.Emitter{{PRN: 4, Doppler: 300, Delay: 10, CN0: 45}} // as far from the middle as -4
		findsScene(e, "a tie", acquireScene(e, scene, gnss.WithPRNs(-4, 4), gnss.WithDopplerRange(-500, 500)), scene, tolerance{20, 1, 1.5})
	})
}

// A wrong place in the secondary code, at a wrong Doppler, can keep half of the power.
func TestWrongPlacesInASecondaryCodeDoNotWin(t *testing.T) {
	signal := toySignal(511, 1, 10, gnss.GPSL5I().Secondary...)
	Computing(t, func(e Env) {
		a := acquirer[complex64](e, signal, 2.5*signal.ChipRate, ms(10), gnss.WithSums(2), gnss.WithDopplerRange(-150, 150))
		_, most := a.InputRange()
		for seed := range uint64(20) {
			random := Rand(seed)
			want := gnss.Emitter{PRN: 1, Doppler: 180 + 300*random.Float64(), Delay: 1e4 * random.Float64(), CN0: 44}
			scene := gnss.Scene{Signal: signal, Rate: 2.5 * signal.ChipRate, Seed: seed, Emitters: []gnss.Emitter{want}}
			if got := Must(a.Acquire(e.Context(), sceneSamples(scene, most))).Satellites[0]; !got.Detected || !got.OnEdge || got.Doppler != 150 {
				e.Errorf("%+v: got %+v, want it on the upper edge", want, got)
			}
		}
	})
}

// Square chips that start between samples are the hardest to subtract.
func TestWhatIsLeftOfAStrongSatelliteIsNoDetection(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		signal := gnss.GPSL1CA()
		signal.Codes = signal.Codes[:12]
		for i, sums := range []int{1, 1, 3} {
			scene := gnss.Scene{Signal: signal, Rate: 2.5e6, Noiseless: i == 0, Seed: uint64(i)}
			scene.Emitters = []gnss.Emitter{{PRN: 5, Doppler: -1964, Delay: 24350.5 + 0.2*float64(i), CN0: 70, Bits: []int8{1, -1}}}
			findsScene(e, fmt.Sprint("scene ", i), acquireScene(e, scene, ms(20), gnss.WithSums(sums), around(-1975, 25)), scene, tolerance{3, 0.4, 30})
		}
	})
}

func TestAStrongSatelliteIsFoundBesideAStrongerOne(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		scene := gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 4e6, Emitters: []gnss.Emitter{
			{PRN: 3, Doppler: 3589, Delay: 2785.6, CN0: 70}, {PRN: 1, Doppler: 2083, Delay: 1490.7, CN0: 52}, {PRN: 5, Doppler: 2589, Delay: 3986.3, CN0: 58},
		}}
		scene.Signal.Codes = scene.Signal.Codes[:12]
		findsScene(e, "18 dB apart", acquireScene(e, scene, gnss.WithPRNs(1, 5, 11), gnss.WithSums(100), around(2340, 400)), scene, tolerance{3, 0.4, 12})
	})
}

func TestPRNsWithOneCodeAreSubtractedOnce(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		scene := gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 2.6e6, Emitters: []gnss.Emitter{
			{PRN: 37, Doppler: 1000, Delay: 777, CN0: 54}, {PRN: 33, Doppler: 0, Delay: 100, CN0: 30},
		}}
		scene.Signal.Codes = scene.Signal.Codes[32:37] // 34 and 37 are the same
		findsScene(e, "the weak one", acquireScene(e, scene, gnss.WithPRNs(33, 35), ms(20), gnss.WithSums(6), around(0, 25)), scene, tolerance{3, 0.7, 2.5})

		a := acquirer[complex64](e, scene.Signal, scene.Rate, gnss.WithPRNs(37), gnss.WithSums(40), around(1000, 500))
		if peak := slices.Max(Must(a.Surface(e.Context(), sceneSamples(scene, 104_000), 37)).Power); peak < 100 {
			e.Errorf("the surface's peak is %v", peak)
		}
	})
}

func TestOtherCodesAreNotAliases(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		scene := gnss.Scene{Signal: toySignal(511, 2, 20), Rate: 1.3e6, Emitters: []gnss.Emitter{{PRN: 1, CN0: 46}, {PRN: 2, CN0: 46}}}
		scene.Signal.Codes[1].Offset = 300
		findsScene(e, "300 Hz apart", acquireScene(e, scene, around(0, 500)), scene, tolerance{20, 0.5, 2})
	})
}

// Where all satellites have one secondary code, a cross-correlation stands out at one of its phases.
func TestCrossCorrelationUnderASecondaryCode(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		sky := toySignal(1023, 13, 0, named("galileo-e1c").Secondary...)
		known := sky
		known.Codes = sky.Codes[:12] // so the strong one cannot be subtracted
		scene := gnss.Scene{Signal: sky, Rate: 2.6e6, Emitters: []gnss.Emitter{{PRN: 13, Doppler: 1010, Delay: 777, CN0: 65}, {PRN: 2, Doppler: -40, Delay: 99, CN0: 55}}}
		result := Must(acquirer[complex64](e, known, scene.Rate, ms(5), gnss.WithSums(4), around(0, 50)).Acquire(e.Context(), sceneSamples(scene, 60_000)))
		findsScene(e, "25 phases", result, scene, tolerance{10, 0.5, 10})
	})
}
