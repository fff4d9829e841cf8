package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/iq"
)

type trackFlags struct {
	acquireFlags
	csv string
}

func newTrack() *cobra.Command {
	f := new(trackFlags)
	cmd := &cobra.Command{
		Use:   "track FILE",
		Short: "Follow satellites through a recording",
		Long: `Track finds the satellites at the start of a recording, and follows them to its
end. It gives their symbols, and each 20 ms their code phase, carrier phase,
Doppler and C/N0.

The search finds satellites down to about 36 dB-Hz. If it finds none, or misses
no more than four of --prn, a longer one looks for those down to about 29.
--coherent or --sums chooses one search in their place.

After an interrupt or an error, it still reports what it has tracked.`,
		Example: `  gpudsp simulate sky.ci8 --duration 5s && gpudsp track sky.ci8 --plot plots
  gpudsp track sky.sigmf-meta --signal galileo-e1b --prn 1-12 --json
  gpudsp track - --format cu8 --rate 2.048M --csv series.csv <samples`,
		Args: cli.OneFile,
		RunE: f.run,
	}
	f.input.Add(cmd)
	addSignalFlag(cmd, &f.signal)
	f.Add(cmd)
	flags := cmd.Flags()
	sums := flags.Lookup("sums")
	sums.Usage, sums.DefValue = sums.Usage+" (default as above, or 10 with --coherent)", "0"
	flags.BoolVar(&f.json, "json", false, "print JSON, with the symbols")
	flags.StringVar(&f.csv, "csv", "", "also write a row for each satellite and 20 ms to a `file`, or with - print those rows")
	flags.StringVar(&f.plot, "plot", "", "also draw each satellite's symbols, Doppler and C/N0 as PNG files in a `folder`")
	cli.AddDeviceFlag(cmd, &f.device)
	return cmd
}

// A trackRun is a run of track.
type trackRun struct {
	search
	csv        string
	satellites []*trackedSatellite
	seconds    float64 // that have been tracked
	hasRead    bool    // until then, what is invalid is a flag and not a sample
}

func (f *trackFlags) run(cmd *cobra.Command, args []string) (err error) {
	t := &trackRun{search: search{acquireFlags: &f.acquireFlags, cmd: cmd, ifHz: float64(f.input.IF)}, csv: f.csv, satellites: []*trackedSatellite{}}
	if f.json && f.csv == "-" {
		return cli.Usagef("--json and --csv - cannot share standard output")
	}
	// The symbols of GLONASS stay those of 10 ms, which hold in the time mark too.
	if t.signal, err = gnss.SignalByName(f.signal); err != nil {
		return cli.UnknownSignal(f.signal)
	}
	if t.options, err = t.searchOptions(); err != nil {
		return err
	}
	r, err := t.open(args[0])
	if err != nil {
		return err
	}
	defer f.input.Close(cmd, r)
	t.warnOfRetuning(r)
	return samplesOf(r).track(t)
}

func (t *trackRun) searchOptions() ([]gnss.Option, error) {
	prns, err := cli.ParsePRNs(t.signal, t.PRNs)
	if err != nil {
		return nil, cli.Usagef("--prn: %w", err)
	}
	options, err := t.Options(t.cmd, 1)
	if t.cmd.Flags().Changed("coherent") {
		options = append(options, gnss.WithCoherent(time.Duration(t.Coherent)))
	}
	if t.cmd.Flags().Changed("sums") {
		options = append(options, gnss.WithSums(t.Sums))
	}
	return append(options, gnss.WithPRNs(prns...)), err
}

// warnOfRetuning tells of the first change of tuning after the search, which warns of those inside it.
func (t *trackRun) warnOfRetuning(r *iq.Reader) {
	captures := slices.DeleteFunc(capturesRead(r, t.first), func(c iq.Capture) bool { return c.Frequency == 0 })
	i := slices.IndexFunc(captures, func(c iq.Capture) bool { return c.Frequency != captures[0].Frequency })
	if i >= 0 && float64(captures[i].Start-t.first) >= t.span() {
		t.cmd.PrintErrf("Warning: the tuning moves from %.10g to %.10g MHz at %.6g s. Tracking does not follow that, so track the rest with --skip.\n",
			captures[0].Frequency/1e6, captures[i].Frequency/1e6, float64(captures[i].Start)/t.rate)
	}
}

// track tracks all that read gives, and reports.
func (read sampleReader[T]) track(t *trackRun) (err error) {
	if err := cli.PreparePlots(t.cmd, t.plot, trackPlot); err != nil {
		return err
	}
	series, err := t.createSeries()
	if err != nil {
		return err
	}
	defer func() { err = errs.First(err, series.Close()) }()
	d, stream, err := cli.OpenStream(t.cmd, t.device)
	if err != nil {
		return err
	}
	defer func() { err = errs.First(err, d.Close()) }()

	searching, tracking := cli.NewProgress(t.cmd, "Searching"), cli.NewProgress(t.cmd, "Tracking")
	if t.csv == "-" && cli.IsTerminal(t.cmd.OutOrStdout()) {
		tracking.Done() // the rows show the progress
	}
	noteRead := func(dst []T) (int, error) {
		t.hasRead = true
		return read(dst)
	}
	err = gnss.Track(t.cmd.Context(), stream, t.signal, t.rate, noteRead, func(all []gnss.Observation) error {
		searching.Done()
		if t.add(all); t.length > 0 {
			tracking.Set(t.seconds * t.rate / float64(t.length))
		} else {
			tracking.Count(t.seconds, "s")
		}
		return series.write(all)
	}, append(t.options, gnss.WithIF(t.ifHz), gnss.WithProgress(searching.Set))...)
	searching.Done()
	tracking.Done()
	if err = t.explain(err); err != nil && len(t.satellites) == 0 {
		return err
	}
	// What was tracked before an error is still reported, since an interrupt is the usual end of a live stream.
	cli.ExtendGrace(t.cmd.Context())
	if err = errs.First(err, series.write(nil), t.drawTracks()); t.csv == "-" {
		return err
	}
	return errs.First(err, cli.PrintResult(t.cmd.OutOrStdout(), t.result(d), t.json))
}

// explain puts an error of the search in terms of the flags.
func (t *trackRun) explain(err error) error {
	var short *gpudsp.LengthError
	switch {
	case errors.As(err, &short):
		return fmt.Errorf("%s has %d samples, and the search needs %d", t.name, short.Got, short.Need)
	case errors.Is(err, gpudsp.ErrOutOfMemory):
		return fmt.Errorf("%w\nChange --memory, or use fewer --sums or PRNs", err)
	case errors.Is(err, gpudsp.ErrInvalid) && !t.hasRead:
		return cli.Usage(err)
	}
	return err
}
