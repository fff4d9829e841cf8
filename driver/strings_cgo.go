//go:build cgo && linux && (amd64 || arm64)

package driver

// #include <stdlib.h>
import "C"

import (
	"sync"
	"unsafe"
)

const pointerSize = int(unsafe.Sizeof(uintptr(0)))

// cStrings holds the C copies of one call's strings. Its blocks form a linked
// list in C memory, so that tracking them allocates nothing in Go.
type cStrings struct{ last unsafe.Pointer }

func (c *cStrings) alloc(size int) unsafe.Pointer {
	block := C.malloc(C.size_t(pointerSize + size))
	store(block, c.last)
	c.last = block
	return unsafe.Add(block, pointerSize)
}

func (c *cStrings) one(s string) unsafe.Pointer {
	p := c.alloc(len(s) + 1)
	text := unsafe.Slice((*byte)(p), len(s)+1)
	text[copy(text, s)] = 0
	return p
}

// list returns an array of C strings, or nil for an empty list.
func (c *cStrings) list(list []string) unsafe.Pointer {
	if len(list) == 0 {
		return nil
	}
	array := c.alloc(len(list) * pointerSize)
	for i, s := range list {
		store(unsafe.Add(array, i*pointerSize), c.one(s))
	}
	return array
}

func (c *cStrings) free() {
	for c.last != nil {
		block := c.last
		c.last = *(*unsafe.Pointer)(block)
		C.free(block)
	}
}

// store writes p as an integer, since a write barrier would take the
// uninitialized memory at dst for a pointer.
func store(dst, p unsafe.Pointer) { *(*uintptr)(dst) = uintptr(p) }

var kept struct {
	sync.Mutex
	strings map[string]unsafe.Pointer
}

// keptString returns a C copy of s that is never freed, for a function that
// holds on to its argument. Equal strings share one copy.
func keptString(s string) unsafe.Pointer {
	kept.Lock()
	defer kept.Unlock()
	p := kept.strings[s]
	if p == nil {
		if kept.strings == nil {
			kept.strings = map[string]unsafe.Pointer{}
		}
		p = new(cStrings).one(s)
		kept.strings[unsafe.String((*byte)(p), len(s))] = p
	}
	return p
}
