//go:build !(cgo && linux)

package monitor

import (
	"errors"

	"github.com/gpudsp/gpudsp/internal/backend"
)

func openSensors(string) (sensors, error) {
	return nil, backend.Errorf(errors.ErrUnsupported, "NVML needs cgo and Linux")
}
