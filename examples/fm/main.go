// FM is a mono broadcast FM receiver. It reads an IQ recording or a pipe, and writes a WAV file.
//
//	go run ./examples/fm [-offset HZ] recording.sigmf-meta sound.wav
//	rtl_sdr -f 99.5e6 -s 2.4e6 -n 24e6 - | go run ./examples/fm -format cu8 -rate 2.4e6 - sound.wav
package main

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"log"
	"math"
	"math/big"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/iq"
)

func main() {
	device := flag.String("device", "", "cpu, cuda or auto")
	offset := flag.Float64("offset", 0, "the station's distance from the centre, in Hz")
	tau := flag.Float64("tau", 50e-6, "the de-emphasis in seconds, which is 75e-6 in the Americas")
	format, rate := flag.String("format", "", "of raw samples, such as cu8"), flag.Float64("rate", 0, "of raw samples")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: fm [flags] INPUT OUTPUT.wav, where an INPUT of - is a pipe")
	}
	var opts []iq.Option
	if *format != "" {
		opts = append(opts, iq.WithFormat(must(iq.ParseFormat(*format))))
	}
	if *rate != 0 {
		opts = append(opts, iq.WithRate(*rate))
	}
	in, s := must(iq.Open(flag.Arg(0), opts...)), must(must(gpudsp.Open(*device)).NewStream())
	must(0, receive(s, in, flag.Arg(1), *offset, *tau))
	for _, warning := range in.Warnings() {
		log.Print(warning)
	}
}

func receive(s *gpudsp.Stream, in *iq.Reader, path string, offset, tau float64) error {
	const chunk, audioRate = 1 << 18, 48000
	rate := math.Round(in.Rate())
	if !(math.Abs(offset) <= rate/2) || rate < 240e3 {
		return errors.New("the rate must be at least 240 kHz, and the offset within half of it")
	}
	down := int(rate / 240e3) // to a rate that still holds the station's 200 kHz
	fmRate := rate / float64(down)
	tuner := must(dsp.NewResampler[complex64, complex64](s, must(dsp.Lowpass(100e3/rate, 40e3/rate, 60)), 1, down, chunk, dsp.WithShift(-offset/rate)))
	demodulator := must(dsp.NewFMDemodulator(s, 75e3/fmRate, tuner.MaxLen()))
	deemphasis := must(dsp.NewIIR[float32](s, must(dsp.Deemphasis(tau*fmRate)), tuner.MaxLen()))
	// The audio filter runs at up*fmRate. The last rate is exact if the first is a multiple of 1 kHz.
	ratio := big.NewRat(int64(down*audioRate/1000), int64(math.Round(rate/1000)))
	up := int(ratio.Num().Int64())
	taps := must(dsp.Lowpass(17e3/fmRate/float64(up), 4e3/fmRate/float64(up), 60))
	audio := must(dsp.NewResampler[float32, complex64](s, taps, up, int(ratio.Denom().Int64()), tuner.MaxLen(), dsp.WithScale(0.5*float64(up))))

	samples, station, sound := room[complex64](s, chunk), room[complex64](s, tuner.MaxLen()), room[complex64](s, audio.MaxLen())
	frequency, flat := room[float32](s, tuner.MaxLen()), room[float32](s, tuner.MaxLen())
	out := must(iq.CreateWAV(path, must(iq.ParseFormat("ri16_le")), audioRate)) // it keeps the real parts
	defer out.Close()
	for host := make([]complex64, chunk); ; {
		n, err := in.Read(host)
		if errors.Is(err, io.EOF) {
			return out.Commit()
		}
		m := tuner.NextLen(n)
		k := audio.NextLen(m)
		if err := cmp.Or(err,
			gpudsp.CopyToDevice(s, samples(n), host[:n]),
			tuner.Process(station(m), samples(n).View()),
			demodulator.Process(frequency(m), station(m).View()),
			deemphasis.Process(flat(m), frequency(m).View()),
			audio.Process(sound(k), flat(m).View()),
			gpudsp.CopyToHost(s, host[:k], sound(k).View()),
			out.Write(host[:k]),
		); err != nil {
			return err
		}
	}
}

// room allocates a buffer, and returns a function that gives its first elements.
func room[T gpudsp.Element](s *gpudsp.Stream, most int) func(n int) gpudsp.MutView[T] {
	all := must(gpudsp.Alloc[T](s, most)).MutView()
	return func(n int) gpudsp.MutView[T] { return must(all.Slice(0, n)) }
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
