package lower

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
)

const (
	// A group of a polyphase filter usually has from leastWarps to mostWarps, and keeps within usualShared bytes.
	leastWarps, mostWarps    = 4, 8
	smallShared, usualShared = 13 << 10, 48 << 10
	// loadsAtOnce are the most that a thread has on their way from memory.
	loadsAtOnce = 48
	// mostKept bounds the table of taps, and a thread's work.
	mostKept = 4096
	// A kernel has its taps compiled in if it has at most mostProducts of them for a segment, and
	// calls may be long enough to repay a kernel for each filter.
	mostProducts, repaysCompile = 4096, 1 << 20
)

// A tiling says how a group of threads does a polyphase filter.
//
// The group copies a tile of the signal to shared memory. The tile is cut into segments of whole
// periods, so all have the same taps. A segment's outputs are cut into bands of a few neighbours.
// A thread does one band of one segment, and so uses each sample that it reads several times. The
// threads of a warp do the same band of neighbouring segments. So they read the same taps, and
// samples that lie an odd distance apart, in different banks.
type tiling struct {
	*op.Polyphase
	samples, outputs int  // in a segment
	pitch            int  // from one segment to the next. If that leaves a gap, its taps are zero
	height, bands    int  // the outputs in a band, and the bands in a segment
	width            int  // the places that a band reads, which end at its newest sample
	lead, segments   int  // of a tile: those that only hold history, and the rest
	compiledIn       bool // its taps are constants in the code
}

// Polyphase returns the kernel of a polyphase filter. Where no tile fits in shared memory, that is its definition.
func Polyphase(t kir.Target, p *op.Polyphase) *kir.Kernel {
	// Taps that are compiled in leave a kernel waiting for memory, which small groups hide best.
	for _, height := range []int{8, 4} {
		if g := newTiling(p, height, smallShared); g != nil && g.compiledIn && smallShared <= t.SharedMemory {
			return g.kernel(t, g.tasks())
		}
	}
	for _, room := range []int{min(usualShared, t.SharedMemory), t.SharedMemory} {
		for height := 8; height > 0; height /= 2 {
			if g := newTiling(p, height, room); g != nil && (height == 1 || g.tasks() >= leastWarps && (g.compiledIn || g.width <= 2*p.Kept+12)) {
				return g.kernel(t, max(g.tasks(), leastWarps))
			}
		}
	}
	return Loop(t, p.Loop())
}

// newTiling returns nil if no tile fits in room bytes.
func newTiling(p *op.Polyphase, height, room int) *tiling {
	if p.Kept >= mostKept || max(p.Up, p.Down) >= room {
		return nil
	}
	// A segment has whole bands if that takes few, and is long enough for a gap to cost little.
	periods := 1
	for (periods*p.Up%height != 0 || periods*p.Down%2 == 0 && periods*p.Down < 8) && 2*periods*p.Up <= mostWarps*height {
		periods *= 2
	}
	g := &tiling{Polyphase: p, samples: periods * p.Down, outputs: periods * p.Up, height: height}
	g.pitch, g.bands = g.samples|1, layout.CeilDiv(g.outputs, height)
	for band := range g.bands {
		oldest := p.Newest(band*height) - p.Kept
		gaps := layout.CeilDiv(max(-oldest, 0), g.samples) * (g.pitch - g.samples)
		g.width = max(g.width, g.newestOf(band)-oldest+gaps+1)
	}
	g.compiledIn = p.Most >= repaysCompile && p.Kept < op.LongestSum && g.outputs*(p.Kept+1) <= mostProducts
	g.width += g.width % 2 // since taps are read in pairs
	g.lead = layout.CeilDiv(max(0, g.width-1-g.newestOf(0)), g.pitch)
	for g.segments = kir.Warp * max(1, mostWarps/g.bands); g.segments > 0; g.segments -= kir.Warp {
		if g.sharedBytes() <= room {
			return g
		}
	}
	return nil
}

func (g *tiling) newestOf(band int) int { return g.Newest(min((band+1)*g.height, g.outputs) - 1) }

// tasks returns how many warps a tile can keep busy.
func (g *tiling) tasks() int { return g.bands * g.segments / kir.Warp }

func (g *tiling) tileLen() int { return (g.lead + g.segments) * g.pitch }

func (g *tiling) resultPitch() int { return g.bands*g.height | 1 }

func (g *tiling) complex() bool { return g.Samples.Pair || g.Phase != nil }

func (g *tiling) sharedBytes() int {
	size := 4
	if g.complex() {
		size = 8
	}
	return size*(g.tileLen()+g.segments*g.resultPitch()) + 32 // with room to align each
}

// tap returns what output r of a band takes of the band's place number step.
func (g *tiling) tap(band, step, r int) float64 {
	place := g.lead*g.pitch + g.newestOf(band) - (g.width - 1) + step
	if place%g.pitch == g.samples {
		return 0
	}
	return float64(g.Tap(band*g.height+r, (place/g.pitch-g.lead)*g.samples+place%g.pitch))
}

