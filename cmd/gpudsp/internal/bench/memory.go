package bench

import (
	"context"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// uploadChunk is the number of samples that the host makes at a time.
const uploadChunk = 1 << 20

// memory is the buffers that a device's jobs share. Each uses their start.
type memory struct {
	s        *gpudsp.Stream
	src, dst *gpudsp.DeviceSlice[complex64]
	frames   *gpudsp.DeviceSlice[[2]int8]
}

// newMemory makes room for the largest of the jobs, and uploads the complex input.
func newMemory(ctx context.Context, s *gpudsp.Stream, jobs []job) (*memory, error) {
	samples, iqSamples := 1, 1
	for _, j := range jobs {
		if samples = max(samples, j.samples()); j.op == PSD {
			iqSamples = max(iqSamples, j.samples())
		}
	}
	m := &memory{s: s}
	var err error
	if m.src, err = gpudsp.Alloc[complex64](s, samples); err == nil {
		m.dst, err = gpudsp.Alloc[complex64](s, samples)
	}
	if err == nil {
		m.frames, err = gpudsp.Alloc[[2]int8](s, iqSamples)
	}
	chunk := make([]complex64, min(samples, uploadChunk))
	for at := 0; at < samples && err == nil; at += len(chunk) {
		err = errs.First(uploadAt(s, m.src, at, noise(chunk[:min(len(chunk), samples-at)], at)), ctx.Err())
	}
	if err != nil {
		return nil, errs.First(err, m.Close())
	}
	return m, nil
}

func (m *memory) Close() error { return errs.First(m.src.Close(), m.dst.Close(), m.frames.Close()) }

func uploadAt[T gpudsp.Element](s *gpudsp.Stream, b *gpudsp.DeviceSlice[T], at int, x []T) error {
	dst, err := b.MutView().Slice(at, at+len(x))
	if err != nil {
		return err
	}
	return gpudsp.CopyToDevice(s, dst, x)
}

// operands are the parts of a memory that one job uses.
type operands struct {
	job
	s      *gpudsp.Stream
	src    gpudsp.View[complex64]
	dst    gpudsp.MutView[complex64]
	frames gpudsp.View[[2]int8]    // of a power spectrum
	power  gpudsp.MutView[float32] // its result, at the start of dst
}

func (m *memory) operands(j job) (*operands, error) {
	src, srcErr := m.src.View().Slice(0, j.samples())
	dst, dstErr := m.dst.MutView().Slice(0, j.samples())
	o := &operands{job: j, s: m.s, src: src, dst: dst}
	if err := errs.First(srcErr, dstErr); err != nil || j.op != PSD {
		return o, err
	}
	floats, err := gpudsp.ReinterpretMut[float32](dst)
	if err == nil {
		o.power, err = floats.Slice(0, j.n)
	}
	if err == nil {
		o.frames, err = m.frames.View().Slice(0, j.samples())
	}
	if err != nil {
		return nil, err
	}
	return o, m.writeFrames(j)
}

// writeFrames uploads the frames that differ, and repeats them on the device.
func (m *memory) writeFrames(j job) error {
	last := j.batch - 1
	for row := range min(framePeriod, last) {
		if err := uploadAt(m.s, m.frames, row*j.n, frame(j, row)); err != nil {
			return err
		}
	}
	for done := framePeriod; done < last; done *= 2 {
		size := min(done, last-done) * j.n
		src, srcErr := m.frames.View().Slice(0, size)
		dst, dstErr := m.frames.MutView().Slice(done*j.n, done*j.n+size)
		if err := errs.First(srcErr, dstErr, gpudsp.Copy(m.s, dst, src)); err != nil {
			return err
		}
	}
	return uploadAt(m.s, m.frames, last*j.n, frame(j, last))
}

func (o *operands) copy() error  { return gpudsp.Copy(o.s, o.dst, o.src) }
func (o *operands) erase() error { return gpudsp.Clear(o.s, o.dst) }

// read downloads a row of the result.
func (o *operands) read(row int) ([]complex64, error) {
	if o.op == PSD {
		powers, err := gpudsp.Download(o.s, o.power.View())
		bins := make([]complex64, len(powers))
		for k, p := range powers {
			bins[k] = complex(p, 0)
		}
		return bins, err
	}
	v, err := o.dst.View().Slice(row*o.n, (row+1)*o.n)
	if err != nil {
		return nil, err
	}
	return gpudsp.Download(o.s, v)
}
