package cufft_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/iq"
)

// This is TestMoreThan2To31Elements at a size that any device holds.
func TestScaledInverseUndoesForward(t *testing.T) {
	Computing(t, func(e Env) {
		const n, batch = 4096, 9
		in := Noise[complex64](1, n*batch)
		plan, all := Keep(e, Must(cufft.NewC2CBatch(e.Stream, n, batch, cufft.WithScale(1, 1.0/n)))), Upload(e, in)
		Check(e, plan.Forward(all, all.View()))
		Matches(e, "last spectrum", Download(e, all)[n*(batch-1):], DFT(in[n*(batch-1):], -1))
		Check(e, plan.Inverse(all, all.View()))
		got := Download(e, all)
		for lo := 0; lo < len(in); lo += n {
			Matches(e, fmt.Sprint("row ", lo/n), got[lo:lo+n], Widen(in[lo:lo+n]))
		}
	})
}

func TestDeviceConvertsEveryByteAsAReaderDoes(t *testing.T) {
	Computing(t, func(e Env) {
		var stored []byte
		for i := range 256 {
			stored = append(stored, byte(i), byte(255-i))
		}
		for centre, opts := range map[float64][]iq.Option{127.5: nil, 127.4: {iq.WithCentre(127.4)}, 128: {iq.WithCentre(128)}} {
			opts = append(opts, iq.WithFormat(Must(iq.ParseFormat("cu8"))), iq.WithRate(1))
			floats, ints := Must(iq.NewReader(bytes.NewReader(stored), opts...)), Must(iq.NewReader(bytes.NewReader(stored), opts...))
			want, pairs := make([]complex64, 256), make([][2]uint8, 256)
			Check(e, errors.Join(Err(floats.Read(want)), Err(iq.ReadInts(ints, pairs))))
			if ints.Centre() != centre {
				e.Errorf("the centre is %v, want %v", ints.Centre(), centre)
			}

			dst := Alloc[complex64](e, 256)
			convert := Keep(e, Must(cufft.NewConverter[complex64, [2]uint8](e.Stream, rowsOf(256, 1), cufft.WithCentre(centre), cufft.WithScale(ints.Scale(), 1))))
			Check(e, convert.Execute(dst, Upload(e, pairs).View()))
			// A device holds the centre in single precision, which 127.4 does not fit.
			slack := float32(ints.Scale() * (float64(float32(centre)) - centre))
			if slack != 0 {
				slack = max(slack, -slack) + 1.0/(1<<24)
			}
			agree := func(a, b complex64) bool { return max(real(a-b), -real(a-b), imag(a-b), -imag(a-b)) <= slack }
			if got := Download(e, dst); !slices.EqualFunc(got, want, agree) {
				e.Errorf("centre %v: got %v, want %v", centre, got, want)
			}
		}
	})
}
