package devtest

import (
	_ "embed" // for the stand-in's source
	"testing"

	"github.com/gpudsp/gpudsp/internal/device/opencl"
)

//go:embed testdata/opencl.c
var openCLStandInSource []byte

// An OpenCLStandIn is a fresh copy of testdata/opencl.c, which stands before the system's library.
type OpenCLStandIn struct{ *relay }

// NewOpenCLStandIn puts the stand-in in place. When the test ends it fails it for any leak.
func NewOpenCLStandIn(tb testing.TB) *OpenCLStandIn {
	tb.Helper()
	tb.Setenv(opencl.LibraryVariable, "")
	NeedOpenCL(tb)
	s := &OpenCLStandIn{newRelay(tb, openCLStandInSource)}
	tb.Setenv(opencl.LibraryVariable, s.file)
	return s
}

// FailCall makes the n-th call from now fail. Zero fails none.
func (s *OpenCLStandIn) FailCall(n int, with opencl.Result) { s.failCall(n, int(with)) }
