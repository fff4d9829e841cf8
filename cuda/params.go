package cuda

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"

	"github.com/gpudsp/gpudsp/internal/compiler"
	"github.com/gpudsp/gpudsp/internal/core"
)

// Params is a kernel's arguments, packed as C lays them out. Fill it once for
// many launches, or Reset and refill it: after the first time neither allocates.
// It keeps its views alive. The zero value is empty and ready. Launches may share
// it, but not while it is being changed.
type Params struct {
	packed []byte
	args   []arg
	uses   []core.Use // of the views among args
}

type arg struct {
	*argType
	id     uintptr // of the type
	offset int
}

// Reset empties p, and keeps its memory.
func (p *Params) Reset() {
	if p != nil {
		clear(p.uses)
		p.packed, p.args, p.uses = p.packed[:0], p.args[:0], p.uses[:0]
	}
}

// Add appends arguments, as [Kernel.Launch] takes them. One that cannot be passed
// is reported by the launch.
func (p *Params) Add(args ...any) {
	if p == nil {
		return
	}
	for i := range args {
		a := p.next(&args[i])
		if a.refusal != "" {
			continue
		}
		a.offset = alignUp(len(p.packed), a.align)
		for len(p.packed) < a.offset {
			p.packed = append(p.packed, 0)
		}
		if a.kind == compiler.Pointer {
			use := boxedUse(&args[i])
			p.uses = append(p.uses, *use)
			p.packed = binary.LittleEndian.AppendUint64(p.packed, use.Addr())
			continue
		}
		value := boxedBytes(&args[i], a.goSize)
		if len(a.pieces) == 1 && a.pieces[0] == (piece{0, 0, a.size}) {
			p.packed = append(p.packed, value[:a.size]...)
			continue
		}
		p.packed = append(p.packed, make([]byte, a.size)...)
		for _, piece := range a.pieces {
			copy(p.packed[a.offset+piece.to:], value[piece.from:][:piece.size])
		}
	}
}

// next appends an entry for a value. It is quick when that place had the same
// type before the last Reset.
func (p *Params) next(value *any) *arg {
	n := len(p.args)
	p.args = slices.Grow(p.args, 1)[:n+1]
	a := &p.args[n]
	if id := boxedType(value); a.argType == nil || a.id != id {
		a.argType, a.id = argTypeOf(reflect.TypeOf(*value)), id
	}
	return a
}

func (p *Params) bytesOf(a arg) []byte { return p.packed[a.offset:][:a.size] }

var spareParams = sync.Pool{New: func() any { return new(Params) }}

// withParams calls fn with args packed.
func withParams(args []any, fn func(*Params) error) error {
	p := spareParams.Get().(*Params)
	p.Add(args...)
	err := fn(p)
	p.recycle()
	return err
}

func (p *Params) recycle() {
	p.Reset()
	spareParams.Put(p)
}
