package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// found is what a script reads of the JSON.
type found struct {
	Device     string  `json:"device"`
	File       string  `json:"file"`
	Skip       float64 `json:"skip_seconds"`
	IF         float64 `json:"if_hz"`
	Seconds    float64 `json:"search_seconds"`
	Satellites []struct {
		PRN      int     `json:"prn"`
		Detected bool    `json:"detected"`
		Doppler  float64 `json:"doppler_hz"`
		Delay    float64 `json:"delay_samples"`
		CN0      float64 `json:"cn0_dbhz"`
		OnEdge   bool    `json:"on_edge"`
	} `json:"satellites"`
}

func acquireJSON(e Env, line string) found {
	e.Helper()
	return commandJSON[found](e.T, exitOK, append(strings.Fields("acquire "+line), "--device", e.Kind)...)
}

func TestAcquireGivesTheTruthOfRealRecordings(t *testing.T) {
	dir := os.Getenv("GPUDSP_RECORDINGS")
	if dir == "" {
		t.Skip("GPUDSP_RECORDINGS is not set")
	}
	type known struct {
		PRN, Channel int
		Doppler      float64 `json:"doppler_hz"`
		Delay        float64 `json:"delay_samples"`
	}
	var manifest []struct {
		File, Format string
		Rate         float64 `json:"sample_rate"`
		IF           float64 `json:"if_hz"`
		InvertQ      bool    `json:"invert_q"`
		Truth        struct {
			Signal string
			Search struct {
				Noncoherent int
				MaxDoppler  float64 `json:"doppler_max_hz"`
			}
			Present, Marginal []known
		}
	}
	Check(t, json.Unmarshal(Must(os.ReadFile(filepath.Join(dir, "manifest.json"))), &manifest))
	Computing(t, func(e Env) {
		searched := 0
		for _, m := range manifest {
			if m.Truth.Signal == "spectrum" {
				continue
			}
			line := fmt.Sprintf("%s --format %s --rate %v --if %v --invert-q=%t --signal %s --sums %d --max-doppler %v",
				filepath.Join(dir, m.File), m.Format, m.Rate, m.IF, m.InvertQ, m.Truth.Signal, m.Truth.Search.Noncoherent, m.Truth.Search.MaxDoppler)
			if m.Truth.Signal == "gps-l5i" && Size(0, 1) == 0 {
				line += " --doppler-step 500 --delay-step 1" // a quarter of the work
			}
			if e.Imported() && !OnGPU { // a software GPU is slow, so it takes the known satellites and one more
				prns := []int{6}
				for _, k := range m.Truth.Present {
					prns = append(prns, k.PRN+k.Channel)
				}
				slices.Sort(prns)
				line += " --doppler-step 500 --prn=" + strings.ReplaceAll(strings.Trim(fmt.Sprint(slices.Compact(prns)), "[]"), " ", ",")
			}
			result := acquireJSON(e, line)
			chip, present := m.Rate/Must(cli.LookupSignal(m.Truth.Signal)).ChipRate, 0
			for _, got := range result.Satellites {
				all := slices.Concat(m.Truth.Present, m.Truth.Marginal)
				i := slices.IndexFunc(all, func(k known) bool { return k.PRN+k.Channel == got.PRN })
				if got.Detected && i < 0 {
					e.Errorf("%s: found %+v, which is absent", m.File, got)
				} else if got.Detected && (math.Abs(got.Doppler-all[i].Doppler) > 100 || math.Abs(got.Delay-all[i].Delay) > max(1, chip/4)) {
					e.Errorf("%s: got %+v, want %+v", m.File, got, all[i])
				}
				if got.Detected && i >= 0 && i < len(m.Truth.Present) {
					present++
				}
			}
			if searched++; present != len(m.Truth.Present) || present == 0 {
				e.Errorf("%s: found %d of %+v in %+v", m.File, present, m.Truth.Present, result.Satellites)
			}
		}
		if searched == 0 {
			e.Error("the manifest lists no GNSS recording")
		}
	})
}

