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
		t := p.nextType(reflect.TypeOf(args[i]))
		if t.refusal != "" {
			p.args = append(p.args, arg{argType: t})
			continue
		}
		end := len(p.packed)
		offset := alignUp(end, t.align)
		p.packed = slices.Grow(p.packed, offset+t.size-end)[:offset+t.size]
		clear(p.packed[end:])
		p.args = append(p.args, arg{t, offset})
		if t.kind == compiler.Pointer {
			use := boxedUse(&args[i])
			p.uses = append(p.uses, use)
			binary.LittleEndian.PutUint64(p.packed[offset:], use.Addr())
			continue
		}
		value := boxedBytes(&args[i], int(t.goType.Size()))
		for _, piece := range t.pieces {
			copy(p.packed[offset+piece.to:], value[piece.from:][:piece.size])
		}
	}
}

// nextType is argTypeOf, and is quick when the same place had that type before
// the last Reset.
func (p *Params) nextType(t reflect.Type) *argType {
	if n := len(p.args); n < cap(p.args) {
		if before := p.args[:n+1][n].argType; before != nil && before.goType == t {
			return before
		}
	}
	return argTypeOf(t)
}

func (p *Params) bytesOf(a arg) []byte { return p.packed[a.offset:][:a.size] }

var spareParams = sync.Pool{New: func() any { return new(Params) }}

// withParams calls fn with args packed.
func withParams(args []any, fn func(*Params) error) error {
	p := spareParams.Get().(*Params)
	p.Add(args...)
	err := fn(p)
	p.Reset()
	spareParams.Put(p)
	return err
}
