package kernelgen

import (
	"encoding/binary"
	"math"
)

// Entry is the name of every generated kernel.
const Entry = "gpudsp_kernel"

// Code is a kernel, and the shape to launch it in.
type Code struct {
	Source      string
	Headers     map[string]string
	Threads     int // in a block
	SharedBytes int
	// A block takes perBlock units of work, of which a row has perRow.
	perRow, perBlock int
	flat             bool // the kernel takes each unit for a row
}

// Blocks returns the size of the grid for some rows.
func (c Code) Blocks(rows int) int { return ceilDiv(rows*c.perRow, c.perBlock) }

// Arguments are those of a kernel whose two ends are ports: a [Copy], [Edges], or
// an [FFT] of the kind Transform.
type Arguments struct {
	Dst, Src            [2]uint64 // the second is for planar data
	LoadData, StoreData uint64
	Rows                int
	FirstRow            int // what callbacks are told that row 0 is
	Scale, Centre       float64
	Sign                int // of a transform's exponent
}

// Pack appends the arguments to packed, as the kernel takes them.
func (c Code) Pack(packed []byte, a Arguments) []byte {
	if c.flat {
		a.Rows *= c.perRow
	}
	for _, word := range [...]uint64{
		a.Dst[0], a.Dst[1], a.Src[0], a.Src[1], a.LoadData, a.StoreData,
		uint64(a.Rows), uint64(a.FirstRow), math.Float64bits(a.Scale), math.Float64bits(a.Centre),
	} {
		packed = binary.LittleEndian.AppendUint64(packed, word)
	}
	return binary.LittleEndian.AppendUint32(packed, uint32(a.Sign))
}

// MaxRun is the most frames that a thread should sum in single precision.
const MaxRun = 256

// SpectrumBlocks returns the size of the grid for a Spectrum, on a GPU that holds
// resident blocks at once: whole waves of them, and as few as keep to MaxRun.
func (c Code) SpectrumBlocks(frames, resident int) int {
	groups := c.Blocks(frames)
	return min(groups, resident*ceilDiv(groups, resident*MaxRun))
}
