package cufft_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestKnownAnswer(t *testing.T) {
	Each(t, func(e Env) {
		plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 4, 1)))
		src, dst := Upload(e, []complex64{1, 2, 3, 4}), Alloc[complex64](e, 4)
		Check(e, plan.Forward(dst, src.View()))
		Matches(e, "forward", Download(e, dst), []complex128{10, -2 + 2i, -2, -2 - 2i})
		Check(e, plan.Inverse(dst, dst.View()))
		Matches(e, "inverse", Download(e, dst), []complex128{4, 8, 12, 16})
	})
}

func everyLength[T cufft.Complex](e Env) {
	lengths := []int{127, 131, 256, 1000, 1023, 1031, 4096, 16368, 1 << 16}
	for n := 1; n <= Size(40, 70); n++ {
		if OnGPU || !e.Imported() || Tolerance[T]() > 1e-9 || n%8 == 5 { // fewer doubles where compiling is slow
			lengths = append(lengths, n)
		}
	}
	for _, n := range lengths {
		const batch = 3
		in := Noise[T](uint64(n), n*batch)
		plan, err := cufft.New[T](e.Stream, cufft.Layout{Shape: []int{n}, Batch: batch})
		Check(e, err)
		src, dst := Upload(e, in), Alloc[T](e, n*batch)
		Check(e, plan.Forward(dst, src.View()))
		if !slices.Equal(Download(e, src), in) {
			e.Errorf("n = %d: the input changed", n)
		}
		Check(e, errors.Join(plan.Inverse(src, src.View()), plan.Close()))
		forward, inverse := Download(e, dst), Download(e, src)
		for lo := 0; lo < len(in); lo += n {
			Matches(e, fmt.Sprint("forward, n = ", n), forward[lo:lo+n], DFT(in[lo:lo+n], -1))
			Matches(e, fmt.Sprint("inverse in place, n = ", n), inverse[lo:lo+n], DFT(in[lo:lo+n], +1))
		}
	}
}

func TestLengthsMatchADirectDFT(t *testing.T) {
	t.Run("complex64", func(t *testing.T) { Each(t, everyLength[complex64]) })
	t.Run("complex128", func(t *testing.T) { Each(t, everyLength[complex128]) })
}

func TestBatchConstructors(t *testing.T) {
	Each(t, func(e Env) {
		lengths, backend := []int{1, 12, 1023, 1031, 32768}, cufft.Vendor
		if e.Imported() {
			lengths, backend = lengths[2:4], cufft.Generated
		}
		for _, n := range lengths {
			const batch = 5
			s, hop, wide := e.Stream, (n+1)/2, n+3
			for _, c := range []struct {
				plan         *cufft.Plan[complex64]
				idist, odist int
			}{
				{Must(cufft.NewC2CBatch(s, n, batch)), n, n},
				{Must(cufft.NewC2CBatchWithIdist(s, n, batch, hop)), hop, n},
				{Must(cufft.NewC2CBatchWithOdist(s, n, batch, wide)), n, wide},
				{Must(cufft.NewC2CBatchWithIdistAndOdist(s, n, batch, 1, wide, cufft.WithBackend(backend))), 1, wide},
			} {
				name := fmt.Sprintf("n = %d, idist = %d, odist = %d", n, c.idist, c.odist)
				if c.plan.InputLen() != 4*c.idist+n || c.plan.OutputLen() != 4*c.odist+n {
					e.Fatalf("%s: lengths %d and %d", name, c.plan.InputLen(), c.plan.OutputLen())
				}
				in, guard := Noise[complex64](1, c.plan.InputLen()), Noise[complex64](2, c.plan.OutputLen()+2)
				dst := Upload(e, guard)
				Check(e, errors.Join(c.plan.Forward(Part(dst, 1, len(guard)-1), Upload(e, in).View()), c.plan.Close()))
				got := Download(e, dst)
				for row := range batch {
					at := 1 + row*c.odist
					Matches(e, name, got[at:at+n], DFT(in[row*c.idist:][:n], -1))
					copy(got[at:at+n], guard[at:])
				}
				if !slices.Equal(got, guard) {
					e.Errorf("%s: wrote between or around the outputs", name)
				}
			}
		}
	})
}

