package cuda

import (
	"math/bits"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/route"
)

const (
	// Without a limit from the caller, a work area may take half of the free
	// memory, within these bounds. Larger pieces of a batch are no faster.
	minWorkLimit, maxWorkLimit = 16 << 20, 2 << 30
	// exactPlans bounds the cuFFT plans made for particular numbers of rows.
	// Past it, rows run in powers of two.
	exactPlans = 8
)

// libraryFFT runs a batch through cuFFT. A cuFFT plan has a fixed batch, so there
// is one for each number of rows that runs in one piece. They share a work
// area, and all last until Close, since queued work and graphs point into them.
type libraryFFT struct {
	dev   *Device
	lib   driver.FFT
	spec  route.FFTSpec
	plans []*vendorPlan // the largest first
}

type vendorPlan struct {
	handle driver.CufftHandle
	rows   int
	work   int
	// What the handle was last given.
	stream driver.CUstream
	area   driver.CUdeviceptr
}

func (c *Device) newFFT(spec route.FFTSpec) (route.FFT, error) {
	lib, err := c.fft()
	if err != nil {
		return nil, err
	}
	f := &libraryFFT{dev: c, lib: lib.With(c.ctx), spec: spec}
	if size := f.transformBytes(); size > c.Info.TotalMemory {
		return nil, errors.WithMessage(c.shortOf(int(size)), "one transform")
	}
	for rows := rowsInOnePlan(spec.Shape(), spec.In[0].N, spec.Kind != op.ComplexToComplex); ; {
		p, err := f.plan(rows)
		if err != nil {
			return nil, err
		}
		limit, err := f.workLimit(p.work)
		if err == nil && (p.work <= limit || rows == 1) {
			f.plans = append(f.plans, p)
			return f, nil
		}
		if err := errs.First(err, f.destroy(p)); err != nil {
			return nil, err
		}
		// An even count keeps each piece of a real array aligned.
		rows = max(1, min(rows-1, int(float64(rows)*float64(limit)/float64(p.work)))&^1)
	}
}

func (f *libraryFFT) workLimit(need int) (int, error) {
	if f.spec.WorkLimit > 0 {
		return f.spec.WorkLimit, nil
	}
	if need <= minWorkLimit {
		return minWorkLimit, nil
	}
	free, idle, err := f.dev.Memory()
	return int(max(minWorkLimit, min((free+idle)/2, maxWorkLimit))), err
}

// check is Check for cuFFT, which reports a dead context as a failure of its
// own. Asking the driver brings the cause to light.
func (f *libraryFFT) check(err error) error {
	if err != nil {
		_ = f.dev.Check(f.dev.Driver.StreamQuery(0)) // remembered if it is a fault
	}
	return f.dev.Check(err)
}

func (f *libraryFFT) vendorType() driver.CufftType {
	types := [3]driver.CufftType{driver.CUFFT_C2C, driver.CUFFT_R2C, driver.CUFFT_C2R}
	if f.spec.Double {
		types = [3]driver.CufftType{driver.CUFFT_Z2Z, driver.CUFFT_D2Z, driver.CUFFT_Z2D}
	}
	return types[f.spec.Kind]
}

// advanced returns a in the terms of cuFFT's advanced data layout.
func advanced(a layout.Array) (embed []int64, stride, dist int64) {
	embed = []int64{int64(a[1].N)}
	for i := 2; i < len(a); i++ {
		embed = append(embed, int64(a[i-1].Stride/a[i].Stride))
	}
	return embed, int64(a[len(a)-1].Stride), int64(a[0].Stride)
}

func (f *libraryFFT) plan(rows int) (*vendorPlan, error) {
	var shape []int64
	for _, n := range f.spec.Shape() {
		shape = append(shape, int64(n))
	}
	// The embeds are always given: without them cuFFT ignores the strides.
	inEmbed, inStride, inDist := advanced(f.spec.In)
	outEmbed, outStride, outDist := advanced(f.spec.Out)
	defer f.dev.takeTurn()()
	p := &vendorPlan{rows: rows}
	if err := f.lib.Create(&p.handle); err != nil {
		return nil, f.check(err)
	}
	var work uint64
	err := f.lib.SetAutoAllocation(p.handle, 0)
	if err == nil {
		err = f.lib.MakePlanMany64(p.handle, int32(len(shape)), &shape[0], &inEmbed[0], inStride, inDist,
			&outEmbed[0], outStride, outDist, f.vendorType(), int64(rows), &work)
	}
	if err != nil {
		return nil, errs.First(f.explain(f.check(err)), f.lib.Destroy(p.handle))
	}
	// cuFFT returns while its tables are still on their way, in the default stream. Ours
	// do not wait for that one, so on a busy GPU a transform could overtake them.
	if err := f.dev.waitFor(func() error { return f.dev.Driver.StreamSynchronize(0) }); err != nil {
		return nil, errs.First(err, f.lib.Destroy(p.handle))
	}
	p.work = int(work)
	return p, nil
}

