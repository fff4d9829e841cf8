package main

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/iq"
)

type acquireFlags struct {
	input cli.InputFlags
	cli.SearchFlags
	device, signal, plot string
	demo, json           bool
}

func newAcquire() *cobra.Command {
	f := new(acquireFlags)
	cmd := &cobra.Command{
		Use:   "acquire FILE",
		Short: "Find navigation satellites in a recording",
		Long: `Acquire searches the start of a recording for each PRN at every Doppler and
delay, and reports the satellites that it finds. It needs --sums times
--coherent of signal, and uses some more if it is there. Without --sums, a
shorter recording is searched with as many sums as it holds.

Tones and pulses are removed before the search, and reported.

Without --if, the IF is the signal's carrier less the file's tuning.

The defaults find GPS L1 C/A down to about 37 dB-Hz. --coherent 20ms --sums 14
finds it down to about 24. A pilot signal allows longer coherent times.`,
		Example: `  gpudsp acquire --demo
  gpudsp acquire sky.sigmf-meta --plot plots
  gpudsp acquire front-end.sdrx --channel L5 --signal gps-l5i
  gpudsp acquire indoor.ci8 --rate 4MHz --coherent 20ms --sums 14
  gpudsp acquire real.bin --format ri8 --rate 12M --if 3M --prn 1-32,120-158
  gpudsp acquire indoor.ci8 --rate 4MHz --signal galileo-e1c --coherent 100ms
  gpudsp acquire r.cf32 --rate 10M --signal glonass-l1of --json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.demo {
				return cli.NoOperands(cmd, args)
			}
			return cli.OneFile(cmd, args)
		},
		RunE: f.run,
	}
	f.input.Add(cmd)
	addSignalFlag(cmd, &f.signal)
	f.Add(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.demo, "demo", false, "search simulated samples in place of a file")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.StringVar(&f.plot, "plot", "", "also draw C/N0 and each satellite's peak as PNG files in a `folder`")
	cli.AddDeviceFlag(cmd, &f.device)
	return cmd
}

// A search is a run of acquire, but for its samples.
type search struct {
	*acquireFlags
	cmd     *cobra.Command
	path    string // of the recording, as it was typed
	name    string // of the recording, for messages
	signal  gnss.Signal
	rate    float64
	ifHz    float64
	options []gnss.Option
	real    bool  // the samples have no imaginary parts
	first   int64 // the sample at which --skip ends
	length  int64 // the samples after --skip, or -1 if that is unknown
}

func (f *acquireFlags) run(cmd *cobra.Command, args []string) (err error) {
	s := &search{acquireFlags: f, cmd: cmd, ifHz: float64(f.input.IF), length: -1}
	if s.signal, err = cli.LookupSignal(f.signal); err != nil {
		return err
	}
	if !cmd.Flags().Changed("coherent") {
		f.Coherent = cli.SearchedPeriod(cli.DescribeSignal(s.signal))
	}
	prns, err := cli.ParsePRNs(s.signal, f.PRNs)
	if err != nil {
		return cli.Usagef("--prn: %w", err)
	}
	if s.options, err = f.Options(cmd, 1); err != nil {
		return err
	}
	s.options = append(s.options, gnss.WithPRNs(prns...), gnss.WithCoherent(time.Duration(f.Coherent)))
	if f.demo {
		return s.runDemo()
	}
	r, err := s.open(args[0])
	if err != nil {
		return err
	}
	defer f.input.Close(cmd, r)
	return samplesOf(r).acquire(s)
}

// open opens the recording, takes its figures, and chooses the IF.
func (s *search) open(path string) (*iq.Reader, error) {
	r, err := s.input.Open(s.cmd, path, iq.WithBand(s.signal.Carrier))
	if err != nil {
		return nil, err
	}
	s.path, s.name, s.rate, s.length = path, cli.InputName(path), r.Rate(), r.Len()
	if s.first, err = r.Seek(0, io.SeekCurrent); err != nil {
		s.input.Close(s.cmd, r)
		return nil, err
	}
	if s.length >= 0 {
		s.length -= s.first
	}
	s.real = !r.Format().IsComplex()
	s.chooseIF(r)
	return r, nil
}

func (s *search) runDemo() error {
	if err := cli.RefuseTogether(s.cmd, "demo", "format", "skip", "invert-q", "swap-iq", "centre", "channel", "recording"); err != nil {
		return err
	}
	s.name, s.rate = "the demo", cmp.Or(float64(s.input.Rate), demoRate(s.signal))
	scene := demoScene(s.signal, s.rate, 1)
	scene.IF = s.ifHz
	simulator, err := gnss.NewSimulator(scene)
	if err != nil {
		return cli.Usage(err)
	}
	var prns []int
	for _, e := range scene.Emitters {
		prns = append(prns, e.PRN)
	}
	s.cmd.PrintErrf("Simulating %s %s in noise.\n", cli.PRNLabel(s.signal), cli.FormatPRNs(prns))
	return sampleReader[complex64](func(dst []complex64) (int, error) {
		simulator.Read(dst)
		return len(dst), nil
	}).acquire(s)
}

// acquire searches what one call of read gives, and reports.
func (read sampleReader[T]) acquire(s *search) (err error) {
	if err := cli.PreparePlots(s.cmd, s.plot, cn0Plot); err != nil {
		return err
	}
	d, stream, err := cli.OpenStream(s.cmd, s.device)
	if err != nil {
		return err
	}
	defer func() { err = errs.First(err, d.Close()) }()
	bar := cli.NewProgress(s.cmd, "Searching")
	defer bar.Done()
	acquirer, samples, err := load(s, stream, read, gnss.WithProgress(bar.Set))
	if err != nil {
		return err
	}
	defer acquirer.Close()
	n := len(samples)
	if !slices.ContainsFunc(samples, func(v T) bool { return v != samples[0] }) {
		s.cmd.PrintErrf("Warning: all %d samples searched have one value, so they hold no signal. If the recording starts with zeros, pass them with --skip.\n", n)
	}
	ctx, start := s.cmd.Context(), time.Now()
	result, err := acquirer.Acquire(ctx, samples)
	elapsed := time.Since(start)
	if bar.Done(); err != nil {
		return err
	}
	err = s.drawPlots(result, func(prn int) (*gnss.Surface, error) { return acquirer.Surface(ctx, samples, prn) })
	s.warnOf(result)
	return errs.First(err, cli.PrintResult(s.cmd.OutOrStdout(), s.report(d, result, n, elapsed), s.json))
}
