package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/internal/printable"
	"github.com/gpudsp/gpudsp/iq"
)

// InputFlags say how to read a recording.
type InputFlags struct {
	format, recording string
	channel           channelChoice
	Rate, IF          Hertz
	Skip              Seconds
	InvertQ, SwapIQ   bool
	centre            float64

	warned int // how many of the reader's warnings have been printed
}

// Add gives a command the flags.
func (f *InputFlags) Add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.format, "format", "", "the sample `type`, such as cu8, ci16_le, cf32_le, ishort, or the packed ci2 or raw8 (default from the metadata or extension)")
	flags.Var(&f.Rate, "rate", "the sample rate, such as 4e6, 4M or 4MHz (default from the header)")
	flags.Var(&f.IF, "if", "the frequency at which the signal's carrier lies in the file (for a search, the default is from the file's tuning)")
	flags.Var(&f.Skip, "skip", "start this far into the file, such as 1.5s or 20ms")
	flags.BoolVar(&f.InvertQ, "invert-q", false, "read each sample as I - jQ")
	flags.BoolVar(&f.SwapIQ, "swap-iq", false, "the file has Q before I")
	flags.Float64Var(&f.centre, "centre", 0, "the `value` that means zero in unsigned samples (default 127.5 for 8 bits, or 128 in WAV)")
	flags.Var(&f.channel, "channel", "the `number` of one of several channels, from 0, or the name of a stream in ION metadata")
	flags.StringVar(&f.recording, "recording", "", "the `name` of one of several recordings in a SigMF archive or collection")
}

// A channelChoice is a flag that holds a channel's number, or a name in its place.
type channelChoice string

func (c *channelChoice) Type() string { return "number" }

func (c *channelChoice) String() string { return cmp.Or(string(*c), "0") }

func (c *channelChoice) Set(text string) error {
	if *c = channelChoice(strings.TrimSpace(text)); *c == "" {
		return errors.New("want a number from 0, or a stream's name")
	}
	return nil
}

// OneFile is the Args of a command that reads a recording.
func OneFile(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name the file to read, or - for standard input")
	}
	return NoOperands(cmd, args[1:])
}

// Open returns a reader that stands after --skip, and prints its warnings. Reading can
// bring more, which Close prints.
func (f *InputFlags) Open(cmd *cobra.Command, path string, more ...iq.Option) (r *iq.Reader, err error) {
	opts, err := f.Options(cmd)
	if err != nil {
		return nil, err
	}
	if opts = append(opts, more...); path == "-" {
		r, err = iq.NewReader(cmd.InOrStdin(), opts...)
	} else {
		r, err = iq.Open(path, opts...)
	}
	if err != nil {
		return nil, NameMissingFlag(err)
	}
	err = f.skipStart(r)
	f.warn(cmd, r)
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close prints the last warnings of a reader from Open, and closes it.
func (f *InputFlags) Close(cmd *cobra.Command, r *iq.Reader) {
	f.warn(cmd, r)
	_ = r.Close() // nothing was written
}

// InputName is what messages and plots call the recording at path.
func InputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return printable.Line(path)
}

// Options returns the flags that were given, as options for a reader.
func (f *InputFlags) Options(cmd *cobra.Command) (opts []iq.Option, _ error) {
	given := cmd.Flags().Changed
	if given("format") {
		format, err := iq.ParseFormat(f.format)
		if err != nil {
			return nil, Usagef("--format: %w", err)
		}
		opts = append(opts, iq.WithFormat(format))
	}
	if given("rate") {
		if f.Rate <= 0 {
			return nil, Usagef("--rate must be above 0, not %v", &f.Rate)
		}
		opts = append(opts, iq.WithRate(float64(f.Rate)))
	}
	if given("centre") {
		opts = append(opts, iq.WithCentre(f.centre))
	}
	if given("channel") {
		opts = append(opts, iq.WithChannelName(string(f.channel)))
	}
	if f.InvertQ {
		opts = append(opts, iq.WithInvertQ())
	}
	if f.SwapIQ {
		opts = append(opts, iq.WithSwapIQ())
	}
	return append(opts, iq.WithRecording(f.recording)), nil
}

// NameMissingFlag makes a usage error of one that a flag would cure.
func NameMissingFlag(err error) error {
	switch {
	case errors.Is(err, iq.ErrUnknownFormat):
		return Usagef("%w\nGive the type with --format, as in --format ci16_le", err)
	case errors.Is(err, iq.ErrUnknownRate):
		return Usagef("%w\nGive it with --rate, as in --rate 4MHz", err)
	case errors.Is(err, iq.ErrUnknownChannel):
		return Usagef("%w\nChoose one with --channel, by its name if it has one, or counting from 0", err)
	case errors.Is(err, iq.ErrUnknownRecording):
		return Usagef("%w\nChoose one with --recording", err)
	}
	return err
}

// skipStart moves r to the sample that is nearest to --skip.
func (f *InputFlags) skipStart(r *iq.Reader) error {
	n := f.Skip.Samples(r.Rate())
	if n == 0 {
		return nil
	}
	if r.Len() >= 0 && n >= r.Len() {
		return fmt.Errorf("--skip %v is past the end: the recording lasts %.6g s", &f.Skip, float64(r.Len())/r.Rate())
	}
	if _, err := r.Seek(n, io.SeekStart); err != nil {
		return fmt.Errorf("--skip %v: %w", &f.Skip, err)
	}
	return nil
}

// warn prints the warnings of r that have not been printed yet.
func (f *InputFlags) warn(cmd *cobra.Command, r *iq.Reader) {
	for _, warning := range r.Warnings()[f.warned:] {
		cmd.PrintErrf("Warning: %s.\n", warning)
		f.warned++
	}
}
