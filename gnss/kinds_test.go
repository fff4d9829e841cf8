package gnss_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

var trials = flag.Int("trials", 1, "how many scenes the tests of the weakest satellites simulate")

func named(name string) gnss.Signal { return Must(gnss.SignalByName(name)) }

func around(doppler, reach float64) gnss.Option {
	return gnss.WithDopplerRange(doppler-reach, doppler+reach)
}

func TestEverySignalIsFoundAsItIsSimulated(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		for i, name := range gnss.SignalNames() {
			signal := named(name)
			present, absent := signal.Codes[5+i%4].PRN, signal.Codes[9].PRN
			rate, seconds := max(2.6*signal.ChipRate, 5.3e6), float64(len(signal.Codes[0].Chips))/signal.ChipRate
			scene := gnss.Scene{Signal: signal, Rate: rate, IF: 1e5, Seed: uint64(i), Partner: signal.Partner != nil}
			scene.Emitters = []gnss.Emitter{{PRN: present, Doppler: -1234, Delay: 0.37 * seconds * rate, CN0: 47}}
			result := acquireScene(e, scene, gnss.WithPRNs(present, absent), gnss.WithSums(4), around(-1230, 0.6/min(seconds, 0.02)))
			findsScene(e, name, result, scene, tolerance{30, 0.35, 2.5})
		}
	})
}

// filtered returns a scene as a front end would give it, by simulating it at eight times the rate.
func filtered(e Env, scene gnss.Scene, bandwidth float64, n int) []complex64 {
	const over = 8
	taps := Must(dsp.Lowpass(bandwidth/2/scene.Rate/over, 0.2/over, 50))
	scene.Rate, scene.Emitters = scene.Rate*over, append([]gnss.Emitter{}, scene.Emitters...)
	for i := range scene.Emitters {
		scene.Emitters[i].Delay = scene.Emitters[i].Delay*over - float64(len(taps)/2)
	}
	decimator, dst := Keep(e, Must(dsp.NewResampler[complex64, complex64](e.Stream, taps, 1, over, over*n))), Alloc[complex64](e, n)
	Check(e, decimator.Process(dst, Upload(e, sceneSamples(scene, over*n)).View()))
	return Download(e, dst)
}

func TestDelaysHaveNoBiasAtWholeSamplesToAChip(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		for _, rate := range []float64{2.046e6, 4.092e6} {
			a, bias := acquirer[complex64](e, gnss.GPSL1CA(), rate, gnss.WithPRNs(7), gnss.WithSums(2), around(0, 0)), 0.0
			for i := range 8 {
				emitter := gnss.Emitter{PRN: 7, Delay: 700 + (float64(i)+0.5)/8, CN0: 70} // chips start half way between two of the finer samples
				x := filtered(e, gnss.Scene{Signal: gnss.GPSL1CA(), Rate: rate, Emitters: []gnss.Emitter{emitter}}, 0.9*rate, int(rate/500))
				bias += (Must(a.Acquire(e.Context(), x)).Satellites[0].FineDelay - emitter.Delay) / 8
			}
			if math.Abs(bias) > 0.04 {
				e.Errorf("at %v Hz, delays are %v late", rate, bias)
			}
		}
	})
}

// With a step of half a chip the search often lands on a side peak.
func TestTheMainPeakOfASubcarrierIsReported(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		boc, wide := toySignal(256, 2, 0), toySignal(256, 2, 0)
		boc.Subcarrier, wide.Subcarrier = [][]complex128{{1, -1}}, [][]complex128{{1i, -1i, 1i, -1i}}
		for _, signal := range []gnss.Signal{boc, wide} {
			const rate = 6.1e6
			chip := rate / signal.ChipRate
			for i := 0; i < 12; i += 3 {
				scene := gnss.Scene{Signal: signal, Rate: rate, Seed: uint64(i), Emitters: []gnss.Emitter{{PRN: 1, Doppler: 10, Delay: 900 + chip*float64(i)/24, CN0: 50}}}
				side := scene.Emitters[0].Delay + chip/float64(len(signal.Subcarrier[0]))*float64(1-i%2*2)
				findsScene(e, fmt.Sprint("wide steps ", i), acquireScene(e, scene, gnss.WithDelayStep(1), around(0, 0)), scene, tolerance{10, 1, 2})
				findsScene(e, fmt.Sprint("only a side peak ", i), acquireScene(e, scene, gnss.WithDelayRange(side, side), gnss.WithDelayStep(1.0/16), around(0, 0)), scene, tolerance{10, 1, 2})
			}
		}
	})
}

