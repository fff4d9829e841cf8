package gnss_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

var longTracks = flag.Bool("long-tracks", OnGPU, "track for longer, with more seeds, and on every signal")

// pick returns the first, or with -long-tracks the second.
func pick[T any](quick, long T) T {
	if *longTracks {
		return long
	}
	return quick
}

// simulated reads so many seconds of a scene.
func simulated(scene gnss.Scene, seconds float64) func([]complex64) (int, error) {
	simulator, left := Must(gnss.NewSimulator(scene)), int(seconds*scene.Rate)
	return func(dst []complex64) (int, error) {
		if dst = dst[:min(len(dst), left)]; left == 0 {
			return 0, io.EOF
		}
		simulator.Read(dst)
		left -= len(dst)
		return len(dst), nil
	}
}

// replayed reads some samples, no more than most at a time.
func replayed[T dsp.Sample](x []T, most int) func([]T) (int, error) {
	return func(dst []T) (int, error) {
		n := copy(dst[:min(len(dst), most)], x)
		if x = x[n:]; len(x) == 0 {
			return n, io.EOF
		}
		return n, nil
	}
}

// histories are the observations of each PRN.
type histories map[int][]gnss.Observation

func (h histories) report(all []gnss.Observation) error {
	for _, o := range all {
		o.Symbols = append([]gnss.Symbol(nil), o.Symbols...)
		h[o.PRN] = append(h[o.PRN], o)
	}
	return nil
}

func symbolsIn(history []gnss.Observation) (symbols []gnss.Symbol) {
	for _, o := range history {
		symbols = append(symbols, o.Symbols...)
	}
	return symbols
}

// trackScene searches only for a scene's emitters, near their Dopplers.
func trackScene(e Env, scene gnss.Scene, read func([]complex64) (int, error)) histories {
	var prns []int
	var dopplers []float64
	for _, emitter := range scene.Emitters {
		prns, dopplers = append(prns, emitter.PRN), append(dopplers, emitter.Doppler)
	}
	h := histories{}
	Check(e, gnss.Track(e.Context(), e.Stream, scene.Signal, scene.Rate, read, h.report,
		gnss.WithIF(scene.IF), gnss.WithPRNs(prns...), gnss.WithDopplerRange(slices.Min(dopplers)-170, slices.Max(dopplers)+130)))
	return h
}

// followsEmitter checks that from some time on, an emitter is locked, its figures are right, and none of its symbols is missing.
// It returns how many of those have the wrong sign.
func followsEmitter(e Env, scene gnss.Scene, index int, history []gnss.Observation, from float64) (wrong int) {
	e.Helper()
	want := scene.Emitters[index]
	code := Must(scene.Signal.Code(want.PRN))
	name, chips := fmt.Sprintf("%s, seed %d, %+v", scene.Signal.Name, scene.Seed, want), float64(len(code.Chips))
	cycles := func(t float64) float64 { return t * (want.Doppler + t/2*want.DopplerRate) }
	chipsBy := func(t float64) float64 {
		delay := want.Delay / scene.Rate
		return scene.Signal.ChipRate * (t - delay + (cycles(t)-cycles(delay))/(scene.Signal.Carrier+code.Offset))
	}
	history = slices.DeleteFunc(slices.Clone(history), func(o gnss.Observation) bool { return o.Time < from })
	if len(history) == 0 {
		e.Errorf("%s: not found", name)
		return 0
	}
	halfCycles := math.Round(2 * (history[0].CarrierPhase - cycles(history[0].Time) - want.Phase/(2*math.Pi)))
	for _, o := range history {
		phase := o.CarrierPhase - cycles(o.Time) - want.Phase/(2*math.Pi) - halfCycles/2
		hz, delay := o.Doppler-want.Doppler-want.DopplerRate*o.Time, math.Remainder(o.CodePhase-chipsBy(o.Time), chips)
		if !o.Locked || !o.Synchronised || !(math.Abs(hz) <= 5 && math.Abs(o.CN0-want.CN0) <= 1.5 && math.Abs(phase) <= 0.2 && math.Abs(delay) <= 0.1) {
			e.Errorf("%s: %+v is off by %.2f Hz, %.3f cycles and %.3f chips", name, o, hz, phase, delay)
			return 0
		}
	}

	periods, secondary := scene.Signal.SymbolPeriods, scene.Signal.Secondary
	if code.SymbolPeriods > 0 {
		periods = code.SymbolPeriods
	}
	if len(code.Secondary) > 0 {
		secondary = code.Secondary
	}
	numberAt := func(t float64) float64 { return chipsBy(t) / chips / float64(max(periods, 1)) }
	got, simulator := symbolsIn(history), Must(gnss.NewSimulator(scene))
	if least := int(numberAt(history[len(history)-1].Time)-numberAt(from)) - 1; len(got) < least {
		e.Errorf("%s: got %d symbols, want at least %d", name, len(got), least)
	}
	for i, symbol := range got {
		number, sent := int(math.Round(numberAt(float64(got[0].Start)/scene.Rate)))+i, []int8{1}
		if off := (numberAt(float64(symbol.Start)/scene.Rate) - float64(number)) * chips * float64(max(periods, 1)); math.Abs(off) > 2 {
			e.Errorf("%s: symbol %d starts %.1f chips late", name, i, off)
			return 0
		}
		if periods > 0 {
			Check(e, simulator.Symbols(sent, index, int64(number)))
		} else if len(secondary) > 0 {
			sent[0] = secondary[(number%len(secondary)+len(secondary))%len(secondary)]
		}
		if float64(real(symbol.Value))*float64(sent[0])*math.Cos(math.Pi*halfCycles) < 0 {
			wrong++
		}
	}
	return wrong
}

