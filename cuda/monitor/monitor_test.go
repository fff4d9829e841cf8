package monitor_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda/monitor"
)

func TestOpenRefusesWhatIsNoGPU(t *testing.T) {
	cpu, closed := must(gpudsp.Open("cpu")), must(gpudsp.Open("cpu"))
	defer cpu.Close()
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		name string
		dev  *gpudsp.Device
		want error
	}{
		{"nil", nil, gpudsp.ErrInvalid},
		{"zero", new(gpudsp.Device), gpudsp.ErrInvalid},
		{"closed", closed, gpudsp.ErrClosed},
		{"CPU", cpu, errors.ErrUnsupported},
	} {
		m, err := monitor.Open(tc.dev)
		if m != nil || !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, %v; want %v", tc.name, m, err, tc.want)
		}
		if trace := fmt.Sprintf("%+v", err); !strings.Contains(trace, "monitor.Open") {
			t.Errorf("%s: no stack in %q", tc.name, trace)
		}
	}
}

func TestUnsetMonitor(t *testing.T) {
	for name, m := range map[string]*monitor.Monitor{"nil": nil, "zero": {}} {
		if _, err := m.Read(); !errors.Is(err, gpudsp.ErrInvalid) {
			t.Errorf("%s: Read gave %v, want ErrInvalid", name, err)
		}
		if err := m.Close(); err != nil {
			t.Errorf("%s: Close gave %v", name, err)
		}
	}
}

func TestText(t *testing.T) {
	for want, value := range map[string]fmt.Stringer{
		"unknown":               monitor.Figure[int]{},
		"0":                     monitor.Figure[int]{Known: true},
		"none":                  monitor.Figure[monitor.Throttle]{Known: true},
		"power limit, thermal":  monitor.ThrottleThermal | monitor.ThrottlePowerLimit,
		"display clock, 0x3000": monitor.ThrottleDisplayClock | 0x3000,
	} {
		if got := value.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
