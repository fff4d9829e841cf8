// Package backend is the seam between the two kinds of device: it says what a
// device must do, and implements that for the CPU and for CUDA.
//
// Nothing here validates its arguments, orders work between queues or tracks
// lifetimes. The layers above do that once, for both devices.
package backend

import (
	"time"

	"github.com/gpudsp/gpudsp/internal/kernelgen"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// Info describes a device. The fields are documented on gpudsp.DeviceInfo.
type Info struct {
	Name              string
	Model             string
	UUID              string
	TotalMemory       int64
	Processors        int
	ComputeCapability int
	DriverVersion     int
	SharedMemory      int
}

// Limits returns what a generated kernel has to fit.
func (i Info) Limits() kernelgen.Limits {
	return kernelgen.Limits{Arch: i.ComputeCapability, Processors: i.Processors, SharedMemory: i.SharedMemory}
}

// A Source is a device that can be opened. Two sources are equal when they
// are the same piece of hardware.
type Source interface {
	Info() (Info, error)
	Open() (Device, error)
}

// Mem is a range of a device's memory.
type Mem struct {
	Addr uint64 // the address that a GPU uses; on the CPU, the offset in the allocation
	Host []byte // the same bytes where the host can reach them, or nil
	Size int
}

// Slice returns bytes lo to hi of m.
func (m Mem) Slice(lo, hi int) Mem {
	part := Mem{Addr: m.Addr + uint64(lo), Size: hi - lo}
	if m.Host != nil {
		part.Host = m.Host[lo:hi:hi]
	}
	return part
}

// From returns m without its first lo bytes.
func (m Mem) From(lo int) Mem { return m.Slice(lo, m.Size) }

// A Device is an open device. It is safe for concurrent use.
type Device interface {
	// Memory returns the bytes that are free, and those that the device keeps
	// for later allocations.
	Memory() (free, idle int64, err error)
	// Trim gives the idle bytes back.
	Trim() error
	// Fault returns the error that killed the device, or nil.
	Fault() error
	// NewQueue makes a queue. A higher priority is more urgent.
	NewQueue(priority int) (Queue, error)
	NewEvent(timed bool) (Event, error)
	SyncEvent(Event) error
	// Elapsed returns the time between two timed events that have been reached.
	Elapsed(start, end Event) (time.Duration, error)
	CloseEvent(Event) error
	// Pin allocates zeroed host memory that the device can reach. The memory
	// belongs to Go, so it stays valid after unpin.
	Pin(size int) (m Mem, unpin func() error, err error)
	NewFFT(FFTSpec) (FFT, error)
	NewCopy(kernelgen.Copy) (Kernel, error)
	NewEdges(kernelgen.Edges) (Kernel, error)
	// NewGenerated makes a kernel of the kind Transform, or returns
	// errors.ErrUnsupported.
	NewGenerated(kernelgen.FFT) (Kernel, error)
	// Enter holds the goroutine on its thread with the device current there,
	// until Leave.
	Enter() error
	Leave() error
	Close() error
}

// A Queue runs work in order. A call may return before its work is done,
// unless it says otherwise. It is safe for concurrent use.
type Queue interface {
	// Handle returns the CUstream, or 0.
	Handle() uintptr
	Alloc(size int, zero bool) (Mem, error)
	Free(Mem) error
	Zero(Mem) error
	// Copy copies between ranges of one size that do not overlap.
	Copy(dst, src Mem) error
	// Upload and Download return when the copy is done.
	Upload(dst Mem, src []byte) error
	Download(dst []byte, src Mem) error
	// Fetch copies from another device, after the work on the queue from, and
	// returns when the copy is done.
	Fetch(dst, src Mem, from Queue) error
	Record(*Event) error
	// Wait makes later work wait for what the event last recorded.
	Wait(Event) error
	Sync() error
	Close() error
}

// An Event is a position in a queue. It is a plain number, so that making one
// takes nothing from the Go heap.
type Event uint64

// FFTKind says which sides of a transform are complex.
type FFTKind int

// The kinds of transform.
const (
	ComplexToComplex FFTKind = iota
	RealToComplex
	ComplexToReal
)

// FFTSpec describes a batch of transforms.
type FFTSpec struct {
	Kind   FFTKind
	Double bool
	// In and Out count each side's own elements. Past the batch, each stride
	// is a multiple of the next.
	In, Out layout.Array
	// WorkLimit is the size of work area past which the batch is split.
	// Zero lets the device choose.
	WorkLimit int
}

// shape returns the lengths of one transform, which are those of the real side.
func (s FFTSpec) shape() []int {
	side := s.In
	if s.Kind == ComplexToReal {
		side = s.Out
	}
	shape := make([]int, len(side)-1)
	for i, axis := range side[1:] {
		shape[i] = axis.N
	}
	return shape
}

// elementSizes returns the bytes of an input and of an output element.
func (s FFTSpec) elementSizes() (in, out int) {
	in, out = 8, 8
	if s.Double {
		in, out = 16, 16
	}
	switch s.Kind {
	case RealToComplex:
		in /= 2
	case ComplexToReal:
		out /= 2
	}
	return in, out
}

// Args are what one run of a kernel works on.
type Args struct {
	Dst, Src            [2]Mem // the second is for planar data
	LoadData, StoreData Mem    // of the callbacks
	Work                Mem
	Rows                int
	FirstRow            int // what callbacks are told that row 0 is
	Scale, Centre       float64
	Sign                int // of a transform's exponent
}

// A Kernel does one step of a plan, for one goroutine at a time.
type Kernel interface {
	Run(Queue, *Args) error
	Close() error
}

// An FFT is the kernel of the device's own FFT library. A ComplexToReal transform
// may overwrite its source.
type FFT interface {
	Kernel
	// MaxRows returns the most rows that one run may have, within the work limit.
	// Short of the whole batch it is 1 or even.
	MaxRows() int
	// Prepare readies it for a number of rows, and returns the size of work area
	// that a run of just those rows needs. Fewer rows may need more.
	Prepare(rows int) (work int, err error)
}
