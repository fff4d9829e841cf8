package lower

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

const (
	// maxStages is enough for any length that fits in shared memory.
	maxStages = 5

	registerFile  = 65536 // on a multiprocessor, in four equal parts
	blockOverhead = 1024  // bytes of shared memory that CUDA takes from each block
	cacheLine     = 128   // bytes
	spare         = 16    // bytes that a block's lines leave free
)

// sharedEach returns the shared memory for each of some blocks on a multiprocessor.
func sharedEach(t kir.Target, blocks int) int {
	return min(t.SharedMemory, (t.SharedMemory+blockOverhead)/blocks-blockOverhead)
}

// residentThreads returns the most threads on a multiprocessor.
func residentThreads(t kir.Target) int {
	switch {
	case t.Arch == 75:
		return 1024
	case t.Arch < 120 && t.Arch%10 == 0:
		return 2048
	}
	return 1536
}

// registers returns how many each thread may have.
func (v Variant) registers() int {
	return min(255, registerFile/4/32/layout.CeilDiv(v.Blocks*v.Threads/32, 4)&^7)
}

// Fits reports whether a GPU can run the variant.
func (f FFT) Fits(v Variant, t kir.Target) bool {
	return v.Rows >= 1 && v.Blocks >= 1 && v.Blocks <= 16 &&
		v.Threads >= 32 && v.Threads <= t.MaxThreads && v.Threads%32 == 0 && v.Blocks*v.Threads <= residentThreads(t) &&
		v.Rows*f.N/v.Radices[0]*f.window(v)*f.slotSize(v)+spare+v.Threads*f.Scratch <= sharedEach(t, v.Blocks) &&
		(!f.Bank || !v.inParts())
}

// Room returns the bytes that a block has for its lines. keepsSums says that its threads also hold a sum for each bin.
func Room(t kir.Target, keepsSums bool) sweep.Room {
	room := sweep.Room{Lines: t.SharedMemory - spare, Line: t.SharedMemory - spare}
	if t.SharedMemory < 30<<10 || t.MaxThreads < 512 { // such a GPU has few registers too
		return room
	}
	inRegisters := registerFile * 4 / 2 // which leaves as many to compute with
	if keepsSums {
		inRegisters = inRegisters * 2 / 3
	}
	room.Line = max(room.Line, min(inRegisters, 3*room.Lines)) // the largest of four parts is at most a third
	return room
}

// Longest returns the greatest length of complex64 that fits in shared memory.
func Longest(t kir.Target) int { return Room(t, false).Lines / 8 }

// span returns the product of the radices from stage q on.
func (v Variant) span(q int) int {
	n := 1
	for _, r := range v.Radices[q:] {
		n *= r
	}
	return n
}

// Plan returns the best variant that is known, if there is one.
func (f FFT) Plan(t kir.Target) (Variant, bool) {
	if v, ok := f.Measured(t); ok {
		return v, true
	}
	candidates := f.Candidates(t)
	if len(candidates) == 0 {
		return Variant{}, false
	}
	return candidates[0], true
}

// Candidates returns the best block shape for each order of radices, the most
// promising first.
func (f FFT) Candidates(t kir.Target) []Variant {
	if f.N < 1 || f.N > Room(t, false).Line/4 || !sweep.Smooth(f.N) {
		return nil
	}
	// A kernel has two stages or more, so the shortest lengths get a radix of 1.
	var orders [][]int
	if f.N <= sweep.MaxPrime && codelet.LeastFactor(f.N) == f.N {
		orders = [][]int{{f.N, 1}}
	}
	// More stages are tried only while there is little choice among modest radices.
	for stages, modest := 2, 0; stages <= maxStages && modest < 3 && len(orders) < 100; stages++ {
		for _, radices := range factorings(f.N, stages) {
			if orders = append(orders, radices); slices.Max(radices) <= 33 {
				modest++
			}
		}
	}
	var all []Variant
	for _, radices := range orders {
		if shapes := f.Shapes(radices, t); len(shapes) > 0 {
			all = append(all, shapes[0])
		}
	}
	return f.cheapestFirst(all)
}

// factorings returns the ordered ways to write n as a product of radices.
func factorings(n, stages int) (all [][]int) {
	if stages == 0 {
		if n == 1 {
			return [][]int{nil}
		}
		return nil
	}
	for r := min(n, codelet.MaxRadix); r >= 2; r-- {
		if n%r == 0 && (r <= sweep.MaxPrime || codelet.LeastFactor(r) < r) {
			for _, rest := range factorings(n/r, stages-1) {
				all = append(all, append([]int{r}, rest...))
			}
		}
	}
	return all
}

// Shapes returns the block shapes that suit the radices, the most promising first.
func (f FFT) Shapes(radices []int, t kir.Target) []Variant {
	var all []Variant
	for _, rows := range f.rowCounts(radices) {
		// Enough threads for some stage to take one round, or two, or three.
		var counts []int
		for q := range radices {
			for rounds := 1; rounds <= 3; rounds++ {
				counts = append(counts, min(t.MaxThreads&^31, 32*layout.CeilDiv(rows*f.butterflies(radices, q), 32*rounds)))
			}
		}
		slices.Sort(counts)
		for _, threads := range slices.Compact(counts) {
			v := Variant{Radices: radices, Rows: rows, Threads: threads, Blocks: 1}
			if rows == 1 && !f.across() && f.held(radices)*f.elementSize() > Room(t, false).Lines {
				if v.Tricks = Apart; !f.Fits(v, t) {
					v.Tricks |= Halves
				}
			}
			if !f.Fits(v, t) {
				continue
			}
			for more := v; ; v = more {
				if more.Blocks++; !f.Fits(more, t) || more.registers() < f.registersNeeded(more) {
					break
				}
			}
			v.Tricks |= f.usualTricks(v)
			all = append(all, v)
		}
	}
	return f.cheapestFirst(all)
}

