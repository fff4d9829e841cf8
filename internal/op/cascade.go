package op

import "github.com/gpudsp/gpudsp/internal/expr"

// A Cascade takes Len samples, real or complex, through the sections of an IIR filter in turn. It works in
// double precision, in transposed direct form II.
type Cascade struct {
	Dst, Src *expr.Buffer
	Len      expr.Expr // an Int64 above 0
	// Factors has five for each section: b0, b1, b2, -a1 and -a2.
	Factors  *expr.Buffer
	Sections int
	// History has the state before the samples, and Next gets that after them. Each has two numbers for
	// each section, for each part of a sample in turn.
	History, Next *expr.Buffer

	// Passes are its definition, which works on all the samples at once. That takes twice the arithmetic, so
	// a device with few threads does better to take them in order.
	Passes []Pass
}
