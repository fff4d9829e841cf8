package device

import "github.com/gpudsp/gpudsp/internal/op"

// Caps are the abilities of a device that an operation may shape itself to.
type Caps struct {
	// LongestGenerated is the longest transform that one generated kernel holds, or 0.
	LongestGenerated int
	// OwnCascade says that it runs an op.Cascade without the buffers that only the definition has.
	OwnCascade bool
}

// Args are what one run of a program works on. An executable may change the slots that its
// program did not declare.
type Args struct {
	Buffers [op.MaxBuffers]Mem
	Scalars [op.MaxScalars]uint64
	Work    Mem
	// Odd has a bit for each buffer of real numbers that starts where no complex number could.
	Odd uint
}

// An Executable is a compiled program, for one goroutine at a time.
type Executable interface {
	// Prepare readies it for calls with the counts and the odd buffers of a, whose memory is not
	// known yet. It returns the size of work area that they need. Fewer rows may need more.
	Prepare(a *Args) (work int, err error)
	Run(Queue, *Args) error
	// Generated reports whether its last transform is in a generated kernel.
	Generated() bool
	Close() error
}
