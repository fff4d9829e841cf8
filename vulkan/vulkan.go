// Package vulkan lets gpudsp run on Vulkan devices. Import it for its side effect:
//
//	import _ "github.com/gpudsp/gpudsp/vulkan"
//
// [gpudsp.Devices] then lists them, and [gpudsp.Open] accepts "vulkan:N", or "vulkan" for
// device 0. Real GPUs are numbered before software devices. The name "gpu" may choose
// Vulkan, but "auto" never does.
//
// A device needs Vulkan 1.2 with 64-bit integers and buffer device addresses, on Linux,
// macOS or Windows.
//
// The Vulkan library is loaded at run time, so building needs no SDK or C compiler. Set
// $GPUDSP_VULKAN_LIBRARY to load another file than the system's. With no library or no
// device, Open gives [gpudsp.ErrNoDevice].
//
// Package cuda, CUDA C callbacks and [gpudsp.Stream.Borrow] give errors.ErrUnsupported on
// these devices.
package vulkan

import (
	_ "github.com/gpudsp/gpudsp" // so that its own kinds of device come first
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan"
)

func init() { device.Register(vulkan.Driver) }
