package kernelgen

import (
	"fmt"
	"strconv"
	"strings"
)

// A printer collects CUDA C, and indents it by its braces.
type printer struct {
	strings.Builder
	depth int
}

func (p *printer) printf(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		if strings.HasPrefix(line, "}") {
			p.depth--
		}
		p.WriteString(strings.Repeat("  ", p.depth) + line + "\n")
		if strings.HasSuffix(line, "{") {
			p.depth++
		}
	}
}

func literal(c float64) string { return strconv.FormatFloat(c, 'e', -1, 32) + "f" }

func (b butterfly) name() string {
	if b.sign > 0 {
		return fmt.Sprint("inverse", b.radix)
	}
	return fmt.Sprint("forward", b.radix)
}

// butterfly prints a function that hands each bin to emit as soon as it is
// ready, which frees its registers early.
func (p *printer) butterfly(b butterfly) {
	code := simplify(b.graph())
	register := func(r int) string {
		if r < code.inputs {
			return fmt.Sprintf("x[%d].%c", r/2, "xy"[r%2])
		}
		return fmt.Sprint("t", r-code.inputs)
	}
	scaled := func(t term) string {
		switch t.factor {
		case 1:
			return register(t.register)
		case -1:
			return "-" + register(t.register)
		}
		return literal(t.factor) + " * " + register(t.register)
	}
	readyAfter := map[int][]int{}
	for k := range b.radix {
		last := max(code.outputs[2*k].register, code.outputs[2*k+1].register)
		readyAfter[last] = append(readyAfter[last], k)
	}

	p.printf("template <class Emit>\n__device__ __forceinline__ void %s(const float2 (&x)[%d], Emit emit) {", b.name(), b.radix)
	for r := range code.inputs + len(code.steps) {
		if r >= code.inputs {
			switch s := code.steps[r-code.inputs]; s.factor {
			case 1:
				p.printf("float %s = %s + %s;", register(r), register(s.a), register(s.b))
			case -1:
				p.printf("float %s = %s - %s;", register(r), register(s.a), register(s.b))
			default:
				p.printf("float %s = fmaf(%s, %s, %s);", register(r), literal(s.factor), register(s.b), register(s.a))
			}
		}
		for _, k := range readyAfter[r] {
			p.printf("emit(%d, float2{%s, %s});", k, scaled(code.outputs[2*k]), scaled(code.outputs[2*k+1]))
		}
	}
	p.printf("}\n")
}
