package backend

import "errors"

// The kinds of error that a device reports. The root package documents them.
var (
	ErrNoDevice    = errors.New("no such device")
	ErrOutOfMemory = errors.New("out of memory")
	ErrFault       = errors.New("fatal device fault")
)
