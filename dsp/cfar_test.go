package dsp_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
)

// noisePowers returns the powers of complex Gaussian noise.
func noisePowers(seed uint64, n int) []float32 {
	x, rng := make([]float32, n), Rand(seed)
	for i := range x {
		x[i] = float32(rng.ExpFloat64())
	}
	return x
}

// cfarThreshold visits every training cell of one cell.
func cfarThreshold(x []float32, rows, columns dsp.CFARAxis, falseAlarm float64, cell int) float64 {
	neighbour := func(a dsp.CFARAxis, place int) (int, bool) {
		return (place + a.Len) % a.Len, a.Wrap || place >= 0 && place < a.Len
	}
	var sum, n float64
	for down := -rows.Guard - rows.Train; down <= rows.Guard+rows.Train; down++ {
		for right := -columns.Guard - columns.Train; right <= columns.Guard+columns.Train; right++ {
			r, hasRow := neighbour(rows, cell/columns.Len+down)
			c, hasColumn := neighbour(columns, cell%columns.Len+right)
			if hasRow && hasColumn && (max(down, -down) > rows.Guard || max(right, -right) > columns.Guard) {
				sum, n = sum+float64(x[r*columns.Len+c]), n+1
			}
		}
	}
	return sum * (math.Pow(falseAlarm, -1/n) - 1)
}

func detect(e Env, c *dsp.CFAR, src gpudsp.View[float32], capacity int) (hits vec.Hits) {
	e.Helper()
	buffer := Keep(e, Must(vec.NewHitBuffer(e.Stream, capacity)))
	Check(e, errors.Join(c.Detect(buffer, src), buffer.Read(e.Stream, &hits)))
	return hits
}

// checkCFAR holds each threshold to its own relative error, beside a cell that is 300 dB above the noise.
func checkCFAR(e Env, rows, columns dsp.CFARAxis) {
	e.Helper()
	const falseAlarm = 0.05
	name, n, rng := fmt.Sprint(rows, columns), rows.Len*columns.Len, Rand(uint64(columns.Len))
	x := noisePowers(1, n)
	for _, odd := range []float64{math.NaN(), math.Inf(1), 1e30} {
		x[rng.IntN(n)] = float32(odd)
	}
	c, src := Keep(e, Must(dsp.NewCFAR2D(e.Stream, rows, columns, falseAlarm))), Upload(e, x).View()
	thresholds := Alloc[float32](e, c.InputLen())
	Check(e, c.Thresholds(thresholds, src))
	var hits []vec.Hit
	for i, threshold := range Download(e, thresholds) {
		got, want := float64(threshold), cfarThreshold(x, rows, columns, falseAlarm, i)
		if !(math.Abs(got/want-1) <= 1e-5 || got == want || math.IsNaN(got) && math.IsNaN(want)) {
			e.Fatalf("%s: threshold %d is %v, want %v", name, i, got, want)
		}
		if x[i] > threshold {
			hits = append(hits, vec.Hit{Index: i, Value: x[i]})
		}
	}
	for _, capacity := range []int{len(hits), len(hits) / 2} {
		if got := detect(e, c, src, capacity); !slices.Equal(got.List, hits[:capacity]) || got.Count != len(hits) || got.Overflow != (capacity < len(hits)) {
			e.Errorf("%s, room for %d: got %v, want %v", name, capacity, got, hits)
		}
	}
}

func TestCFARMatchesItsDefinition(t *testing.T) {
	Computing(t, func(e Env) {
		checkCFAR(e, dsp.CFARAxis{Len: 1}, dsp.CFARAxis{Len: 3001, Guard: 2, Train: 40})
		checkCFAR(e, dsp.CFARAxis{Len: 37, Guard: 1, Train: 3, Wrap: true}, dsp.CFARAxis{Len: 300, Guard: 2, Train: 5})
	})
}

func TestCFAROfRandomShapes(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		rng := Rand(2)
		axis := func(most int) dsp.CFARAxis {
			a := dsp.CFARAxis{Guard: rng.IntN(most) * rng.IntN(2), Train: rng.IntN(most), Wrap: rng.IntN(2) == 0}
			a.Len = 2*(a.Guard+a.Train) + 1 + rng.IntN(40)*rng.IntN(2)
			return a
		}
		for i := range Size(140, 14) {
			most := [][2]int{{3, 3}, {1, 5}, {5, 1}, {3, 40}, {40, 3}, {1, 330}, {330, 1}}[i%7]
			if rows, columns := axis(most[0]), axis(most[1]); rows.Train+columns.Train > 0 && (i < 35 || i%7 < 5) {
				checkCFAR(e, rows, columns)
			}
		}
	})
}

// Each cell is counted apart, since the edges have fewer training cells.
func TestFalseAlarmRateHoldsAtTheEdges(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		const maps, falseAlarm = 4000, 0.1
		rows, columns := dsp.CFARAxis{Len: 5, Guard: 1, Train: 1}, dsp.CFARAxis{Len: 4, Train: 1}
		c, buffer := Keep(e, Must(dsp.NewCFAR2D(e.Stream, rows, columns, falseAlarm))), Keep(e, Must(vec.NewHitBuffer(e.Stream, 20)))
		n, alarms := c.InputLen(), make([]float64, c.InputLen())
		src := Upload(e, noisePowers(3, maps*n))
		var hits vec.Hits
		for i := range maps {
			Check(e, errors.Join(c.Detect(buffer, Part(src, i*n, (i+1)*n).View()), buffer.Read(e.Stream, &hits)))
			for _, hit := range hits.List {
				alarms[hit.Index]++
			}
		}
		within(e.T, "false alarms", alarms, slices.Repeat([]float64{maps * falseAlarm}, n), 4*math.Sqrt(maps*falseAlarm*(1-falseAlarm)))
	})
}

