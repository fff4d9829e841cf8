// Package opencl lets gpudsp run on OpenCL devices. Import it for its side effect:
//
//	import _ "github.com/gpudsp/gpudsp/opencl"
//
// [gpudsp.Devices] then lists them, and [gpudsp.Open] accepts "opencl:N", or "opencl" for
// device 0. Real GPUs are numbered before software devices. The name "gpu" may choose
// OpenCL, but "auto" never does.
//
// A device needs OpenCL 1.2, on Linux, macOS or Windows.
//
// The OpenCL library is loaded at run time, so building needs no SDK or C compiler. Set
// $GPUDSP_OPENCL_LIBRARY to load another file than the system's. With no library or no
// device, Open gives [gpudsp.ErrNoDevice].
//
// Package cuda, CUDA C callbacks and [gpudsp.Stream.Borrow] give errors.ErrUnsupported on
// these devices.
package opencl

import (
	_ "github.com/gpudsp/gpudsp" // so that its own kinds of device come first
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/opencl"
)

func init() { device.Register(opencl.Driver) }