func getsEverySymbol(e Env, scene gnss.Scene, h histories, from float64) {
	e.Helper()
	for i, emitter := range scene.Emitters {
		if wrong := followsEmitter(e, scene, i, h[emitter.PRN], from); wrong > 0 {
			e.Errorf("%s, seed %d: PRN %d has %d wrong symbols", scene.Signal.Name, scene.Seed, emitter.PRN, wrong)
		}
	}
}

// onOneDevice is for tests of the loops, which are the same on every device.
func onOneDevice(t *testing.T) Env {
	Alone(t)
	e := Env{T: t}
	e.Device, e.Stream = Open(t, Default)
	return e
}

// eachSeed runs a test for several seeds at once, since simulating takes most of the time.
func eachSeed(t *testing.T, seeds uint64, test func(e Env, seed uint64)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(onOneDevice(t), seed)
		})
	}
}

func randomSky(seed uint64, signal gnss.Signal, rate float64, cn0s ...float64) gnss.Scene {
	scene, random := gnss.Scene{Signal: signal, Rate: rate, Seed: seed}, Rand(seed)
	for i, cn0 := range cn0s {
		scene.Emitters = append(scene.Emitters, gnss.Emitter{
			PRN: signal.Codes[i].PRN, CN0: cn0, Doppler: 2800 + 700*random.Float64(), DopplerRate: []float64{25, -25, 0}[(i+int(seed))%3],
			Delay: 0.02 * rate * random.Float64(), Phase: 7 * random.Float64(),
		})
	}
	return scene
}

func TestTrackingGetsEverySymbolFrom39dBHzUp(t *testing.T) {
	eachSeed(t, pick[uint64](1, 20), func(e Env, seed uint64) {
		scene := randomSky(seed, gnss.GPSL1CA(), pick(2.1e6, 4e6), 39, 39, 39, 45, 50)
		getsEverySymbol(e, scene, trackScene(e, scene, simulated(scene, pick(1.6, 10))), 1)
	})
}

func TestTrackingIsAlikeOnEveryDevice(t *testing.T) {
	scene := randomSky(1, toySignal(127, 2, 20), 300e3, 44, 46)
	Computing(t, func(e Env) {
		h := histories{}
		Check(e, gnss.Follow(e.Stream, scene, simulated(scene, 0.8), h.report))
		getsEverySymbol(e, scene, h, 0.5)
	})
}

// So many channels are shared among the cores.
func TestManyChannelsAreTracked(t *testing.T) {
	e, h, scene := onOneDevice(t), histories{}, randomSky(1, toySignal(255, 60, 4), 530e3, slices.Repeat([]float64{38}, 60)...)
	for i := range scene.Emitters {
		scene.Emitters[i].Doppler += 333 * float64(i)
	}
	Check(e, gnss.Follow(e.Stream, scene, simulated(scene, 1), h.report))
	getsEverySymbol(e, scene, h, 0.9)
}