func TestEveryNumberOfRows(t *testing.T) {
	Each(t, func(e Env) {
		for _, n := range []int{30, 131} { // without and with a work area
			const batch, hop = 27, 7
			plan := Keep(e, Must(cufft.NewC2CBatchWithIdist(e.Stream, n, batch, hop)))
			in := Noise[complex64](1, plan.InputLen())
			var want []complex128
			for row := range batch {
				want = append(want, DFT(in[row*hop:][:n], +1)...)
			}
			src, dst := Upload(e, in), Alloc[complex64](e, plan.OutputLen())
			for _, i := range Rand(1).Perm(batch) {
				rows := i + 1
				Check(e, gpudsp.Clear(e.Stream, dst))
				Check(e, plan.ExecuteRows(Part(dst, 0, rows*n), Part(src, 0, (rows-1)*hop+n).View(), cufft.Inverse, rows))
				Matches(e, fmt.Sprint(rows, " rows"), Download(e, dst), append(slices.Clone(want[:rows*n]), make([]complex128, (batch-rows)*n)...))
			}
			Refused(e, plan.ExecuteRows(dst, src.View(), cufft.Forward, 0), gpudsp.ErrLength, "rows")
			Refused(e, plan.ExecuteRows(dst, src.View(), cufft.Forward, batch+1), gpudsp.ErrLength, "rows")
			Refused(e, plan.ExecuteRows(dst, src.View(), cufft.Forward, 2), gpudsp.ErrLength, fmt.Sprint("need ", 2*n))
		}
	})
}

func TestBadPlansAreRefused(t *testing.T) {
	Each(t, func(e Env) {
		s := e.Stream
		for _, c := range []struct {
			n, batch int
			field    string
		}{{0, 1, "nfft"}, {-1, 1, "nfft"}, {256, 0, "batch"}, {math.MaxInt, 2, "overflows"}, {1 << 32, 1 << 32, "overflows"}, {1 << 30, 1 << 31, "overflows"}} {
			Refused(e, Err(cufft.NewC2CBatch(s, c.n, c.batch)), gpudsp.ErrLength, c.field)
			Refused(e, Err(cufft.NewC2CBatchWithIdist(s, c.n, c.batch, 1)), gpudsp.ErrLength, c.field)
			Refused(e, Err(cufft.NewC2CBatchWithOdist(s, c.n, c.batch, 256)), gpudsp.ErrLength, c.field)
			Refused(e, Err(cufft.NewC2CBatchWithIdistAndOdist(s, c.n, c.batch, 256, 256)), gpudsp.ErrLength, c.field)
		}
		Refused(e, Err(cufft.NewC2CBatchWithIdist(s, 8, 2, 0)), gpudsp.ErrLength, "idist")
		Refused(e, Err(cufft.NewC2CBatchWithOdist(s, 8, 2, 0)), gpudsp.ErrLength, "odist")
		Refused(e, Err(cufft.NewC2CBatchWithOdist(s, 8, 2, math.MaxInt)), gpudsp.ErrLength, "overflows")
		Refused(e, Err(cufft.NewC2CBatchWithOdist(s, 8, 2, 7)), gpudsp.ErrOverlap)
		Refused(e, Err(cufft.NewC2CBatch(s, 8, 2, cufft.WithBackend(7))), gpudsp.ErrInvalid, "backend")
		for field, l := range map[string]cufft.Layout{
			"Shape has 0":     {},
			"Shape has 4":     {Shape: []int{2, 2, 2, 2}},
			"Shape[1] is 0":   {Shape: []int{2, 0}},
			"Batch is -1":     {Shape: []int{2}, Batch: -1},
			"In.Stride is -1": {Shape: []int{2}, In: cufft.Strides{Stride: -1}},
			"Out.Dist is -2":  {Shape: []int{2}, Out: cufft.Strides{Dist: -2}},
			"In.Embed has 1":  {Shape: []int{2, 2}, In: cufft.Strides{Embed: []int{4}}},
			"Out.Embed[1]":    {Shape: []int{2, 5}, Out: cufft.Strides{Embed: []int{2, 4}}},
		} {
			Refused(e, Err(cufft.New[complex128](s, l)), gpudsp.ErrLength, field)
		}
	})
}

func TestBadCallsQueueNothing(t *testing.T) {
	Each(t, func(e Env) {
		in := Noise[complex64](1, 8200)
		all := Upload(e, in)
		plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 1024, 4)))
		a, b := Part(all, 0, 4096), Part(all, 4096, 8192)
		err := plan.Forward(Part(a, 0, 4095), b.View())
		Refused(e, err, gpudsp.ErrLength, "cufft: forward: dst", "got 4095 need 4096")
		if length, ok := errors.AsType[*gpudsp.LengthError](err); !ok || length.Got != 4095 || length.Need != 4096 {
			e.Errorf("%v holds %+v", err, length)
		}
		Refused(e, plan.Inverse(a, Part(all, 4096, 8193).View()), gpudsp.ErrLength, "cufft: inverse: src", "got 4097 need 4096")
		Refused(e, plan.Execute(a, b.View(), 0), gpudsp.ErrInvalid, "direction")
		Refused(e, plan.Forward(a, Part(all, 1, 4097).View()), gpudsp.ErrOverlap)
		Refused(e, plan.Forward(b, Part(all, 1, 4097).View()), gpudsp.ErrOverlap)

		// One start, and even one length, but not one layout.
		hopping := Keep(e, Must(cufft.NewC2CBatchWithIdist(e.Stream, 1024, 4, 512)))
		Refused(e, hopping.Forward(a, Part(all, 0, 2560).View()), gpudsp.ErrOverlap)
		transposing := Keep(e, Must(cufft.New[complex64](e.Stream, cufft.Layout{Shape: []int{1024}, Batch: 4, Out: cufft.Strides{Stride: 4, Dist: 1}})))
		Refused(e, transposing.Forward(a, a.View()), gpudsp.ErrOverlap)

		if !slices.Equal(Download(e, all), in) {
			e.Error("a refused call wrote something")
		}
		Check(e, plan.Forward(a, b.View())) // neighbours do not overlap
	})
}

