package kernelgen

import "fmt"

// Code returns the kernel of a variant that fits the limits. Its Blocks counts rows
// of output; a Spectrum takes a grid of any size.
func (f FFT) Code(v Variant, limits Limits) Code {
	scratch := v.Threads * scratchBytes(f.In, f.Out)
	a := &assembly{FFT: f, Variant: v, limits: limits}
	a.placement = place(v.Radices, v.Rows, (limits.sharedEach(v.Blocks)-scratch)/8&^1)
	data := (a.elements()*8 + 15) &^ 15

	a.printf("// %d points: %v", f.N, v)
	a.prelude("long long", false)
	a.twiddles()
	switch f.Kind {
	case Transform:
		a.transform(data)
	case Correlate, CorrelateSpectra:
		a.correlate()
	case Spectrum, Spectrogram:
		a.spectrum()
	}
	headers := a.defineCallbacks(f.In, f.Out)
	return Code{Source: a.String(), Headers: headers, Threads: v.Threads, SharedBytes: data + scratch, perRow: 1, perBlock: v.Rows}
}

func (a *assembly) String() string { return a.printer.String() }

func (a *assembly) begin(parameters string) {
	a.printf(`extern "C" __global__ void __launch_bounds__(%d, %d) %s(%s) {`, a.Threads, a.Blocks, Entry, parameters)
}

func (a *assembly) read() string {
	if a.Tricks&Streaming != 0 {
		return "__ldcs"
	}
	return "__ldg"
}

// wanted is the condition for row r of a block to exist.
func (a *assembly) wanted() string {
	if a.Rows == 1 {
		return ""
	}
	return "r < left"
}

// rowsAhead is how far on the block is that will take this one's place.
func (a *assembly) rowsAhead() int { return a.limits.Processors * a.Blocks * a.Rows }

// prefetchPort asks for a block's rows of the input, if they have no gaps.
func (a *assembly) prefetchPort(row, rows string) {
	dist := a.In.Array[0].Stride
	if a.In.Form != Planar && a.In.Array[1].Stride == 1 && dist <= a.N {
		a.prefetch("src", a.In.Size(), fmt.Sprintf("(%s) * %d", row, dist),
			fmt.Sprintf("(%s + %d) * %d + %d", row, a.Rows-1, dist, a.N), fmt.Sprintf("(%s - 1) * %d + %d", rows, dist, a.N))
	}
}

// transform takes portParameters. The inverse is the forward transform between two
// conjugations, so one kernel serves both.
func (a *assembly) transform(scratchStart int) {
	a.butterflies(-1)
	a.load(a.In, a.read())
	a.store(a.Out, a.Tricks&Streaming != 0)
	a.printf("__device__ __forceinline__ float2 turn(float2 z, float flip) { return {z.x, z.y * flip}; }\n")
	a.begin(portParameters)
	a.ports(a.In, a.Out, scratchStart)
	a.printf("const float flip = -sign;\nconst index row = (index)blockIdx.x * %d;", a.Rows)
	a.printf("[[maybe_unused]] const int left = min(rows - row, (index)%d);", a.Rows)
	a.forward(a.wanted(), "", fmt.Sprintf("turn(load(in, row + r, %s), flip)", a.timeIndex("j")), false,
		func(input string) {
			a.pass(a.last(), -1, input, fmt.Sprintf("store(out, row + r, %s, turn(z, flip));", a.bin("k")))
		},
		func() { a.prefetchPort(fmt.Sprint("row + ", a.rowsAhead()), "rows") })
	a.printf("}")
}