func TestTrackingHoldsLockAt30dBHz(t *testing.T) {
	eachSeed(t, pick[uint64](2, 60), func(e Env, seed uint64) {
		scene := randomSky(seed, pick(toySignal(255, 1, 20), gnss.GPSL1CA()), pick(600e3, 2.1e6), 30)
		getsEverySymbol(e, scene, trackScene(e, scene, simulated(scene, pick(4.0, 10))), 2)
	})
}

func TestTrackingHoldsLockAsASatelliteFades(t *testing.T) {
	scene := randomSky(3, toySignal(255, 1, 20), 600e3, 30)
	louder := scene.Emitters[0]
	louder.CN0, louder.End = 45, time.Second
	both := scene
	both.Emitters = append([]gnss.Emitter{louder}, scene.Emitters...)
	e, h := onOneDevice(t), histories{}
	Check(e, gnss.Follow(e.Stream, scene, simulated(both, 3), h.report))
	if i := slices.IndexFunc(h[1][5:], func(o gnss.Observation) bool { return !o.Locked }); i >= 0 {
		t.Errorf("got %+v", h[1][5+i])
	}
	getsEverySymbol(e, scene, h, 2.1)
}

func TestASatelliteThatVanishesIsUnlockedUntilItReturns(t *testing.T) {
	eachSeed(t, pick[uint64](1, 20), func(e Env, seed uint64) {
		scene := randomSky(seed, gnss.GPSL1CA(), 2.1e6, 50, 43, 40)
		hidden := scene
		hidden.Emitters = append(slices.Clone(scene.Emitters), scene.Emitters[2])
		hidden.Emitters[1].End, hidden.Emitters[2].End, hidden.Emitters[3].Start = 600*time.Millisecond, 600*time.Millisecond, 1300*time.Millisecond
		h := trackScene(e, scene, simulated(hidden, pick(3.2, 20)))
		for prn, until := range map[int]float64{2: math.Inf(1), 3: 1.3} {
			for _, o := range h[prn] {
				if o.Time > 0.2 && o.Time < 0.6 && !o.Locked || o.Time > 1 && o.Time < until && (o.Locked || o.Synchronised || len(o.Symbols) > 0 || o.CN0 > 31) {
					e.Fatalf("seed %d: got %+v", seed, o)
				}
			}
		}
		if wrong := followsEmitter(e, scene, 0, h[1], 1) + followsEmitter(e, scene, 2, h[3], 3); wrong > 0 {
			e.Errorf("seed %d: %d symbols are wrong", seed, wrong)
		}
	})
}

func TestEveryKindOfSignalIsTracked(t *testing.T) {
	type kind struct {
		name string
		prn  int
	}
	kinds := []kind{{"gps-l1ca", 131}, {"gps-l1cp", 7}, {"gps-l2cl", 7}, {"galileo-e1b", 7}, {"galileo-e6c", 7}, {"beidou-b1i", 3}, {"beidou-b1i", 7}, {"glonass-l1of", -1}}
	for _, name := range pick(nil, append(gnss.SignalNames(), "gps-l5i")) {
		kinds = append(kinds, kind{name, 6})
	}
	if *longTracks {
		kinds[len(kinds)-1].prn = 131
	}
	for i, k := range kinds {
		t.Run(fmt.Sprint(k.name, "/", k.prn), func(t *testing.T) {
			t.Parallel()
			e, signal := onOneDevice(t), Must(gnss.SignalByName(k.name))
			scene := randomSky(uint64(i), signal, max(1.3*signal.ChipRate*float64(1+min(len(signal.Subcarrier), 1)), 2.2e6), pick(44.0, 41))
			scene.Emitters[0].PRN, scene.Partner, scene.IF = k.prn, signal.Partner != nil, -41e3
			getsEverySymbol(e, scene, trackScene(e, scene, simulated(scene, pick(0.7, 4))), pick(0.5, 1))
		})
	}
}

func TestRealSamplesAreTracked(t *testing.T) {
	e, scene := onOneDevice(t), randomSky(1, toySignal(255, 1, 10, 1, 1, 1, -1, 1), 2e6, 42)
	scene.Real, scene.IF = true, 2.5e6
	getsEverySymbol(e, scene, trackScene(e, scene, simulated(scene, 0.8)), 0.5)
}

