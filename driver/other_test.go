//go:build !(cgo && linux && (amd64 || arm64))

package driver

import (
	"errors"
	"strings"
	"testing"
)

func TestLoadExplainsTheBuild(t *testing.T) {
	_, cudaErr := LoadCUDA(nil)
	_, fftErr := LoadFFT(CUDA{}, nil)
	_, nvrtcErr := LoadNVRTC([]string{"."}, 0)
	for _, err := range []error{cudaErr, fftErr, nvrtcErr} {
		if !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "CGO_ENABLED=1") {
			t.Errorf("got %v, want ErrNotFound and the reason", err)
		}
	}
}