// correlate takes:
//
//	dst         float2, float or unsigned long long, as the Result says
//	src         rows that start dist apart
//	spectra     what to multiply by: conjugated, and divided by N
//	rows        of the output
//	references  how many spectra there are; output row o is row o/references of
//	            src with spectrum o%references
//	length      of src; for Filtered, the elements past it count as zero, and each
//	            row gives dist lags
func (a *assembly) correlate() {
	element := [...]string{"float2", "float", "unsigned long long", "float2"}[a.Result]
	if a.Kind == Correlate {
		a.butterflies(-1)
	}
	a.butterflies(+1)
	a.begin(element + "* dst, const float2* src, const float2* spectra, long long rows, int references, long long dist, long long length")
	a.printf("const index row = (index)blockIdx.x * %d;", a.Rows)
	a.printf("[[maybe_unused]] const int left = min(rows - row, (index)%d);", a.Rows)
	wanted, last := a.wanted(), a.last()

	// The last forward butterfly leaves its bins in the registers for the first inverse one.
	back := func(input string) {
		a.pass(last, +1, input, a.slot(last, "k")+" = z;")
	}
	if a.Kind == CorrelateSpectra {
		a.stage(stage{q: last, when: wanted, body: func() {
			a.printf("const float2* in = src + (row + r) / references * dist;\nconst float2* spectrum = spectra + (row + r) %% references * %d;", a.N)
			back(fmt.Sprintf("times(__ldg(in + %s), __ldg(spectrum + %[1]s))", a.bin("j")))
		}})
	} else {
		input := fmt.Sprintf("%s(in + %s)", a.read(), a.timeIndex("j"))
		first := "const float2* in = src + (row + r) * dist;"
		if a.Result == Filtered {
			first += fmt.Sprintf("\nconst int present = min(length - (row + r) * dist, (index)%d);", a.N)
			input = fmt.Sprintf("t + j * %d < present ? %s : float2{0, 0}", a.span(1), input)
		}
		a.forward(wanted, first, input, false, func(input string) {
			a.printf("float2 y[%d];", a.Radices[last])
			a.pass(last, -1, input, fmt.Sprintf("y[k] = times(z, __ldg(spectra + %s));", a.bin("k")))
			back("y[j]")
		}, func() {
			ahead := fmt.Sprint("row + ", a.rowsAhead())
			a.prefetch("src", 8, "("+ahead+") * dist", fmt.Sprintf("(%s) * dist + min(dist, (index)%d) * %d + %[2]d", ahead, a.N, a.Rows-1), "length")
		})
	}
	for q := last - 1; q >= 0; q-- {
		s := stage{q: q, when: wanted}
		output := a.slot(q, "k") + " = z;"
		if q == 0 {
			output = a.storeLag()
			if a.Result == Peak {
				s.before, s.after = "unsigned long long best = 0;", mergePeaks
			}
		}
		s.body = func() {
			a.pass(q, +1, fmt.Sprintf("j ? times_conjugate(%s, twiddle%d(t, j)) : s[0]", a.slot(q, "j"), q), output)
		}
		a.printf("__syncthreads();")
		a.stage(s)
	}
	a.printf("}")
}

// mergePeaks finds the best of each row within a warp, whose rows are in order.
const mergePeaks = `for (int apart = 1; apart < 32; apart *= 2) {
const unsigned long long other = __shfl_down_sync(~0u, best, apart);
if (__shfl_down_sync(~0u, r, apart) == r) best = max(best, other);
}
const int before = __shfl_up_sync(~0u, r, 1);
if ((threadIdx.x % 32 == 0 || before != r) && best) atomicMax(dst + row + r, best);`

// storeLag returns the statements that store lag z, result k of the first stage.
func (a *assembly) storeLag() string {
	streaming := a.Tricks&Streaming != 0
	at := fmt.Sprintf("dst + (row + r) * %d + %s", a.N, a.timeIndex("k"))
	switch a.Result {
	case Power:
		return writeTo(at, "power(z)", streaming) + ";"
	case Peak:
		return fmt.Sprintf("best = max(best, (unsigned long long)__float_as_uint(power(z)) << 32 | ~unsigned(t + k * %d));", a.span(1))
	case Filtered:
		return fmt.Sprintf("if (t + k * %d < (int)min(dist, length - %d + dist - (row + r) * dist)) %s;",
			a.span(1), a.N, writeTo("dst + (row + r) * dist + "+a.timeIndex("k"), "z", streaming))
	}
	return writeTo(at, "z", streaming) + ";"
}