func TestTrackingLeavesSidePeaks(t *testing.T) {
	for _, c := range []struct {
		shape []complex128
		chips float64 // by which it starts off
	}{{[]complex128{1, -1}, 0.5}, {[]complex128{1, -1}, -0.5}, {[]complex128{1, -1, -1, 1}, 0.5}, {[]complex128{1, -1, 1, -1}, -0.5}} {
		e, h, signal := onOneDevice(t), histories{}, toySignal(127, 1, 4)
		signal.Subcarrier = [][]complex128{c.shape}
		scene := randomSky(2, signal, 1.1e6, 40)
		start := scene
		start.Emitters = slices.Clone(scene.Emitters)
		start.Emitters[0].Delay += c.chips * scene.Rate / signal.ChipRate
		Check(e, gnss.Follow(e.Stream, start, simulated(scene, 1.6), h.report))
		getsEverySymbol(e, scene, h, 1.4)
	}
}

func TestPilotsOfTheRecordingsShowTheirSecondaryCodes(t *testing.T) {
	tracked := map[string]bool{}
	for _, r := range recordings(t) {
		x := r.samples(t)
		for _, want := range append(r.More, r.Truth) {
			signal := Must(gnss.SignalByName(want.Signal))
			periods := int(float64(len(x)) / r.Rate * signal.ChipRate / float64(len(signal.Codes[0].Chips)))
			if signal.SymbolPeriods > 0 || periods < 6 || len(signal.Secondary)+len(signal.Codes[0].Secondary) == 0 || !*longTracks && tracked[want.Signal] {
				continue
			}
			if want.Signal == "glonass-l3ocp" {
				continue // its one satellite there has data on this code, and the pilot's secondary code on L3OCD's
			}
			sightings := slices.SortedFunc(slices.Values(want.Present), func(a, b sighting) int { return int(10 * (b.CN0 - a.CN0)) })
			for _, s := range sightings[:pick(min(len(sightings), 1), len(sightings))] {
				tracked[want.Signal] = true
				t.Run(fmt.Sprint(filepath.Base(r.File), "/", want.Signal, "/", s.PRN), func(t *testing.T) {
					e, h := onOneDevice(t), histories{}
					Check(e, gnss.Track(e.Context(), e.Stream, signal, r.Rate, replayed(x, len(x)), h.report,
						gnss.WithIF(want.IF), gnss.WithPRNs(s.PRN), gnss.WithDopplerRange(s.Doppler-100, s.Doppler+100)))
					secondary, got := Must(signal.Code(s.PRN)).Secondary, symbolsIn(h[s.PRN])
					if len(secondary) == 0 {
						secondary = signal.Secondary
					}
					best := 0.0
					for shift := range secondary {
						sum := 0.0
						for i, symbol := range got {
							sum += math.Copysign(1, float64(real(symbol.Value))) * float64(secondary[(shift+i)%len(secondary)])
						}
						best = max(best, math.Abs(sum))
					}
					if t.Logf("%.0f of %d signs at %.1f dB-Hz", (best+float64(len(got)))/2, len(got), s.CN0); int(best) != len(got) || len(got) < periods-1 {
						t.Errorf("want all of at least %d", periods-1)
					}
				})
			}
		}
	}
	if len(tracked) < 5 {
		t.Errorf("only these were tracked: %v", tracked)
	}
}

func TestTrackingDoesNotDependOnReadsScaleOrDC(t *testing.T) {
	e, scene := onOneDevice(t), randomSky(1, toySignal(127, 1, 20), 300e3, 44)
	x := sceneSamples(scene, 200_123)
	want := trackScene(e, scene, replayed(x, len(x)))
	if got := trackScene(e, scene, replayed(x, 777)); !reflect.DeepEqual(got, want) {
		t.Error("short reads change the observations")
	}
	if last := want[1][len(want[1])-1]; want[1][0].Time != 0.02 || last.Time != float64(len(x))/scene.Rate {
		t.Errorf("the observations go from %v to %v s", want[1][0].Time, last.Time)
	}
	for i := range x {
		x[i] = (x[i] + 30 - 20i) * 1e-12
	}
	if got := symbolsIn(trackScene(e, scene, replayed(x, len(x)))[1]); len(got) == 0 || !slices.EqualFunc(got, symbolsIn(want[1]), func(a, b gnss.Symbol) bool {
		return a.Start == b.Start && cmplx.Abs(complex128(a.Value/b.Value-1)) < 1e-2
	}) {
		t.Errorf("with DC: got %v, want %v", got, symbolsIn(want[1]))
	}
}

