package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/plots"
)

const (
	trackPlot  = "track.png"
	mostPoints = 2048 // of each series that is kept for the plots
)

// A thinned is a series that keeps every second item whenever it is full, and so stays evenly spaced.
type thinned[T any] struct {
	items          []T
	seen, halvings int
}

func (s *thinned[T]) add(item T) {
	if s.seen++; (s.seen-1)%(1<<s.halvings) != 0 {
		return
	}
	if len(s.items) == mostPoints {
		for i := range mostPoints / 2 {
			s.items[i] = s.items[2*i]
		}
		s.items, s.halvings = s.items[:mostPoints/2], s.halvings+1
	}
	s.items = append(s.items, item)
}

// A trackHistory is what is drawn of one satellite.
type trackHistory struct {
	carrier float64 // in hertz
	origin  float64 // the code less the carrier when it first locked, in chips
	points  thinned[plots.TrackPoint]
	symbols thinned[plots.Symbol]
}

func (t *trackRun) remember(h *trackHistory, o gnss.Observation) {
	point := plots.TrackPoint{Time: t.skipped() + o.Time, Locked: o.Locked, Doppler: o.Doppler, CN0: o.CN0}
	if first := h.carrier == 0; o.Locked {
		if first {
			code, _ := t.signal.Code(o.PRN) // it has been found
			h.carrier = t.signal.Carrier + code.Offset
		}
		ahead := o.CodePhase - t.signal.ChipRate*(o.Time+o.CarrierPhase/h.carrier)
		if first {
			h.origin = ahead
		}
		point.CodeLead = math.Remainder(ahead-h.origin, float64(len(t.signal.Codes[0].Chips)))
	}
	h.points.add(point)
	for _, symbol := range o.Symbols {
		h.symbols.add(plots.Symbol{Time: float64(t.first+symbol.Start) / t.rate, Value: symbol.Value})
	}
}

// drawTracks draws the C/N0 of all the satellites, and a page for each, also after an interrupt.
func (t *trackRun) drawTracks() error {
	if t.plot == "" || len(t.satellites) == 0 {
		return nil
	}
	ctx, label, name := context.WithoutCancel(t.cmd.Context()), cli.PRNLabel(t.signal), filepath.Base(t.name)
	var tracks []plots.Track
	for _, s := range t.satellites {
		tracks = append(tracks, plots.Track{
			Name: fmt.Sprint(label, " ", s.PRN), Start: t.skipped(), End: t.skipped() + t.seconds, Points: s.history.points.items, Symbols: s.history.symbols.items,
		})
	}
	err := cli.ReplaceFile(ctx, filepath.Join(t.plot, trackPlot), func(w io.Writer) error { return plots.Tracks(w, t.signal.Name+" in "+name, tracks) })
	bar := cli.NewProgress(t.cmd, "Drawing")
	defer bar.Done()
	for i := 0; i < len(tracks) && err == nil; i++ {
		bar.Set(float64(i) / float64(len(tracks)))
		err = cli.ReplaceFile(ctx, filepath.Join(t.plot, fmt.Sprintf("track%.2d.png", t.satellites[i].PRN)), func(w io.Writer) error {
			return plots.OneTrack(w, fmt.Sprintf("%s %s in %s", t.signal.Name, tracks[i].Name, name), tracks[i])
		})
	}
	return err
}