func TestDemoFindsWhatItSimulates(t *testing.T) {
	ComputingNatively(t, func(e Env) {
		out, notes := command(e.T, exitOK, "acquire", "--demo", "--device", e.Kind)
		contains(e.T, out, "Found 6 of 32", "Doppler (Hz)", "Not found: ")
		var prns []int
		for _, emitter := range demoScene(gnss.GPSL1CA(), 4e6, 1).Emitters {
			contains(e.T, out, fmt.Sprintf("\n%5d  ", emitter.PRN))
			prns = append(prns, emitter.PRN)
		}
		contains(e.T, notes, "Simulating PRN "+cli.FormatPRNs(prns))
	})
}

func TestDemoGivesTheCPUsSatellites(t *testing.T) {
	Generating(t, func(e Env) {
		line := fmt.Sprint("--demo --doppler-step ", Size(1000, 250))
		got, want := acquireJSON(e, line), commandJSON[found](e.T, exitOK, strings.Fields("acquire --device cpu "+line)...)
		if len(got.Satellites) != 32 {
			e.Fatalf("got %+v", got)
		}
		for i, a := range got.Satellites {
			b := want.Satellites[i]
			if a.PRN != b.PRN || a.Detected != b.Detected || a.Detected && (math.Abs(a.Doppler-b.Doppler) > 0.5 || a.Delay != b.Delay) {
				e.Errorf("got %+v, and on the CPU %+v", a, b)
			}
		}
	})
}

func TestAcquireSignOfQAndSkip(t *testing.T) {
	dir := t.TempDir()
	plain, inverted := filepath.Join(dir, "plain.ci8"), filepath.Join(dir, "inverted.ci8")
	command(t, exitOK, "simulate", plain, "--duration", "11ms", "--satellite", "7:48:2500:1234")
	stored := Must(os.ReadFile(plain))
	for i := 1; i < len(stored); i += 2 {
		stored[i] = -stored[i]
	}
	Check(t, os.WriteFile(inverted, stored, 0o666))
	Computing(t, func(e Env) {
		for line, want := range map[string][2]float64{
			plain: {2500, 1234}, inverted + " --rate 4M": {-2500, 1234}, inverted + " --rate 4M --invert-q": {2500, 1234},
			plain + " --skip 0.25ms": {2500, 234}, plain + " --skip 0.5ms": {2500, 3234}, plain + " --doppler 2.4k --min-delay 1200 --max-delay 1300": {2500, 1234},
		} {
			result := acquireJSON(e, line+" --prn 7,8 --max-doppler 3k")
			if got := result.Satellites; len(got) != 2 || !got[0].Detected || got[1].Detected || got[0].OnEdge ||
				math.Abs(got[0].Doppler-want[0]) > 15 || got[0].Delay != want[1] || math.Abs(got[0].CN0-48) > 1 {
				e.Errorf("%s: got %+v, want %v", line, got, want)
			}
			if !strings.HasPrefix(result.Device, e.Kind) || !(result.Seconds > 0) {
				e.Errorf("%s: it took %v s on %q", line, result.Seconds, result.Device)
			}
		}
		out, _ := command(e.T, exitOK, "acquire", plain, "--prn", "7", "--max-doppler", "2250", "--device", e.Kind)
		contains(e.T, out, "2250.0", "at the edge")
	})
}

func TestAcquireDrawsPlots(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "plots")
	for prns, want := range map[string][]string{"6-7": {"cn0.png", "prn07.png"}, "1": {"cn0.png", "prn01.png"}} {
		Check(t, os.RemoveAll(dir))
		command(t, exitOK, "acquire", "--demo", "--prn", prns, "--doppler", "4k", "--max-doppler", "1k", "--plot", dir, "--device", Default)
		var names []string
		for _, entry := range Must(os.ReadDir(dir)) {
			names = append(names, entry.Name())
			Must(png.Decode(Keep(t, Must(os.Open(filepath.Join(dir, entry.Name()))))))
		}
		if !slices.Equal(names, want) {
			t.Errorf("--prn %s drew %v, want %v", prns, names, want)
		}
	}
}

