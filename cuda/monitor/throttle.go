package monitor

import (
	"fmt"
	"strings"
)

// Throttle is a set of reasons why a GPU's clocks are below their maximum. The
// bits are NVML's, and those without a name here are kept.
type Throttle uint64

// The reasons in a [Throttle].
const (
	ThrottleIdle             Throttle = 1 << iota // nothing is running
	ThrottleClockSetting                          // an administrator set the clocks
	ThrottlePowerLimit                            // the driver is keeping to the power limit
	ThrottleHardwareSlowdown                      // the hardware cut the clocks to half or less
	ThrottleSyncBoost                             // the GPU keeps pace with a slower one
	ThrottleThermal                               // the driver is keeping the chip or its memory cool
	ThrottleHardwareThermal                       // a hardware slowdown for heat
	ThrottlePowerBrake                            // a hardware slowdown that the power supply asked for
	ThrottleDisplayClock                          // the display's clock setting
)

// throttleNames are in the order of the bits.
var throttleNames = [...]string{
	"idle", "clock setting", "power limit", "hardware slowdown", "sync boost",
	"thermal", "hardware thermal", "power brake", "display clock",
}

// String returns text such as "power limit, thermal", or "none".
func (t Throttle) String() string {
	if t == 0 {
		return "none"
	}
	var names []string
	for i, name := range throttleNames {
		if bit := Throttle(1) << i; t&bit != 0 {
			names = append(names, name)
			t &^= bit
		}
	}
	if t != 0 {
		names = append(names, fmt.Sprintf("%#x", uint64(t)))
	}
	return strings.Join(names, ", ")
}
