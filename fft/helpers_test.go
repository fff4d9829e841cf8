package fft

import (
	"os"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// tiny makes short inputs take every path.
var tiny = tuning{chunkBytes: 2048, mappedBytes: 512, rowBudget: 16 << 10, lanes: 4, directLanes: 3}

func withTuning(t tuning) Option { return func(c *config) { c.tuning = t } }

type shape struct {
	name       string
	nfft, rows int
}

// With the tiny tuning, and in either precision, each takes a different path.
var (
	small    = shape{"small", 8, 3}
	chunked  = shape{"short last chunk", 17, 100}
	longRows = shape{"long rows", 600, 5}
	paths    = []shape{small, chunked, longRows}
)

func (s shape) len() int { return s.nfft * s.rows }

func newTiny[T cufft.Complex](e Env, opts ...Option) *Engine[T] {
	return Keep(e, Must(NewEngine[T](e.Device, append([]Option{withTuning(tiny)}, opts...)...)))
}

// rowDFTs returns the transform of each row of x.
func rowDFTs[T cufft.Complex](x []T, nfft int, dir cufft.Direction) (y []complex128) {
	for lo := 0; lo < len(x); lo += nfft {
		y = append(y, DFT(x[lo:lo+nfft], int(dir))...)
	}
	return y
}

// checkForward transforms noise between plain slices, and checks the result.
// Any goroutine may call it.
func checkForward(tb testing.TB, engine *Engine[complex64], s shape, seed uint64) {
	tb.Helper()
	src, dst := Noise[complex64](seed, s.len()), make([]complex64, s.len())
	if err := engine.Forward(dst, src, s.nfft); err != nil {
		tb.Errorf("%s: %+v", s.name, err)
		return
	}
	Matches(tb, s.name, dst, rowDFTs(src, s.nfft, cufft.Forward))
}

// allocated returns the bytes in the device's buffers and work areas.
func allocated(d *gpudsp.Device) int64 { return Must(d.Memory()).Allocated }
