package cufft

import (
	"sync"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/backend"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// transform is a plan without its element type and its stream.
type transform struct {
	in, out side
	inPlace bool // whether the two sides match
	res     *core.Resource

	mu   sync.Mutex
	fft  backend.FFT
	work *core.Resource // nil if none is needed
}

func newTransform(s *core.Stream, l Layout, double bool, opts []Option) (*transform, error) {
	if _, err := configure(opts); err != nil {
		return nil, err
	}
	batch, err := l.check()
	if err != nil {
		return nil, err
	}
	t := new(transform)
	if t.in, err = l.In.place("In", l.Shape, batch); err != nil {
		return nil, err
	}
	if t.out, err = l.Out.place("Out", l.Shape, batch); err != nil {
		return nil, err
	}
	if err := errs.First(t.out.writable("Out"), s.Live()); err != nil {
		return nil, err
	}
	t.inPlace = t.in.array.SameAs(t.out.array)
	spec := backend.FFTSpec{Double: double, In: t.in.array, Out: t.out.array}
	t.res, err = s.Device().NewResource("plan", func(d backend.Device) (core.Parts, error) {
		fft, err := d.NewFFT(spec)
		if err != nil {
			return core.Parts{}, err
		}
		t.fft = fft
		return core.Parts{Mem: core.Token, Release: fft.Close}, nil
	})
	if err != nil {
		return nil, err
	}
	if err := t.prepare(s, batch); err != nil {
		return nil, errs.First(err, t.close())
	}
	return t, nil
}

func (t *transform) prepare(s *core.Stream, rows int) error {
	var need int
	err := t.res.Grow(func() (err error) {
		need, err = t.fft.Prepare(rows)
		return err
	})
	if err != nil || need <= t.work.Use(core.Write, 1).Size() {
		return err
	}
	work, err := s.Scratch(need)
	if err != nil {
		return errors.WithMessage(err, "work area")
	}
	old := t.work
	t.work = work
	return old.Close()
}

func (t *transform) batch() int {
	if t == nil {
		return 0
	}
	return t.in.array[0].N
}

func (t *transform) inputLen() int {
	if t == nil {
		return 0
	}
	return t.in.len
}

func (t *transform) outputLen() int {
	if t == nil {
		return 0
	}
	return t.out.len
}

func (t *transform) check(dst, src core.Use, dir Direction, rows int) error {
	if dir != Forward && dir != Inverse {
		return core.Invalidf("the direction must be Forward or Inverse")
	}
	if rows < 1 || rows > t.batch() {
		return badNumber("rows is %d, and must be 1 to %d", rows, t.batch())
	}
	if need := t.out.lenOf(rows); dst.Size() != need*max(1, dst.Elem()) {
		return errors.WithStack(&gpudsp.LengthError{Arg: "dst", Got: dst.Size() / max(1, dst.Elem()), Need: need})
	}
	if need := t.in.lenOf(rows); src.Size() != need*max(1, src.Elem()) {
		return errors.WithStack(&gpudsp.LengthError{Arg: "src", Got: src.Size() / max(1, src.Elem()), Need: need})
	}
	if dst.Overlaps(src) && (!t.inPlace || !dst.SameStart(src)) {
		return errs.Errorf(gpudsp.ErrOverlap, "dst overlaps src, and they are not the same memory with the same layout")
	}
	return nil
}

func (t *transform) run(s *core.Stream, dst, src core.Use, dir Direction, rows int) error {
	uses := append(make([]core.Use, 0, 4), t.res.Use(core.Write, 1), dst, src)
	if err := t.check(dst, src, dir, rows); err != nil {
		return s.Refuse(err, uses...)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if rows != t.batch() {
		if err := errs.First(s.Refuse(nil, uses...), t.prepare(s, rows)); err != nil {
			return err
		}
	}
	if t.work != nil {
		uses = append(uses, t.work.Use(core.Write, 1))
	}
	return s.Do(func(l core.Lease) error {
		var work backend.Mem
		if t.work != nil {
			work = l.Mem(3)
		}
		return t.fft.Execute(l.Queue(), l.Mem(1), l.Mem(2), work, rows, int(dir))
	}, uses...)
}

func (t *transform) close() error {
	if t == nil {
		return nil
	}
	err := t.res.Close()
	t.mu.Lock()
	defer t.mu.Unlock()
	return errs.First(err, t.work.Close())
}
