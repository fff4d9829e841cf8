package spirv

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
)

func (p *printer) displace(address id, bytes int) id {
	return p.do(opIAdd, p.scalar(expr.Uint64), address, p.constant(expr.Uint64, uint64(bytes)))
}

// addressOf keeps a constant apart from the rest of an index, since a GPU's loads add one for nothing.
func (p *printer) addressOf(b *expr.Buffer, index expr.Expr) id {
	if index.Displaced() {
		return p.displace(p.addressOf(b, index.Args[0]), int(index.Args[1].Int)*b.ElementSize())
	}
	wide := p.scalar(expr.Uint64)
	offset := p.do(opIMul, wide, p.convert(p.expr(index), index.Type, expr.Int64), p.constant(expr.Uint64, uint64(b.ElementSize())))
	return p.do(opIAdd, wide, p.address[b], offset)
}

// at returns a pointer to global memory. It goes through a block of one member, which can say that it is only read.
func (p *printer) at(address, of id, readOnly bool) id {
	d := definition{op: opTypeStruct, of: of}
	if readOnly {
		d.a = decorationNonWritable
	}
	block := p.once(d, func(block id) {
		p.globals.add(opTypeStruct, block, of)
		p.decorations.add(opDecorate, block, decorationBlock)
		if p.decorations.add(opMemberDecorate, block, 0, decorationOffset, 0); readOnly {
			p.decorations.add(opMemberDecorate, block, 0, decorationNonWritable)
		}
	})
	whole := p.do(opConvertUToPtr, p.pointer(storagePhysicalStorageBuffer, block), address)
	return p.do(opAccessChain, p.pointer(storagePhysicalStorageBuffer, of), whole, p.word(0))
}

// element returns a pointer to an element of 32-bit or 64-bit numbers, and the operands that an access to it ends with.
func (p *printer) element(b *expr.Buffer, index expr.Expr) (pointer id, access []uint32) {
	t := p.typeOf(b.Type, b.Pair)
	if array := p.shared[b]; array != 0 {
		return p.do(opAccessChain, p.pointer(storageWorkgroup, t), array, p.convert(p.expr(index), index.Type, expr.Uint32)), nil
	}
	return p.at(p.addressOf(b, index), t, p.readOnly[b]), []uint32{accessAligned, uint32(b.ElementSize())}
}

// wordOf returns a pointer to the word that holds an element of narrow integers, and its first bit
// there. A device's buffers end at whole words.
func (p *printer) wordOf(b *expr.Buffer, index expr.Expr) (pointer, bit id) {
	word, address := p.scalar(expr.Uint32), p.addressOf(b, index)
	if b.ElementSize() == 4 {
		return p.at(address, word, p.readOnly[b]), p.word(0)
	}
	inside := p.do(opBitwiseAnd, word, p.convert(address, expr.Uint64, expr.Uint32), p.word(3))
	start := p.do(opBitwiseAnd, p.scalar(expr.Uint64), address, p.constant(expr.Uint64, ^uint64(3)))
	return p.at(start, word, p.readOnly[b]), p.do(opIMul, word, inside, p.word(8))
}

// nextField returns the first bit of the second number in a pair.
func (p *printer) nextField(b *expr.Buffer, bit id) id {
	return p.do(opIAdd, p.scalar(expr.Uint32), bit, p.word(8*b.Type.Size()))
}

func (p *printer) load(e expr.Expr) (v id) {
	if e.Args[1].Is(1) {
		return p.read(e.Buffer, e.Args[0])
	}
	skipping, ending := p.when(p.expr(e.Args[1]), func() { v = p.read(e.Buffer, e.Args[0]) })
	t := p.typeOf(e.Type, e.Pair)
	return p.do(opPhi, t, v, ending, p.fixed(opConstantNull, t), skipping)
}

func (p *printer) read(b *expr.Buffer, index expr.Expr) id {
	t := p.typeOf(b.Type, b.Pair)
	if b.Type.Size() >= 4 {
		pointer, access := p.element(b, index)
		return p.do(opLoad, t, append([]uint32{pointer}, access...)...)
	}
	pointer, bit := p.wordOf(b, index)
	word := p.do(opLoad, p.scalar(expr.Uint32), pointer, accessAligned, 4)
	if !b.Pair {
		return p.field(b.Type, word, bit)
	}
	return p.do(opCompositeConstruct, t, p.field(b.Type, word, bit), p.field(b.Type, word, p.nextField(b, bit)))
}

