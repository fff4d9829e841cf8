package lower

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp/internal/kir"
)

var (
	turing = kir.Target{Arch: 75, Processors: 40, SharedMemory: 64 << 10, MaxThreads: 1024}
	hopper = kir.Target{Family: "sm_90", Arch: 90, Processors: 132, SharedMemory: 227 << 10, MaxThreads: 1024}
)

func smooth(n int) bool {
	for p := 2; p <= 31; p++ {
		for n%p == 0 {
			n /= p
		}
	}
	return n == 1
}

func TestEveryLengthThatFitsHasAPlan(t *testing.T) {
	for _, target := range []kir.Target{turing, hopper, {SharedMemory: 32 << 10, MaxThreads: 256}, {SharedMemory: 32 << 10, MaxThreads: 512}, {}} {
		most := Room(target, false).Line / 8
		for n := 1; n < most+50; n++ {
			if n > 300 && n < most-300 && n%37 > 0 { // the ends, and a sample between
				continue
			}
			f := FFT{N: n}
			v, ok := f.Plan(target)
			if ok && !smooth(n) || !ok && smooth(n) && n <= most {
				t.Fatalf("%+v: length %d has a plan: %v", target, n, ok)
			}
			if ok && (v.span(0) != n || !f.Fits(v, target)) {
				t.Fatalf("%+v: length %d has the plan %v", target, n, v)
			}
		}
	}
}

func TestTunedVariantsAreUsed(t *testing.T) {
	lines := slices.Collect(strings.Lines(tunedText))[1:]
	read := 0
	for _, target := range []kir.Target{hopper, {Family: "opencl", SharedMemory: 48<<10 - 64, MaxThreads: 1024}, {Family: "vulkan", SharedMemory: 48 << 10, MaxThreads: 1024}} {
		for _, f := range Tuned(target) {
			v, _ := f.Plan(target)
			if f.TuningKey(target)+" "+v.String()+"\n" != lines[read] || v.span(0) != f.N {
				t.Errorf("%q gives %v", lines[read], v)
			}
			read++
		}
	}
	if read == 0 || read != len(lines) {
		t.Errorf("%d of %d lines are read", read, len(lines))
	}
}

func TestPlacement(t *testing.T) {
	for _, c := range []struct {
		radices []int
		rows    int
	}{{[]int{16, 16, 16}, 1}, {[]int{32, 32}, 4}, {[]int{33, 31}, 3}, {[]int{16, 31, 33}, 1}, {[]int{8, 8, 4, 4}, 2}} {
		v := Variant{Radices: c.radices, Rows: c.rows}
		n := c.rows * v.span(0)
		if tight := (FFT{}).place(v, n); tight.elements() != n {
			t.Errorf("%v: %d elements in the room for %d", c, tight.elements(), n)
		}
		p := FFT{}.place(v, n+n/4)
		taken := make([]bool, p.elements())
		for e := range n {
			at := 0
			for _, d := range p.digits {
				at, e = at+e%d.size*d.stride, e/d.size
			}
			if taken[at] {
				t.Fatalf("%v: two elements at %d", c, at)
			}
			taken[at] = true
		}
		for q, order := range p.orders {
			if turns := conflicts(p.digits, order, 16); len(c.radices) < 4 && turns > 1.4 {
				t.Errorf("%v: stage %d takes %.2f turns", c, q, turns)
			}
		}
	}
	if turns := conflicts([]digit{{16, 16}, {16, 1}}, []int{0, 1}, 16); turns != 16 {
		t.Errorf("a stride of 16 takes %v turns", turns)
	}
}
