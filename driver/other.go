//go:build !(cgo && linux && (amd64 || arm64))

package driver

import (
	"errors"
	"runtime"
	"unsafe"
)

// No library can be loaded in this build, so every call ends as it does for a
// function that is missing.

const whyNoLoader = "NVIDIA's libraries need a program built with cgo (CGO_ENABLED=1) for linux/amd64 or linux/arm64, " +
	"and this one, for " + runtime.GOOS + "/" + runtime.GOARCH + ", is not"

func dlopen(string) (handle uintptr, path string, err error) { return 0, "", errors.ErrUnsupported }
func dlsym(uintptr, string) uintptr                          { return 0 }

type cStrings struct{}

func (*cStrings) one(string) unsafe.Pointer    { return nil }
func (*cStrings) list([]string) unsafe.Pointer { return nil }
func (*cStrings) free()                        {}
func keptString(string) unsafe.Pointer         { return nil }

func launchPacked(site, CUfunction, [3]uint32, [3]uint32, uint32, CUstream, []byte) status {
	return statusNoFunction
}
