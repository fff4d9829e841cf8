package main

import (
	"fmt"
	"strings"
)

// amd64 prints AVX2 and AVX-512. Go's assembler takes operands in the reverse of Intel's order.
type amd64 struct{ *target }

// These leave out R14 and R15, which Go's runtime and linker use.
var amd64Registers = [registers]string{"", "AX", "R13", "BX", "SI", "DI", "CX", "DX", "R8", "R9", "R10", "R11", "R12"}

func (p amd64) wide() bool { return p.bytes == 64 }

// either picks by precision.
func (t *target) either(single, double string) string {
	if t.size == 4 {
		return single
	}
	return double
}

func (p amd64) preamble() string {
	var text strings.Builder
	for _, table := range permutations {
		if !p.permutes {
			break
		}
		for i := range p.lanes() {
			fmt.Fprintf(&text, "DATA %s<>+%d(SB)/%d, $%d\n", table.name, i*p.size, p.size, table.source(i, p.lanes()))
		}
		fmt.Fprintf(&text, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n\n", table.name, p.bytes)
	}
	return text.String()
}

// address returns what must come before an instruction, and its memory operand.
func (p amd64) address(a address) (before, text string) {
	if a.symbol != "" {
		return "", a.symbol
	}
	if a.table != none {
		before, a.index, a.scale = line("MOVQ %d(%s), AX", 8*a.entry, amd64Registers[a.table]), temporary, 1
	} else if a.multiple > 0 {
		before, a.index, a.scale = p.times(temporary, a.index, a.multiple), temporary, 1
	}
	if text = "(" + amd64Registers[a.base] + ")"; a.offset != 0 {
		text = fmt.Sprint(a.offset) + text
	}
	if a.index != none {
		text += fmt.Sprintf("(%s*%d)", amd64Registers[a.index], a.scale)
	}
	return before, text
}

func (p amd64) vector(in instruction) string {
	var before string
	memory := func(a address) (text string) {
		before, text = p.address(a)
		return text
	}
	spell := func(name string, operands ...operand) string {
		var texts []string
		for _, o := range operands {
			if o.inMemory {
				texts = append(texts, memory(o.at))
			} else {
				texts = append(texts, fmt.Sprint(map[bool]string{false: "Y", true: "Z"}[p.wide()], o.vector))
			}
		}
		return before + line("%s %s", strings.Replace(name, "P?", p.either("PS", "PD"), 1), strings.Join(texts, ", "))
	}
	dst, place := operand{vector: in.dst}, operand{inMemory: true, at: in.at}
	var a, b, c operand
	for i, o := range in.args {
		*[]*operand{&a, &b, &c}[i] = o
	}
	switch in.op {
	case store:
		return spell("VMOVUP?", a, place)
	case move:
		return spell("VMOVUP?", a, dst)
	case broadcast:
		return spell(p.either("VBROADCASTSS", "VBROADCASTSD"), place, dst)
	case widenInt8, widenUint8, widenInt16:
		first := spell(map[opcode]string{widenInt8: "VPMOVSXBD", widenUint8: "VPMOVZXBD", widenInt16: "VPMOVSXWD"}[in.op], place, dst)
		return first + spell("VCVTDQ2PS", dst, dst)
	case widenFloat32:
		return spell("VCVTPS2PD", place, dst)
	case storeFloat32:
		half := fmt.Sprint(map[bool]string{false: "X", true: "Y"}[p.wide()], a.vector)
		first := strings.TrimSuffix(spell(map[bool]string{false: "VCVTPD2PSY", true: "VCVTPD2PS"}[p.wide()], a), "\n") + ", " + half + "\n"
		return first + line("VMOVUPS %s, %s", half, memory(in.at))
	case reverseInQuads:
		return spell(p.either("VPERMILPS $0x1b,", "VPERMILPD $0x55,"), a, dst)
	case reverseQuads:
		return spell(map[bool]string{false: "VPERM2F128 $1,", true: "VSHUFF64X2 $0x1b,"}[p.wide()], a, a, dst)
	case round:
		return spell(map[bool]string{false: "VROUNDP? $8,", true: "VRNDSCALEP? $8,"}[p.wide()], a, dst)
	case storeInt8, storeUint8, storeInt16:
		to := memory(in.at)
		return before + p.storeNarrow(in.op, a.vector, to)
	case sqrt, fromInt32, toInt32:
		return spell(map[opcode]string{sqrt: "VSQRTP?", fromInt32: "VCVTDQ2PS", toInt32: "VCVTTPS2DQ"}[in.op], a, dst)
	case less, equal:
		if p.wide() { // it compares into a mask register
			return strings.TrimSuffix(spell(p.binary(in.op), b, a), "\n") + ", K1\n" + spell(p.either("VPMOVM2D K1,", "VPMOVM2Q K1,"), dst)
		}
	case blend:
		if p.wide() {
			return line("%s Z%d, K1", p.either("VPMOVD2M", "VPMOVQ2M"), c.vector) + line("VBLENDM%s Z%d, Z%d, K1, Z%d", p.either("PS", "PD"), b.vector, a.vector, dst.vector)
		}
		return spell("VBLENDVP?", c, b, a, dst)
	case mulAdd, mulSub:
		name := map[opcode]string{mulAdd: "VFMADD", mulSub: "VFNMADD"}[in.op]
		if c != dst && b == dst || c == dst && a.inMemory {
			a, b = b, a
		}
		switch {
		case c == dst:
			return spell(name+"231P?", b, a, dst)
		case b.inMemory:
			return spell(name+"132P?", b, c, dst)
		}
		return spell(name+"213P?", c, b, dst)
	case add, mul:
		if a.inMemory {
			a, b = b, a
		}
	}
	return spell(p.binary(in.op), b, a, dst)
}

// storeNarrow stores the integers in register number v.
func (p amd64) storeNarrow(op opcode, v int, to string) string {
	if p.wide() {
		return line("%s Z%d, %s", map[bool]string{false: "VPMOVDB", true: "VPMOVDW"}[op == storeInt16], v, to)
	}
	words := line("VPACKSSDW Y%d, Y%[1]d, Y%[1]d", v) + line("VPERMQ $8, Y%d, Y%[1]d", v)
	if op == storeInt16 {
		return words + line("VMOVDQU X%d, %s", v, to)
	}
	return words + line("%s X%d, X%[2]d, X%[2]d", map[opcode]string{storeInt8: "VPACKSSWB", storeUint8: "VPACKUSWB"}[op], v) + line("VMOVQ X%d, %s", v, to)
}

func (p amd64) binary(op opcode) string {
	if name, ok := map[opcode]string{maximum: "VRANGEP? $5,", minimum: "VRANGEP? $4,", evenQuads: "VSHUFF64X2 $0x88,", oddQuads: "VSHUFF64X2 $0xdd,"}[op]; ok && p.wide() {
		return name
	}
	return map[opcode]string{
		add: "VADDP?", sub: "VSUBP?", mul: "VMULP?", div: "VDIVP?", maximum: "VMAXP?", isNaN: "VCMPP? $3,", permute: "VPERMI2P?",
		minimum: "VMINP?", less: "VCMPP? $1,", equal: "VCMPP? $0,", addInt32: "VPADDD", subInt32: "VPSUBD", and: "VANDPS",
		zipLow: "VUNPCKLP?", zipHigh: "VUNPCKHP?", evenQuads: "VPERM2F128 $0x20,", oddQuads: "VPERM2F128 $0x31,",
		unzipEven: p.either("VSHUFPS $0x88,", "VUNPCKLPD"), unzipOdd: p.either("VSHUFPS $0xdd,", "VUNPCKHPD"),
	}[op]
}

func (amd64) argument(dst register, name string, offset int) string {
	return line("MOVQ %s+%d(FP), %s", name, offset, amd64Registers[dst])
}

func (p amd64) alignFrame(dst register) string {
	return line("LEAQ %d(SP), %s", p.bytes-1, amd64Registers[dst]) + line("ANDQ $-%d, %s", p.bytes, amd64Registers[dst])
}

func (amd64) addScaled(dst, a, b register, scale int) string {
	return line("LEAQ (%s)(%s*%d), %s", amd64Registers[a], amd64Registers[b], scale, amd64Registers[dst])
}

func (amd64) addConstant(dst register, n int) string {
	return line("ADDQ $%d, %s", n, amd64Registers[dst])
}

func (amd64) times(dst, a register, n int) string {
	return line("IMUL3Q $%d, %s, %s", n, amd64Registers[a], amd64Registers[dst])
}

func (amd64) countDown(counter register, label string) string {
	return line("DECQ %s", amd64Registers[counter]) + line("JNZ %s", label)
}

func (amd64) finish() string { return line("VZEROUPPER") + line("RET") }

func (amd64) product(dst, a, b register) string {
	return line("MOVQ %s, %s", amd64Registers[a], amd64Registers[dst]) + line("IMULQ %s, %s", amd64Registers[b], amd64Registers[dst])
}

// lookUp sets dst to a base plus the first entry of a table.
func (amd64) lookUp(dst, base, table register) string {
	return line("MOVQ (%s), %s", amd64Registers[table], amd64Registers[dst]) + line("ADDQ %s, %s", amd64Registers[base], amd64Registers[dst])
}

// fetch brings some bytes at each address into the second cache. It cannot fault, wherever they are.
func (p amd64) fetch(bytes int, all ...address) (lines string) {
	const cacheLine = 64
	for _, a := range all {
		before, _ := p.address(a)
		lines += before
		for offset := 0; offset < bytes; offset += cacheLine {
			_, text := p.address(a.plus(offset))
			lines += line("PREFETCHT1 %s", text)
		}
	}
	return lines
}

// from runs some lines only if a register is at least n. A routine can have it once.
func (amd64) from(a register, n int, lines string) string {
	return line("CMPQ %s, $%d", amd64Registers[a], n) + line("JLT below") + lines + "below:\n"
}
