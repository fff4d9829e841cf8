package safety

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/core"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A setting says what kind of run to make.
type setting struct {
	seed       uint64
	goroutines int
	brisk      bool // nothing holds streams up, and every seed has the same mix of steps
	long       bool // few steps wait for the device
	kernels    bool // the steps include packages vec, fuse and dsp
	// failing is set if the driver may fail. Nothing is then left to the collector, whose cleanups
	// could outlast one failure and meet the next when they try again.
	failing *failingDriver
}

// A world is what the goroutines of one run share.
type world struct {
	Env
	setting
	workers []*worker
	steps   []step // each as often as its weight
	kinds   []step // each once
	claims  claims
	trace   trace
	stopped atomic.Bool

	device  *life // it is closing from when its last handle may be
	handles pool[*handle]
	streams pool[*stream]
	buffers pool[*buffer]
	pinned  pool[*pinned]
	plans   pool[*plan]
	events  pool[*event]
	graphs  pool[*graph]

	blocks    pool[*block]
	detectors pool[*detector]
	hitLists  pool[*hitList]
	formulas  []*formula
	designs   []*design

	source  view[complex64] // noise, which nothing writes
	area    *cufft.WorkArea
	dawdler dawdler // or nil

	abroad  *gpudsp.Stream // of another device, if there is one
	foreign view[complex64]
	misfits []view[complex64] // views that no stream of the device may use

	named, designed, compared, telling atomic.Int64
}

// A worker is one goroutine's part in a run.
type worker struct {
	*world
	id      int
	rng     *rand.Rand
	journal journal
	capture *capture // what it is capturing
	scope   *scope   // what it is doing on the host
}

func (w *worker) oneIn(n int) bool { return w.rng.IntN(n) == 0 }

func oneOf[T any](w *worker, choices ...T) T { return choices[w.rng.IntN(len(choices))] }

func newWorld(e Env, s setting) *world {
	w := &world{
		Env: e, setting: s, device: &life{name: "device"}, area: new(cufft.WorkArea),
		claims:  claims{changed: sync.NewCond(new(sync.Mutex))},
		trace:   trace{outcomes: map[string]int{}, verbs: map[string]int{}},
		handles: pool[*handle]{size: 3, churn: 1, create: (*worker).newHandle},
		streams: pool[*stream]{size: 6, churn: 2, create: (*worker).newStream},
		buffers: pool[*buffer]{size: 6, churn: 6, create: (*worker).newBuffer},
		pinned:  pool[*pinned]{size: 2, churn: 2, create: (*worker).newPinned},
		plans:   pool[*plan]{size: 4, churn: 2, create: (*worker).newPlan},
		events:  pool[*event]{size: 2, churn: 2, create: (*worker).newEvent},
		graphs:  pool[*graph]{churn: 3, create: (*worker).newGraph},
		misfits: []view[complex64]{{span: span{memory: &memory{life: &life{name: "unset"}, defect: gpudsp.ErrInvalid}}}},
	}
	for id := range s.goroutines {
		w.workers = append(w.workers, &worker{world: w, id: id, rng: rand.New(rand.NewPCG(s.seed, uint64(id)))})
	}
	if e.OnCUDA() {
		w.graphs.size = 3
	}
	if e.Kind != "cpu" {
		_, w.abroad = Open(e, "cpu")
		b := Must(gpudsp.Alloc[complex64](w.abroad, bufferLen))
		w.foreign = bufferOf(&life{name: "foreign"}, b, b.MutView(), bufferLen).view
		w.foreign.defect = gpudsp.ErrWrongDevice
		w.misfits = append(w.misfits, w.foreign)
	}
	compiles := e.StandIn == nil || os.Getenv("CUDA_PATH") != ""
	if compiles && !s.brisk {
		w.dawdler = newDawdler(e)
	}
	if compiles && s.kernels {
		w.chooseKernels()
	}
	first := &handle{owner{w.newLife("handle", w.device), e.Device}, e.Device}
	w.handles.things = []*handle{first}
	w.streams.things = []*stream{{owner{w.newLife("stream", first.life), e.Stream}, e.Stream}}
	w.steps = w.workers[0].mix()
	w.watch()

	// These come first, because making a graph may close a stream.
	w.source = w.workers[0].allocNoise(2 * bufferLen).view
	for _, each := range w.workers {
		each.journal.view = each.alloc(journalLen).view
	}
	for _, p := range w.pools() {
		p.fill(w.workers[0])
	}
	if w.Failed() {
		w.FailNow()
	}
	return w
}