func TestCFARRefusesMisuse(t *testing.T) {
	CallUnset(t, new(dsp.CFAR))
	Computing(t, func(e Env) {
		axis := dsp.CFARAxis{Len: 3001, Guard: 2, Train: 40}
		for _, bad := range []float64{0, 1e-31, 1, math.NaN(), math.Inf(1)} {
			Refused(e, Err(dsp.NewCFAR(e.Stream, axis, bad)), gpudsp.ErrInvalid, "false alarm")
		}
		for bad, kind := range map[dsp.CFARAxis]error{
			{Train: 1}: gpudsp.ErrLength, {Len: 8, Guard: 2, Train: 2}: gpudsp.ErrLength, {Len: 8, Guard: math.MaxInt, Train: math.MaxInt}: gpudsp.ErrLength,
			{Len: math.MaxInt, Train: 1}: gpudsp.ErrLength, {Len: 8, Guard: 2}: gpudsp.ErrInvalid, {Len: 8, Guard: -1, Train: 2}: gpudsp.ErrInvalid,
		} {
			Refused(e, Err(dsp.NewCFAR(e.Stream, bad, 0.1)), kind)
		}
		Refused(e, Err(dsp.NewCFAR2D(e.Stream, dsp.CFARAxis{Len: 1 << 20}, axis, 0.1)), gpudsp.ErrLength, "in all")
		Refused(e, Err(dsp.NewCFAR(nil, axis, 0.1)), gpudsp.ErrInvalid)

		c, buffer := Must(dsp.NewCFAR(e.Stream, axis, 0.1)), Must(vec.NewHitBuffer(e.Stream, 8))
		all := Upload(e, noisePowers(1, axis.Len+1))
		src := Part(all, 1, all.Len()).View()
		if allocs := Allocs(5, func() { Check(e.T, c.Detect(buffer, src)) }); allocs > 0 && !Race {
			e.Errorf("a call allocates %v times", allocs)
		}
		_, other := Open(e, "cpu")
		if e.Kind != "cpu" {
			Refused(e, c.Detect(Keep(e, Must(vec.NewHitBuffer(other, 8))), src), gpudsp.ErrWrongDevice)
		}
		Refused(e, c.Detect(buffer, all.View()), gpudsp.ErrLength, "got 3002 need 3001")
		Refused(e, c.Detect(nil, src), gpudsp.ErrInvalid, "hit buffer")
		Refused(e, c.Detect(new(vec.HitBuffer), src), gpudsp.ErrInvalid, "hit buffer")
		Refused(e, c.Thresholds(all, src), gpudsp.ErrLength, "dst")
		Refused(e, c.Thresholds(Part(all, 0, axis.Len), src), gpudsp.ErrOverlap)
		Check(e, buffer.Close())
		Refused(e, c.Detect(buffer, src), gpudsp.ErrClosed)
		Check(e, c.Close())
		Refused(e, c.Thresholds(Alloc[float32](e, axis.Len), src), gpudsp.ErrClosed)
	})
}

func TestDetectionHasNoRacesAndStaysInBounds(t *testing.T) {
	Oclgrind(t, func(e Env) {
		checkCFAR(e, dsp.CFARAxis{Len: 7, Guard: 1, Train: 2, Wrap: true}, dsp.CFARAxis{Len: 41, Train: 17, Wrap: true})
		checkCFAR(e, dsp.CFARAxis{Len: 39, Guard: 1, Train: 18}, dsp.CFARAxis{Len: 4, Guard: 1})
		checkLinear[complex64](e, 20, dsp.Full, []int{40, 3})
	})
}

// On the stand-in this compiles every kernel, and checks every launch against it.
func TestDetectionReplaysInAGraph(t *testing.T) {
	CUDA(t, func(e Env) {
		NeedNVRTC(e)
		const rows, columns, target = 8, 64, 200
		x := make([]float32, rows*columns)
		x[target] = 1
		src, lags, buffer := Upload(e, x).View(), Alloc[float32](e, len(x)), Keep(e, Must(vec.NewHitBuffer(e.Stream, 4)))
		cfar := Must(dsp.NewCFAR2D(e.Stream, dsp.CFARAxis{Len: rows, Train: 2, Wrap: true}, dsp.CFARAxis{Len: columns, Train: 20}, 1e-6))
		for _, backend := range []cufft.Backend{cufft.Vendor, cufft.Generated} {
			correlator := Keep(e, Must(dsp.NewLinearCorrelator(e.Stream, []float32{0, 0, 3}, dsp.Same, len(x), dsp.WithBackend(backend))))
			g := Keep(e, Must(cuda.Capture(e.Device, func(s *gpudsp.Stream) error {
				return errors.Join(correlator.On(s).Execute(lags, src), cfar.On(s).Detect(buffer, src))
			})))
			Check(e, g.Replay(e.Stream))
			if e.StandIn == nil {
				var hits vec.Hits
				Check(e, buffer.Read(e.Stream, &hits))
				if !slices.Equal(hits.List, []vec.Hit{{Index: target, Value: 1}}) {
					e.Errorf("got %v", hits)
				}
				near(e, "lags", Values(Download(e, lags))[target-1:][:2], []complex128{3, 0}, 1e-5)
			}
		}
		Check(e, cfar.Close())
	})
}
