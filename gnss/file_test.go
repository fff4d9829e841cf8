package gnss_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/iq"
)

// sameFinding allows only for the rounding of sums that are taken in any order.
func sameFinding(a, b gnss.Satellite) bool {
	return a.PRN == b.PRN && a.Detected == b.Detected && a.Delay == b.Delay && a.OnEdge == b.OnEdge &&
		max(math.Abs(a.Doppler-b.Doppler), math.Abs(a.FineDelay-b.FineDelay), math.Abs(a.CN0-b.CN0), math.Abs(a.PeakToMean-b.PeakToMean)) < 0.01
}

func TestFileWithNaNLeavesNoTrace(t *testing.T) {
	good := sceneSamples(oneSatellite, 10000)
	bad := slices.Clone(good)
	bad[100] = complex(float32(math.NaN()), 0)
	dir := t.TempDir()
	for name, x := range map[string][]complex64{"good.cf32": good, "bad.cf32": bad} {
		Check(t, os.WriteFile(filepath.Join(dir, name), Must(binary.Append(nil, binary.LittleEndian, x)), 0o600))
	}
	Computing(t, func(e Env) {
		a, samples := acquirer[complex64](e, oneSatellite.Signal, oneSatellite.Rate), make([]complex64, len(good))
		acquire := func(name string) (*gnss.Result, error) {
			Must(Keep(e, Must(iq.Open(filepath.Join(dir, name), iq.WithRate(oneSatellite.Rate)))).Read(samples))
			return a.Acquire(e.Context(), samples)
		}
		before := Must(acquire("good.cf32"))
		findsScene(e, "at first", before, oneSatellite, tolerance{15, 0.4, 1.5})
		Refused(e, Err(acquire("bad.cf32")), gpudsp.ErrInvalid, "sample 100 is NaN")
		if after := Must(acquire("good.cf32")); !slices.EqualFunc(after.Satellites, before.Satellites, sameFinding) {
			e.Errorf("got %+v, and at first %+v", after.Satellites, before.Satellites)
		}
	})
}
