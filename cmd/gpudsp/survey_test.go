package main

import (
	"context"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A surveyLine has the fields that scripts rely on.
type surveyLine struct {
	File       string
	Time       float64 `json:"time_s"`
	Signal     string
	Power      float64 `json:"power_dbfs"`
	Satellites []struct {
		PRN       int
		Doppler   float64 `json:"doppler_hz"`
		FineDelay float64 `json:"fine_delay_samples"`
		CN0       float64 `json:"cn0_dbhz"`
	}
	Interference *struct{ Tones []json.RawMessage }
}

func surveyLines(t *testing.T, out string) (all []surveyLine) {
	t.Helper()
	for text := range strings.Lines(out) {
		all = append(all, surveyLine{})
		Check(t, json.Unmarshal([]byte(text), &all[len(all)-1]))
	}
	return all
}

const skyRate, skyStep = 2.1e6, 40500 * time.Microsecond

var skySatellites = []gnss.Emitter{
	{PRN: 1, Doppler: -700, Delay: 100, CN0: 46},
	{PRN: 2, Doppler: 300, Delay: 1500, CN0: 44, End: 2 * skyStep},
	{PRN: 3, Doppler: 900, Delay: 600, CN0: 45, Start: skyStep, End: 4 * skyStep},
}

// writeSky writes five windows, with a tone in the last, to a raw file at a tenth of the simulator's amplitude.
func writeSky(t *testing.T, path string) {
	simulator := Must(gnss.NewSimulator(gnss.Scene{Signal: gnss.GPSL1CA(), Rate: skyRate, Emitters: skySatellites}))
	x := make([]complex64, int(5*skyStep.Seconds()*skyRate))
	simulator.Read(x)
	for i := range x {
		if sin, cos := math.Sincos(float64(i)); i >= len(x)*4/5 {
			x[i] += complex64(complex(3*cos, 3*sin))
		}
		x[i] /= 10
	}
	Check(t, os.WriteFile(path, Must(binary.Append(nil, binary.LittleEndian, x)), 0o600))
}

func surveyOfSky(words string) []string {
	return strings.Fields("survey --device cpu --rate 2.1M --every 40.5ms --signal gps-l1ca --prn 1-4 --max-doppler 1k " + words)
}

func TestSurveyOfARisingAndSettingSky(t *testing.T) {
	t.Chdir(t.TempDir())
	writeSky(t, "sky.cf32")
	out, _ := command(t, exitOK, surveyOfSky("sky.cf32 --json --csv sky.csv --plot plots --device "+Default)...)
	lines, rows := surveyLines(t, out), Must(csv.NewReader(Keep(t, Must(os.Open("sky.csv")))).ReadAll())
	if len(lines) != 5 || len(rows) != 11 || rows[0][8] != "cn0_dbhz" || rows[10][10] != "tones" {
		t.Fatalf("got\n%s%q", out, rows)
	}
	for i, l := range lines {
		at, power := time.Duration(i)*skyStep, -19.85
		if i == 4 {
			power = -10
		}
		up := slices.DeleteFunc(slices.Clone(skySatellites), func(e gnss.Emitter) bool { return at < e.Start || e.End != 0 && at >= e.End })
		if l.File != "sky.cf32" || l.Signal != "gps-l1ca" || l.Time != at.Seconds() || math.Abs(l.Power-power) > 0.2 || len(l.Satellites) != len(up) || (l.Interference != nil) != (i == 4) {
			t.Fatalf("window %d: got %+v, want %v", i, l, up)
		}
		for k, got := range l.Satellites {
			want := up[k]
			delayError := math.Remainder(got.FineDelay+at.Seconds()*skyRate-want.Delay, skyRate/1e3)
			if got.PRN != want.PRN || math.Abs(got.Doppler-want.Doppler) > 20 || math.Abs(got.CN0-want.CN0) > 2 || math.Abs(delayError) > 0.7 {
				t.Errorf("window %d: got %+v, want %+v", i, got, want)
			}
			if rows = rows[1:]; rows[0][1] != fmt.Sprint(l.Time) || rows[0][4] != fmt.Sprint(got.PRN) || rows[0][8] != fmt.Sprint(got.CN0) {
				t.Errorf("window %d: the row %q is not %+v", i, rows[0], got)
			}
		}
	}
	for _, name := range []string{"cn0", "power", "interference"} {
		Must(png.Decode(Keep(t, Must(os.Open("plots/"+name+".png")))))
	}
	out, _ = command(t, exitOK, surveyOfSky("sky.cf32 --skip 162ms")...)
	contains(t, out, "0.162  gps-l1ca", " 1:4", "(tones)")
}

func TestSurveyGoesOnPastBadFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	writeSky(t, "sky.cf32")
	sky := Must(os.ReadFile("sky.cf32"))
	Check(t, os.WriteFile("short.cf32", sky[:8*2100*4], 0o600))
	Check(t, os.WriteFile("empty.cf32", nil, 0o600))
	binary.LittleEndian.PutUint32(sky[8*86000:], math.Float32bits(float32(math.NaN())))
	Check(t, os.WriteFile("nan.cf32", sky, 0o600))

	out, notes := command(t, exitFailure, surveyOfSky("--json absent.cf32 nan.cf32 empty.cf32 short.cf32 sky.cf32 short.cf32")...)
	var got string
	for _, l := range surveyLines(t, out) {
		got += fmt.Sprint(l.File[:3], l.Time, " ")
	}
	if want := "nan0 sho0 sky0 sky0.0405 sky0.081 sky0.1215 sky0.162 sho0 "; got != want {
		t.Errorf("got the windows %s, want %s", got, want)
	}
	contains(t, notes, "absent.cf32", "nan.cf32: gnss: survey at 40.5ms", "empty.cf32: it has no samples", "4 × 1ms", "3 of 6 files")

	command(t, exitUsage, "survey", "sky.cf32", "--device", "cpu")
	for _, words := range []string{"", "- sky.cf32 -", "sky.cf32 --csv nan.cf32", "sky.cf32 --csv - --json", "sky.cf32 --coherent 3500us"} {
		command(t, exitUsage, surveyOfSky(words)...)
	}
}