func TestPlanKeepsToItsDevice(t *testing.T) {
	Queuing(t, func(e Env) {
		plan, here := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 4, 1))), Alloc[complex64](e, 4)
		for _, info := range Must(gpudsp.Devices()) {
			if info == e.Device.Info() {
				continue
			}
			_, s := Open(e, info.Name)
			there := Keep(e, Must(gpudsp.Upload(s, Tone(4, 1)))).MutView()
			Refused(e, plan.Forward(here, there.View()), gpudsp.ErrWrongDevice, info.Name)
			Refused(e, plan.Forward(there, here.View()), gpudsp.ErrWrongDevice, info.Name)
			Refused(e, plan.On(s).Forward(there, there.View()), gpudsp.ErrWrongDevice, "plan")
			Check(e, Keep(e, Must(cufft.NewC2CBatch(s, 4, 1))).Forward(there, there.View()))
			Matches(e, info.Name, Must(gpudsp.Download(s, there.View())), []complex128{0, 4, 0, 0})
		}
	})
}

func TestSharedPlanOrdersItsWorkArea(t *testing.T) {
	if !OnGPU {
		Shrink(t, 1)
	}
	Each(t, func(e Env) {
		// cuFFT may do without a work area for a power of two, but not for a long prime.
		power, prime := Size(1<<13, 1<<20), Size(131, 100_003)
		sharePlan(e, power)
		if work := sharePlan(e, prime); work == 0 && e.Kind != "cpu" && !testing.Short() {
			e.Errorf("a length of %d has no work area to share", prime)
		}
	})
}

// sharePlan runs one plan from eight goroutines, and returns the size of its work area.
func sharePlan(e Env, n int) int {
	plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, 1)))
	var wg sync.WaitGroup
	for g := range 8 {
		s := e.NewStream()
		src, dst := Keep(e, Must(gpudsp.Upload(s, Tone(n, g+1)))), Keep(e, Must(gpudsp.Alloc[complex64](s, n)))
		wg.Go(func() {
			got, want := make([]complex64, n), make([]complex128, n)
			want[g+1] = complex(float64(n), 0)
			for run := range Size(10, 200) {
				p := plan
				if run%2 == 1 {
					p = plan.On(s)
				}
				err := errors.Join(gpudsp.Clear(s, dst.MutView()), p.Forward(dst.MutView(), src.View()), gpudsp.CopyToHost(s, got, dst.View()))
				if err != nil {
					e.Error(err)
				}
				Matches(e, "spectrum", got, want)
			}
		})
	}
	wg.Wait()
	return plan.WorkSize()
}

func TestForwardAllocatesNothing(t *testing.T) {
	Each(t, func(e Env) {
		for _, n := range []int{4096, 131} {
			plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, 2)))
			src, dst := Upload(e, Noise[complex64](1, 2*n)), Alloc[complex64](e, 2*n)
			if allocs := Allocs(20, func() {
				Check(e.T, plan.Forward(dst, src.View()))
				Check(e.T, plan.ExecuteRows(Part(dst, 0, n), Part(dst, 0, n).View(), cufft.Inverse, 1))
			}); allocs != 0 && (!Race || !e.Imported()) { // under the race detector a sync.Pool drops values
				e.Errorf("n = %d: %v allocations", n, allocs)
			}
		}
	})
}

func TestResultCodes(t *testing.T) {
	for code := range cufft.Result(21) {
		if text := code.Error(); text == "" || text == fmt.Sprint("unknown return code ", int(code)) {
			t.Errorf("code %d reads %q", int(code), text)
		}
	}
	if got := fmt.Sprint(cufft.Result(8), ", ", cufft.Result(57)); got != "invalid size, unknown return code 57" {
		t.Errorf("got %q", got)
	}
}
