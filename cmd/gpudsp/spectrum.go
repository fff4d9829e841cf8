package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/cmd/gpudsp/internal/spectrum"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/plots"
	"github.com/gpudsp/gpudsp/iq"
)

type spectrumFlags struct {
	input                   cli.InputFlags
	duration                cli.Seconds
	nfft                    int
	device, plot, waterfall string
	json                    bool
}

func newSpectrum() *cobra.Command {
	f := &spectrumFlags{nfft: 1024}
	cmd := &cobra.Command{
		Use:   "spectrum FILE",
		Short: "Show the power spectrum of a recording",
		Long: `Spectrum averages the power spectra of a recording's frames, by Welch's method
with a Hann window and half overlap. FILE is raw samples, SigMF, WAV or a GNSS
front end's recording, of any length, or - for standard input.

Frequencies are offsets from the centre, and run from 0 for real samples. --if
is marked on the plots, and moves nothing. A full-scale complex tone is 0 dBFS.`,
		Example: `  gpudsp spectrum capture.sigmf-meta --plot spectrum.png --waterfall waterfall.png
  gpudsp spectrum capture.bin --format ci16 --rate 4MHz --nfft 8192 --json
  rtl_sdr -f 1090e6 -s 2e6 -n 20e6 - | gpudsp spectrum - --format cu8 --rate 2M`,
		Args: cli.OneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.input.Add(cmd)
	flags := cmd.Flags()
	flags.Var(&f.duration, "duration", "read no more than this, such as 1.5s or 20ms (default to the end)")
	flags.Lookup("duration").DefValue = "0" // which the help leaves out
	flags.Var((*cli.Whole)(&f.nfft), "nfft", "the `number` of samples in a frame")
	flags.BoolVar(&f.json, "json", false, "print JSON, with every bin")
	flags.StringVar(&f.plot, "plot", "", "also draw the spectrum in a PNG `file`")
	flags.StringVar(&f.waterfall, "waterfall", "", "also draw the spectrum against time in a PNG `file`")
	cli.AddDeviceFlag(cmd, &f.device)
	return cmd
}

func (f *spectrumFlags) run(cmd *cobra.Command, path string) error {
	if f.nfft < spectrum.MinLength || f.nfft > spectrum.MaxLength {
		return cli.Usagef("--nfft takes a whole number from %d to %d, not %d", spectrum.MinLength, spectrum.MaxLength, f.nfft)
	}
	if cmd.Flags().Changed("duration") && f.duration == 0 {
		return cli.Usagef("--duration must be above 0")
	}
	if err := f.checkPlots(cmd); err != nil {
		return err
	}

	// Either flag mirrors the spectrum, which is cheaper than changing every sample.
	invert, swap := f.input.InvertQ, f.input.SwapIQ
	f.input.InvertQ, f.input.SwapIQ = false, false
	r, err := f.input.Open(cmd, path)
	if err != nil {
		return err
	}
	defer f.input.Close(cmd, r)
	if (invert || swap) && !r.Format().IsComplex() {
		return fmt.Errorf("%v samples are real, and have no Q to invert or swap", r.Format())
	}
	first, err := r.Seek(0, io.SeekCurrent)
	if err == nil && f.duration > 0 {
		err = r.Limit(f.duration.Samples(r.Rate()))
	}
	if err != nil {
		return err
	}
	warnOfRetuning(cmd, capturesRead(r, first))

	result, err := f.measure(cmd, r, spectrum.Request{Length: f.nfft, Mirror: invert != swap, Waterfall: f.waterfall != ""})
	if err != nil {
		return f.advise(err, r)
	}
	// An IF beyond the band shows at its alias.
	if result.IF = math.Remainder(float64(f.input.IF), r.Rate()); !r.Format().IsComplex() {
		result.IF = math.Abs(result.IF)
	}
	err = f.draw(cmd, result, plots.Band{Title: filepath.Base(cli.InputName(path)), Real: !r.Format().IsComplex(), IF: result.IF})
	return errs.First(err, cli.PrintResult(cmd.OutOrStdout(), fileSpectrum{path, float64(first) / r.Rate(), float64(f.input.IF), result}, f.json))
}

// A fileSpectrum is the result of spectrum.
type fileSpectrum struct {
	File        string  `json:"file"`
	SkipSeconds float64 `json:"skip_seconds"`
	GivenIF     float64 `json:"if_hz"`
	*spectrum.Result
}

func (f *spectrumFlags) checkPlots(cmd *cobra.Command) error {
	for _, flag := range []string{"plot", "waterfall"} {
		if given := cmd.Flags().Lookup(flag); given.Changed {
			if err := cli.CheckPlot(flag, given.Value.String()); err != nil {
				return err
			}
		}
	}
	plot, err := filepath.Abs(f.plot)
	if waterfall, _ := filepath.Abs(f.waterfall); err == nil && f.plot != "" && plot == waterfall {
		return cli.Usagef("--plot and --waterfall name the same file")
	}
	return nil
}

// capturesRead returns those that have samples from first to the end of r.
func capturesRead(r *iq.Reader, first int64) (read []iq.Capture) {
	for _, c := range r.Captures() {
		if c.Start <= first {
			read = read[:0]
		}
		if r.Len() < 0 || c.Start < r.Len() {
			read = append(read, c)
		}
	}
	return read
}

func warnOfRetuning(cmd *cobra.Command, captures []iq.Capture) {
	captures = slices.DeleteFunc(captures, func(c iq.Capture) bool { return c.Frequency == 0 })
	if i := slices.IndexFunc(captures, func(c iq.Capture) bool { return c.Frequency != captures[0].Frequency }); i >= 0 {
		cmd.PrintErrf("Warning: the centre moves from %.0f to %.0f Hz at sample %d, and frequencies are offsets from each in turn.\n",
			captures[0].Frequency, captures[i].Frequency, captures[i].Start)
	}
}

func (f *spectrumFlags) measure(cmd *cobra.Command, r *iq.Reader, request spectrum.Request) (_ *spectrum.Result, err error) {
	d, err := cli.OpenDevice(cmd, f.device)
	if err != nil {
		return nil, err
	}
	defer func() { err = errs.First(err, d.Close()) }()
	bar := cli.NewProgress(cmd, "Reading")
	defer bar.Done()
	request.Progress = func(done, total int64) {
		if total < 0 {
			bar.Count(float64(done)/r.Rate(), "s of samples")
		} else {
			bar.Set(float64(done) / float64(total))
		}
	}
	return spectrum.Welch(cmd.Context(), d, r, request)
}

func (f *spectrumFlags) advise(err error, r *iq.Reader) error {
	switch short, isShort := errors.AsType[*spectrum.ShortError](err); {
	case isShort && f.duration > 0 && f.duration.Samples(r.Rate()) == short.Samples:
		return fmt.Errorf("%w\nTry a longer --duration, or a smaller --nfft", err)
	case isShort && short.Samples >= spectrum.MinLength:
		return fmt.Errorf("%w\nTry a smaller --nfft", err)
	case errors.Is(err, spectrum.ErrNotFinite):
		return fmt.Errorf("%w\nIf the samples are not %v, give their type with --format", err, r.Format())
	}
	return err
}

func (f *spectrumFlags) draw(cmd *cobra.Command, result *spectrum.Result, band plots.Band) error {
	if f.plot != "" {
		write := func(w io.Writer) error { return plots.Spectrum(w, band, result.Frequencies, result.Power) }
		if err := cli.ReplaceFile(cmd.Context(), f.plot, write); err != nil {
			return err
		}
	}
	if f.waterfall == "" {
		return nil
	}
	return cli.ReplaceFile(cmd.Context(), f.waterfall, func(w io.Writer) error {
		return plots.Waterfall(w, band, plots.History(*result.Waterfall))
	})
}
