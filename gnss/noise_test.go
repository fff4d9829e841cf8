package gnss_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestSilenceHasNoSatellites(t *testing.T) {
	Computing(t, func(e Env) {
		a := acquirer[complex64](e, gnss.GPSL1CA(), 4e6, firstPRNs(32), gnss.WithDopplerRange(-250, 250))
		for _, level := range []complex64{0, 0.1 - 7i} {
			x := slices.Repeat([]complex64{level}, 40000)
			for i, s := range Must(a.Acquire(e.Context(), x)).Satellites {
				if s != (gnss.Satellite{PRN: i + 1}) {
					e.Errorf("samples of %v: got %+v", level, s)
				}
			}
			if slices.ContainsFunc(Must(a.Surface(e.Context(), x, 1)).Power, func(p float32) bool { return p != 0 }) {
				e.Errorf("samples of %v: the surface is not zero", level)
			}
		}
	})
}

// falseAlarms counts the detections in some recordings of noise.
func falseAlarms(e Env, a *gnss.Acquirer[complex64], seed uint64, recordings int, amplitude float32) (count int) {
	_, most := a.InputRange()
	simulator, x := Must(gnss.NewSimulator(gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 4e6, Seed: seed})), make([]complex64, most)
	for range recordings {
		simulator.Read(x)
		for i := range x {
			x[i] *= complex(amplitude, 0)
		}
		count += len(detections(Must(a.Acquire(e.Context(), x))))
	}
	return count
}

func TestNoiseAtAnyLevelRarelyPasses(t *testing.T) {
	Computing(t, func(e Env) {
		reach := float64(Size(125, 10e3))
		a := acquirer[complex64](e, gnss.GPSL1CA(), float64(Size(2e6, 4e6)), firstPRNs(32), gnss.WithFalseAlarm(1e-3),
			gnss.WithSums(Size(2, 10)), gnss.WithDopplerRange(-reach, reach))
		skip := Thinned(e, 3)
		for seed, amplitude := range []float32{1e-3, 1, 1e3} {
			if skip() {
				continue
			}
			if got := falseAlarms(e, a, uint64(seed), 100, amplitude); got > 10 {
				e.Errorf("amplitude %v: %d detections in 3200 searches", amplitude, got)
			}
		}
	})
}

func TestFalseAlarmRateIsAsStated(t *testing.T) {
	const rate, recordings = 0.2, 24
	Computing(t, func(e Env) {
		skip := Thinned(e, 4)
		for _, c := range []struct{ coherent, sums, dopplers int }{{1, 1, 9}, {1, 12, 5}, {4, 3, 8}, {20, 2, 8}} {
			if skip() {
				continue
			}
			a := acquirer[complex64](e, toySignal(255, 32, 20), 0.6e6, ms(c.coherent), gnss.WithSums(c.sums), gnss.WithFalseAlarm(rate),
				gnss.WithDopplerRange(0, 250*float64(c.dopplers-1)/float64(c.coherent)))
			want := rate * recordings * 32
			got := float64(falseAlarms(e, a, 9, recordings, 1))
			if e.Log(c, got/want); got < 0.6*want || got > want+3*math.Sqrt(want) {
				e.Errorf("%+v: %v false alarms, and %v are stated", c, got, want)
			}
		}
	})
}

func TestFalseAlarmRateOfEachKindOfSignal(t *testing.T) {
	const rate, codes = 0.2, 32
	pair := func(secondary []int8, subcarrier ...complex128) gnss.Signal {
		pilot, data := toySignal(255, 2*codes, 0, secondary...), toySignal(255, codes, 5)
		pilot.Codes, pilot.Partner, pilot.PartnerGain = pilot.Codes[codes:], &data, 1
		for i := range pilot.Codes {
			pilot.Codes[i].PRN = i + 1
		}
		if subcarrier != nil {
			pilot.Subcarrier, data.Subcarrier = [][]complex128{subcarrier}, [][]complex128{subcarrier}
		}
		return pilot
	}
	secondary, recordings := named("galileo-e1c").Secondary, 8**trials
	ComputingNatively(t, func(e Env) {
		for name, c := range map[string]struct {
			signal gnss.Signal
			opts   []gnss.Option
		}{
			"BOC":           {pair(nil, 1, -1), []gnss.Option{around(0, 500)}},
			"empty slots":   {pair(nil, 1, 0), []gnss.Option{around(0, 500)}},
			"long pilot":    {pair(secondary), []gnss.Option{ms(25), around(0, 20)}},
			"short pilot":   {pair(secondary), []gnss.Option{ms(4), around(0, 125)}},
			"with partner":  {pair(secondary), []gnss.Option{gnss.WithPartner(), around(0, 500)}},
			"partner, 5 ms": {pair(secondary), []gnss.Option{gnss.WithPartner(), ms(5), around(0, 100)}},
			"Doppler rates": {pair(nil), []gnss.Option{ms(10), around(0, 50), gnss.WithDopplerRates(-7000, 7000)}},
		} {
			a := acquirer[complex64](e, c.signal, 1.1e6, append(c.opts, gnss.WithSums(3), gnss.WithFalseAlarm(rate), gnss.WithDelayStep(0.5))...)
			got, want := float64(falseAlarms(e, a, 9, recordings, 1)), rate*float64(recordings*codes)
			if e.Log(name, got/want); got < 0.4*want || got > 1.1*want+3*math.Sqrt(want) {
				e.Errorf("%s: %v false alarms, and %v are stated", name, got, want)
			}
		}
	})
}
