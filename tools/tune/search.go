package main

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/cuda"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
)

type result struct {
	lower.Variant
	speed float64 // in Gsample/s
}

// A job is the search for one kernel, within the first work that takes it.
type job struct {
	work       work
	fft        lower.FFT
	target     kir.Target
	planned    float64 // the work's speed before tuning
	candidates []lower.Variant
	tried      map[string]bool
	results    []result // the fastest first
}

type search struct {
	log     io.Writer
	wanted  *regexp.Regexp
	mu      sync.Mutex
	waiting []work // whose kernels are not known yet
	jobs    []*job
}

func newJob(w work, f lower.FFT, r reply) *job {
	j := &job{work: w, fft: f, target: r.Target, planned: r.Speed, candidates: f.Candidates(r.Target), tried: map[string]bool{}}
	if r.Target.Arch == 0 { // the model takes such a GPU to have little shared memory in all, which some belie
		j.borrow(cuda.Target(device.Info{ComputeCapability: 90, SharedMemory: 227 << 10}))
	}
	planned, _ := f.Plan(r.Target)
	j.tried[j.name(planned)], j.results = true, []result{{planned, r.Speed}}
	return j
}

// name is the same for variants that a GPU's compiler cannot tell apart. Only CUDA's is told of Blocks.
func (j *job) name(v lower.Variant) string {
	if j.target.Arch == 0 {
		v.Blocks = 1
	}
	return v.String()
}

// borrow gives every second place among the candidates to one of another GPU's.
func (j *job) borrow(other kir.Target) {
	theirs, at := j.fft.Candidates(other), 0
	if best, ok := j.fft.Measured(other); ok {
		theirs = slices.Insert(theirs, 0, best)
	}
	for _, v := range theirs {
		v.Blocks, v.Tricks = 1, v.Tricks&^(lower.Prefetch|lower.Late|lower.Streaming)
		for _, trick := range []lower.Tricks{0, lower.Apart, lower.Halves} {
			if v.Tricks |= trick; j.fft.Fits(v, j.target) && at <= len(j.candidates) {
				j.candidates, at = slices.Insert(j.candidates, at, v), at+2
				break
			}
		}
	}
}

func (s *search) find(f lower.FFT) int {
	return slices.IndexFunc(s.jobs, func(j *job) bool { return j.fft == f })
}

func (s *search) record(t trial, r reply) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.Variant.Radices == nil {
		for _, f := range r.Kernels {
			if s.find(f) < 0 && s.wanted.MatchString(f.TuningKey(r.Target)) {
				s.jobs = append(s.jobs, newJob(t.Work, f, r))
			}
		}
		return nil
	}
	j := s.jobs[s.find(t.FFT)]
	j.results = append(j.results, result{t.Variant, r.Speed})
	slices.SortStableFunc(j.results, func(a, b result) int { return cmp.Compare(b.speed, a.speed) })
	_, err := fmt.Fprintf(s.log, "%s %v # %.1f\n", j.fft.TuningKey(j.target), t.Variant, r.Speed)
	return err
}

func (s *search) report(out io.Writer) {
	for _, j := range s.jobs {
		fmt.Fprintf(out, "%s %v # %s %d from %.1f to %.1f Gsample/s, best of %d\n",
			j.fft.TuningKey(j.target), j.results[0].Variant, j.work.Kind, j.work.N, j.planned, j.results[0].speed, len(j.results))
	}
}

// next returns some work as it is planned, or else a variant that has not been tried, for the job that has had fewest.
func (s *search) next() (t trial, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) > 0 {
		t.Work, s.waiting = s.waiting[0], s.waiting[1:]
		return t, true
	}
	for _, j := range slices.SortedStableFunc(slices.Values(s.jobs), func(a, b *job) int { return len(a.tried) - len(b.tried) }) {
		for _, v := range j.ideas() {
			if !j.tried[j.name(v)] && j.fft.Fits(v, j.target) {
				j.tried[j.name(v)] = true
				return trial{j.work, j.fft, v}, true
			}
		}
	}
	return t, false
}

// ideas lists what to try, in order. The first turns, and then one in three, go to
// new candidates; the rest go to the neighbours of the fastest.
func (j *job) ideas() (ideas []lower.Variant) {
	const opening, free = 8, lower.Apart - 1 // the tricks that do not decide what fits
	if len(j.tried) < opening || len(j.tried)%3 == 0 {
		for _, v := range j.candidates {
			if len(j.tried) >= opening {
				v.Tricks = v.Tricks&^free | j.results[0].Tricks&free
			}
			if !slices.ContainsFunc(j.results, func(r result) bool { return slices.Equal(r.Radices, v.Radices) && r.Rows == v.Rows }) {
				ideas = append(ideas, v)
			}
		}
	}
	for _, r := range j.results[:min(len(j.results), 6)] {
		ideas = append(ideas, j.neighbours(r.Variant)...)
	}
	return ideas
}

func (j *job) neighbours(v lower.Variant) (all []lower.Variant) {
	with := func(change func(*lower.Variant)) {
		other := v
		change(&other)
		all = append(all, other)
	}
	for _, factor := range []float64{2, 0.5} {
		with(func(v *lower.Variant) {
			v.Rows, v.Threads = int(float64(v.Rows)*factor), (int(float64(v.Threads)*factor)+kir.Warp-1)&^(kir.Warp-1)
			if v.Blocks = max(1, int(float64(v.Blocks)/factor)); !j.fft.Fits(*v, j.target) && j.target.Arch == 0 {
				v.Tricks |= lower.Apart
			}
		})
	}
	with(func(v *lower.Variant) { v.Blocks++ })
	with(func(v *lower.Variant) { v.Blocks-- })
	for trick := lower.Tricks(1); trick < lower.AllTricks; trick *= 2 {
		if j.fft.Uses(v, trick, j.target) {
			with(func(v *lower.Variant) { v.Tricks ^= trick })
		}
	}
	shapes := j.fft.Shapes(v.Radices, j.target)
	for _, shape := range shapes[:min(len(shapes), 6)] {
		with(func(v *lower.Variant) { v.Rows, v.Threads, v.Blocks = shape.Rows, shape.Threads, shape.Blocks })
	}
	return all
}