// taps returns, for each band and each place that it reads, a tap for each of its outputs.
func (g *tiling) taps() ([]complex128, error) {
	pairs, err := hostmem.Make[complex128](g.bands * g.width * g.height / 2)
	tap := func(number int) float64 {
		return g.tap(number/g.height/g.width, number/g.height%g.width, number%g.height)
	}
	for i := range pairs {
		pairs[i] = complex(tap(2*i), tap(2*i+1))
	}
	return pairs, err
}

// tileSamples returns how many of a tile's places are no gaps.
func (g *tiling) tileSamples() int { return (g.lead + g.segments) * g.samples }

// phasors returns, for each sample of a tile, its phasor relative to the first.
func (g *tiling) phasors() ([]complex128, error) {
	all := make([]complex128, g.tileSamples())
	for i := range all {
		all[i] = op.Phasor(g.Shift * uint64(i))
	}
	return all, nil
}

func (g *tiling) kernel(t kir.Target, warps int) *kir.Kernel {
	threads := wholeWarps(t, kir.Warp*min(warps, mostWarps))
	b := kir.New(t, "resample", threads)
	tile := b.Shared("tile", expr.Float32, g.complex(), g.tileLen())
	results := b.Shared("results", expr.Float32, g.complex(), g.segments*g.resultPitch())
	segment := b.Let("segment", kir.Group.To(expr.Int64).Times(g.segments))
	origin := b.Let("origin", segment.Plus(-g.lead).Times(g.samples).Sub(g.Skipped))

	g.fill(b, threads, tile, origin)
	b.Barrier()
	b.For("task", kir.Thread.Over(kir.Warp), unsigned(g.tasks()), unsigned(threads/kir.Warp), 1, func(task expr.Expr) {
		band, mine := b.Let("band", task.Modulo(g.bands)), b.Let("mine", task.Over(g.bands).Times(kir.Warp).Add(kir.Thread.Modulo(kir.Warp)))
		if !g.compiledIn {
			g.band(b, results, tile, band, mine)
			return
		}
		for number := range g.bands {
			b.If(band.Equal(expr.Int(number)), func() { g.compiledBand(b, results, tile, number, mine) })
		}
	})
	b.Barrier()

	first, count := b.Let("first", segment.Times(g.outputs).Sub(g.First())), b.Let("count", g.End().Sub(g.First()).To(expr.Uint64))
	var turn expr.Complex
	if g.Phase != nil {
		turn = b.LetComplex("turn", g.PhasorAt(origin))
	}
	b.For("e", kir.Thread, unsigned(g.segments*g.outputs), unsigned(threads), 4, func(e expr.Expr) {
		m, z := b.Let("m", first.Add(e.To(expr.Int64))), op.Number(results, expr.True, e.Over(g.outputs).Times(g.resultPitch()).Add(e.Modulo(g.outputs)))
		if g.Phase != nil {
			z = z.Mul(turn)
		}
		b.If(m.To(expr.Uint64).Less(count), func() { b.Store(g.Dst, m, op.Parts(g.Dst, z)...) })
	})

	k, begin, end, each := b.Finish(), g.First(), g.End(), g.segments*g.outputs
	k.Groups = func(scalars []uint64, _ int) int {
		if end.Eval(scalars) == begin.Eval(scalars) {
			return 0
		}
		return layout.CeilDiv(end.Eval(scalars), each)
	}
	return k
}

func unsigned(n int) expr.Expr { return expr.Int(n).To(expr.Uint32) }

