package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// enterSky writes sky.ci8 in a new folder: a second of PRN 7, of PRN 9 until it sets, and of a weak PRN 3.
// It returns the flags that track it, and the bits of PRN 7.
func enterSky(t *testing.T) (flags []string, bits string) {
	const rate = 2.1e6
	simulator := Must(gnss.NewSimulator(gnss.Scene{Signal: gnss.GPSL1CA(), Rate: rate, Emitters: []gnss.Emitter{
		{PRN: 7, Doppler: 200, DopplerRate: 25, Delay: 1234.5, CN0: 43},
		{PRN: 9, Doppler: -300, Delay: 99, CN0: 42, End: 300 * time.Millisecond},
		{PRN: 3, Doppler: 50, Delay: 777, CN0: 31},
	}}))
	x, symbols := make([]complex64, int(rate)), make([]int8, 50)
	simulator.Read(x)
	Check(t, simulator.Symbols(symbols, 0, 0))
	var file []byte
	for _, z := range x {
		file = append(file, byte(int8(20*real(z))), byte(int8(20*imag(z))))
	}
	for _, symbol := range symbols {
		bits += map[int8]string{1: "0", -1: "1"}[symbol]
	}
	t.Chdir(t.TempDir())
	Check(t, os.WriteFile("sky.ci8", file, 0o600))
	return strings.Fields("--format ci8 --rate 2.1M --max-doppler 400 --prn 7,9,3,4 --device " + Default), bits
}

func TestTrackGivesSymbolsSeriesAndPlots(t *testing.T) {
	flags, bits := enterSky(t)
	got := commandJSON[struct {
		Seconds    float64 `json:"tracked_seconds"`
		Satellites []struct {
			PRN     int
			Locked  bool
			Doppler float64 `json:"doppler_hz"`
			CN0     float64 `json:"cn0_dbhz"`
			Losses  int     `json:"losses_of_lock"`
			First   float64 `json:"first_symbol_s"`
			Symbols string
		}
	}](t, exitOK, append(flags, "track", "sky.ci8", "--skip", "40ms", "--csv", "series.csv", "--plot", "plots")...)
	if len(got.Satellites) != 3 || got.Seconds != 0.96 {
		t.Fatalf("got %+v", got)
	}
	strong, set, weak := got.Satellites[0], got.Satellites[1], got.Satellites[2]
	want := bits[int(strong.First*50):49]
	if strong.PRN != 7 || !strong.Locked || math.Abs(strong.Doppler-225) > 5 || math.Abs(strong.CN0-43) > 1.5 || strong.First > 0.5 ||
		strong.Symbols != want && strong.Symbols != strings.NewReplacer("0", "1", "1", "0").Replace(want) {
		t.Errorf("got %+v, want the symbols %s", strong, want)
	}
	if set.PRN != 9 || set.Locked || set.Losses != 1 || weak.PRN != 3 || !weak.Locked {
		t.Errorf("got %+v and %+v", set, weak)
	}

	rows, symbols := Must(csv.NewReader(bytes.NewReader(Must(os.ReadFile("series.csv")))).ReadAll()), ""
	for i := 1; i < len(rows); i += 3 {
		symbols += rows[i][8]
	}
	last := func(column string) float64 {
		return Must(strconv.ParseFloat(rows[len(rows)-3][slices.Index(rows[0], column)], 64))
	}
	chips := (1 - 1234.5/2.1e6 + 212.4/1575.42e6) * 1.023e6
	if len(rows) != 1+3*48 || symbols != strong.Symbols || last("time_s") != 1 || last("doppler_hz") != strong.Doppler ||
		math.Abs(last("carrier_phase_cycles")-(212.5-8.02)) > 0.6 || math.Abs(math.Remainder(last("code_phase_chips")-chips, 1023)) > 0.1 {
		t.Errorf("got %d rows with the symbols %s, and last %v", len(rows), symbols, rows[len(rows)-3])
	}
	for _, name := range []string{"track.png", "track03.png", "track07.png", "track09.png"} {
		Must(png.DecodeConfig(bytes.NewReader(Must(os.ReadFile(filepath.Join("plots", name))))))
	}
}

