package main

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// sceneFile writes some milliseconds of a scene as cf32, with each sample passed through change unless
// that is nil. It returns the arguments with which acquire searches it near 0 Hz for PRN 7.
func sceneFile(t *testing.T, scene gnss.Scene, milliseconds int, change func(complex64) complex64, more string) []string {
	x, path := make([]complex64, int(scene.Rate)*milliseconds/1000), filepath.Join(t.TempDir(), "x.cf32")
	Must(gnss.NewSimulator(scene)).Read(x)
	for i := 0; i < len(x) && change != nil; i++ {
		x[i] = change(x[i])
	}
	Check(t, os.WriteFile(path, Must(binary.Append(nil, binary.LittleEndian, x)), 0o666))
	rate := cli.Hertz(scene.Rate)
	return append([]string{"acquire", path}, strings.Fields("--prn 7 --max-doppler 250 --device "+Default+" --rate "+rate.String()+" "+more)...)
}

func sceneWith(jammers ...gnss.Jammer) gnss.Scene {
	return gnss.Scene{Signal: gnss.GPSL1CA(), Rate: 2.5e6, Emitters: []gnss.Emitter{{PRN: 7, Doppler: 30, Delay: 100, CN0: 46}}, Jammers: jammers}
}

// reported is what a script reads of the JSON, besides what found has.
type reported struct {
	Sums         int  `json:"sums"`
	Mirrored     bool `json:"mirrored"`
	Interference *struct {
		Tones  []map[string]float64 `json:"tones"`
		Pulses map[string]float64   `json:"pulses"`
		Swept  bool                 `json:"swept"`
	} `json:"interference"`
	Satellites []map[string]any `json:"satellites"`
}

func TestAcquireReportsInterference(t *testing.T) {
	args := sceneFile(t, sceneWith(gnss.Jammer{Level: 25, Frequency: -2e5}, gnss.Jammer{Level: 30, Noise: true, Period: 200 * time.Microsecond, Duty: 0.05}), 11, nil, "")
	out, notes := command(t, exitOK, args...)
	contains(t, out, "Found 1 of 1", "above noise (dB)", " tone  ", "pulses  ")
	got := commandJSON[reported](t, exitOK, args...).Interference
	if len(got.Tones) != 1 || math.Abs(got.Tones[0]["frequency_hz"]+2e5) > 20 || math.Abs(got.Tones[0]["level_db"]-25) > 0.5 ||
		math.Abs(got.Pulses["duty"]-0.05) > 0.003 || math.Abs(got.Pulses["level_db"]-30) > 0.5 || strings.Contains(notes, "Warning") {
		t.Errorf("got %+v, and the notes %q", got, notes)
	}
	if kept := commandJSON[reported](t, exitOK, append(args, "--keep-interference")...); kept.Interference != nil || kept.Satellites[0]["detected"] != false {
		t.Errorf("with --keep-interference: got %+v", kept)
	}

	args = sceneFile(t, sceneWith(), 11, nil, "")
	out, _ = command(t, exitOK, args...)
	clean := commandJSON[reported](t, exitOK, args...)
	if _, refused := clean.Satellites[0]["refused"]; refused || clean.Interference.Tones == nil || clean.Interference.Pulses != nil || strings.Contains(out, "removed") {
		t.Errorf("clean samples: got %+v and %q", clean, out)
	}
}

func TestAcquireWarnsOfWhatItCannotRemove(t *testing.T) {
	args := sceneFile(t, sceneWith(gnss.Jammer{Level: 20, Sweep: 2e6, Period: 50 * time.Microsecond}), 11, nil, "")
	_, notes := command(t, exitOK, args...)
	if contains(t, notes, "swept jammer"); !commandJSON[reported](t, exitOK, args...).Interference.Swept {
		t.Error("the JSON has no sweep")
	}
	clip := func(z complex64) complex64 {
		return complex(max(-0.8, min(real(z), 0.8)), max(-0.8, min(imag(z), 0.8)))
	}
	_, notes = command(t, exitOK, sceneFile(t, sceneWith(), 11, clip, "")...)
	contains(t, notes, "clipped", "less gain")
}

