package devtest

import (
	"encoding/binary"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gpudsp/gpudsp"
)

// Complex is a complex element.
type Complex interface{ complex64 | complex128 }

// Rand returns a seeded generator.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15)) }

// Noise returns n seeded samples, each part in [-1, 1).
func Noise[T Complex](seed uint64, n int) []T {
	rng := Rand(seed)
	x := make([]T, n)
	for i := range x {
		x[i] = T(complex(2*rng.Float64()-1, 2*rng.Float64()-1))
	}
	return x
}

// Tone returns n samples that turn bin times, so their DFT is n in that bin.
func Tone(n, bin int) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex64(cmplx.Rect(1, 2*math.Pi*float64(i*bin%n)/float64(n)))
	}
	return x
}

// Widen converts to double precision.
func Widen[T Complex](x []T) []complex128 {
	wide := make([]complex128, len(x))
	for i, v := range x {
		wide[i] = complex128(v)
	}
	return wide
}

// DFT sums the definition, with the given sign of the exponent. It splits
// composite lengths by their least factor, so that long ones take no longer than
// a test should.
func DFT[T Complex](x []T, sign int) []complex128 {
	roots := make([]complex128, len(x))
	for k := range roots {
		roots[k] = cmplx.Rect(1, float64(sign)*2*math.Pi*float64(k)/float64(len(x)))
	}
	return dft(Widen(x), roots)
}

func dft(x, roots []complex128) []complex128 {
	const direct = 64
	n, step := len(x), len(roots)/len(x)
	p := n
	for f := 2; n > direct && f*f <= n && p == n; f++ {
		if n%f == 0 {
			p = f
		}
	}
	y, part := make([]complex128, n), make([]complex128, n/p)
	for r := range p {
		for i := range part {
			part[i] = x[r+i*p]
		}
		sums := part
		if len(part) > 1 {
			sums = dft(part, roots)
		}
		for k := range y {
			y[k] += sums[k%len(sums)] * roots[r*k%n*step]
		}
	}
	return y
}

// RelErr returns the relative L2 error of got, or NaN if the lengths differ.
func RelErr[T Complex](got []T, want []complex128) float64 {
	if len(got) != len(want) {
		return math.NaN()
	}
	var wrong, total float64
	for i, w := range want {
		d := complex128(got[i]) - w
		wrong += real(d)*real(d) + imag(d)*imag(d)
		total += real(w)*real(w) + imag(w)*imag(w)
	}
	if wrong == 0 {
		return 0
	}
	return math.Sqrt(wrong / total)
}

// Tolerance returns a relative error well above the rounding of T, and far below
// a mistake in indexing.
func Tolerance[T Complex]() float64 {
	if complex128(T(1+1e-10)) == 1 {
		return 1e-5
	}
	return 1e-12
}

// Matches fails the test unless got is within Tolerance of want.
func Matches[T Complex](tb testing.TB, what string, got []T, want []complex128) {
	tb.Helper()
	if e := RelErr(got, want); !(e <= Tolerance[T]()) { // NaN fails too
		tb.Errorf("%s: relative error %.2g, want at most %g", what, e, Tolerance[T]())
	}
}

// Samples returns n seeded samples of any type, integers over their whole range,
// with their values as complex numbers.
func Samples[T gpudsp.Element](seed uint64, n int) ([]T, []complex128) {
	rng, x := Rand(seed), make([]T, n)
	for i := range x {
		re, im, bits := 2*rng.Float64()-1, 2*rng.Float64()-1, rng.Uint64()
		switch p := any(&x[i]).(type) {
		case *complex64:
			*p = complex64(complex(re, im))
		case *complex128:
			*p = complex(re, im)
		case *float32:
			*p = float32(re)
		case *float64:
			*p = re
		default:
			Must(binary.Decode(binary.LittleEndian.AppendUint64(nil, bits), binary.LittleEndian, p))
		}
	}
	return x, Values(x)
}

// Values returns samples of any type as complex numbers, at face value.
func Values[T gpudsp.Element](x []T) []complex128 {
	number := func(v reflect.Value) float64 { return v.Convert(reflect.TypeFor[float64]()).Float() }
	values, all := make([]complex128, len(x)), reflect.ValueOf(x)
	for i := range values {
		switch v := all.Index(i); {
		case v.CanComplex():
			values[i] = v.Complex()
		case v.Kind() == reflect.Array:
			values[i] = complex(number(v.Index(0)), number(v.Index(1)))
		default:
			values[i] = complex(number(v), 0)
		}
	}
	return values
}
