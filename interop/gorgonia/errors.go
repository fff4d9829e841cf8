package gorgonia

import (
	stderrors "errors"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
)

func errNeedsGPU() error { return errors.Wrap(stderrors.ErrUnsupported, "this needs a CUDA device") }

func errNoWork() error { return errors.Wrap(gpudsp.ErrInvalid, "the function is nil") }

// failed names the operation in err, unless that is nil.
func failed(operation string, err error) error {
	return errors.WithMessage(err, "gorgonia: "+operation)
}
