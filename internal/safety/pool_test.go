package safety

import (
	"slices"
	"sync"
)

type thing interface {
	comparable
	owned() owner
	stale() bool // whether another should take its place
}

// A pool holds the things of one kind that all goroutines share. The first stays for
// the whole run, so that whatever a long life piles up shows.
type pool[T thing] struct {
	size   int
	churn  int // the weight of the steps that close and replace things
	create func(*worker) T

	mu     sync.Mutex
	things []T
}

// anyPool is a pool of any kind.
type anyPool interface {
	weight() int
	fill(*worker)
	mend(*worker)
	closeOne(*worker)
	replaceOne(*worker)
	owners() []owner
	empty()
}

func (p *pool[T]) weight() int { return p.churn }

// pick returns a thing, which may be closed, or nil if there are none.
func (p *pool[T]) pick(w *worker) (picked T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.things) > 0 {
		picked = p.things[w.rng.IntN(len(p.things))]
	}
	return picked
}

// fill is for before the goroutines start.
func (p *pool[T]) fill(w *worker) {
	var none T
	for len(p.things) < p.size && !w.Failed() {
		if t := p.create(w); t != none && t.stale() {
			w.close(t.owned())
		} else if t != none {
			p.things = append(p.things, t)
		}
	}
}

func (p *pool[T]) replace(w *worker, i int) {
	var none T
	if t := p.create(w); t != none {
		p.mu.Lock()
		t, p.things[i] = p.things[i], t
		p.mu.Unlock()
		w.discard(t.owned(), 2)
	}
}

// mend replaces a stale thing, if there is one.
func (p *pool[T]) mend(w *worker) {
	p.mu.Lock()
	i := slices.IndexFunc(p.things, T.stale)
	p.mu.Unlock()
	if i >= 0 {
		p.replace(w, i)
	}
}

func (p *pool[T]) replaceOne(w *worker) {
	if p.size == 0 {
		p.create(w) // which must be refused
		return
	}
	p.replace(w, 1+w.rng.IntN(p.size-1))
}

// closeOne closes a thing, and leaves it there for others to use.
func (p *pool[T]) closeOne(w *worker) {
	if owners := p.owners(); len(owners) > 1 {
		w.close(oneOf(w, owners[1:]...))
	}
}

func (p *pool[T]) owners() (owners []owner) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.things {
		owners = append(owners, t.owned())
	}
	return owners
}

func (p *pool[T]) empty() { p.things = nil }