func TestAcquireWarnsOfAMirroredBand(t *testing.T) {
	scene := sceneWith()
	scene.Emitters[0].Doppler = 9000
	args := sceneFile(t, scene, 100, func(z complex64) complex64 { return complex(real(z), -imag(z)) }, "--sums 100")
	_, notes := command(t, exitOK, append(args, "--doppler", "-9k")...)
	contains(t, notes, "mirrored", "Try --invert-q.")
	if got := commandJSON[reported](t, exitOK, append(args, "--doppler", "9k", "--invert-q")...); got.Mirrored || got.Satellites[0]["detected"] != true {
		t.Errorf("with --invert-q: got %+v", got)
	}
	for want, s := range map[string]search{
		"IF: --if -3000000":                   {acquireFlags: new(acquireFlags), real: true, ifHz: 3e6},
		"without --invert-q, with --if 20000": {acquireFlags: &acquireFlags{input: cli.InputFlags{InvertQ: true}}, ifHz: -2e4},
	} {
		contains(t, s.mirrorAdvice(), want)
	}
}

func TestAcquireSearchesDopplerRates(t *testing.T) {
	scene := sceneWith()
	scene.Emitters[0].DopplerRate = -500
	args := sceneFile(t, scene, 220, nil, "--coherent 20ms --max-doppler-rate 1000 --max-doppler 50")
	out, _ := command(t, exitOK, args...)
	contains(t, out, "Doppler rate (Hz/s)", "-500.0")
	if got := commandJSON[reported](t, exitOK, args...).Satellites[0]; got["doppler_rate_hz_per_s"] != -500.0 {
		t.Errorf("got %v", got)
	}
}

func TestRefusalsArePrinted(t *testing.T) {
	s := search{acquireFlags: &acquireFlags{SearchFlags: cli.SearchFlags{FalseAlarm: 1e-4}}, signal: gnss.GPSL1CA(), rate: 4e6}
	d, _ := Open(t, "cpu")
	a := s.report(d, &gnss.Result{Satellites: []gnss.Satellite{{PRN: 25, PeakToMean: 9, Refused: "it is an echo"}}}, 4000, time.Second)
	var printed strings.Builder
	Check(t, cli.PrintResult(&printed, a, true))
	contains(t, printed.String(), `"refused": "it is an echo"`)
	contains(t, a.Text(), "Found 0 of 1", "9.0  refused: it is an echo\n", "Not found: 25")
}

func TestShortRecordingsAreSearchedWithFewerSums(t *testing.T) {
	args := sceneFile(t, sceneWith(), 4, nil, "")
	for more, want := range map[string]int{"": 4, "--coherent 2ms": 2, "--skip 0.5ms": 3} {
		if got := commandJSON[reported](t, exitOK, append(args, strings.Fields(more)...)...); got.Sums != want || got.Satellites[0]["detected"] != true {
			t.Errorf("%q: got %+v", more, got)
		}
	}
	_, notes := command(t, exitOK, args...)
	contains(t, notes, "Using --sums 4 in place of 10", "only 4 ms")

	var printed strings.Builder
	root, stored := newRoot(), Must(os.ReadFile(args[1]))
	root.SetIn(bytes.NewReader(stored[:len(stored)-8]))
	root.SetOut(&printed)
	root.SetErr(&printed)
	root.SetArgs(append([]string{"acquire", "-", "--format", "cf32"}, args[2:]...))
	Check(t, root.ExecuteContext(t.Context()))
	contains(t, printed.String(), "Using --sums 3 in place of 10, since standard input", "Found 1 of 1")
}

func TestCoherentTimeDefaultsToOnePeriod(t *testing.T) {
	for name, want := range map[string]string{"gps-l1ca": "1ms", "galileo-e1c": "4ms", "beidou-b1cp": "10ms", "gps-l2cm": "20ms", "gps-l2cl": "20ms"} {
		if got := cli.SearchedPeriod(cli.DescribeSignal(Must(gnss.SignalByName(name)))); got.String() != want {
			t.Errorf("%s: got %v, want %s", name, &got, want)
		}
	}
}