func TestTrackReadsAPipeAndWritesAsItGoes(t *testing.T) {
	flags, _ := enterSky(t)
	flags = append(flags, "track", "--sums", "10")
	table, _ := command(t, exitOK, append(flags, "sky.ci8")...)
	contains(t, table, "Tracked gps-l1ca for 1 s", "yes", "no")

	pipe, root := bytes.NewReader(Must(os.ReadFile("sky.ci8"))), newRoot()
	root.SetIn(struct{ io.Reader }{pipe})
	ctx, cancel := context.WithCancel(t.Context())
	var rows strings.Builder
	status := cli.Execute(ctx, root, append(flags, "-", "--csv", "-"), writerFunc(func(p string) {
		if rows.WriteString(p); strings.Contains(rows.String(), "\n0.1000") {
			cancel()
		}
	}), io.Discard)
	if cancel(); status != exitFailure || pipe.Len() < 2e6 || strings.Count(rows.String(), "\n") != 1+2*5 {
		t.Errorf("after an interrupt: exit status %d, %d bytes unread, and the rows\n%s", status, pipe.Len(), &rows)
	}
}

// A breakingReader calls a function when it has nothing left, and returns its error.
type breakingReader struct {
	io.Reader
	end func() error
}

func (r breakingReader) Read(b []byte) (int, error) {
	if n, _ := r.Reader.Read(b); n > 0 {
		return n, nil
	}
	return 0, r.end()
}

func TestTrackReportsWhatCameBeforeAnInterruptOrAnError(t *testing.T) {
	flags, _ := enterSky(t)
	for cause, interrupts := range map[string]bool{"interrupted": true, "closed pipe": false} {
		ctx, interrupt := context.WithCancel(t.Context())
		root := newRoot()
		root.SetIn(breakingReader{bytes.NewReader(Must(os.ReadFile("sky.ci8"))), func() error {
			if interrupts {
				interrupt()
			}
			return io.ErrClosedPipe
		}})
		args := slices.Concat(flags, strings.Fields("track - --sums 10 --json"))
		if interrupts {
			args = append(args, "--plot", "plots")
		}
		var out, notes strings.Builder
		status := cli.Run(ctx, root, args, &out, &notes)
		interrupt()
		var got struct{ Satellites []struct{ Symbols string } }
		if err := json.Unmarshal([]byte(out.String()), &got); err != nil || status != exitFailure || len(got.Satellites[0].Symbols) < 25 {
			t.Errorf("%s: exit status %d, with\n%s%s", cause, status, &out, &notes)
		}
		contains(t, notes.String(), cause)
	}
	Must(os.Stat("plots/track09.png"))
}

func TestTrackWarnsOfALaterTuning(t *testing.T) {
	flags, _ := enterSky(t)
	Check(t, os.Rename("sky.ci8", "a.sigmf-data"))
	Check(t, os.WriteFile("a.sigmf-meta", []byte(`{"global": {"core:datatype": "ci8", "core:sample_rate": 2.1e6}, "captures": [
		{"core:sample_start": 0, "core:frequency": 1575.42e6}, {"core:sample_start": 1050000, "core:frequency": 1575.3e6}]}`), 0o600))
	_, notes := command(t, exitOK, append(flags, "track", "a", "--sums", "10")...)
	contains(t, notes, "from 1575.42 to 1575.3 MHz at 0.5 s")
}

func TestTrackRefusals(t *testing.T) {
	flags, _ := enterSky(t)
	Check(t, os.WriteFile("old.csv", []byte("old"), 0o600))
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"--json --csv -":                {exitUsage, "standard output"},
		"--csv sky.ci8":                 {exitUsage, "ends in .csv"},
		"--csv no/such.csv":             {exitFailure, "cannot write"},
		"--signal gps":                  {exitUsage, "unknown signal"},
		"--prn 999":                     {exitUsage, "--prn"},
		"--coherent 30ms --csv old.csv": {exitUsage, "coherent time"},
		"--memory 1kB":                  {exitFailure, "--memory"},
		"--skip 999.5ms":                {exitFailure, "has 1050 samples"},
	} {
		_, notes := command(t, want.status, slices.Concat([]string{"track", "sky.ci8"}, flags, strings.Fields(line))...)
		contains(t, notes, want.text)
	}
	if got := Must(os.ReadFile("old.csv")); string(got) != "old" {
		t.Errorf("a refused run left %q", got)
	}
	out, _ := command(t, exitOK, append(flags, "track", "sky.ci8", "--signal", "navic-l5", "--sums", "2", "--json", "--csv", "old.csv")...)
	if contains(t, out, `"satellites": []`); string(Must(os.ReadFile("old.csv"))) != seriesHeader {
		t.Error("with no satellite, the series is not its header")
	}
}

func TestAThinnedSeriesStaysShortAndEven(t *testing.T) {
	var s thinned[int]
	for i := range 5 * mostPoints {
		s.add(i)
	}
	if len(s.items) != 5*mostPoints/8 || slices.ContainsFunc(s.items, func(i int) bool { return s.items[i/8] != i }) {
		t.Errorf("got %v", s.items)
	}
}
