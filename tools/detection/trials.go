package main

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"

	"gonum.org/v1/plot/plotter"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/gnss"
)

const (
	rate    = 8e6
	allPRNs = 32
	present = 4 // satellites in a recording, which are few enough not to disturb each other
)

func gps(prns int) gnss.Signal {
	signal := gnss.GPSL1CA()
	signal.Codes = signal.Codes[:prns]
	return signal
}

// curve returns the percentage of satellites that are found, at the right Doppler and delay.
func (s setting) curve(d *gpudsp.Device, recordings int) (plotter.XYs, error) {
	var found [curvePoints]atomic.Int64
	signal := gps(present)
	err := s.trials(d, signal, nil, curvePoints*recordings, func(trial int) (emitters []gnss.Emitter) {
		random := rand.New(rand.NewPCG(uint64(trial), 1))
		for _, code := range signal.Codes {
			emitters = append(emitters, gnss.Emitter{
				PRN: code.PRN, CN0: s.weakest + float64(trial%curvePoints),
				Doppler: 18e3 * (random.Float64() - 0.5), Delay: rate / 50 * random.Float64(), Phase: 2 * math.Pi * random.Float64(),
			})
		}
		return emitters
	}, func(trial int, emitters []gnss.Emitter, result *gnss.Result) {
		for i, got := range result.Satellites {
			want := emitters[i]
			if got.Detected && math.Abs(got.Doppler-want.Doppler) < 0.5/s.coherent.Seconds() &&
				math.Abs(math.Remainder(got.FineDelay-want.Delay, rate/1e3)) < 0.5*rate/signal.ChipRate {
				found[trial%curvePoints].Add(1)
			}
		}
	})
	points := make(plotter.XYs, curvePoints)
	for i := range points {
		points[i] = plotter.XY{X: s.weakest + float64(i), Y: 100 * float64(found[i].Load()) / float64(recordings*present)}
	}
	return points, err
}

func (s setting) falseAlarms(d *gpudsp.Device, stated float64, recordings int) (int64, error) {
	var alarms atomic.Int64
	err := s.trials(d, gps(allPRNs), []gnss.Option{gnss.WithFalseAlarm(stated)}, recordings, func(int) []gnss.Emitter { return nil },
		func(_ int, _ []gnss.Emitter, result *gnss.Result) {
			for _, got := range result.Satellites {
				if got.Detected {
					alarms.Add(1)
				}
			}
		})
	return alarms.Load(), err
}

// seeds gives each call of trials noise of its own.
var seeds uint64

// trials simulates and searches n recordings, on all cores.
func (s setting) trials(d *gpudsp.Device, signal gnss.Signal, opts []gnss.Option, n int, sky func(int) []gnss.Emitter, judge func(int, []gnss.Emitter, *gnss.Result)) error {
	stream, err := d.NewStream()
	if err != nil {
		return err
	}
	defer stream.Close()
	a, err := gnss.NewAcquirer[complex64](stream, signal, rate, append(opts, gnss.WithCoherent(s.coherent), gnss.WithSums(s.sums))...)
	if err != nil {
		return err
	}
	defer a.Close()

	seeds += 1 << 32
	_, most := a.InputRange()
	failures := make([]error, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for worker := range failures {
		wg.Go(func() {
			x := make([]complex64, most)
			for trial := worker; trial < n && failures[worker] == nil; trial += len(failures) {
				failures[worker] = func() error {
					scene := gnss.Scene{Signal: signal, Rate: rate, Emitters: sky(trial), Seed: seeds + uint64(trial)}
					simulator, err := gnss.NewSimulator(scene)
					if err != nil {
						return err
					}
					simulator.Read(x)
					result, err := a.Acquire(context.Background(), x)
					if err == nil {
						judge(trial, scene.Emitters, result)
					}
					return err
				}()
			}
		})
	}
	wg.Wait()
	return errors.Join(failures...)
}
