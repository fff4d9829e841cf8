package cpufft

// A worker holds what one goroutine needs to transform lines along any axis.
type worker struct {
	leading []kernel     // one for each axis but the last
	column  []complex128 // a line along any of those

	last kernel // in the complex domain

	lastReal realKernel // in the real domain
	samples  []float64
}

func newWorker(shape []int, d domain, p precision) *worker {
	w, last, longest := new(worker), len(shape)-1, 0
	for _, n := range shape[:last] {
		w.leading = append(w.leading, newKernel(n, p))
		longest = max(longest, n)
	}
	w.column = make([]complex128, longest)
	if n := shape[last]; d == realDomain {
		w.lastReal, w.samples = newRealKernel(n, p), make([]float64, n)
	} else {
		w.last = newKernel(n, p)
	}
	return w
}

// fork returns a worker that can run at the same time as w.
func (w *worker) fork() *worker {
	f := &worker{column: make([]complex128, len(w.column))}
	for _, k := range w.leading {
		f.leading = append(f.leading, k.fork())
	}
	if w.lastReal != nil {
		f.lastReal, f.samples = w.lastReal.fork(), make([]float64, len(w.samples))
	} else {
		f.last = w.last.fork()
	}
	return f
}