// spectrum takes:
//
//	dst      for Spectrum, a double for each bin and one that counts the frames;
//	         for Spectrogram, rows of floats
//	src      the samples
//	window   N factors
//	frames   how many there are
//	average  for Spectrogram, how many of them make a row
//	centre   of integer samples
//
// A thread keeps the sums for its bins in registers, over all its frames.
func (a *assembly) spectrum() {
	last := a.last()
	a.butterflies(-1)
	a.load(a.In, a.read())
	a.printf("__device__ __forceinline__ float2 weigh(float2 z, float w) { return {z.x * w, z.y * w}; }\n")
	element := map[Kind]string{Spectrum: "double", Spectrogram: "float"}[a.Kind]
	a.begin(fmt.Sprintf("%s* dst, const %s* src, const float* window, long long frames, int average, float centre", element, a.In.CType()))
	a.printf("const Port in = {(void*)src, 0, 0, 0, 0, centre};\nconst index row = (index)blockIdx.x * %d;", a.Rows)
	a.printf("float sums[%d][%d] = {};", a.rounds(a.N, last), a.Radices[last])

	// A block takes every so-manyth group of frames, or those of its own rows.
	frame, afterLoads := "frame + r", func() { a.prefetchPort(fmt.Sprint("frame + (index)gridDim.x * ", a.Rows), "frames") }
	if a.Kind == Spectrum {
		a.printf("for (index frame = row; frame < frames; frame += (index)gridDim.x * %d) {", a.Rows)
		a.printf("[[maybe_unused]] const int left = min(frames - frame, (index)%d);", a.Rows)
	} else {
		frame, afterLoads = "frame + (index)r * average", func() {}
		a.printf("[[maybe_unused]] const int left = min(frames / average - row, (index)%d);", a.Rows)
		a.printf("for (index frame = row * average; frame < (row + 1) * average; frame++) {")
	}
	a.forward(a.wanted(), "", fmt.Sprintf("weigh(load(in, %s, %s), __ldg(window + %[2]s))", frame, a.timeIndex("j")), true,
		func(input string) {
			a.pass(last, -1, input, "sums[round][k] = fmaf(z.x, z.x, fmaf(z.y, z.y, sums[round][k]));")
		}, afterLoads)
	a.printf("__syncthreads();\n}")

	if a.Kind == Spectrum {
		a.printf("if (blockIdx.x == 0 && threadIdx.x == 0) dst[%d] += frames;", a.N)
	}
	eachSum := func(when, statement string) {
		a.stage(stage{q: last, when: when, unroll: true, body: func() {
			a.printf("#pragma unroll\nfor (int k = 0; k < %d; k++) %s", a.Radices[last], statement)
		}})
	}
	switch {
	case a.Kind == Spectrogram:
		eachSum(a.wanted(), fmt.Sprintf("dst[(row + r) * %d + %s] = sums[round][k] * (1.0f / average);", a.N, a.bin("k")))
	case a.Rows == 1:
		eachSum("", fmt.Sprintf("atomicAdd(dst + %s, (double)sums[round][k]);", a.bin("k")))
	default:
		eachSum("", fmt.Sprintf("((float*)shared)[r * %d + %s] = sums[round][k];", a.N, a.bin("k")))
		a.printf(`__syncthreads();
for (int bin = threadIdx.x; bin < %d; bin += %d) {
double sum = 0;
for (int r = 0; r < %d; r++) sum += ((float*)shared)[r * %[1]d + bin];
atomicAdd(dst + bin, sum);
}`, a.N, a.Threads, a.Rows)
	}
	a.printf("}")
}
