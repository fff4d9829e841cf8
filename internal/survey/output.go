package survey

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/printable"
)

// mostWarnings is how many are printed for one file.
const mostWarnings = 100

// OutputFlags say where a survey's results go.
type OutputFlags struct {
	json      bool
	csv, plot string
}

// Add gives a command the flags.
func (f *OutputFlags) Add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print a line of JSON for each window and signal")
	flags.StringVar(&f.csv, "csv", "", "also write a row for each satellite to a `file`, or with - print those rows")
	flags.StringVar(&f.plot, "plot", "", "also draw C/N0, power and interference against time, as PNG files in a `folder`")
}

// An Output prints a survey's events as they come, which must be in order.
type Output struct {
	cmd      *cobra.Command
	files    []string
	bar      *cli.Progress
	print    func(*Line) error // to standard output
	csv      *csvFile          // or nil
	pictures *pictures         // or nil

	failures, usages int
	note             string          // the last one
	file             int             // of the last event
	answered         bool            // that file has had a line or a failure
	warned           map[string]bool // of that file
}

// Open starts the output of a survey of some files. It finds at once why a file could not be written.
func (f *OutputFlags) Open(cmd *cobra.Command, s *Settings, files []string) (o *Output, err error) {
	o = &Output{cmd: cmd, files: files, bar: cli.NewProgress(cmd, "Surveying"), warned: map[string]bool{}}
	switch stdout := cmd.OutOrStdout(); {
	case f.json && f.csv == "-":
		return nil, cli.Usagef("--json and --csv - cannot share standard output")
	case f.json:
		encoder := json.NewEncoder(stdout)
		encoder.SetEscapeHTML(false)
		o.print = func(l *Line) error { return encoder.Encode(l) }
	case f.csv == "-":
		o.print = (&csvRows{w: stdout}).write
	default:
		o.print = (&table{w: stdout}).write
	}
	if err := cli.PreparePlots(cmd, f.plot, cn0Picture); err != nil {
		return nil, err
	}
	if f.plot != "" {
		o.pictures = newPictures(f.plot, s, files)
	}
	if cmd.Flags().Changed("csv") && f.csv != "-" {
		o.csv, err = createCSV(f.csv)
	}
	return o, err
}

// Write prints an event. It passes over a note or a warning that it has just printed.
func (o *Output) Write(e Event) error {
	if e.File != o.file {
		o.endFile()
		o.file, o.answered = e.File, false
		clear(o.warned)
	}
	switch name := cli.InputName(o.files[e.File]); {
	case e.Line != nil:
		o.answered = true
		return o.writeLine(e)
	case e.Failure != "":
		if o.fail(e.Failure); e.Usage {
			o.usages++
		}
	case e.Warning != "" && !o.warned[e.Warning] && len(o.warned) < mostWarnings:
		o.warned[e.Warning] = true
		o.Say(fmt.Sprintf("Warning: %s: %s.", name, e.Warning))
	case e.Note != "" && e.Note != o.note:
		o.note = e.Note
		o.Say(e.Note)
	}
	return nil
}

// endFile fails a file whose windows were all passed over.
func (o *Output) endFile() {
	if !o.answered {
		o.fail("none of its windows could be searched")
	}
}

func (o *Output) fail(reason string) {
	o.failures, o.answered = o.failures+1, true
	o.Say(fmt.Sprintf("%s: %s: %s", o.cmd.Root().Name(), cli.InputName(o.files[o.file]), reason))
}

// Say prints a text on standard error.
func (o *Output) Say(text string) {
	o.bar.Erase()
	o.cmd.PrintErrln(printable.Lines(text))
}

func (o *Output) writeLine(e Event) error {
	if o.csv != nil {
		if err := o.csv.write(e.Line); err != nil {
			return err
		}
	}
	if cli.IsTerminal(o.cmd.OutOrStdout()) {
		o.bar.Erase()
	}
	if err := o.print(e.Line); err != nil {
		return err
	}
	if e.Windows > 0 {
		o.bar.Set((float64(e.File) + float64(e.Window+1)/float64(e.Windows)) / float64(len(o.files)))
	} else {
		o.bar.Count(e.Line.Time, "s")
	}
	if o.pictures != nil {
		return o.pictures.add(o.cmd.Context(), e)
	}
	return nil
}

// Close draws the pictures and closes the files. It returns the error that ended the survey, if any did,
// and fails too if a file did.
func (o *Output) Close(err error) error {
	if o.bar.Done(); err == nil && o.cmd.Context().Err() == nil {
		o.endFile()
	}
	if o.csv != nil {
		err = errs.First(err, o.csv.Close())
	}
	if o.pictures != nil {
		cli.ExtendGrace(o.cmd.Context())
		err = errs.First(err, o.pictures.draw(o.cmd.Context()))
	}
	if err = errs.First(err, o.cmd.Context().Err()); err != nil || o.failures == 0 {
		return err
	}
	err = fmt.Errorf("%d of %d files could not be surveyed to the end", o.failures, len(o.files))
	if o.usages == len(o.files) {
		return cli.Usage(err)
	}
	return err
}

// A table prints lines for people to read, under the name of each file.
type table struct {
	w    io.Writer
	file string
}

func (t *table) write(l *Line) error {
	var text strings.Builder
	if l.File != t.file {
		if t.file != "" {
			text.WriteString("\n")
		}
		t.file = l.File
		fmt.Fprintf(&text, "%s\n%10s  %-13s %7s  %s\n", cli.InputName(l.File), "time (s)", "signal", "dBFS", "PRN:C/N0 (dB-Hz)")
	}
	fmt.Fprintf(&text, "%10.3f  %-13s %7.2f ", l.Time, l.Signal, l.Power)
	for _, s := range l.Satellites {
		fmt.Fprintf(&text, " %d:%.0f", s.PRN, s.CN0)
	}
	if len(l.Satellites) == 0 {
		text.WriteString(" none")
	}
	if kinds := kindsIn(l.Interference); kinds != nil {
		fmt.Fprintf(&text, "  (%s)", strings.Join(kinds, ", "))
	}
	_, err := fmt.Fprintln(t.w, text.String())
	return err
}
