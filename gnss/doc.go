// Package gnss acquires and tracks navigation satellites in recorded samples, on a GPU
// or the CPU.
//
// Start with a [Signal], which holds the spreading codes. [SignalByName] returns any of
// the open GNSS signals, or you can define your own. Then:
//
//   - An [Acquirer] searches samples for each PRN, and reports the satellites that it
//     detects, with their Doppler, code delay and C/N0.
//   - [Track] follows satellites through a recording, and reports their code phase,
//     carrier phase and data symbols.
//   - A [Surveyor] repeats acquisition at intervals through long recordings.
//   - A [Simulator] makes test samples with known satellites and interference.
//
// Samples may be real or complex, at any rate from half the chip rate up.
//
// The default search takes 10 ms of samples, and finds GPS L1 C/A down to about 37 dB-Hz.
// With [WithCoherent] at 20 ms and [WithSums] at 14, it reaches about 24 dB-Hz. Pilot
// signals allow longer coherent integration, which finds weaker satellites still.
package gnss