// explain adds sizes to a failure to plan that memory may have caused. cuFFT
// allocates tables of its own while it plans, and when that fails it gives no
// size, and at times no better reason than an internal error.
func (f *libraryFFT) explain(err error) error {
	if !errors.Is(err, device.ErrOutOfMemory) && !errors.Is(err, driver.CUFFT_INTERNAL_ERROR) {
		return err
	}
	free, _, memErr := f.dev.Memory()
	need := f.estimateWork()
	if memErr != nil || !errors.Is(err, device.ErrOutOfMemory) && 2*need < free {
		return err
	}
	return errs.Errorf(device.ErrOutOfMemory, "out of memory: one transform needs a work area of about %d bytes and tables beside it, %s has %d free: %w",
		need, f.dev.Info.Name, free, err)
}

// transformBytes returns the size of one transform's data.
func (f *libraryFFT) transformBytes() int64 {
	in, out := f.spec.ElementSizes()
	size := int64(min(in, out))
	for _, n := range f.spec.Shape() {
		size *= int64(n)
	}
	return size
}

// estimateWork returns about the work area of one transform. A length with a
// large prime factor runs as a convolution, of at least twice that length.
func (f *libraryFFT) estimateWork() int64 {
	for _, n := range f.spec.Shape() {
		if _, rest := codelet.SmallPrimes(n, 127); rest > 1 {
			return 4 * f.transformBytes() // two arrays of twice the length
		}
	}
	return f.transformBytes()
}

// piece returns the plan that runs next when this many rows are left. If it
// has not been made, it returns nil and the rows that it should have.
func (f *libraryFFT) piece(left int) (*vendorPlan, int) {
	if p := f.find(left); p != nil || len(f.plans) < exactPlans {
		return p, left
	}
	rows := 1 << (bits.Len(uint(left)) - 1)
	return f.find(rows), rows
}

func (f *libraryFFT) find(rows int) *vendorPlan {
	for _, p := range f.plans {
		if p.rows == rows {
			return p
		}
	}
	return nil
}

func (f *libraryFFT) MaxRows() int { return f.plans[0].rows }

func (f *libraryFFT) Prepare(rows int) (work int, err error) {
	for left := rows; left > 0; {
		p, n := f.piece(left)
		if p == nil {
			if p, err = f.plan(n); err != nil {
				return 0, err
			}
			f.plans = append(f.plans, p)
		}
		work, left = max(work, p.work), left-n
	}
	return work, nil
}

func (f *libraryFFT) Run(q device.Queue, dst, src, work device.Mem, rows, sign int) error {
	inSize, outSize := f.spec.ElementSizes()
	for done := 0; done < rows; {
		p, n := f.piece(rows - done)
		in := devicePointer(src) + driver.CUdeviceptr(done*f.spec.In[0].Stride*inSize)
		out := devicePointer(dst) + driver.CUdeviceptr(done*f.spec.Out[0].Stride*outSize)
		err := f.attach(p, Stream(q), devicePointer(work))
		if err == nil {
			err = f.run(p.handle, in, out, int32(sign))
		}
		if err != nil {
			return f.check(err)
		}
		done += n
	}
	return nil
}

// attach gives p its stream and work area, where they have changed.
func (f *libraryFFT) attach(p *vendorPlan, stream driver.CUstream, area driver.CUdeviceptr) error {
	if p.stream != stream {
		if err := f.lib.SetStream(p.handle, stream); err != nil {
			return err
		}
		p.stream = stream
	}
	if p.work > 0 && p.area != area {
		if err := f.lib.SetWorkArea(p.handle, area); err != nil {
			return err
		}
		p.area = area
	}
	return nil
}

func (f *libraryFFT) run(plan driver.CufftHandle, in, out driver.CUdeviceptr, sign int32) error {
	switch f.vendorType() {
	case driver.CUFFT_C2C:
		return f.lib.ExecC2C(plan, in, out, sign)
	case driver.CUFFT_Z2Z:
		return f.lib.ExecZ2Z(plan, in, out, sign)
	case driver.CUFFT_R2C:
		return f.lib.ExecR2C(plan, in, out)
	case driver.CUFFT_D2Z:
		return f.lib.ExecD2Z(plan, in, out)
	case driver.CUFFT_C2R:
		return f.lib.ExecC2R(plan, in, out)
	default:
		return f.lib.ExecZ2D(plan, in, out)
	}
}

func (f *libraryFFT) destroy(plans ...*vendorPlan) (err error) {
	defer f.dev.takeTurn()()
	for _, p := range plans {
		err = errs.First(err, f.lib.Destroy(p.handle))
	}
	return f.check(err)
}

func (f *libraryFFT) Close() error { return f.destroy(f.plans...) }
