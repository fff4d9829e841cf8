// Detection measures how often acquisition finds simulated GPS satellites, and how often
// it finds them in noise. It prints the tables of docs/acquisition.md, and draws its curves.
//
//	go run ./tools/detection [-device cuda] [-scale 1] [-plot detection.png]
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/gpudsp/gpudsp"
)

// A setting is a search of ±10 kHz with the default steps.
type setting struct {
	coherent time.Duration
	sums     int
	weakest  float64         // the C/N0 at which its curve starts
	noise    map[float64]int // for each false-alarm rate, the recordings of 32 searches
}

var settings = []setting{
	{time.Millisecond, 1, 38, map[float64]int{1e-2: 2000, 1e-3: 5000}},
	{time.Millisecond, 10, 31, map[float64]int{1e-2: 1000, 1e-3: 3000, 1e-4: 10000}},
	{time.Millisecond, 100, 26, map[float64]int{1e-2: 300}},
	{10 * time.Millisecond, 10, 22, map[float64]int{1e-2: 300}},
	{20 * time.Millisecond, 14, 18, map[float64]int{1e-2: 300}},
}

const (
	curvePoints     = 10 // a decibel apart
	curveRecordings = 50 // for each point
)

func (s setting) String() string { return fmt.Sprintf("%v × %d", s.coherent, s.sums) }

func main() {
	device := flag.String("device", "cuda", "the device")
	scale := flag.Float64("scale", 1, "a factor for the numbers of trials")
	picture := flag.String("plot", "detection.png", "the file to draw the curves in")
	flag.Parse()
	if err := run(*device, *scale, *picture); err != nil {
		fmt.Fprintln(os.Stderr, "detection:", err)
		os.Exit(1)
	}
}

func run(device string, scale float64, picture string) error {
	d, err := gpudsp.Open(device)
	if err != nil {
		return err
	}
	defer d.Close()
	scaled := func(n int) int { return max(1, int(scale*float64(n))) }

	var curves []any // names and points in turn, as plotutil takes them
	fmt.Printf("On %v. Percent found of %d satellites, at each C/N0:\n", d, scaled(curveRecordings)*present)
	for _, s := range settings {
		points, err := s.curve(d, scaled(curveRecordings))
		if err != nil {
			return err
		}
		curves = append(curves, s.String(), points)
		fmt.Printf("%v: %.1f\n", s, points)
	}
	if err := draw(picture, curves); err != nil {
		return err
	}

	fmt.Println("\n| Search | Stated | Searches | False alarms | Measured |\n|---|--:|--:|--:|--:|")
	for _, s := range settings {
		for _, rate := range []float64{1e-2, 1e-3, 1e-4} {
			if s.noise[rate] == 0 {
				continue
			}
			searches := scaled(s.noise[rate]) * allPRNs
			alarms, err := s.falseAlarms(d, rate, scaled(s.noise[rate]))
			if err != nil {
				return err
			}
			fmt.Printf("| %v | %.0e | %d | %d | %.2e |\n", s, rate, searches, alarms, float64(alarms)/float64(searches))
		}
	}
	return nil
}

func draw(path string, curves []any) error {
	p := plot.New()
	p.Title.Text = "GPS L1 C/A at 8 MHz, ±10 kHz, false-alarm rate 1e-4"
	p.X.Label.Text, p.Y.Label.Text = "C/N0 (dB-Hz)", "Found (%)"
	p.X.Tick.Marker, p.Y.Tick.Marker = every(2), every(10)
	p.Add(plotter.NewGrid())
	if err := plotutil.AddLinePoints(p, curves...); err != nil {
		return err
	}
	p.X.Max, p.Y.Max = p.X.Max+4, 103 // room for the legend, and the marks
	p.Legend.XOffs, p.Legend.YOffs = -3*vg.Millimeter, 3*vg.Millimeter
	return p.Save(24*vg.Centimeter, 11*vg.Centimeter, path)
}

// every labels an axis from its low end, at equal steps.
func every(step float64) plot.TickerFunc {
	return func(lo, hi float64) (ticks []plot.Tick) {
		for x := lo; x <= hi; x += step {
			ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprint(x)})
		}
		return ticks
	}
}
