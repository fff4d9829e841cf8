package main

import (
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/iq"
)

// A sampleSource runs a command on samples whose type is known only once the recording is open.
type sampleSource interface {
	acquire(*search) error
	track(*trackRun) error
}

// A sampleReader is a source of samples of type T. It fills a slice as an io.Reader does.
type sampleReader[T dsp.Sample] func([]T) (int, error)

// samplesOf reads a recording's integers as they are if it can, since they are less to copy to a GPU.
func samplesOf(r *iq.Reader) sampleSource {
	for _, source := range []sampleSource{integers[[2]int8](r), integers[[2]uint8](r), integers[[2]int16](r), integers[int8](r), integers[int16](r)} {
		if source != nil {
			return source
		}
	}
	return sampleReader[complex64](r.Read)
}

// integers returns nil unless the recording's samples are of type T.
func integers[T iq.Integer](r *iq.Reader) sampleSource {
	if !iq.CanReadInts[T](r) {
		return nil
	}
	return sampleReader[T](func(dst []T) (int, error) { return iq.ReadInts(r, dst) })
}
