// Adsb decodes aircraft's Mode S messages from rtl-sdr samples taken at 1090 MHz and
// 2 Msample/s. The device searches for preambles. The host then reads the bits after
// each one, and prints the messages whose checksum is valid.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/vec"
)

const block, longest = 1 << 17, 16 + 2*112 // in samples: the starts that one search tries, and a message

// This correlation is positive where the preamble's four pulses are 2.5 times as strong as its gaps.
var preamble = []float32{6, -5, 6, -5, -5, -5, -5, 6, -5, 6, -5, -5, -5, -5, -5, -5}

func main() {
	device := flag.String("device", "auto", "cpu, cuda, cuda:N or auto")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: adsb [-device NAME] FILE.cu8")
	}
	run(os.Stdout, *device, must(os.Open(flag.Arg(0))))
}

func run(out io.Writer, device string, input io.Reader) {
	const n = block + longest
	dev := must(gpudsp.Open(device))
	defer dev.Close() // and with it everything below
	s := must(dev.NewStream())
	raw, iq := must(gpudsp.Alloc[uint8](s, 2*n)), must(gpudsp.Alloc[complex64](s, n))
	magnitude, score := must(gpudsp.Alloc[float32](s, n)), must(gpudsp.Alloc[float32](s, n-len(preamble)+1))
	correlator := must(dsp.NewLinearCorrelator(s, preamble, dsp.Valid, n))
	buffer, hits := must(vec.NewHitBuffer(s, block)), vec.Hits{}

	samples, have := make([]byte, 2*n), 0
	for first, next := 0, 0; ; first += block { // next is the sample after the last message
		got, err := io.ReadFull(input, samples[have:])
		if have += got; !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			must(0, err)
		}
		clear(samples[have:])
		must(0, errors.Join(
			gpudsp.CopyToDevice(s, raw.MutView(), samples),
			vec.Convert(s, iq.MutView(), must(gpudsp.Reinterpret[[2]uint8](raw.View())), 1),
			vec.Magnitude(s, magnitude.MutView(), iq.View()),
			correlator.Execute(score.MutView(), magnitude.View()),
			vec.Above(s, buffer, must(score.View().Slice(0, min(block, have/2))), 0),
			buffer.Read(s, &hits),
		))
		for _, hit := range hits.List {
			if message := decode(samples[2*(hit.Index+len(preamble)):]); message != nil && first+hit.Index >= next {
				fmt.Fprintf(out, "%.6f s, aircraft %X, message %X\n", float64(first+hit.Index)/2e6, message[1:4], message)
				next = first + hit.Index + len(preamble) + 16*len(message)
			}
		}
		if have <= 2*block {
			return
		}
		have = copy(samples, samples[2*block:have]) // a message that starts here may end in the next block
	}
}

// decode returns a message, or nil if its checksum fails. A bit is 1 if the first of its two samples is the stronger.
// Only the formats 11, 17 and 18 can be checked, since the others mix the aircraft's address into the checksum.
func decode(samples []byte) []byte {
	power := func(iq []byte) float32 { i, q := float32(iq[0])-127.5, float32(iq[1])-127.5; return i*i + q*q }
	message, remainder := make([]byte, 14), 0
	for i := range 8 * len(message) {
		if remainder <<= 1; power(samples[4*i:]) > power(samples[4*i+2:]) {
			message[i/8], remainder = message[i/8]|0x80>>(i%8), remainder|1
		}
		remainder ^= remainder >> 24 * 0x1FFF409
		if format := message[0] >> 3; remainder == 0 && (i == 55 && format == 11 || i == 111 && (format == 17 || format == 18)) {
			return message[:(i+1)/8]
		}
	}
	return nil
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