// chooseKernels adds the formulas, blocks and detectors. A software GPU takes a share of them.
func (w *world) chooseKernels() {
	if !OnGPU && !w.Imported() && w.seed%2 == 1 { // kernels are unloaded while their work is still queued
		usual := core.MaxCached
		core.MaxCached = len(formulas)
		w.Cleanup(func() { core.MaxCached = usual })
	}
	skip := Thinned(w.Env, 2)
	for i := range designs {
		if !skip() {
			w.designs = append(w.designs, &designs[i])
		}
	}
	for i := range formulas {
		if !skip() {
			w.formulas = append(w.formulas, &formulas[i])
		}
	}
	w.blocks = pool[*block]{size: len(w.designs), churn: 1, create: (*worker).newBlock}
	if !skip() {
		w.detectors = pool[*detector]{size: 2, churn: 1, create: (*worker).newDetector}
		w.hitLists = pool[*hitList]{size: 3, churn: 2, create: (*worker).newHitList}
	}
}

// pools lists each pool after those that its things are made from.
func (w *world) pools() []anyPool {
	return []anyPool{&w.handles, &w.streams, &w.buffers, &w.pinned, &w.plans, &w.events, &w.blocks, &w.detectors, &w.hitLists, &w.graphs}
}

// fail reports the run's first failure, which concerns the named buffer or none.
func (w *world) fail(buffer, format string, args ...any) {
	if !w.stopped.Swap(true) {
		w.Errorf("seed %d: %s\nThe last calls:\n%s", w.seed, fmt.Sprintf(format, args...), w.trace.tail(buffer))
	}
}

// watch ends the process, with every stack, if the run hangs.
func (w *world) watch() {
	const patience = 2 * time.Minute
	go func() {
		for before := -1; ; {
			select {
			case <-w.Context().Done():
				return
			case <-time.After(patience):
			}
			calls, _ := w.trace.counts()
			if calls == before {
				debug.SetTraceback("all")
				panic(fmt.Sprintf("%s: seed %d: no call in %v. The last calls:\n%s", w.Name(), w.seed, patience, w.trace.tail("")))
			}
			before = calls
		}
	}()
}

// together runs each worker in a goroutine, and ends the test if one fails.
func (w *world) together(run func(*worker)) {
	var wg sync.WaitGroup
	for _, each := range w.workers {
		wg.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					w.fail("", "panic: %v\n%s", p, debug.Stack())
				}
			}()
			run(each)
		})
	}
	wg.Wait()
	if w.Failed() {
		w.FailNow()
	}
}

// run shares out some steps between the goroutines.
func (w *world) run(steps int) {
	w.together(func(each *worker) { each.walk(steps / w.goroutines) })
}

// checkAll compares every buffer that is still at hand with the model.
func (w *world) checkAll() {
	w.together(func(each *worker) {
		each.checkBuffers()
		each.audit()
	})
}

func (w *worker) checkBuffers() {
	for _, b := range w.buffers.things {
		w.check(w.pickStream(), b.view)
	}
	for _, p := range w.pinned.things {
		w.check(w.pickStream(), p.view)
	}
	w.checkJournal()
}

// closeDevice closes every handle while the other goroutines go on.
func (w *world) closeDevice() {
	w.device.beginClose()
	w.together(func(each *worker) {
		if each.id == 0 {
			for _, h := range w.handles.owners() {
				each.close(h)
			}
		}
		each.walk(40)
	})
}

// closeAll has each goroutine close everything, in an order of its own.
func (w *world) closeAll() {
	w.together(func(each *worker) {
		var owners []owner
		for _, p := range w.pools() {
			owners = append(owners, p.owners()...)
		}
		for _, i := range each.rng.Perm(len(owners)) {
			each.close(owners[i])
		}
	})
}

// loseAll leaves all that is open to the collector, which must release it.
func (w *world) loseAll() {
	for _, p := range w.pools() {
		p.empty()
	}
	if w.dawdler != nil {
		Check(w, w.dawdler.Close())
	}
	w.area, w.dawdler, w.source, w.foreign, w.misfits = nil, nil, view[complex64]{}, view[complex64]{}, nil
	for _, each := range w.workers {
		each.journal = journal{}
	}
	Check(w, w.Stream.Close()) // the test holds it, and it holds its scratch memory

	witness := Must(gpudsp.Open(w.Kind))
	if !Collected(func() bool { return Must(witness.Memory()).Allocated == 0 }) {
		w.fail("", "%d bytes are still allocated", Must(witness.Memory()).Allocated)
	}
	Check(w, errors.Join(w.Device.Close(), witness.Close()))
	if w.StandIn != nil && !Collected(func() bool { return w.StandIn.Leaks() == "" }) {
		w.fail("", "leaked: %s", w.StandIn.Leaks())
	}
	w.workers[0].audit()
}
