package spectrum

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp/iq"
)

// floorDB is the lowest level, which silence has.
const floorDB = -200

// A Result is a power spectrum. Levels are in dB above a full-scale complex tone on a bin,
// and frequencies are offsets from the recording's centre.
type Result struct {
	Device      string    `json:"device"`
	Samples     int64     `json:"samples"`
	Rate        float64   `json:"sample_rate"`
	Peak        float64   `json:"peak_hz"`
	Frequencies []float64 `json:"frequency_hz"`
	Power       []float32 `json:"power_db"`

	Waterfall *Waterfall `json:"-"` // if it was asked for
	// IF is a frequency that the text also gives the peaks' distances from, unless it is 0.
	IF float64 `json:"-"`

	format iq.Format
	length int
	frames int64
}

// A Waterfall is a spectrum against time. A cell has the mean power of its frames and bins.
type Waterfall struct {
	Power      []float32 // row after row
	Columns    int
	Low, High  float64 // the outer edges of the columns, in hertz
	Start, End float64 // those of the rows, in seconds from the start of the recording
}

func (j *job) result(r *iq.Reader) *Result {
	t := j.totals
	var gain float64
	for _, w := range j.window {
		gain += float64(w)
	}
	level := func(sum float64, count int64) float32 {
		return float32(max(10*math.Log10(sum/float64(count)/(gain*gain)), floorDB))
	}
	res := &Result{
		Device: j.device.String(), Samples: j.samples, Rate: r.Rate(),
		Frequencies: make([]float64, t.bins()), Power: make([]float32, t.bins()),
		format: r.Format(), length: j.length(), frames: t.frames,
	}
	for i, sum := range t.sums {
		res.Frequencies[i] = float64(t.cycles(i)) * res.binHz()
		res.Power[i] = level(sum, t.frames)
	}
	res.Peak = res.Frequencies[slices.Index(res.Power, slices.Max(res.Power))]
	if t.rows == nil {
		return res
	}

	// The last row and column are as large as the others, though they may hold less.
	group, rows, columns := t.binsPerColumn(), ceilDiv(t.frames, t.span), len(t.rows[0])
	w := &Waterfall{Columns: columns, Low: res.Frequencies[0] - res.binHz()/2}
	w.High = w.Low + float64(columns*group)*res.binHz()
	// A frame stands for the hop at its middle.
	first := float64(j.start) + float64(j.length()-j.hop())/2
	w.Start, w.End = first/r.Rate(), (first+float64(rows*t.span)*float64(j.hop()))/r.Rate()
	for i, row := range t.rows[:rows] {
		frames := min(t.span, t.frames-int64(i)*t.span)
		for column, sum := range row {
			w.Power = append(w.Power, level(sum, frames*int64(min(group, t.bins()-column*group))))
		}
	}
	res.Waterfall = w
	return res
}

func (r *Result) binHz() float64 { return r.Rate / float64(r.length) }