// fill copies the samples from origin on to the tile. Only the tiles at the call's ends check each one's number.
func (g *tiling) fill(b *kir.Builder, threads int, tile *expr.Buffer, origin expr.Expr) {
	phasors := expr.NewTable("phasors", expr.Float32, g.phasors)
	count := g.tileSamples()
	// copySome has a thread load some samples before it stores any. Below sure, they all exist.
	copySome := func(first expr.Expr, some, sure int, sample func(exists, i expr.Expr) expr.Complex) {
		values, exists := make([]expr.Complex, some), slices.Repeat([]expr.Expr{expr.True}, some)
		for j := range values {
			if j >= sure {
				exists[j] = b.Let("exists", first.Plus(j*threads).Below(count))
			}
			values[j] = b.LetComplex("sample", sample(exists[j], origin.Add(first.To(expr.Int64)).Plus(j*threads)))
		}
		var own expr.Complex
		if g.Phase != nil {
			own = b.LetComplex("own", phasors.AtIf(exists[0], first).Parts())
		}
		for j, z := range values {
			b.If(exists[j], func() {
				i := b.Let("i", first.Plus(j*threads))
				if g.Phase != nil {
					if z = z.Mul(own); j > 0 { // the whole group reads one entry, which spares the cache
						z = z.Mul(phasors.At(expr.Int(j * threads)).Parts())
					}
				}
				b.Store(tile, i.Add(i.Over(g.samples).Times(g.pitch-g.samples)), op.Parts(tile, z)...)
			})
		}
	}
	atEnd := b.Let("at_end", origin.Below(0).Or(g.Len.Less(origin.Plus(count))))
	b.If(atEnd.Not(), func() {
		each := layout.CeilDiv(count, threads)
		if rounds := layout.CeilDiv(each, loadsAtOnce); rounds == 1 {
			copySome(kir.Thread, each, count/threads, g.New)
		} else {
			each = layout.CeilDiv(each, rounds)
			b.For("first", kir.Thread, unsigned(count), unsigned(each*threads), 1, func(first expr.Expr) { copySome(first, each, 1, g.New) })
		}
	})
	b.If(atEnd, func() {
		b.For("first", kir.Thread, unsigned(count), unsigned(threads), 1, func(first expr.Expr) {
			copySome(first, 1, 1, func(_, i expr.Expr) expr.Complex { return g.At(i) })
		})
	})
	if g.pitch > g.samples && !g.compiledIn {
		b.For("gap", kir.Thread, unsigned(g.lead+g.segments), unsigned(threads), 1, func(gap expr.Expr) {
			b.Store(tile, gap.Times(g.pitch).Plus(g.samples), op.Parts(tile, expr.Zero(expr.Float32))...)
		})
	}
}

// compiledBand is band with no loop, and with no product for a tap of zero.
func (g *tiling) compiledBand(b *kir.Builder, results, tile *expr.Buffer, band int, segment expr.Expr) {
	start := b.Let("start", segment.Plus(g.lead).Times(g.pitch).Plus(g.newestOf(band)+1-g.width).To(expr.Int32))
	sums := make([][]expr.Expr, min(g.height, g.outputs-band*g.height))
	for r := range sums {
		sums[r] = op.Parts(tile, expr.Zero(expr.Float32))
	}
	for step := range g.width {
		x := b.LetAll("x", op.Parts(tile, op.Number(tile, expr.True, start.Plus(step)))...)
		for r, sum := range sums {
			for part, tap := 0, g.tap(band, step, r); part < len(x) && tap != 0; part++ {
				sum[part] = b.Let("sum", x[part].MulAdd(expr.Float(tap), sum[part]))
			}
		}
	}
	for r, sum := range sums {
		b.Store(results, segment.Times(g.resultPitch()).Plus(band*g.height+r), sum...)
	}
}

// band computes one band of a segment.
func (g *tiling) band(b *kir.Builder, results, tile *expr.Buffer, band, segment expr.Expr) {
	taps := expr.NewTable("taps", expr.Float32, g.taps)
	newest := band.Plus(1).Times(g.height).Min(expr.Int(g.outputs)).Plus(-1).To(expr.Int64).Times(g.Down).Over(g.Up).To(expr.Uint32)
	start := b.Let("start", segment.Plus(g.lead).Times(g.pitch).Add(newest).Plus(1-g.width))
	firstTap := b.Let("first_tap", band.Times(g.width*g.height/2))
	zeros := func() [][]expr.Expr {
		sums := make([][]expr.Expr, g.height)
		for r := range sums {
			for _, zero := range op.Parts(tile, expr.Zero(expr.Float32)) {
				sums[r] = append(sums[r], b.Var("sum", zero))
			}
		}
		return sums
	}
	// A step takes two places.
	sumOf := func(first, end expr.Expr) [][]expr.Expr {
		sums := zeros()
		b.For("step", first, end, unsigned(1), 4, func(step expr.Expr) {
			var weights []expr.Expr
			for pair := range g.height {
				z := b.LetComplex("tap", taps.At(firstTap.Add(step.Times(g.height)).To(expr.Int64).Plus(pair)).Parts())
				weights = append(weights, z.Re, z.Im)
			}
			for half := range 2 {
				x := b.LetAll("x", op.Parts(tile, op.Number(tile, expr.True, start.Add(step.Times(2)).Plus(half)))...)
				for r, sum := range sums {
					for part := range x {
						b.Set(sum[part], x[part].MulAdd(weights[half*g.height+r], sum[part]))
					}
				}
			}
		})
		return sums
	}
	const run = op.LongestSum / 2
	steps := unsigned(g.width / 2)
	var sums [][]expr.Expr
	if g.width <= op.LongestSum {
		sums = sumOf(unsigned(0), steps)
	} else {
		sums = zeros()
		b.For("run", unsigned(0), steps, unsigned(run), 1, func(first expr.Expr) {
			for r, more := range sumOf(first, b.Let("end", first.Plus(run).Min(steps))) {
				for part, sum := range sums[r] {
					b.Set(sum, sum.Add(more[part]))
				}
			}
		})
	}
	for r, sum := range sums {
		b.Store(results, segment.Times(g.resultPitch()).Add(band.Times(g.height)).Plus(r), sum...)
	}
}
