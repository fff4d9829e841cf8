// Spectrogram runs overlapped FFTs over a file of 16-bit IQ samples, or over a
// simulated signal, and prints the strongest frequency.
//
//	go run ./examples/spectrogram [-device auto] [-rate 1e6] [-nfft 1024] [FILE]
package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
)

func main() {
	device := flag.String("device", "", "cpu, cuda, cuda:N or auto")
	rate := flag.Float64("rate", 1e6, "samples a second")
	nfft := flag.Int("nfft", 1024, "samples in a frame")
	flag.Parse()
	if flag.NArg() > 1 || *nfft < 4 || *nfft > 1<<20 || !(*rate > 0) {
		fmt.Fprintln(os.Stderr, "usage: spectrogram [-device NAME] [-rate HZ] [-nfft 4..1048576] [FILE of little-endian int16 pairs]")
		os.Exit(2)
	}
	if err := run(os.Stdout, *device, flag.Arg(0), *rate, *nfft); err != nil {
		fmt.Fprintln(os.Stderr, "spectrogram:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, device, path string, rate float64, nfft int) error {
	dev, err := gpudsp.Open(device)
	if err != nil {
		return err
	}
	defer dev.Close() // and with it the stream, the buffers and the plan
	fmt.Fprintln(out, "device:", dev)
	if why := dev.FallbackReason(); why != nil {
		fmt.Fprintln(out, "no GPU:", why)
	}

	var input io.Reader
	if path == "" {
		fmt.Fprintf(out, "input: a simulated tone at %.0f Hz, in noise\n", rate/8)
		input = simulate(4 << 20)
	} else {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}

	s, err := newSpectrogram(dev, nfft)
	if err != nil {
		return err
	}
	start := time.Now()
	if err := s.read(input); err != nil {
		return err
	}
	if s.frames == 0 {
		return fmt.Errorf("%s has fewer samples than one frame of %d", path, nfft)
	}
	bin := slices.Index(s.power, slices.Max(s.power))
	if 2*bin >= nfft {
		bin -= nfft
	}
	fmt.Fprintf(out, "strongest frequency: %.0f Hz\n", float64(bin)*rate/float64(nfft))
	fmt.Fprintf(out, "throughput: %.1f Msample/s from end to end, %.1f Msample/s in the FFTs\n",
		float64(s.frames*s.hop)/time.Since(start).Seconds()/1e6, float64(s.frames*s.hop)/s.fftTime.Seconds()/1e6)
	return nil
}

type spectrogram struct {
	nfft, hop int
	stream    *gpudsp.Stream
	plan      *cufft.Plan[complex64]
	in, out   *gpudsp.DeviceSlice[complex64]
	spectra   []complex64

	power   []float64 // of each bin, summed over the frames
	frames  int
	fftTime time.Duration
}

func newSpectrogram(dev *gpudsp.Device, nfft int) (s *spectrogram, err error) {
	s = &spectrogram{nfft: nfft, hop: nfft / 2, power: make([]float64, nfft)}
	if s.stream, err = dev.NewStream(); err != nil {
		return nil, err
	}
	// Each frame starts half a frame after the one before.
	if s.plan, err = cufft.NewC2CBatchWithIdist(s.stream, nfft, 1<<20/nfft, s.hop); err != nil {
		return nil, err
	}
	if s.in, err = gpudsp.Alloc[complex64](s.stream, s.plan.InputLen()); err != nil {
		return nil, err
	}
	s.spectra = make([]complex64, s.plan.OutputLen())
	s.out, err = gpudsp.Alloc[complex64](s.stream, s.plan.OutputLen())
	return s, err
}

// read takes in the input a batch at a time, so its size does not matter.
func (s *spectrogram) read(input io.Reader) error {
	raw := make([]byte, 4*s.in.Len())
	samples := make([]complex64, 0, s.in.Len())
	for {
		n, err := io.ReadFull(input, raw[4*len(samples):])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		for b := raw[4*len(samples):][:n]; len(b) >= 4; b = b[4:] {
			i, q := int16(binary.LittleEndian.Uint16(b)), int16(binary.LittleEndian.Uint16(b[2:]))
			samples = append(samples, complex(float32(i), float32(q)))
		}
		if len(samples) < s.nfft {
			return nil
		}
		frames := (len(samples)-s.nfft)/s.hop + 1
		if err := s.transform(samples[:(frames-1)*s.hop+s.nfft], frames); err != nil {
			return err
		}
		samples = slices.Delete(samples, 0, frames*s.hop)
	}
}

// transform adds frames to the sums. The last batch may be short.
func (s *spectrogram) transform(samples []complex64, frames int) error {
	spectra := s.spectra[:frames*s.nfft]
	src, srcErr := s.in.MutView().Slice(0, len(samples))
	dst, dstErr := s.out.MutView().Slice(0, len(spectra))
	if err := errors.Join(srcErr, dstErr, gpudsp.CopyToDevice(s.stream, src, samples)); err != nil {
		return err
	}
	start, startErr := s.stream.Record()
	defer start.Close()
	fftErr := s.plan.ExecuteRows(dst, src.View(), cufft.Forward, frames)
	end, endErr := s.stream.Record()
	defer end.Close()
	elapsed, timeErr := end.Since(start)
	if err := errors.Join(startErr, fftErr, endErr, timeErr, gpudsp.CopyToHost(s.stream, spectra, dst.View())); err != nil {
		return err
	}
	s.frames, s.fftTime = s.frames+frames, s.fftTime+elapsed

	// A Hann window, applied to the spectrum: each bin less half of its neighbours.
	for x := range slices.Chunk(spectra, s.nfft) {
		below, here := x[s.nfft-2], x[s.nfft-1]
		bin := s.nfft - 1
		for next, above := range x {
			z := complex128(here - (below+above)/2)
			s.power[bin] += real(z)*real(z) + imag(z)*imag(z)
			below, here, bin = here, above, next
		}
	}
	return nil
}

// simulate returns n samples of a tone at an eighth of the sample rate, in noise.
func simulate(n int) io.Reader {
	raw := make([]byte, 0, 4*n)
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%8) / 8)
		for _, part := range []float64{cos, sin} {
			raw = binary.LittleEndian.AppendUint16(raw, uint16(int16(100*part+1000*rand.NormFloat64())))
		}
	}
	return bytes.NewReader(raw)
}