func TestEachPRNHasItsOwnSymbolsAndSecondaryCode(t *testing.T) {
	Computing(t, func(e Env) {
		signal := toySignal(255, 4, 10, 1, 1, 1, 1, -1, -1, 1, -1, 1, -1)
		signal.Codes[1].Secondary = []int8{1, -1, -1, 1, -1, 1, 1, 1, -1, -1}
		signal.Codes[2].SymbolPeriods, signal.Codes[2].Secondary = 2, []int8{1}
		scene := gnss.Scene{Signal: signal, Rate: 0.7e6, Emitters: []gnss.Emitter{
			{PRN: 1, Doppler: 30, Delay: 1500, CN0: 35}, {PRN: 2, Doppler: -60, Delay: 3333, CN0: 35}, {PRN: 3, Doppler: 0, Delay: 50, CN0: 37},
		}}
		result := acquireScene(e, scene, ms(10), gnss.WithSums(8), around(0, 100))
		findsScene(e, "three kinds", result, scene, tolerance{15, 0.5, 2})
		if got := result.Satellites; got[1].Threshold != result.Threshold || got[2].Threshold >= result.Threshold {
			e.Errorf("the thresholds are wrong: %+v", result)
		}
	})
}

func toyPilot() gnss.Signal {
	pilot, data := toySignal(255, 4, 0, named("galileo-e1c").Secondary...), toySignal(255, 4, 5, 1, 1, -1, 1, -1)
	for i, code := range toySignal(255, 8, 0).Codes[4:] {
		data.Codes[i].Chips = code.Chips
	}
	pilot.Partner, pilot.PartnerGain = &data, 1i
	return pilot
}

func TestALongCoherentSumFindsAWeakPilot(t *testing.T) {
	Computing(t, func(e Env) {
		scene := gnss.Scene{Signal: toyPilot(), Rate: 0.7e6, Partner: true, Emitters: []gnss.Emitter{{PRN: 2, Doppler: 503, Delay: 7777, CN0: 25}}}
		findsScene(e, "100 ms", acquireScene(e, scene, ms(100), gnss.WithSums(3), around(500, 20)), scene, tolerance{1.5, 0.8, 2.5})
	})
}

func TestAPartnerAddsItsPower(t *testing.T) {
	Computing(t, func(e Env) {
		for _, coherent := range []int{1, 5} {
			scene := gnss.Scene{Signal: toyPilot(), Rate: 0.7e6, Partner: true, Emitters: []gnss.Emitter{{PRN: 2, Doppler: 500, Delay: 7777, CN0: 42}}}
			opts := []gnss.Option{ms(coherent), gnss.WithSums(40 / coherent), around(500, 50)}
			both := acquireScene(e, scene, append(opts, gnss.WithPartner())...)
			findsScene(e, "both", both, scene, tolerance{10, 0.4, 1.5})
			scene.Partner = false
			// The peak is as high over the noise of two components, but only while the partner is there.
			if half := acquireScene(e, scene, append(opts, gnss.WithPartner())...); math.Abs((both.Satellites[1].PeakToMean-1)/(half.Satellites[1].PeakToMean-1)-2) > 0.35 {
				e.Errorf("%d ms: with the partner %+v, and without %+v", coherent, both.Satellites[1], half.Satellites[1])
			}
		}
	})
}

func TestADopplerRateIsSearchedFor(t *testing.T) {
	Computing(t, func(e Env) {
		scene := gnss.Scene{Signal: toySignal(255, 3, 20), Rate: 0.7e6, Emitters: []gnss.Emitter{
			{PRN: 1, Doppler: -100, DopplerRate: 1000, Delay: 1500, CN0: 33}, {PRN: 2, Doppler: 70, DopplerRate: -500, Delay: 333, CN0: 33},
		}}
		result := acquireScene(e, scene, ms(20), gnss.WithSums(10), around(10, 30), gnss.WithDopplerRates(-1000, 1000))
		for i := range scene.Emitters {
			emitter := &scene.Emitters[i]
			if got := result.Satellites[i]; got.DopplerRate != emitter.DopplerRate {
				e.Errorf("got %+v, want %+v", got, emitter)
			}
			emitter.Doppler += emitter.DopplerRate * 0.219 / 2
		}
		findsScene(e, "in the middle", result, scene, tolerance{2, 0.5, 1.5})
	})
}

