package cufft_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func BenchmarkForward(b *testing.B) {
	_, s := Open(b, Default)
	const n = 4096
	for _, c := range []struct{ batch, reps int }{{4096, Size(1, 50)}, {1, Size(20, 2000)}} {
		b.Run(fmt.Sprintf("%dx%d", n, c.batch), func(b *testing.B) {
			in := Noise[complex64](1, n*c.batch)
			src, dst := Keep(b, Must(gpudsp.Upload(s, in))).View(), Keep(b, Must(gpudsp.Alloc[complex64](s, len(in)))).MutView()
			plan := Keep(b, Must(cufft.NewC2CBatch(s, n, c.batch)))
			each := Measure(b, c.reps, func() error { return plan.Forward(dst, src) }, s)
			b.ReportMetric(float64(each)/float64(c.batch), "ns/transform")
			last := len(in) - n
			Matches(b, "last row", Must(gpudsp.Download(s, dst.View()))[last:], DFT(in[last:], -1))
		})
	}
}

// One stream fills a half of a buffer while another makes a spectrogram of the
// other half.
// The transform is repeated until it takes about as long as the upload, which is
// where taking turns would cost the most: a ratio of 2.
func BenchmarkDoubleBuffer(b *testing.B) {
	d, upload := Open(b, Default)
	work := Must(d.NewStream())
	n, batch, overlap := 4096, Size(16, 2048), 8
	in := Noise[complex64](1, 2*n*batch)
	size := len(in) / 2
	pinned := Keep(b, Must(gpudsp.AllocPinned[complex64](d, len(in))))
	Check(b, pinned.Write(0, len(in), func(x []complex64) error { copy(x, in); return nil }))
	plan := Keep(b, Must(cufft.NewC2CBatchWithIdist(work, n, overlap*(batch-1)+1, n/overlap)))
	ring, dst := Keep(b, Must(gpudsp.Upload(upload, in))).MutView(), Keep(b, Must(gpudsp.Alloc[complex64](work, plan.OutputLen()))).MutView()
	half := func(v gpudsp.MutView[complex64], i int) gpudsp.MutView[complex64] { return Part(v, i*size, (i+1)*size) }

	for name, fill := range map[string]func(int) error{
		"pinned": func(i int) error { return gpudsp.Copy(upload, half(ring, i), half(pinned.MutView(), i).View()) },
		"slices": func(i int) error { return gpudsp.CopyToDevice(upload, half(ring, i), in[i*size:][:size]) },
	} {
		b.Run(name, func(b *testing.B) {
			repeats := 1
			transform := func(i int) (err error) {
				for range repeats {
					err = errors.Join(err, plan.Forward(dst, half(ring, i).View()))
				}
				return err
			}
			uploads := Median(b, 10, func() error { return errors.Join(fill(0), fill(1)) }, upload)
			transforms := func() error { return errors.Join(transform(0), transform(1)) }
			repeats = max(1, int(uploads/Median(b, 10, transforms, work)))
			ffts := Median(b, 10, transforms, work)

			Check(b, gpudsp.Clear(upload, ring))
			both := Measure(b, 20, func() error { return errors.Join(fill(0), transform(0), fill(1), transform(1)) }, upload, work)
			b.ReportMetric(float64(uploads), "upload-ns")
			b.ReportMetric(float64(ffts), "fft-ns")
			b.ReportMetric(float64(both)/float64(max(uploads, ffts)), "of-longer")
			Matches(b, "last row", Must(gpudsp.Download(work, Part(dst, dst.Len()-n, dst.Len()).View())), DFT(in[len(in)-n:], -1))
		})
	}
}
