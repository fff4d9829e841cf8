package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/iq"
)

// blank opens a recording of zeros, of 8 bits, with some SigMF captures.
func blank(t *testing.T, format string, rate, seconds float64, captures string) *iq.Reader {
	base := filepath.Join(t.TempDir(), "a")
	meta := fmt.Sprintf(`{"global": {"core:datatype": %q, "core:sample_rate": %v}, "captures": [%s]}`, format, rate, captures)
	Check(t, os.WriteFile(base+".sigmf-meta", []byte(meta), 0o600))
	Check(t, os.WriteFile(base+".sigmf-data", make([]byte, int(rate*seconds+0.5)*Must(iq.ParseFormat(format)).Size()), 0o600))
	return Keep(t, Must(iq.Open(base)))
}

func TestPlans(t *testing.T) {
	const l1 = "gps-l1ca %[1]v 10×1ms, gps-l1cp %[1]v 1×10ms, galileo-e1c %[1]v 3×4ms, beidou-b1cp %[1]v 1×10ms"
	for _, c := range []struct {
		format                string
		rate, seconds, tuning float64
		flags, want           string // the searches, after any warning or error
	}{
		{"ci8", 4e6, 0.02, 0, "", fmt.Sprintf(l1, 0)},
		{"ci8", 2e6, 0.02, 1575.42e6, "", fmt.Sprintf(l1, 0)},
		{"ri8", 12e6, 0.02, 1572.42e6, "", fmt.Sprintf(l1, 3)},
		{"ri8", 12e6, 0.02, 1578.42e6, "", fmt.Sprintf(l1, -3)},
		{"ri8", 12e6, 0.02, 0, "--if 3M", fmt.Sprintf(l1, 3)},
		{"ri8", 8e6, 0.02, 0, "--if 14M", fmt.Sprintf(l1, 14)},
		{"ci8", 4e6, 0.02, 0, "--if 9M", "--if is the carrier's offset from the file's centre, and 9 MHz is outside the band; " + fmt.Sprintf(l1, 9)},
		{"ci8", 4e6, 0.02, 1574e6, "", "gps-l1ca 1.42 10×1ms"},
		{"ci8", 10e6, 0.02, 1176e6, "--if 0.1M", "gps-l5q 0.1 10×1ms, galileo-e5aq 0.1 10×1ms, beidou-b2ap 0.1 10×1ms, navic-l5 0.1 10×1ms"},
		{"ci8", 4e6, 0.02, 1227.6e6, "", "gps-l2cm 0 1×20ms"},
		{"ci8", 2e6, 0.02, 1602e6, "", "glonass-l1of 0 10×1ms [-1 0 1]"},
		{"ci8", 4e6, 0.008, 0, "", "gps-l1cp needs 10 ms, and the file has 8 ms to search; beidou-b1cp needs 10 ms, and the file has 8 ms to search; gps-l1ca 0 8×1ms, galileo-e1c 0 2×4ms"},
		{"ci8", 4e6, 0.1, 0, "--coherent 30ms", "gps-l1ca 0 5×20ms, gps-l1cp 0 3×30ms, galileo-e1c 0 3×28ms, beidou-b1cp 0 3×30ms"},
		{"ci8", 4e6, 0.02, 0, "--prn 193", "gps-l1ca 0 10×1ms [193], gps-l1cp 0 1×10ms [193]"},
		{"ci8", 20e6, 0.02, 1568e6, "--signal beidou-b1i,galileo-e1b --skip 3ms", "beidou-b1i -6.902 10×1ms, galileo-e1b 7.42 4×4ms"},
		{"ci8", 4e6, 0.02, 0, "--signal navic-l5 --signal gps-l1ca", "gps-l1ca, at 1575.42 MHz, has no PRN to search for in the band; navic-l5 0 10×1ms"},
		{"ci8", 4e6, 0.02, 0, "--signal gps-l1ca --sums 21", "at a tuning of 1575.42 MHz, gps-l1ca needs 21 ms, and the file has 20 ms to search; "},
		{"ci8", 4e6, 0.02, 100e6, "", "a tuning of 100 MHz at 4 Msample/s holds no signal to search for; "},
		{"ri8", 12e6, 0.02, 0, "", "the samples are real and have no tuning\nGive --if, as in --if 4.092MHz; "},
	} {
		s, r := Must(ParseSettings(strings.Fields(c.flags))), blank(t, c.format, c.rate, c.seconds, "")
		var got string
		say := func(text string) { got += text + "; " }
		p, err := s.plan(r, s.band(r, c.tuning), say)
		if err != nil {
			say(err.Error())
		}
		var searches []string
		for _, t := range p.targets {
			text := fmt.Sprintf("%s %v %d×%v", t.signal, t.ifHz/1e6, t.sums, t.coherent)
			if len(t.prns) < 5 {
				text += fmt.Sprint(" ", t.prns)
			}
			searches = append(searches, text)
		}
		if got += strings.Join(searches, ", "); got != c.want {
			t.Errorf("%+v:\ngot %s", c, got)
		}
	}
}

func TestStretches(t *testing.T) {
	var captures []string
	for i, start := range []int{0, 1000, 1001, 1500, 2500, 3000} {
		captures = append(captures, fmt.Sprintf(`{"core:sample_start": %d, "core:frequency": %d}`, start, []int{1, 2, 3, 4, 4, 5}[i]))
	}
	s, r := Must(ParseSettings(nil)), blank(t, "ci8", 1000, 4.5, strings.Join(captures, ","))
	if got, want := s.stretches(r, 0, 5), []stretch{{0, 1, 1}, {1, 2, 2}, {2, 3, 4}, {3, 5, 5}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := s.stretches(r, 2, 3), []stretch{{2, 3, 4}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSettingsSurviveAsArgs(t *testing.T) {
	typed := Must(ParseSettings(strings.Fields("--every 1m0.5s --prn 1-3 --prn 7 --rate 4.092M --invert-q --signal gps-l1ca,galileo-e1c --centre 127.4 --false-alarm 1e-7 --sums 010 --channel L5")))
	sent := Must(ParseSettings(typed.Args()))
	if !reflect.DeepEqual(sent.input, typed.input) || !reflect.DeepEqual(sent.search, typed.search) || sent.every != typed.every || len(sent.named) != 2 || sent.given("coherent") {
		t.Errorf("%q gave %+v, want %+v", typed.Args(), sent, typed)
	}
}

func TestWrongSettings(t *testing.T) {
	for flags, want := range map[string]string{
		"--every 0s": "--every", "--sums 0": "--sums", "--signal gps": "unknown signal", "--signal ,": "empty", "--prn 300": "PRN 300",
		"--signal galileo-e1c --prn 51": "PRN 51", "--format x": "--format", "--memory lots": "--memory", "--device cpu": "unknown flag",
	} {
		_, err := ParseSettings(strings.Fields(flags))
		if Refused(t, err, nil, want); !cli.IsUsage(err) {
			t.Errorf("%s: %v is not a usage error", flags, err)
		}
	}
}
