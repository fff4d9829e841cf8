package core

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/backend"
	"github.com/gpudsp/gpudsp/internal/errs"
)

const deviceVariable = "GPUDSP_DEVICE"

// Open opens a device by the names that gpudsp.Open documents.
func Open(name string) (*Device, error) {
	if name == "" {
		name = cmp.Or(strings.TrimSpace(os.Getenv(deviceVariable)), "auto")
		d, err := Open(name)
		if errors.Is(err, ErrInvalid) {
			err = errors.WithMessage(err, deviceVariable)
		}
		return d, err
	}
	kind, number, numbered := strings.Cut(strings.ToLower(strings.TrimSpace(name)), ":")
	ordinal, numberErr := strconv.ParseUint(number, 10, 31)
	switch {
	case kind == "cpu" && !numbered:
		return openSource(backend.CPU{}, nil)
	case kind == "auto" && !numbered:
		return openBest()
	case kind == "cuda" && (!numbered || numberErr == nil):
		return openGPU(int(ordinal))
	}
	return nil, Invalidf("unknown device %q: want cpu, cuda, cuda:N or auto", name)
}

func openGPU(ordinal int) (*Device, error) {
	platform, err := backend.LoadPlatform()
	if err != nil {
		return nil, err
	}
	gpus := platform.GPUs()
	if ordinal >= len(gpus) {
		return nil, errs.Errorf(backend.ErrNoDevice, "there is no cuda:%d: the last GPU is cuda:%d", ordinal, len(gpus)-1)
	}
	return openSource(gpus[ordinal], nil)
}

// openBest moves to the CPU for what is absent, and never for what is broken.
func openBest() (*Device, error) {
	platform, err := backend.LoadPlatform()
	if err == nil {
		_, err = platform.LoadFFT()
	}
	switch {
	case err == nil:
		return openSource(platform.GPUs()[0], nil)
	case errors.Is(err, backend.ErrNoDevice), errors.Is(err, driver.ErrNotFound):
		return openSource(backend.CPU{}, err)
	}
	return nil, err
}

// List describes the CPU and then each GPU.
func List() ([]backend.Info, error) {
	sources := []backend.Source{backend.CPU{}}
	platform, err := backend.LoadPlatform()
	if err == nil {
		sources = append(sources, platform.GPUs()...)
	} else if !errors.Is(err, backend.ErrNoDevice) {
		return nil, err
	}
	infos := make([]backend.Info, len(sources))
	for i, source := range sources {
		if infos[i], err = source.Info(); err != nil {
			return nil, err
		}
	}
	return infos, nil
}