func TestALongCodeIsFoundFromItsPartner(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		scene := gnss.Scene{Signal: named("gps-l2cl"), Rate: 2.5e6, Partner: true}
		for i, delay := range []float64{0, 1234567.8, 3.7e6} {
			scene.Emitters = append(scene.Emitters, gnss.Emitter{PRN: i + 1, Doppler: 1000 + 9*float64(i), Delay: delay, CN0: 38})
		}
		opts := []gnss.Option{firstPRNs(4), gnss.WithSums(2), around(1010, 25)}
		findsScene(e, "L2CL", acquireScene(e, scene, opts...), scene, tolerance{3, 0.4, 2})

		scene.Signal, scene.Partner = named("gps-l2cm"), false
		a := acquirer[complex64](e, named("gps-l2cl"), scene.Rate, opts...)
		if got := Must(a.Acquire(e.Context(), sceneSamples(scene, 150_000))).Satellites[0]; got.Detected || !strings.Contains(got.Refused, "partner") {
			e.Errorf("with L2CM alone: got %+v", got)
		}
	})
}

func TestAMirrorImageIsRefused(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		// Channel -5 lies as far below zero as channel 1 lies above it.
		scene := gnss.Scene{Signal: gnss.GLONASSL1OF(), Rate: 8e6, IF: 1.125e6, Real: true, Emitters: []gnss.Emitter{{PRN: 1, Doppler: 700, Delay: 4321, CN0: 48}}}
		var x []float32
		for _, z := range sceneSamples(scene, 32000) {
			x = append(x, real(z))
		}
		result := Must(acquirer[float32](e, scene.Signal, scene.Rate, gnss.WithIF(scene.IF), gnss.WithPRNs(-5, 1), gnss.WithSums(4), around(0, 1000)).Acquire(e.Context(), x))
		if findsScene(e, "real", result, scene, tolerance{30, 1, 2}); !strings.Contains(result.Satellites[0].Refused, "mirror image of PRN 1") {
			e.Errorf("got %+v", result.Satellites[0])
		}
	})
}

func TestNewSettingsAreChecked(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		for text, c := range map[string]struct {
			signal string
			option gnss.Option
		}{
			"no partner": {"gps-l1ca", gnss.WithPartner()}, "different lengths": {"gps-l2cl", gnss.WithPartner()},
			"1 to 1000": {"galileo-e1c", gnss.WithCoherent(5 * time.Second)}, "5 to 4 Hz/s": {"gps-l1ca", gnss.WithDopplerRates(5, 4)},
			"NaN to 0 Hz/s": {"gps-l1ca", gnss.WithDopplerRates(math.NaN(), 0)}, "more than 4096": {"galileo-e1c", gnss.WithDopplerRates(-4e7, 4e7)},
		} {
			Refused(e, Err(gnss.NewAcquirer[complex64](e.Stream, named(c.signal), 4e6, gnss.WithPRNs(1), c.option)), gpudsp.ErrInvalid, text)
		}
		Refused(e, Err(gnss.NewAcquirer[complex64](e.Stream, named("galileo-e1c"), 4e6, ms(8), gnss.WithPartner())), gpudsp.ErrInvalid, "galileo-e1b lasts only 4ms")
	})
}

// mostAreFound simulates a weak satellite, which is the scene's first, at some places.
func mostAreFound(e Env, scene gnss.Scene, reach float64, opts ...gnss.Option) {
	missed, rng, weak := 0, Rand(3), &scene.Emitters[0]
	for scene.Seed = range uint64(*trials) {
		shift := 100 * rng.Float64()
		for i := range scene.Emitters {
			scene.Emitters[i].Doppler += shift
			scene.Emitters[i].Delay = 1e6 * rng.Float64()
		}
		got := acquireScene(e, scene, append(opts, gnss.WithPRNs(weak.PRN), around(math.Round(weak.Doppler/reach)*reach, reach))...).Satellites[0]
		period := float64(len(scene.Signal.Codes[0].Chips)) / scene.Signal.ChipRate * scene.Rate / (1 + weak.Doppler/scene.Signal.Carrier)
		if e.Logf("got %+v", got); !got.Detected || math.Abs(got.Doppler-weak.Doppler) > 13 || math.Abs(math.Remainder(got.FineDelay-weak.Delay, period)) > 1.2 {
			missed++
		}
	}
	if e.Logf("%d of %d were missed", missed, *trials); 10*missed > *trials {
		e.Fail()
	}
}

