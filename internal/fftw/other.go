//go:build !((darwin || (linux && cgo)) && (amd64 || arm64))

package fftw

import "github.com/gpudsp/gpudsp/internal/errs"

func load([]files) (*Library, error) {
	return nil, errs.Errorf(ErrNotFound, "FFTW needs a program built for macOS, or with cgo for Linux, on amd64 or arm64")
}
