package route

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/gpudsp/gpudsp/internal/blobcache"
	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// This file chooses between generated kernels and the library, for op.Auto.

const (
	// repaysCompile is the size of batch, in elements, from which a transform is worth a second of compiling.
	repaysCompile = 1 << 21
	// A race takes about raceBytes of samples, which is more than a GPU's cache, and at most mostRaceBytes in all.
	raceBytes, mostRaceBytes = 128 << 20, 1 << 30
	// libraryPrime is the largest prime factor that cuFFT needs no convolution for.
	libraryPrime = 127
	// longestChirp keeps the host's work on a convolution's tables, which no cache holds, to a fraction of a second.
	longestChirp = 1 << 20
)

// A verdict says which is the faster.
type verdict byte

const (
	library verdict = iota
	generated
	unknown
)

// foresee holds what BenchmarkBackends finds, in packages cufft and dsp. cuFFT runs at the speed of memory for
// short lengths, and for others that no rule picks out. There a generated kernel wins only by sparing other passes.
func (g *Generator) foresee(p *op.Pipeline) verdict {
	transforms, _ := p.Split()
	n, oneAxis := p.Source.RowLen(), len(p.Source.Axes) == 2
	if transforms[0].Kind == op.ComplexToReal {
		n = p.Sink.RowLen()
	}
	fused := len(transforms) > 1 || p.Sink.Kind != op.StoreSink || p.Source.Repeat != nil
	spares := fused || len(p.Links) > 1 || !p.Source.Plain() || !p.Sink.Plain()
	smooth, longest := sweep.Smooth(n), lower.Longest(g.target)
	oneLine := oneAxis && smooth && n <= longest
	usual := oneLine && p.Precision() == expr.Float32 && transforms[0].Kind == op.ComplexToComplex
	strided := func(a op.Array) bool { return len(a.Axes) > 1 && a.Axes[len(a.Axes)-1].Stride > 1 }
	_, rest := codelet.SmallPrimes(n, libraryPrime)
	switch {
	case usual && fused:
		return generated
	case p.Most < layout.CeilDiv(repaysCompile, n) || n < 64 || strided(p.Source) || strided(p.Sink.Array):
		return library
	case !smooth && n > longestChirp:
		return library
	case spares && (!oneAxis || !smooth && rest == 1 && n*p.Precision().Size()/2 > longest): // our convolution would take three passes
		return library
	case spares:
		return generated
	case usual && (n < 512 || n <= 8192 && bits.OnesCount(uint(n)) == 1):
		return library
	case oneLine && n%1023 == 0: // the lengths of GNSS codes
		return generated
	}
	return unknown
}

// faster returns whichever of a pipeline's executables is the faster. Where that cannot be foreseen it
// races the two, and keeps a verdict that it can trust beside the compiled kernels.
func (c Compiler) faster(p *op.Pipeline, limit int, build func(verdict) (device.Executable, error)) (device.Executable, error) {
	v := c.Generator.foresee(p)
	if v != unknown {
		return build(v)
	}
	rows := raceRows(p, limit)
	if rows == 0 {
		return build(library)
	}
	transforms, _ := p.Split()
	key := blobcache.Key(sha256.Sum256(fmt.Appendf(nil, "race 1 %q %v %v %v %v %v %d",
		c.Model, transforms[0].Kind, p.Source.Format, p.Source.Planes[0].Writable, p.Source.Axes, p.Sink.Axes, limit)))
	if kept, ok := blobcache.Kernels.Get(key); ok && len(kept) == 1 && verdict(kept[0]) < unknown {
		return build(verdict(kept[0]))
	}
	var rivals [2]device.Executable
	var err error
	if rivals[library], err = build(library); err != nil {
		return nil, err
	}
	winner, steady := library, false
	if rivals[generated], err = build(generated); err != nil {
		rivals[generated] = nil
	} else if rivals[generated].Generated() {
		winner, steady, err = c.race(p, rows, rivals)
	}
	if steady {
		blobcache.Kernels.Put(key, []byte{byte(winner)})
	}
	if errors.Is(err, device.ErrOutOfMemory) { // the library's plan did fit
		err = nil
	}
	if loser := rivals[library+generated-winner]; loser != nil {
		err = errs.First(err, loser.Close())
	}
	if err != nil {
		return nil, errs.First(err, rivals[winner].Close())
	}
	return rivals[winner], nil
}

// raceRows returns how many rows a race takes, or 0 if there can be none.
func raceRows(p *op.Pipeline, limit int) int {
	if !p.First.Is(0) || p.Rows.Op != expr.Scalar {
		return 0
	}
	room := mostRaceBytes
	if limit > 0 {
		room = min(room, limit/2) // which leaves as much for the work area
	}
	rows := min(p.Most, max(1, raceBytes/bytesOf(p.Source, 1)))
	for rows > 0 && float64(bytesOf(p.Source, rows))+float64(bytesOf(p.Sink.Array, rows)) > float64(room) {
		rows /= 2
	}
	if rows*p.Source.RowLen() < repaysCompile/2 { // the time would be that of the launches
		return 0
	}
	return rows
}

func bytesOf(a op.Array, rows int) int {
	axes := slices.Clone(a.Axes)
	axes[0].N = rows
	n, _ := axes.Len()
	return n * a.Size()
}

// race times two executables of a plain transform, on zeros in memory of its own. Its times are
// not steady while other work has the GPU. If it cannot be run, the library wins.
func (c Compiler) race(p *op.Pipeline, rows int, rivals [2]device.Executable) (_ verdict, steady bool, err error) {
	var a device.Args
	a.Scalars[p.Rows.Int] = uint64(rows)
	if transforms, _ := p.Split(); transforms[0].Sign != nil && transforms[0].Sign.Op == expr.Scalar {
		a.Scalars[transforms[0].Sign.Int] = 1
	}
	work := 0
	for _, e := range rivals {
		need, err := e.Prepare(&a)
		if work = max(work, need); err != nil {
			return library, false, err
		}
	}
	q, err := c.NewQueue(0)
	if err != nil {
		return library, false, err
	}
	var taken []device.Mem
	defer func() {
		for _, m := range taken {
			err = errs.First(err, q.Free(m))
		}
		err = errs.First(err, q.Sync(), q.Close())
	}()
	for _, size := range []int{bytesOf(p.Source, rows), bytesOf(p.Sink.Array, rows), max(work, 1)} {
		m, err := q.Alloc(size, true)
		if err != nil {
			return library, false, err
		}
		taken = append(taken, m)
	}
	a.Buffers[p.Source.Planes[0].Slot], a.Buffers[p.Sink.Planes[0].Slot], a.Work = taken[0], taken[1], taken[2]
	var times [2][]time.Duration
	for round := range 2 * 5 { // in turn, since a GPU's clock speeds up
		e, own, start := rivals[round%2], a, now()
		if err := errs.First(e.Run(q, &own), e.Run(q, &own), e.Run(q, &own), q.Sync()); err != nil {
			return library, false, err
		}
		times[round%2] = append(times[round%2], now().Sub(start))
	}
	steady = true
	for _, all := range times {
		slices.Sort(all)
		steady = steady && all[len(all)-2] < all[0]*9/8 // the slowest may have loaded code
	}
	if times[generated][0] < times[library][0] {
		return generated, steady, nil
	}
	return library, steady, nil
}

// now is what tests replace.
var now = time.Now
