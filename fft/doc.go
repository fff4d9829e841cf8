// Package fft computes fast Fourier transforms of ordinary Go slices, on a GPU or
// on the CPU.
//
// Make an [Engine] with [NewEngine], and call [Engine.Forward] or [Engine.Inverse].
// For real samples, call [ForwardReal] or [InverseReal]. A slice may hold many
// transforms end to end, each called a row. Each call returns when its results are
// ready. An engine takes any length, caches its plans, and is safe for concurrent use.
//
// The forward transform of a row x of length n is
//
//	X[k] = sum over j of x[j] * exp(-2πi*j*k/n)
//
// and the inverse has the other sign. Neither is scaled, so a round trip multiplies by n.
//
// On the CPU, an engine transforms the slices directly, and a repeated call allocates
// nothing.
//
// On a GPU, copying the data takes longer than transforming it. Slices from
// [Engine.Buffer] save one copy each way. A large input is sent in chunks, so it may
// exceed the GPU's memory. To keep data on the GPU between steps, use package cufft.
package fft