func TestTrackingPassesOverNaNsAndUnlocksInZeros(t *testing.T) {
	e, scene := onOneDevice(t), randomSky(1, toySignal(127, 1, 20), 300e3, 44)
	x := sceneSamples(scene, 300_000)
	x[170_000], x[230_000] = complex(float32(math.NaN()), 0), complex(1, float32(math.Inf(1)))
	getsEverySymbol(e, scene, trackScene(e, scene, replayed(x, len(x))), 0.5)
	for _, o := range trackScene(e, scene, replayed(append(x, make([]complex64, 600_000)...), len(x)))[1][65:] {
		if o.Locked || o.CN0 != 0 || !(math.Abs(o.Doppler-scene.Emitters[0].Doppler) < 50) {
			t.Fatalf("in zeros: got %+v", o)
		}
	}
}

func TestTrackingAllocatesNothingOnceWarm(t *testing.T) {
	e, scene := onOneDevice(t), randomSky(1, toySignal(127, 2, 20), 300e3, 44, 44)
	scene.Emitters[1].End = 100 * time.Millisecond
	var stats runtime.MemStats
	var counts []uint64
	Check(e, gnss.Follow(e.Stream, scene, simulated(scene, 4), func(all []gnss.Observation) error {
		if all[0].Time == 2 || all[0].Time == 4 {
			runtime.ReadMemStats(&stats)
			counts = append(counts, stats.Mallocs)
		}
		return nil
	}))
	if made := counts[1] - counts[0]; made > 20 && !Race {
		t.Errorf("100 blocks made %d allocations", made)
	}
}

func TestTrackRefusesMisuseAndPassesErrorsOn(t *testing.T) {
	e, scene := onOneDevice(t), randomSky(1, toySignal(127, 1, 20), 300e3, 46)
	x, broken, h := sceneSamples(scene, 100_000), errors.New("broken"), histories{}
	track := func(ctx context.Context, read func([]complex64) (int, error), report func([]gnss.Observation) error, opts ...gnss.Option) error {
		return gnss.Track(ctx, e.Stream, scene.Signal, scene.Rate, read, report, opts...)
	}
	ctx, cancel := context.WithCancel(e.Context())
	defer cancel()
	Refused(t, track(ctx, nil, h.report), gpudsp.ErrInvalid, "gnss: track", "nil")
	Refused(t, track(ctx, replayed(x, 99), h.report, nil), gpudsp.ErrInvalid, "option")
	Refused(t, track(ctx, replayed(x, 99), h.report, gnss.WithIF(math.NaN())), gpudsp.ErrInvalid)
	Refused(t, track(ctx, replayed(x[:299], 99), h.report), gpudsp.ErrLength)
	Refused(t, track(ctx, replayed(x[:2000], 99), h.report, gnss.WithSums(10)), gpudsp.ErrLength)
	Refused(t, track(ctx, replayed(x, 0), h.report), io.ErrNoProgress)
	Refused(t, track(ctx, func(dst []complex64) (int, error) { return len(dst) + 1, nil }, h.report), gpudsp.ErrInvalid, "read returned")
	Refused(t, track(ctx, replayed(x, 99), func([]gnss.Observation) error { return broken }), broken)
	Refused(t, gnss.Track(ctx, nil, scene.Signal, scene.Rate, replayed(x, 99), h.report), gpudsp.ErrInvalid)
	slow := scene.Signal
	slow.ChipRate = 1e3
	Refused(t, gnss.Track(ctx, e.Stream, slow, 4e3, replayed(x, 99), h.report), gpudsp.ErrInvalid, "chip rate")
	if Check(t, track(ctx, simulated(gnss.Scene{Signal: scene.Signal, Rate: scene.Rate}, 1), h.report, gnss.WithDopplerRange(0, 500))); len(h) > 0 {
		t.Errorf("in noise: got %v", h)
	}

	read := replayed(x, 99)
	Refused(t, track(ctx, func(dst []complex64) (int, error) {
		n, err := read(dst)
		return n, map[bool]error{true: broken}[err != nil]
	}, h.report), broken)
	if got := h[1][len(h[1])-1].Time; got != float64(len(x))/scene.Rate {
		t.Errorf("before a failed read, it tracked up to %v s", got)
	}
	Refused(t, track(ctx, simulated(scene, 1e6), func([]gnss.Observation) error { cancel(); return nil }), context.Canceled)
}