func (p *printer) store(s kir.Store) {
	if s.Buffer.ElementSize() < 4 && p.mayStoreBytes {
		p.storeBytes(s)
		return
	}
	if s.Buffer.Type.Size() < 4 {
		p.storeNarrow(s)
		return
	}
	v := p.expr(s.Values[0])
	if s.Buffer.Pair {
		v = p.do(opCompositeConstruct, p.typeOf(s.Buffer.Type, true), v, p.expr(s.Values[1]))
	}
	pointer, access := p.element(s.Buffer, s.Index)
	p.code.add(opStore, append([]uint32{pointer, v}, access...)...)
}

// storeBytes touches nothing beside the element. That matters in pinned memory, where a GPU's atomic
// operations need not be atomic for the host, which may be writing the rest of the word.
func (p *printer) storeBytes(s kir.Store) {
	p.storesBytes = true
	word, octet, address := p.scalar(expr.Uint32), p.declareType(opTypeInt, 8, 0), p.addressOf(s.Buffer, s.Index)
	for i, e := range s.Values {
		v, size := p.expr(e), s.Buffer.Type.Size()
		for j := range size {
			part := p.do(opUConvert, octet, p.do(opShiftRightLogical, word, v, p.word(8*j)))
			p.code.add(opStore, p.at(p.displace(address, i*size+j), octet, false), part, accessAligned, 1)
		}
	}
}

// storeNarrow stores a whole word, or else changes part of one, whose other parts other threads may be writing.
func (p *printer) storeNarrow(s kir.Store) {
	word, width := p.scalar(expr.Uint32), p.word(8*s.Buffer.Type.Size())
	pointer, bit := p.wordOf(s.Buffer, s.Index)
	bits := p.do(opBitFieldInsert, word, p.word(0), p.expr(s.Values[0]), bit, width)
	if s.Buffer.Pair {
		bits = p.do(opBitFieldInsert, word, bits, p.expr(s.Values[1]), p.nextField(s.Buffer, bit), width)
	}
	if s.Buffer.ElementSize() == 4 {
		p.code.add(opStore, pointer, bits, accessAligned, 4)
		return
	}
	p.atomically(opAtomicAnd, word, pointer, p.do(opBitFieldInsert, word, p.word(-1), p.word(0), bit, p.word(8*s.Buffer.ElementSize())))
	p.atomically(opAtomicOr, word, pointer, bits)
}

func (p *printer) atomically(op opcode, t, pointer id, operands ...id) id {
	return p.do(op, t, append([]id{pointer, p.word(scopeDevice), p.word(semanticsRelaxed)}, operands...)...)
}

// atomic adds to a double by exchanging its bits, which more GPUs can. It works as the OpenCL printer's atomicAdd does.
func (p *printer) atomic(s kir.Atomic) {
	wide, boolean := p.scalar(expr.Uint64), p.scalar(expr.Bool)
	pointer, value := p.at(p.addressOf(s.Buffer, s.Index), wide, false), p.expr(s.Value)
	if s.Op == expr.Max {
		p.atomically(opAtomicUMax, wide, pointer, value)
		return
	}
	// The sum goes back by way of a variable, since lavapipe 22.3 aborts on an exchange of bits that come straight from a double.
	double, zero, sum := p.scalar(expr.Float64), p.constant(expr.Uint64, 0), p.variable("sum", wide)
	take := func(term id) {
		taken := p.do(opBitcast, double, p.atomically(opAtomicExchange, wide, pointer, zero))
		p.code.add(opStore, sum, p.do(opBitcast, wide, p.do(opFAdd, double, taken, term)))
	}
	take(value)
	var displaced id
	p.while(loopDontUnroll, func() id {
		displaced = p.atomically(opAtomicExchange, wide, pointer, p.do(opLoad, wide, sum))
		return p.do(opLogicalNot, boolean, p.do(opIEqual, boolean, displaced, zero))
	}, func() { take(p.do(opBitcast, double, displaced)) })
}