func TestSurveyFollowsTheTuning(t *testing.T) {
	t.Chdir(t.TempDir())
	writeSky(t, "a.sigmf-data")
	Check(t, os.WriteFile("a.sigmf-meta", []byte(`{"global": {"core:datatype": "cf32_le", "core:sample_rate": 2.1e6}, "captures": [
		{"core:sample_start": 0, "core:frequency": 1575.42e6}, {"core:sample_start": 80000, "core:frequency": 100e6},
		{"core:sample_start": 160000, "core:frequency": 1575.3e6}, {"core:sample_start": 240000, "core:frequency": 1575.42e6}]}`), 0o600))
	out, notes := command(t, exitOK, surveyOfSky("a a --json --device cpu")...) // which makes two devices
	var got string
	for _, l := range surveyLines(t, out) {
		got += fmt.Sprint(l.Time, ":", len(l.Satellites), " ")
	}
	if want := strings.Repeat("0:2 0.081:0 0.1215:2 0.162:1 ", 2); got != want {
		t.Errorf("got the times and satellites %s, want %s", got, want)
	}
	contains(t, notes, "tuning of 100 MHz", "IF 120000 Hz")

	// The only window lies at 100 MHz.
	_, notes = command(t, exitFailure, surveyOfSky("a a --skip 40ms --every 1s")...)
	contains(t, notes, "a: none of its windows", "2 of 2 files")
	_, notes = command(t, exitOK, surveyOfSky("a --every 1s --if 9M")...)
	contains(t, notes, "9 MHz is outside the band")
}

// A lineHook calls a function with each line that is written to it.
type lineHook func(line string)

func (h lineHook) Write(b []byte) (int, error) {
	h(string(b))
	return len(b), nil
}

// longSilence makes a file of ten minutes, which takes no room on a disk that has sparse files.
func longSilence(t *testing.T) string {
	t.Chdir(t.TempDir())
	Check(t, Keep(t, Must(os.Create("long.ci8"))).Truncate(600*skyRate*2))
	return "long.ci8"
}

func TestInterruptedSurveyKeepsItsResults(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var lines int
	out := lineHook(func(string) {
		if lines++; lines == 3 {
			interrupt()
		}
	})
	status := cli.Execute(ctx, newRoot(), surveyOfSky(longSilence(t)+" --json --csv a.csv --plot ."), out, io.Discard)
	if rows := strings.Count(string(Must(os.ReadFile("a.csv"))), "\n"); status != exitFailure || lines != 3 || rows != 4 {
		t.Errorf("status %d, with %d lines and %d rows", status, lines, rows)
	}
	Must(os.Stat("power.png"))
}

func TestSurveyMemoryIsFlat(t *testing.T) {
	var lines int
	var heap []uint64
	out := lineHook(func(string) {
		if lines++; lines == 60 || lines == 1190 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // which also empties pools
			runtime.ReadMemStats(&stats)
			heap = append(heap, stats.HeapAlloc)
		}
	})
	file := longSilence(t)
	status := run(t.Context(), surveyOfSky(file+" "+file+" --json --every 1s --sums 1 --max-doppler 0"), out, io.Discard)
	if status != exitOK || lines != 1200 || heap[1] > heap[0]+200<<10 {
		t.Errorf("status %d with %d lines, and heaps of %v bytes", status, lines, heap)
	}
}

func TestSurveyOfARealRecording(t *testing.T) {
	dir := os.Getenv("GPUDSP_RECORDINGS")
	if dir == "" {
		t.Skip("GPUDSP_RECORDINGS is not set")
	}
	file := dir + "/gps_l1_12msps_if3mhz.ri8"
	out, _ := command(t, exitOK, "survey", file, "--rate", "12M", "--if", "3M", "--prn", "13,23", "--max-doppler", "4k", "--device", Default, "--json")
	var got string
	for _, l := range surveyLines(t, out) {
		for _, s := range l.Satellites {
			got += fmt.Sprint(l.Signal, ":", s.PRN, " ")
		}
	}
	contains(t, got, "gps-l1ca:13 ", "galileo-e1c:13 ", "beidou-b1cp:23 ")
}
