//go:build !(cgo && linux)

package monitor

import (
	"errors"

	"github.com/gpudsp/gpudsp/internal/errs"
)

func openSensors(string) (sensors, error) {
	return nil, errs.Errorf(errors.ErrUnsupported, "NVML needs cgo and Linux")
}
