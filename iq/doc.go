// Package iq reads and writes recordings of radio samples, in constant memory.
//
// [Open] returns a [Reader] for one channel of a recording. It reads raw samples, SigMF,
// WAV and RF64, and the packed samples of GNSS front ends that have ION metadata or a
// PocketSDR tag. [Reader.Read] gives complex64 samples, with integers scaled to about ±1.
// [ReadInts] gives integers of up to 16 bits as they are stored, which is less to copy
// to a GPU. [Create], [CreateRaw] and [CreateWAV] return a [Writer].
//
// The sample type and rate are never guessed. If neither the file nor an option gives
// them, the error matches [ErrUnknownFormat] or [ErrUnknownRate]. [Reader.Warnings] lists
// problems that did not stop the reading, such as truncation or gaps.
//
// Use a Reader or a Writer from one goroutine at a time. [Reader.Clone] makes a reader
// for another goroutine, and any goroutine may call [Writer.Close] to abandon a recording.
// Methods of a nil Reader or Writer do not panic; their errors match [io/fs.ErrInvalid].
//
// Files are treated as untrusted. Metadata is limited in size, and may name files only in
// its own folder or, for ION metadata, below it. docs/files.md and docs/frontends.md list
// the limits. Errors and warnings never contain control characters.
package iq
