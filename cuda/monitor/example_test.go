package monitor_test

import (
	"fmt"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda/monitor"
)

func Example() {
	dev := must(gpudsp.Open("cuda"))
	defer dev.Close()
	mon := must(monitor.Open(dev))
	defer mon.Close()

	status := must(mon.Read())
	fmt.Printf("%v °C, %v W\n", status.TemperatureCelsius, status.PowerWatts)
	if status.Throttle.Value&^monitor.ThrottleIdle != 0 {
		fmt.Println("slowed by:", status.Throttle)
	}
}

func ExampleFigure() {
	status := monitor.Status{GPUBusyPercent: monitor.Figure[int]{Value: 0, Known: true}}
	fmt.Println(status.GPUBusyPercent, status.PowerWatts)
	// Output: 0 unknown
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
