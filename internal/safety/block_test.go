package safety

import (
	"io"
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// maxInput is the most samples that a block takes in a call.
const maxInput = 200

// A design is one kind of block, and its definition. For each down samples it gives up rows.
type design struct {
	kind               string
	in, out            int // the widths of the elements
	up, down, channels int
	kept               int // how many earlier samples an output depends on
	// row sets the outputs of row m, which counts from the start of the stream.
	row    func(dst []number, x signal, m int)
	create func(*gpudsp.Stream) (processor, error)
}

// A signal is the latest samples of a stream.
type signal struct {
	samples []number
	first   int     // the number of the first of them in the stream
	peak    float64 // their greatest magnitude
}

func (x signal) end() int { return x.first + len(x.samples) }

// A processor is a block of any type.
type processor struct {
	controls
	process func(dst, src operand) error
}

type controls interface {
	io.Closer
	NextLen(int) int
	Reset() error
}

func processorOf[In, Out float32 | complex64](b interface {
	controls
	Process(gpudsp.MutView[Out], gpudsp.View[In]) error
}, err error,
) (processor, error) {
	return processor{b, func(dst, src operand) error { return b.Process(output[Out](dst), input[In](src)) }}, err
}

// eighths holds the phasor of each eighth of a cycle.
var eighths = func() (all [8]complex128) {
	for i := range all {
		all[i] = cmplx.Rect(1, 2*math.Pi*float64(i)/8)
	}
	return all
}()

// filterDesign defines a block by the sum in the comment of [dsp.Resampler]. It has a channel for
// each shift, which is in eighths of a cycle.
func filterDesign(name string, width int, taps []float32, up, down int, shifts []int, create func(*gpudsp.Stream) (processor, error)) design {
	const rounding = 1e-5 // of the peak, since an FFT spreads the rounding of every sample
	row := func(dst []number, x signal, m int) {
		for k, shift := range shifts {
			var sum complex128
			var slack float64
			for i, j := m*down/up, m*down%up; i >= 0 && j < len(taps); i, j = i-1, j+up {
				z, tap := x.samples[i-x.first], float64(taps[j])
				sum += complex(tap, 0) * z.value() * eighths[i*shift&7]
				slack += math.Abs(tap) * z.slack()
			}
			slack += rounding * x.peak
			dst[k] = number{approximate(real(sum), slack), approximate(imag(sum), slack)}
		}
	}
	return design{name, width, width, up, down, len(shifts), len(taps), row, create}
}

// randomTaps returns taps whose magnitudes add up to about 2.
func randomTaps(n int) []float32 {
	taps, _ := Samples[float32](uint64(n), n)
	for j := range taps {
		taps[j] *= 4 / float32(n)
	}
	return taps
}

func resamplerDesign[T float32 | complex64](name string, n, up, down, shift int) design {
	taps := randomTaps(n)
	return filterDesign(name, width[T](), taps, up, down, []int{shift}, func(s *gpudsp.Stream) (processor, error) {
		return processorOf[T, T](dsp.NewResampler[T, T](s, taps, up, down, maxInput, dsp.WithShift(float64(shift)/8)))
	})
}

func channelizerDesign() design {
	const hop = 6
	taps, shifts := randomTaps(21), []int{0, -1, -2, -3, -4, -5, -6, -7}
	return filterDesign("channelizer", complexes, taps, 1, hop, shifts, func(s *gpudsp.Stream) (processor, error) {
		return processorOf[complex64, complex64](dsp.NewChannelizer[complex64](s, taps, len(shifts), hop, maxInput))
	})
}

// iirDesign takes the impulse response for taps. Its poles have a radius of 1/2, so the rest of it is below 1e-38.
func iirDesign() design {
	section := dsp.Section{B0: 0.5, B1: -0.25, B2: 0.375, A1: -0.75, A2: 0.25}
	taps, y1, y2 := make([]float32, 128), 0.0, 0.0
	for j, b := range append([]float64{section.B0, section.B1, section.B2}, make([]float64, len(taps)-3)...) {
		y1, y2 = b-section.A1*y1-section.A2*y2, y1
		taps[j] = float32(y1)
	}
	return filterDesign("IIR filter", reals, taps, 1, 1, []int{0}, func(s *gpudsp.Stream) (processor, error) {
		return processorOf[float32, float32](dsp.NewIIR[float32](s, []dsp.Section{section}, maxInput))
	})
}

func fmDesign() design {
	const deviation = 0.25
	row := func(dst []number, x signal, m int) {
		if dst[0] = (number{}); m > 0 {
			dst[0].re = x.samples[m-x.first].timesConjugate(x.samples[m-1-x.first]).angle().times(word{value: 1 / (2 * math.Pi * deviation)})
		}
	}
	return design{"FM demodulator", complexes, reals, 1, 1, 1, 1, row, func(s *gpudsp.Stream) (processor, error) {
		return processorOf[complex64, float32](dsp.NewFMDemodulator(s, deviation, maxInput))
	}}
}

var designs = []design{
	fmDesign(),
	channelizerDesign(),
	resamplerDesign[complex64]("FFT filter", 230, 1, 1, 0),
	iirDesign(),
	resamplerDesign[float32]("decimator", 11, 1, 3, 0),
	resamplerDesign[complex64]("resampler", 19, 3, 2, 3),
}

// A block is one of package dsp's, and where the model has it in its stream.
type block struct {
	owner
	*design
	home *stream
	real processor

	turn    sync.Mutex // held for each call; guards the rest
	history signal
	spoiled bool // its outputs are unknown until it is reset, as after a NaN
}

func (b *block) stale() bool { return b.owner.stale() || b.home.stale() }

func (w *worker) newBlock() *block {
	d := w.designs[int(w.designed.Add(1))%len(w.designs)]
	b := &block{owner: owner{life: w.newLife("block", w.device)}, design: d, home: w.pickStream()}
	if !w.perform(call{verb: "new block", args: []any{b.name, d.kind}, reach: live, stream: b.home, run: func() (err error) {
		b.real, err = d.create(b.home.real)
		return err
	}}) {
		return nil
	}
	b.closer = b.real
	return b
}

// rowsAfter returns how many rows the first n samples of a stream give.
func (d *design) rowsAfter(n int) int { return layout.CeilDiv(n*d.up, d.down) }

func (b *block) nextLen(n int) int {
	if n > maxInput {
		return 0
	}
	return (b.rowsAfter(b.history.end()+n) - b.rowsAfter(b.history.end())) * b.channels
}

// advance takes in some samples, and writes as many of their outputs as dst holds.
func (b *block) advance(dst, src []word) {
	x, first := b.history, b.rowsAfter(b.history.end())
	for i := range len(src) / b.in {
		x.samples = append(x.samples, numberAt(src, b.in, i))
	}
	for _, z := range x.samples {
		x.peak = max(x.peak, z.bound())
	}
	old := max(0, len(x.samples)-b.kept)
	b.history = signal{samples: slices.Clone(x.samples[old:]), first: x.first + old}
	if b.spoiled = b.spoiled || approximate(x.peak, 0) == unknown; b.spoiled {
		fill(dst, unknown)
		return
	}
	row := make([]number, b.channels)
	for m := range len(dst) / b.out / b.channels {
		b.row(row, x, first+m)
		for k, z := range row {
			z.store(dst, b.out, m*b.channels+k)
		}
	}
}

func (w *worker) process() { w.feed(w.blocks.pick(w)) }

// feed gives a block its next samples, or resets it. It passes over one that another goroutine has,
// since that one may be waiting for a claim that this one holds.
func (w *worker) feed(b *block) {
	if !b.turn.TryLock() {
		return
	}
	defer b.turn.Unlock()
	if w.oneIn(50) || b.spoiled && w.oneIn(2) {
		w.reset(b)
		return
	}
	src, ok := w.pickOperand(b.in, w.mistake(min(w.pickLen(), maxInput)))
	if !ok {
		return
	}
	need := b.nextLen(src.len())
	if got := b.real.NextLen(src.len()); got != need {
		w.fail(b.name, "%s: NextLen(%d) is %d after %d samples, want %d", b.name, src.len(), got, b.history.end(), need)
	}
	dst, ok := w.pickOperand(b.out, w.mistake(need))
	if !ok || src.len() > 0 && w.misleads(dst) {
		return
	}
	c := call{verb: b.kind, args: []any{dst.span, "from", src.span, "by", b.name + "[:]"}, reach: live, stream: b.home, needs: []*life{b.life}}
	if src.len() == 0 {
		c.reach = local
	}
	c.refuse(src.len() > maxInput || dst.len() != need, gpudsp.ErrLength)
	c.refuse(dst.overlaps(src.span), gpudsp.ErrOverlap)
	c.effects = []effect{{dst.span, src.span, b.advance}}
	switch {
	case src.len() == 0: // a graph that is being captured would keep the effect
		c.effects[0].apply = keepWords
	case w.StandIn != nil:
		c.effects[0].apply = func(_, src []word) { b.advance(nil, src) }
	}
	c.run = func() error { return b.real.process(dst, src) }
	w.compute(c, dst)
}

func (w *worker) reset(b *block) {
	if w.perform(call{verb: "reset", args: []any{b.name + "[:]"}, reach: live, stream: b.home, needs: []*life{b.life}, run: b.real.Reset}) {
		b.history, b.spoiled = signal{}, false
	} else if w.failing != nil {
		b.spoiled = true // its history may have been cleared
	}
}