// rowCounts returns the numbers of lines that are worth giving to a block. Those that lie across
// memory come in powers of two, which fill whole sectors. So do those of a filter bank, which make whole runs.
func (f FFT) rowCounts(radices []int) (all []int) {
	bytes, most := f.held(radices)*f.elementSize(), 64<<10
	if f.across() {
		most *= 2
	}
	least := 1
	if f.Bank {
		least = leastRun
	}
	for rows := least; rows == 1 || rows*bytes <= most; {
		if all = append(all, rows); f.across() || f.Bank {
			rows *= 2
		} else {
			rows += 1 + rows/8
		}
	}
	return all
}

func (f FFT) cheapestFirst(variants []Variant) []Variant {
	type priced struct {
		Variant
		cost float64
	}
	all := make([]priced, len(variants))
	for i, v := range variants {
		all[i] = priced{v, f.cost(v)}
	}
	slices.SortStableFunc(all, func(a, b priced) int { return cmp.Compare(a.cost, b.cost) })
	for i := range all {
		variants[i] = all[i].Variant
	}
	return variants
}

func (f FFT) usualTricks(v Variant) Tricks {
	tricks := Nested
	if v.Blocks <= 3 && !f.across() {
		tricks |= Prefetch
	}
	return tricks
}

// registersNeeded estimates what a thread needs if it is not to spill.
func (f FFT) registersNeeded(v Variant) int {
	const others = 30 // twiddle factors, addresses and temporaries
	need, last := 2*slices.Max(v.Radices), len(v.Radices)-1
	if v.inParts() {
		for q := range v.Radices {
			need = max(need, 2*f.rounds(v, q)*f.kept(v.Radices, q))
		}
	}
	if f.Bank {
		need = max(need, 2*min(v.Rows, mostRun)+mostHeld)
	}
	switch f.Kind {
	case Correlate: // the last stage holds a spectrum's bins beside its own
		need = max(need, 4*v.Radices[last])
	case Spectrum:
		need += f.rounds(v, last) * v.Radices[last]
	}
	if f.Double {
		return 2*need + 3*others/2
	}
	return need + others
}

// instructions counts the arithmetic of each radix, once.
var instructions = func() (counts [codelet.MaxRadix + 1]func() int) {
	for r := range counts {
		counts[r] = sync.OnceValue(func() int { return codelet.New(r, -1, true).Instructions() })
	}
	return counts
}()

// cost estimates the time for each sample, in no particular unit. It counts the
// instructions of whole warps, and adds to them for a multiprocessor that has too
// few warps or blocks to hide its waits, and for registers that spill. Its constants
// are fitted to what tools/tune measures for single lines of complex64, and estimated for the rest.
func (f FFT) cost(v Variant) float64 {
	total := 0.0
	for q, r := range v.Radices {
		each := instructions[r]() + 2*r + 30 // with loads, stores and addresses
		if q < len(v.Radices)-1 {
			each += 7 * (r - 1)
		}
		each = each * f.kept(v.Radices, q) / r
		warps := layout.CeilDiv(v.Rows*f.butterflies(v.Radices, q), 32)
		busy := float64(v.Blocks*warps) / float64(f.rounds(v, q))
		total += float64(warps*each) * (1 + 7/busy)
	}
	if f.Bank { // shorter runs read more samples again
		total += float64(v.Rows*f.N) * 4 / float64(min(v.Rows, mostRun))
	}
	run := float64(f.run(v))
	spill := float64(max(0, f.registersNeeded(v)-v.registers()))
	large, rounds := float64(max(0, slices.Max(v.Radices)-33)), float64(f.rounds(v, 0)-1)
	alone := 0.05
	if f.across() { // with no prefetch, a block's loads and its arithmetic take turns
		alone = 0.3
	}
	return total / float64(v.Rows*f.N) * (1 + alone/float64(v.Blocks)) * (1 + 2/run) * (1 + spill/30) * (1 + large/200) * (1 + rounds/50)
}

// run returns the fewest neighbours in global memory that neighbouring threads take, in units of 8 bytes.
// Short runs make scattered accesses.
func (f FFT) run(v Variant) int {
	samples, bins := f.N/v.Radices[0], f.N/v.Radices[len(v.Radices)-1]
	if f.Real {
		samples, bins = layout.CeilDiv(samples, 2), f.kept(v.Radices, 0)
	}
	lines := min(v.Rows, cacheLine/f.elementSize())
	if f.SamplesAcross {
		samples = lines
	}
	if f.BinsAcross {
		bins = lines
	}
	return min(samples, bins) * f.elementSize() / 8
}

// Uses reports whether a trick makes any difference to a variant.
func (f FFT) Uses(v Variant, trick Tricks, t kir.Target) bool {
	switch trick {
	case LaterTables:
		return len(v.Radices) > 2
	case Nested:
		return f.N%19 == 0 || f.N%31 == 0
	case Prefetch:
		return t.Prefetch && !f.across()
	case Late:
		return t.Prefetch && v.Tricks&Prefetch != 0
	case Streaming:
		return t.Arch > 0 && !f.Bank
	case Apart, Halves:
		return v.inParts()
	}
	return true
}
