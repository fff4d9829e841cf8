package gnss

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// queued is how many pieces may wait on a device, and so go on after a search is given up.
const queued = 16

// A sweep is one engine's pass over the samples of a search.
type sweep struct {
	*search
	*engine
	stride int
	// keep, if it is set, is given the cells of each piece, which has one code.
	keep func(firstBin int, cells []float32)
	// count, if it is set, is told how many coarse Dopplers some targets have just had.
	count func(of run, coarse int)
}

func (s *search) newSweep(e *engine) *sweep {
	return &sweep{search: s, engine: e, stride: e.stride(e.periods(s.length))}
}

// run searches the runs of targets in some bands at every Doppler, and returns the rows of all targets.
func (s *sweep) run(bands [][]run) ([]row, error) {
	if err := errs.First(gpudsp.Clear(s.stream, s.peaks), gpudsp.Clear(s.stream, s.moments)); err != nil {
		return nil, err
	}
	pieces := 0
	for _, runs := range bands {
		for c := 0; c < s.coarse(); c += s.cut.coarse {
			coarse := min(s.cut.coarse, s.coarse()-c)
			err := errs.First(s.resample(s.targets[runs[0].lo].band, c, coarse), s.ctx.Err())
			for _, r := range runs {
				for lo := r.lo; lo < r.hi && err == nil; lo += s.cut.codes {
					codes := min(s.cut.codes, r.hi-lo)
					err = errs.First(s.piece(lo, codes, c, coarse), s.ctx.Err())
					if pieces++; err == nil && pieces%queued == 0 {
						err = s.stream.Wait(s.ctx)
					}
					if err == nil && s.count != nil {
						s.count(run{lo, lo + codes}, coarse)
					}
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return s.readRows()
}

// resample mixes a band down for some coarse Dopplers from first on, at the rate at
// which each has its code arrive. A row that is longer than the samples starts again, so
// that no cell has less noise than another.
func (s *sweep) resample(band, first, coarse int) error {
	r, length, table := &s.baseband, s.span(s.stride)*s.lags, band*s.coarse()+first
	var c plan.Call
	c.BindPart(r.Dst, s.resampled.Use(), 0, coarse*length)
	s.bindSamples(&c, r.Samples)
	c.BindPart(r.Turns, s.turns.Use(), table, coarse)
	c.BindPart(r.Phasors, s.phasors.Use(), table, coarse)
	c.BindPart(r.Steps, s.steps.Use(), table, coarse)
	c.Bind(r.Filter, s.filter.Use())
	c.Set(r.Len, s.length)
	c.Set(r.Rows, coarse)
	c.Set(r.Columns, length)
	c.Set(r.Wrap, s.periods(s.length)*s.lags)
	return r.Run(s.stream, &c)
}

// piece searches some codes from lo on, at the coarse Dopplers that were last resampled.
func (s *sweep) piece(lo, codes, first, coarse int) error {
	rows, references := s.rows(s.stride, coarse), codes*s.components
	correlations := rows * references * s.rowLen()
	var c plan.Call
	c.BindPart(s.correlator.Dst, s.correlations.Use(), 0, correlations)
	c.BindPart(s.correlator.Src, s.resampled.View().Use(), 0, coarse*s.span(s.stride)*s.lags)
	c.BindPart(s.correlator.Spectra, s.spectra.Use(), lo*s.components*s.rowLen(), references*s.rowLen())
	c.Set(s.correlator.Rows, rows)
	c.Set(s.correlator.References, references)
	if err := s.correlator.Run(s.stream, &c); err != nil {
		return err
	}

	sum, cells := s.summers[s.stride], coarse*s.fine()*s.lags
	firstRow, touched := lo*s.bins()+first*s.fine(), (codes-1)*s.bins()+coarse*s.fine()
	c = plan.Call{}
	c.BindPart(sum.peaks, s.peaks.Use(), firstRow, touched)
	c.BindPart(sum.moments, s.moments.Use(), 2*firstRow, 2*touched)
	c.BindPart(sum.cells, s.cells.Use(), 0, cells)
	c.BindPart(sum.correlations, s.correlations.Use(), 0, correlations)
	c.Bind(sum.turns, s.fineTurns.Use())
	c.BindPart(sum.signs, s.signs.Use(), lo*s.components*s.signsLen(), codes*s.components*s.signsLen())
	c.Set(sum.coarse, coarse)
	c.Set(sum.codes, codes)
	if s.keep != nil {
		c.Set(sum.keep, 1)
	}
	if err := sum.Run(s.stream, &c); err != nil || s.keep == nil {
		return err
	}
	kept, err := download(s.search, s.cells, cells)
	if err == nil {
		s.keep(first*s.fine(), kept)
	}
	return err
}

func (s *sweep) readRows() ([]row, error) {
	peaks, err := download(s.search, s.peaks, s.peaks.Len())
	if err != nil {
		return nil, err
	}
	moments, err := download(s.search, s.moments, s.moments.Len())
	if err != nil {
		return nil, err
	}
	rows, err := hostmem.Make[row](len(peaks))
	if err != nil {
		return nil, err
	}
	cells := float64(s.lags * s.edges(s.stride))
	for i, p := range peaks {
		mean := moments[2*i] / cells
		rows[i] = row{p, mean, moments[2*i+1]/cells - mean*mean}
	}
	return rows, nil
}

func (s *sweep) rowsOf(all []row, target int) []row { return all[target*s.bins():][:s.dopplers] }

func (s *sweep) detector() detector {
	return newDetector(s.grid, s.stride, s.lagLikeness)
}
