// Package spirv prints kernels as SPIR-V 1.5, for Vulkan.
//
// A kernel reaches memory by 64-bit addresses, so it has no bindings, and no limit on their size. It
// uses no subgroup operation, and computes in no type of under 32 bits. All its arguments are push constants:
//
//   - the number of the dispatch's first group, and that of the groups in the whole launch, in 32 bits each;
//   - the address of each buffer;
//   - the address of the tables, if it has any;
//   - the scalars.
package spirv

import (
	"fmt"
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
)

// Options are what a module depends on, beside its kernel.
type Options struct {
	// TableOffsets has the bytes from the address of the tables to each one.
	TableOffsets []int
	// KeepSingles and KeepDoubles ask that NaN and infinity be kept, of a GPU that can promise it.
	KeepSingles, KeepDoubles bool
	// StoreBytes says that the GPU has storageBuffer8BitAccess.
	StoreBytes bool
	// Alarm is for a driver that allows a thread's loops only so many steps in all. A thread that has
	// used them up writes 1 to the word whose address is the specialisation constant [AlarmConstant].
	Alarm bool
}

// AlarmConstant is the number of a specialisation constant of 64 bits.
const AlarmConstant = 0

// ArgumentBytes returns the size of a kernel's push constants.
func ArgumentBytes(k *kir.Kernel) int {
	size := 8 * (1 + len(k.Buffers) + min(1, len(k.Tables)))
	for _, s := range k.Scalars {
		size += s.Type.Size()
	}
	return size
}

// A printer adds one kernel to a module.
type printer struct {
	module
	values   map[expr.Expr]id // of the variables that never change
	mutable  map[expr.Expr]id // pointers to the others
	shared   map[*expr.Buffer]id
	address  map[*expr.Buffer]id
	readOnly map[*expr.Buffer]bool

	mayStoreBytes, storesBytes bool
}

// Module returns a kernel's words. Its entry point is called "main".
func Module(k *kir.Kernel, o Options) []uint32 {
	p := &printer{
		module: module{known: map[definition]id{}}, values: map[expr.Expr]id{}, mutable: map[expr.Expr]id{},
		shared: map[*expr.Buffer]id{}, address: map[*expr.Buffer]id{}, readOnly: map[*expr.Buffer]bool{}, mayStoreBytes: o.StoreBytes,
	}
	entry, void := p.newID(), p.declareType(opTypeVoid)
	signature, first := p.declareType(opTypeFunction, void), p.newID()
	p.glsl, p.block = p.newID(), first
	p.name(entry, k.Entry())
	p.arguments(k, o.TableOffsets)
	for _, s := range k.Shared {
		p.shared[s.Buffer] = p.global(s.Name, storageWorkgroup, p.declareType(opTypeArray, p.typeOf(s.Type, s.Pair), p.word(s.Len)))
	}
	if p.statements(k.Body); o.Alarm && p.loops {
		p.alarm()
	}
	p.code.add(opReturn)
	p.code.add(opFunctionEnd)

	var function section
	function.add(opFunction, void, entry, controlNone, signature)
	function.add(opLabel, first)
	return slices.Concat(section{magicNumber, version, 0, p.ids + 1, 0}, p.head(k, o, entry), p.names, p.decorations, p.globals, function, p.variables, p.code)
}

// head returns what comes before the names.
func (p *printer) head(k *kir.Kernel, o Options, entry id) (s section) {
	keepsDoubles := o.KeepDoubles && k.Needs.Doubles
	for _, c := range []struct {
		capability uint32
		needed     bool
	}{
		{capabilityShader, true}, {capabilityInt64, true}, {capabilityPhysicalStorageBufferAddresses, true},
		{capabilityFloat64, k.Needs.Doubles}, {capabilityInt64Atomics, k.Needs.Atomics64}, {capabilitySignedZeroInfNanPreserve, o.KeepSingles || keepsDoubles},
		{capabilityStorageBuffer8BitAccess, p.storesBytes},
	} {
		if c.needed {
			s.add(opCapability, c.capability)
		}
	}
	s.add(opExtInstImport, append([]uint32{p.glsl}, text("GLSL.std.450")...)...)
	s.add(opMemoryModel, addressingPhysicalStorageBuffer64, memoryGLSL450)
	s.add(opEntryPoint, slices.Concat([]uint32{modelGLCompute, entry}, text("main"), p.exported)...)
	s.add(opExecutionMode, entry, modeLocalSize, uint32(k.Threads), 1, 1)
	if o.KeepSingles {
		s.add(opExecutionMode, entry, modeSignedZeroInfNanPreserve, 32)
	}
	if keepsDoubles {
		s.add(opExecutionMode, entry, modeSignedZeroInfNanPreserve, 64)
	}
	return s
}