func TestWeakBesideStrong(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		scene := gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 4e6, Emitters: []gnss.Emitter{{PRN: 7, Doppler: 500, CN0: 26}, {PRN: 19, Doppler: 1500, CN0: 52}}}
		mostAreFound(e, scene, float64(Size(100, 10000)), ms(20), gnss.WithSums(14), gnss.WithFalseAlarm(1e-4*float64(Size(100, 10000))/10000))
	})
}

// The false-alarm rate is that of a search of ±10 kHz, for each cell.
func TestTheWeakestPilot(t *testing.T) {
	if *trials == 1 {
		t.Skip("takes some seconds for each of -trials")
	}
	ComputingNatively(t, func(e Env) {
		scene := gnss.Scene{Signal: named("galileo-e1c"), Rate: 4e6, Partner: true, Emitters: []gnss.Emitter{{PRN: 11, Doppler: 500, CN0: 17}}}
		mostAreFound(e, scene, float64(Size(30, 10000)), ms(100), gnss.WithSums(24), gnss.WithFalseAlarm(1e-4*float64(Size(30, 10000))/10000))
	})
}

func TestShorterSymbolsTakeLittleMoreMemoryAndAreNotOnTheEdge(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		scene := gnss.Scene{Signal: named("gps-l1ca"), Rate: 4e6, Emitters: []gnss.Emitter{{PRN: 7, Doppler: 20, CN0: 40}, {PRN: 131, Doppler: 10, Delay: 99, CN0: 40}}}
		// The samples and one PRN at one Doppler take 35 MB, which leaves no room to remove interference.
		result := acquireScene(e, scene, gnss.WithPRNs(7, 131), ms(20), around(0, 50), gnss.WithMemoryLimit(36e6))
		if findsScene(e, "36 MB", result, scene, tolerance{5, 0.5, 2}); !result.Interference.Skipped || result.Satellites[1].OnEdge {
			e.Errorf("got %+v", result)
		}
	})
}

func TestProgressCoversTheLookForStrongSatellites(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		var reports []float64
		acquireScene(e, gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 2.6e6}, gnss.WithPRNs(1), gnss.WithSums(40), around(0, 0),
			gnss.WithProgress(func(f float64) { reports = append(reports, f) }))
		if len(reports) < 2 || !slices.IsSorted(reports) || reports[len(reports)-1] != 1 {
			e.Errorf("got %v", reports)
		}
	})
}

func TestASubcarrierWhosePhaseTurnsIsRefused(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		signal := toySignal(255, 1, 0)
		signal.Subcarrier = [][]complex128{{1, 1i}}
		Refused(e, Err(gnss.NewAcquirer[complex64](e.Stream, signal, 2e6)), gpudsp.ErrInvalid, "50% of its power")
	})
}

func TestAPartnerMayHaveAnotherSubcarrier(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		for _, subcarrier := range [][][]complex128{{{1, -1}}, {{1}, {0}, {0}}} {
			scene := gnss.Scene{Signal: toyPilot(), Rate: 2.1e6, Partner: true, Emitters: []gnss.Emitter{{PRN: 2, Delay: 777, CN0: 40}}}
			scene.Signal.Partner.Subcarrier = subcarrier
			result := acquireScene(e, scene, gnss.WithPartner(), gnss.WithSums(60), around(0, 250))
			if findsScene(e, fmt.Sprint(subcarrier), result, scene, tolerance{20, 1, 1.5}); result.Satellites[1].PeakToMean < 8 {
				e.Errorf("%v: the partner is missing from %+v", subcarrier, result.Satellites[1])
			}
		}
	})
}

func TestAPartnersCrossCorrelationIsNoDetection(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		signal, partner := toySignal(255, 16, 20), toySignal(255, 32, 20)
		for i := range signal.Codes {
			partner.Codes[i].Chips = partner.Codes[16+i].Chips
		}
		signal.Partner, signal.PartnerGain = &partner, 1i
		for seed := range uint64(4) {
			scene := gnss.Scene{Signal: signal, Rate: 0.7e6, Partner: true, Seed: seed}
			scene.Emitters = []gnss.Emitter{{PRN: 1 + int(seed), Doppler: 12, Delay: 7000, CN0: 60, Bits: []int8{1, -1}}}
			findsScene(e, fmt.Sprint("scene ", seed), acquireScene(e, scene, ms(20), gnss.WithSums(2), around(0, 25)), scene, tolerance{3, 0.5, 30})
		}
	})
}
