// Package dsp has filters, resamplers, correlators, power spectra and detectors. They
// work on views of a device's memory, on a GPU or the CPU.
//
// Every operation is safe for concurrent use. A call checks its lengths and overlaps,
// and then queues the work on a stream. On CUDA, the package needs NVRTC.
//
// # Streaming blocks
//
// A block processes a continuous signal that arrives in chunks, and keeps its state
// between calls. The blocks are [Resampler], [Channelizer], [FMDemodulator] and [IIR].
// A Resampler also serves as a FIR filter, a decimator or a down-converter, and it
// documents the methods that all blocks share. A block cannot be recorded in a CUDA
// graph: inside cuda.Capture it gives cuda.ErrCapture.
//
// [Lowpass], [ButterworthLowpass] and related functions design the filters. Frequencies
// are in cycles per sample, so divide hertz by the sample rate.
//
// # Correlation and spectra
//
// [Correlator], [Filter], [PSD] and [Spectrogram] use FFTs, and take a batch of samples
// at a time. On each, ExecuteRows runs a short batch, and On moves the work to another
// stream or into a CUDA graph.
//
// On a GPU they are fastest at lengths that have no prime factor above 31 and fit in
// shared memory, because each operation is then a single kernel.
//
// A window function such as [Hann] returns an empty slice if its length is below 1 or
// too large for memory. No operation accepts an empty window.
//
// # Detection
//
// [LinearCorrelator] is a matched filter. [CFAR] lists the cells that stand above the
// noise around them.
package dsp
