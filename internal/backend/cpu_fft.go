package backend

import (
	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/cpufft"
)

// cpuFFT keeps its own scratch memory, and so asks for no work area.
type cpuFFT struct {
	run       func(dst, src []byte, rows, sign int)
	batch     int
	footprint int64
}

func (cpuDevice) NewFFT(spec FFTSpec) (FFT, error) {
	f := &cpuFFT{batch: spec.In[0].N, footprint: cpufft.Footprint(spec.shape(), spec.In[0].N)}
	if err := host.reserve(f.footprint); err != nil {
		return nil, errors.WithMessage(err, "work area")
	}
	if spec.Double {
		f.run = cpuTransform[float64, complex128](spec)
	} else {
		f.run = cpuTransform[float32, complex64](spec)
	}
	return f, nil
}

func cpuTransform[R cpufft.Real, C cpufft.Complex](spec FFTSpec) func(dst, src []byte, rows, sign int) {
	switch spec.Kind {
	case RealToComplex:
		p := cpufft.NewReal[R, C](spec.In, spec.Out)
		return func(dst, src []byte, rows, _ int) { p.Forward(Elements[C](dst), Elements[R](src), rows) }
	case ComplexToReal:
		p := cpufft.NewReal[R, C](spec.Out, spec.In)
		return func(dst, src []byte, rows, _ int) { p.Inverse(Elements[R](dst), Elements[C](src), rows) }
	default:
		p := cpufft.New[C](spec.In, spec.Out)
		return func(dst, src []byte, rows, sign int) { p.Execute(Elements[C](dst), Elements[C](src), rows, sign) }
	}
}

func (*cpuFFT) Prepare(int) (int, error) { return 0, nil }

func (f *cpuFFT) MaxRows() int { return f.batch }

func (f *cpuFFT) Run(_ Queue, a *Args) error {
	f.run(a.Dst[0].Host, a.Src[0].Host, a.Rows, a.Sign)
	return nil
}

func (f *cpuFFT) Close() error {
	f.run = nil
	host.release(f.footprint)
	return nil
}