// arguments reads the push constants, and the thread's place.
func (p *printer) arguments(k *kir.Kernel, tableOffsets []int) {
	types := slices.Concat([]expr.Type{expr.Uint32, expr.Uint32}, slices.Repeat([]expr.Type{expr.Uint64}, len(k.Buffers)+min(1, len(k.Tables))))
	for _, s := range k.Scalars {
		types = append(types, s.Type)
	}
	block, offset := p.newID(), 0
	members := []id{block}
	p.decorations.add(opDecorate, block, decorationBlock)
	for i, t := range types {
		p.decorations.add(opMemberDecorate, block, uint32(i), decorationOffset, uint32(offset))
		members, offset = append(members, p.scalar(t)), offset+t.Size()
	}
	p.globals.add(opTypeStruct, members...)
	pushed, taken := p.global("arguments", storagePushConstant, block), 0
	next := func(name string) id {
		t := p.scalar(types[taken])
		v := p.do(opLoad, t, p.do(opAccessChain, p.pointer(storagePushConstant, t), pushed, p.word(taken)))
		p.name(v, name)
		taken++
		return v
	}

	p.values[kir.Thread] = p.builtIn("thread", builtInLocalInvocationID)
	p.values[kir.Group] = p.do(opIAdd, p.scalar(expr.Uint32), p.builtIn("group", builtInWorkgroupID), next("first_group"))
	p.values[kir.Groups] = next("groups")
	for _, b := range k.Buffers {
		p.address[b.Buffer], p.readOnly[b.Buffer] = next(b.Name), b.ReadOnly()
	}
	if k.Tables != nil {
		tables := next("tables")
		for i, t := range k.Tables {
			p.address[t.Buffer], p.readOnly[t.Buffer] = p.displace(tables, tableOffsets[i]), true
		}
	}
	for _, s := range k.Scalars {
		p.values[s] = next(s.Name)
	}
}

// builtIn returns the first of a variable's three coordinates.
func (p *printer) builtIn(name string, which uint32) id {
	word := p.scalar(expr.Uint32)
	triple := p.declareType(opTypeVector, word, 3)
	v := p.global(name, storageInput, triple)
	p.decorations.add(opDecorate, v, decorationBuiltIn, which)
	return p.do(opCompositeExtract, word, p.do(opLoad, triple, v), 0)
}

func (p *printer) statements(body []kir.Stmt) {
	for _, s := range body {
		p.statement(s)
	}
}

func (p *printer) statement(s kir.Stmt) {
	switch s := s.(type) {
	case kir.Let:
		p.values[s.Var] = p.expr(s.Value)
	case kir.Declare:
		if p.mutable[s.Var] = p.variable(s.Var.Name, p.scalar(s.Var.Type)); s.Value != nil {
			p.statement(kir.Assign(s))
		}
	case kir.Assign:
		p.code.add(opStore, p.mutable[s.Var], p.expr(s.Value))
	case kir.Store:
		p.store(s)
	case kir.Atomic:
		p.atomic(s)
	case kir.If:
		p.when(p.expr(s.Condition), func() { p.statements(s.Body) })
	case kir.For:
		p.loop(s)
	case kir.Barrier:
		p.code.add(opControlBarrier, p.word(scopeWorkgroup), p.word(scopeWorkgroup), p.word(semanticsAcquireRelease|semanticsWorkgroupMemory|semanticsUniformMemory))
	case kir.Comment:
	default:
		panic(fmt.Sprintf("spirv: unknown statement %T", s))
	}
}

func (p *printer) loop(s kir.For) {
	control := uint32(controlNone)
	if s.Unroll == 1 {
		control = loopDontUnroll
	} else if s.From.Is(0) && s.To.Is(s.Unroll) {
		control = loopUnroll
	}
	p.statement(kir.Declare{Var: s.Var, Value: s.From})
	p.while(control, func() id { return p.expr(s.Var.Less(s.To)) }, func() {
		p.statements(s.Body)
		p.statement(kir.Assign{Var: s.Var, Value: s.Var.Add(s.Step)})
	})
}

// alarm ends a thread with a short loop, which is cut short too if any before it was. Its length
// depends on an argument, so that no compiler can unroll it.
func (p *printer) alarm() {
	const enough = 4
	steps, address := expr.NewVar("steps", expr.Uint32), p.newID()
	p.globals.add(opSpecConstant, p.scalar(expr.Uint64), address, 0, 0)
	p.decorations.add(opDecorate, address, decorationSpecID, AlarmConstant)
	p.loop(kir.For{Var: steps, From: expr.Int(0).To(steps.Type), To: kir.Groups.Shr(31).Plus(enough), Step: expr.Int(1).To(steps.Type), Unroll: 1})
	p.when(p.expr(steps.Below(enough)), func() {
		p.code.add(opStore, p.at(address, p.scalar(expr.Uint32), false), p.word(1), accessAligned, 4)
	})
}
