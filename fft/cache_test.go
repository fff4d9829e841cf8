package fft

import (
	"slices"
	"testing"

	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// roomForTwo is a limit that holds two plans for short rows, and not three.
var roomForTwo = estimateTables[complex64](16) * 5 / 2

func wantCached(tb testing.TB, engine *Engine[complex64], want ...int) {
	tb.Helper()
	var size int64
	var got []int
	for k, p := range engine.plans.byKey {
		if size, got = size+int64(p.sized.WorkSize()), append(got, k.nfft); !engine.onHost {
			size += estimateTables[complex64](k.nfft)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) || engine.CacheSize() != size {
		tb.Errorf("the cache holds %v in %d bytes, want %v in %d", got, engine.CacheSize(), want, size)
	}
}

func use(tb testing.TB, engine *Engine[complex64], lengths ...int) {
	tb.Helper()
	for _, nfft := range lengths {
		checkForward(tb, engine, shape{"one whole batch", nfft, max(1, tiny.chunkBytes/8/nfft)}, 1)
	}
}

func TestCacheEvictsTheLeastRecentlyUsed(t *testing.T) {
	Queuing(t, func(e Env) {
		engine := newTiny[complex64](e, WithCacheLimit(roomForTwo))
		use(e, engine, 4, 8)
		kept := engine.plans.byKey[planKey{nfft: 4}].plan
		use(e, engine, 4, 16)
		wantCached(e, engine, 4, 16)
		if engine.plans.byKey[planKey{nfft: 4}].plan != kept {
			e.Error("a cached plan was made again")
		}
		use(e, engine, 1<<16) // can never fit
		wantCached(e, engine, 4, 16)
		use(e, engine, 8)
		wantCached(e, engine, 8, 16)
	})
}

func TestCacheKeepsPlansInUse(t *testing.T) {
	Queuing(t, func(e Env) {
		engine := newTiny[complex64](e, WithCacheLimit(roomForTwo))
		use(e, engine, 4)
		held := engine.plans.hold(planKey{nfft: 4})
		use(e, engine, 8, 16, 32)
		wantCached(e, engine, 4, 32)
		Check(e, engine.ClearCache())
		use(e, engine, 4)
		wantCached(e, engine, 4)
		Check(e, engine.plans.letGo(held))
		wantCached(e, engine)
	})
}

func TestClearingFreesWorkAreas(t *testing.T) {
	Each(t, func(e Env) {
		nfft := Size(1021, 8209) // a prime, which needs a work area on a GPU
		before := allocated(e.Device)
		engine, uncached := newTiny[complex64](e), newTiny[complex64](e, WithCacheLimit(0))
		use(e, engine, nfft)
		use(e, uncached, nfft)
		wantCached(e, engine, nfft)
		wantCached(e, uncached)
		if held := allocated(e.Device) - before; engine.CacheSize() <= held {
			e.Errorf("the cache counts %d bytes, and its work areas alone take %d", engine.CacheSize(), held)
		}
		Check(e, engine.ClearCache())
		wantCached(e, engine)
		if left := allocated(e.Device) - before; left > 0 {
			e.Errorf("%d bytes are left", left)
		}
		use(e, engine, nfft)
	})
}

func TestEstimateTables(t *testing.T) {
	const allowance = 256 << 10
	for nfft, points := range map[int]int64{1: 1, 1024: 1024, 127 * 8: 127 * 8, 131: 131 + 2*512, 2 * 1021: 2*1021 + 2*4096} {
		if got, want := estimateTables[complex128](nfft), allowance+16*points; got != want {
			t.Errorf("length %d: got %d bytes, want %d", nfft, got, want)
		}
	}
}
