package spectrum

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// Text returns a summary, with a table of the strongest peaks.
func (r *Result) Text() string {
	var b strings.Builder
	median := slices.Sorted(slices.Values(r.Power))[len(r.Power)/2]
	fmt.Fprintf(&b, "Device:        %s\n", r.Device)
	fmt.Fprintf(&b, "Samples:       %d of %v, %.6g s at %.10g Hz\n", r.Samples, r.format, float64(r.Samples)/r.Rate, r.Rate)
	fmt.Fprintf(&b, "Frames:        %d of %d samples, with bins %.6g Hz apart\n", r.frames, r.length, r.binHz())
	fmt.Fprintf(&b, "Median level:  %.1f dBFS\n\n", median)
	if slices.Max(r.Power) == floorDB {
		return b.String() + "The recording is silent.\n"
	}

	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "Peak (Hz)\t")
	if r.IF != 0 {
		fmt.Fprint(table, "From the IF (Hz)\t")
	}
	fmt.Fprint(table, "Level (dBFS)\tOver the median (dB)\t\n")
	decimals := 0
	for step := r.binHz(); step < 100 && decimals < 12; step *= 10 {
		decimals++
	}
	for _, i := range r.peaks(median) {
		fmt.Fprintf(table, "%.*f\t", decimals, r.Frequencies[i])
		if r.IF != 0 {
			fmt.Fprintf(table, "%+.*f\t", decimals, r.Frequencies[i]-r.IF)
		}
		fmt.Fprintf(table, "%.1f\t%.1f\t\n", tenths(r.Power[i]), r.Power[i]-median)
	}
	_ = table.Flush() // a Builder cannot fail
	return b.String()
}

// tenths rounds a level, so that one just under zero is not written as -0.0.
func tenths(level float32) float64 { return float64(int(math.Round(10*float64(level)))) / 10 }

// peaks returns the strongest bin, and then the strongest few that stand out from the median
// and are not on the slope of another. The axis wraps round for complex samples.
func (r *Result) peaks(median float32) (found []int) {
	const (
		most = 5
		// In dB. What lies deeper than rounding below the strongest may be just that.
		overMedian, dip, rounding = 6, 3, 130
	)
	n := len(r.Power)
	onSlope := make([]bool, n)
	for len(found) < most {
		best := -1
		for i, level := range r.Power {
			if !onSlope[i] && (best < 0 || level > r.Power[best]) {
				best = i
			}
		}
		if best < 0 || len(found) > 0 && r.Power[best] < max(median+overMedian, r.Power[found[0]]-rounding) {
			break
		}
		found, onSlope[best] = append(found, best), true
		for _, step := range []int{-1, 1} {
			low := r.Power[best]
			for i := best + step; r.format.IsComplex() || i >= 0 && i < n; i += step {
				if i = (i + n) % n; onSlope[i] || r.Power[i] > low+dip {
					break
				}
				onSlope[i], low = true, min(low, r.Power[i])
			}
		}
	}
	return found
}
