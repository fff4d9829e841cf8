package kernelgen

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// unrolledElements is the most that a thread takes in one stage for which the
// stage's loop is unrolled.
const unrolledElements = 36

// An assembly is a kernel that is being printed.
type assembly struct {
	printer
	FFT
	Variant
	placement
	limits Limits
}

func (a *assembly) last() int { return len(a.Radices) - 1 }

// span returns the product of the radices from stage q on.
func (a *assembly) span(q int) int {
	n := 1
	for _, r := range a.Radices[q:] {
		n *= r
	}
	return n
}

// rounds returns how many butterflies each thread takes in stage q.
func (v Variant) rounds(n, q int) int { return ceilDiv(v.Rows*n/v.Radices[q], v.Threads) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// butterflies prints the functions for each radix, with the given sign.
func (a *assembly) butterflies(sign int) {
	for _, r := range slices.Compact(slices.Sorted(slices.Values(a.Radices))) {
		a.butterfly(butterfly{r, sign, a.Tricks&Nested != 0})
	}
}

// twiddles prints, for each stage but the last, a function from a butterfly's
// place t and a bin k to exp(-2πi*t*k/span). The table has the bins below split,
// and the multiples of split.
func (a *assembly) twiddles() {
	a.printf(`__device__ __forceinline__ float2 times(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
__device__ __forceinline__ float2 times_conjugate(float2 a, float2 b) { return {a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y}; }
__device__ __forceinline__ float power(float2 z) { return z.x * z.x + z.y * z.y; }
`)
	for q, radix := range a.Radices[:a.last()] {
		split := int(math.Ceil(math.Sqrt(float64(radix))))
		if q == 0 && a.Tricks&FirstTable != 0 || q > 0 && a.Tricks&LaterTables != 0 {
			split = radix
		}
		places := a.span(q + 1)
		a.printf("__device__ const float2 table%d[] = {", q)
		for k := 1; k < radix; k++ {
			if k < split || k%split == 0 {
				var line strings.Builder
				for t := range places {
					w := root(t*k, a.span(q), -1)
					line.WriteString("{" + literal(exact(real(w))) + "," + literal(exact(imag(w))) + "},")
				}
				a.printf("%s", line.String())
			}
		}
		a.printf(`{0, 0},  // so that it is never empty
};
__device__ __forceinline__ float2 twiddle%d(int t, int k) {
const float2* column = table%[1]d + t;
const int low = k %% %d, high = k / %[2]d;
if (!high) return __ldg(column + (low - 1) * %d);
const float2 w = __ldg(column + (%[2]d - 2 + high) * %[3]d);
return low ? times(w, __ldg(column + (low - 1) * %[3]d)) : w;
}
`, q, split, places)
	}
}

// A stage is the loop in which threads take the butterflies of one radix. Its
// pieces of CUDA C can use:
//
//	r      the butterfly's row within the block
//	s      its first element in shared memory
//	t      its place in time, in the digits that are still to come
//	f      its place in frequency, in the digits that are done
//	round  how many butterflies the thread has taken before it
type stage struct {
	q      int
	when   string // a condition for the butterfly to be wanted, or ""
	before string // statements
	body   func()
	after  string // statements that every thread reaches
	unroll bool
}

func (a *assembly) stage(s stage) {
	radix, rounds := a.Radices[s.q], a.rounds(a.N, s.q)
	unroll := 1
	if s.unroll || rounds*radix <= unrolledElements {
		unroll = rounds
	}
	a.printf("#pragma unroll %d\nfor (int round = 0; round < %d; round++) {", unroll, rounds)
	a.printf("const unsigned b = round * %d + threadIdx.x;", a.Threads)

	shared, time, frequency := []string{"shared"}, []string{"0"}, []string{"0"}
	inside := 1
	for _, q := range a.orders[s.q] {
		name := fmt.Sprint("d", q)
		switch {
		case q > a.last():
			name = "r"
		case q > s.q:
			time = append(time, fmt.Sprintf("%s * %d", name, a.span(q+1)))
		default:
			frequency = append(frequency, fmt.Sprintf("%s * %d", name, a.N/a.span(q)))
		}
		switch {
		case q <= a.last():
			a.printf("const int %s = b / %d %% %d;", name, inside, a.digits[q].size)
		case a.Rows > 1:
			a.printf("const int r = b / %d;", inside)
		default:
			a.printf("const int r = 0;")
		}
		shared, inside = append(shared, fmt.Sprintf("%s * %d", name, a.digits[q].stride)), inside*a.digits[q].size
	}
	a.printf("[[maybe_unused]] float2* const s = %s;", strings.Join(shared, " + "))
	a.printf("[[maybe_unused]] const int t = %s, f = %s;", strings.Join(time, " + "), strings.Join(frequency, " + "))

	conditions := []string{"true"}
	if inside%a.Threads != 0 {
		conditions = append(conditions, fmt.Sprint("b < ", inside))
	}
	if s.when != "" {
		conditions = append(conditions, s.when)
	}
	a.printf("%s\nif (%s) {", s.before, strings.Join(conditions, " && "))
	s.body()
	a.printf("}\n%s\n}", s.after)
}

// pass prints one butterfly of stage q. input is an expression for element j, and
// output is statements for the result z of bin k.
func (a *assembly) pass(q, sign int, input, output string) {
	radix := a.Radices[q]
	a.printf("{\nfloat2 x[%d];\n#pragma unroll\nfor (int j = 0; j < %[1]d; j++) x[j] = %s;", radix, input)
	a.printf("%s(x, [&](int k, float2 z) {\n%s\n});\n}", butterfly{radix: radix, sign: sign}.name(), output)
}

// These are the usual inputs and outputs of a pass.

func (a *assembly) slot(q int, which string) string {
	return fmt.Sprintf("s[%s * %d]", which, a.digits[q].stride)
}

// timeIndex is the number within its row of a first-stage element.
func (a *assembly) timeIndex(which string) string {
	return fmt.Sprintf("(index(t) + %s * %d)", which, a.span(1))
}

// bin is the number within its row of a last-stage element.
func (a *assembly) bin(which string) string {
	return fmt.Sprintf("(index(f) + %s * %d)", which, a.N/a.span(a.last()))
}

// forward prints the stages of a forward transform, for the rows where when holds.
// first is statements at the start of the first stage. In the last one, finish gets
// an expression for its input.
func (a *assembly) forward(when, first, input string, unrollLast bool, finish func(input string), afterLoads func()) {
	for q := range a.Radices {
		if q > 0 {
			a.printf("__syncthreads();")
			input, first = a.slot(q, "j"), ""
		}
		a.stage(stage{q: q, when: when, before: first, unroll: unrollLast && q == a.last(), body: func() {
			if q == a.last() {
				finish(input)
			} else {
				a.pass(q, -1, input, fmt.Sprintf("%s = k ? times(z, twiddle%d(t, k)) : z;", a.slot(q, "k"), q))
			}
		}})
		if late := a.Tricks&Late != 0; q == 0 && !late || q == 1 && late {
			afterLoads()
		}
	}
}

// prefetch prints a request for the elements of the given size from first up to
// end, both clipped to limit, to come to the L2 cache.
func (a *assembly) prefetch(base string, size int, first, end, limit string) {
	if a.Tricks&Prefetch == 0 || a.limits.Arch < 90 {
		return
	}
	a.printf(`if (threadIdx.x == 0) {
const size_t from = ((size_t)%s + (%s) * %d + 15) / 16 * 16, to = ((size_t)%[1]s + min((index)(%[4]s), (index)(%s)) * %[3]d) / 16 * 16;
if (from < to) asm volatile("cp.async.bulk.prefetch.L2.global [%%0], %%1;" ::"l"(from), "r"(unsigned(to - from)));
}`, base, first, size, end, limit)
}