func TestAcquireRefusals(t *testing.T) {
	t.Setenv("GPUDSP_DEVICE", Default)
	t.Chdir(t.TempDir())
	command(t, exitOK, "simulate", "short.cf32", "--duration", "4ms")
	stored := Must(os.ReadFile("short.cf32"))
	copy(stored[800:], []byte{0, 0, 0xc0, 0x7f})
	Check(t, os.WriteFile("nan.cf32", stored, 0o666))
	Check(t, os.WriteFile("x.raw", stored, 0o666))
	Check(t, os.WriteFile("empty.ci8", nil, 0o666))
	command(t, exitOK, "acquire", "short.cf32", "--sums", "4", "--prn", "1")
	for line, want := range map[string]string{
		"short.cf32 --sums 10": "enough for --sums 4", "short.cf32 --coherent 2ms --sums 3": "enough for --sums 2", "short.cf32 --coherent 5ms": "shorter than one",
		"nan.cf32 --rate 4M --sums 4": "sample 100 is NaN", "empty.ci8 --rate 4M": "has 0 samples", "absent.ci8 --rate 4M": "absent.ci8",
		"short.cf32 --sums 4 --memory 1kB": "--memory", "short.cf32 --sums 60000": "enough for --sums 4", "short.cf32 --plot x.raw": "cannot write x.raw",
	} {
		_, notes := command(t, exitFailure, strings.Fields("acquire "+line)...)
		contains(t, notes, want)
	}
	for line, want := range map[string]string{
		"": "name the file", "x.raw --rate 4M": "--format", "nan.cf32": "--rate", "nan.cf32 --rate 4": "sample rate is 4 Hz", "--demo x.raw": "x.raw",
		"--demo --skip 1s": "--skip", "--demo --prn 0": "no PRN 0", "--demo --coherent 21ms": "1 to 20", "--demo --coherent 20": "20ms", "--demo --sums 0": "sums is 0",
		"--demo --max-doppler -5k": "both sides", "--demo --memory lots": "512MiB", "--demo --min-delay 4": "--max-delay", "--demo --false-alarm 1": "false-alarm",
		"--demo --signal galileo": "gps-l5i", "--demo --plot=": "folder", "--demo --memory 1,5GB": "comma",
		"--demo --max-doppler-rate -5": "both sides", "--demo --max-doppler-rate NaN": "Doppler rates", "--demo --partner": "no partner",
		"--demo --min-delay 3900 --max-delay 100": "start below 0",
	} {
		_, notes := command(t, exitUsage, strings.Fields("acquire "+line)...)
		contains(t, notes, want)
	}
}

func TestInterruptedAcquirePrintsNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out, notes strings.Builder
	if status := cli.Execute(ctx, newRoot(), []string{"acquire", "--demo", "--device", Default}, &out, &notes); status != exitFailure || out.Len() > 0 {
		t.Errorf("status %d, and output %q", status, &out)
	}
	contains(t, notes.String(), "interrupted")
}

func TestPRNLists(t *testing.T) {
	gps, glonass := gnss.GPSL1CA(), gnss.GLONASSL1OF()
	for text, want := range map[string][]int{
		"1-3,40": {1, 2, 3, 40}, "5, 2 1,": {5, 2, 1}, "G05,g7-G8": {5, 7, 8}, "1 - 3": {1, 2, 3}, "1–2": {1, 2}, "010": {10}, "3,1..4": {3, 1, 2, 4},
	} {
		if got := Must(cli.ParsePRNs(gps, []string{text})); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string][]int{"-7": {-7}, "-1-1": {-1, 0, 1}, "-7--6": {-7, -6}, "-1..+1": {-1, 0, 1}, "3 -4": {3, -4}} {
		if got := Must(cli.ParsePRNs(glonass, []string{text})); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	if l1, channels := Must(cli.ParsePRNs(gps, nil)), Must(cli.ParsePRNs(glonass, nil)); len(l1) != 32 || len(channels) != 14 {
		t.Errorf("the defaults are %v and %v", l1, channels)
	}
	for text, want := range map[string]string{",": "empty", "x": "not a number", "1-": "not a number", "9-2": "backwards", "1-999999": "no PRN 64", "1.5": "not a number"} {
		Refused(t, Err(cli.ParsePRNs(gps, []string{text})), nil, want)
	}
}
