package cpufft

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// grain is the least work, in elements touched, that repays waking a core.
	grain = 1 << 15

	// chunksPerWorker lets a fast core take over from one that is busy elsewhere.
	chunksPerWorker = 8
)

// ParallelFor calls fn on disjoint, non-empty ranges that cover [0, n) and
// returns when all are done. It uses every core, or only the calling goroutine
// when n*cost is small; cost is about the elements touched for each index.
//
// It is safe for concurrent use. It allocates nothing after a first call, but
// fn escapes: to avoid allocating a closure for each call, keep the func value.
func ParallelFor(n, cost int, fn func(lo, hi int)) {
	workers := workersFor(n, cost)
	if workers > 1 {
		workers = min(workers, runtime.GOMAXPROCS(0))
	}
	if workers > 1 {
		c := idleCrews.get()
		c.run(rangeJob(fn), n, workers)
		idleCrews.put(c)
	} else if n > 0 {
		fn(0, n)
	}
}

// workersFor returns how many workers n indexes of the given cost can keep
// busy, which is at least one.
func workersFor(n, cost int) int {
	worth := float64(n) * float64(cost) / grain
	return max(1, min(n, int(min(worth, math.MaxInt32))))
}

// A job is work on a range of indexes. No two calls in progress have the same worker.
type job interface {
	do(worker, lo, hi int)
}

type rangeJob func(lo, hi int)

func (f rangeJob) do(_, lo, hi int) { f(lo, hi) }

// A crew runs one job at a time on several goroutines, without allocating.
type crew struct {
	help func() // a go statement allocates unless it starts a stored func value
	done sync.WaitGroup

	job      job
	n, chunk int
	taken    atomic.Uint64 // indexes handed out
	helpers  atomic.Int32  // goroutines that have started
}

// prepare must be called before run.
func (c *crew) prepare() {
	c.help = func() {
		defer c.done.Done()
		c.work(int(c.helpers.Add(1)))
	}
}

// run does j over [0, n) with the given number of workers, of which the calling
// goroutine is worker 0.
func (c *crew) run(j job, n, workers int) {
	if workers == 1 {
		j.do(0, 0, n)
		return
	}
	c.job, c.n, c.chunk = j, n, max(1, n/workers/chunksPerWorker)
	c.taken.Store(0)
	c.helpers.Store(0)
	c.done.Add(workers - 1)
	defer c.finish()
	for range workers - 1 {
		go c.help()
	}
	c.work(0)
}

func (c *crew) finish() {
	c.done.Wait()
	c.job = nil
}

func (c *crew) work(worker int) {
	n, chunk := uint64(c.n), uint64(c.chunk)
	for {
		lo := c.taken.Add(chunk) - chunk
		if lo >= n {
			return
		}
		c.job.do(worker, int(lo), int(min(lo+chunk, n)))
	}
}

// A crewPool keeps idle crews. Unlike a sync.Pool it never drops one, which
// would make a later call allocate.
type crewPool struct {
	mu   sync.Mutex
	idle []*crew
}

var idleCrews crewPool

func (p *crewPool) get() *crew {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c
	}
	c := new(crew)
	c.prepare()
	return c
}

func (p *crewPool) put(c *crew) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}
