package cli

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/gpudsp/gpudsp/gnss"
)

// A FoundSatellite is a satellite as it is printed.
type FoundSatellite struct {
	PRN         int     `json:"prn"`
	Detected    bool    `json:"detected"`
	Doppler     float64 `json:"doppler_hz"`
	Delay       int     `json:"delay_samples"`
	FineDelay   float64 `json:"fine_delay_samples"`
	CN0         float64 `json:"cn0_dbhz"`
	PeakToMean  float64 `json:"peak_to_mean"`
	OnEdge      bool    `json:"on_edge"`
	DopplerRate float64 `json:"doppler_rate_hz_per_s"`
	Threshold   float64 `json:"threshold"`
	Refused     string  `json:"refused,omitempty"`
}

// Hundredths rounds away digits that mean nothing, and the sign of zero.
func Hundredths(x float64) float64 { return math.Round(x*100)/100 + 0 }

// ReportSatellite rounds what a search found.
func ReportSatellite(found gnss.Satellite) FoundSatellite {
	return FoundSatellite{
		found.PRN, found.Detected, Hundredths(found.Doppler), found.Delay, Hundredths(found.FineDelay), Hundredths(found.CN0), found.PeakToMean, found.OnEdge,
		Hundredths(found.DopplerRate), found.Threshold, found.Refused,
	}
}

// An Interference is what a search removed from the samples, and what it could not.
type Interference struct {
	Tones     []RemovedTone  `json:"tones"`
	Pulses    *BlankedPulses `json:"pulses,omitempty"`
	Swept     bool           `json:"swept"`
	TonesLeft bool           `json:"tones_left"`
	Clipped   float64        `json:"clipped"`
	Skipped   bool           `json:"skipped,omitempty"`
}

// A RemovedTone is one of the tones of an [Interference].
type RemovedTone struct {
	Frequency float64 `json:"frequency_hz"`
	Level     float64 `json:"level_db"`
}

// BlankedPulses are the pulses of an [Interference].
type BlankedPulses struct {
	Duty  float64 `json:"duty"`
	Level float64 `json:"level_db"`
}

// ReportInterference rounds what a search found.
func ReportInterference(found gnss.Interference) *Interference {
	i := &Interference{Tones: []RemovedTone{}, Swept: found.Swept, TonesLeft: found.TonesLeft, Clipped: Hundredths(found.Clipped), Skipped: found.Skipped}
	for _, tone := range found.Tones {
		i.Tones = append(i.Tones, RemovedTone{math.Round(tone.Frequency) + 0, Hundredths(tone.Level)})
	}
	if found.PulseDuty > 0 {
		i.Pulses = &BlankedPulses{found.PulseDuty, Hundredths(found.PulseLevel)}
	}
	return i
}

// Text is a table of what was removed, or empty if nothing was.
func (i *Interference) Text() string {
	if i == nil || len(i.Tones) == 0 && i.Pulses == nil {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\nremoved\tfrequency (Hz)\tduty (%)\tabove noise (dB)\t\n")
	for _, tone := range i.Tones {
		fmt.Fprintf(table, "tone\t%.0f\t\t%.1f\t\n", tone.Frequency, tone.Level)
	}
	if p := i.Pulses; p != nil {
		fmt.Fprintf(table, "pulses\t\t%.3g\t%.1f\t\n", 100*p.Duty, p.Level)
	}
	_ = table.Flush() // a strings.Builder does not fail
	return text.String()
}
