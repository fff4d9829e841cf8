package cpufft

import "math"

const (
	// maxPasses is the most factors that gonum has room for. It panics on a
	// length with more, of which the first is 2·3¹³.
	maxPasses = 13

	// maxRadix is a factor whose pass costs more than Bluestein's algorithm does
	// at any length, so that there is no need to look for larger ones.
	maxRadix = 2048
)

// radices returns the factors of n for which gonum makes a pass: fours, then
// primes in ascending order. A last one above maxRadix may be composite.
func radices(n int) []int {
	var rs []int
	for ; n%4 == 0; n /= 4 {
		rs = append(rs, 4)
	}
	for p := 2; p <= maxRadix && p*p <= n; p++ {
		for ; n%p == 0; n /= p {
			rs = append(rs, p)
		}
	}
	if n > 1 {
		rs = append(rs, n)
	}
	return rs
}

// The costs below are nanoseconds for each point, fitted to gonum's complex
// transform on an AMD EPYC. Only their ratios matter.
const (
	copyCost  = 15 // into gonum and out
	chirpCost = 3  // the products around Bluestein's two transforms
	splitCost = 40 // the twiddles and transposes of a long split

	// realShare is the time of gonum's real transform over that of its complex one.
	realShare = 0.42
)

func passCost(radix int) float64 {
	switch radix {
	case 2, 3:
		return 13
	case 4:
		return 16
	case 5:
		return 21
	default:
		return 17 + 2.4*float64(radix)
	}
}

func recurrenceCost(n int) float64 {
	doublings := float64(log2(n))
	switch {
	case n > maxRecurrence:
		return splitCost + 2*doublings
	case log2(n)%2 == 0:
		return 3 + 1.6*doublings
	default:
		return 3 + 2*doublings
	}
}

// mixedRadixCost estimates the time that newMixedRadix(n, p) takes for one line.
func mixedRadixCost(n int, p precision) float64 {
	if p.recurs(n) {
		return recurrenceCost(n) * float64(n)
	}
	cost := float64(copyCost)
	for _, r := range radices(n) {
		cost += passCost(r)
	}
	return cost * float64(n)
}

// bluesteinCost estimates the time for one line, with a convolution of length m.
func bluesteinCost(m int, p precision) float64 {
	return 2*mixedRadixCost(m, p) + chirpCost*float64(m)
}

// kernelCost estimates the time that newKernel(n, p) takes for one line.
func kernelCost(n int, p precision) float64 {
	if m, ok := bluesteinLength(n, p); ok {
		return bluesteinCost(m, p)
	}
	return mixedRadixCost(n, p)
}

// bluesteinLength returns the best length for the convolution that computes a
// DFT of length n, and whether that is faster than a mixed-radix transform.
func bluesteinLength(n int, p precision) (m int, faster bool) {
	least, best := 2*n-1, math.Inf(1)
	for fives := 1; fives < 2*least; fives *= 5 {
		for odd := fives; odd < 2*least; odd *= 3 {
			length := odd
			for length < least {
				length *= 2
			}
			if cost := bluesteinCost(length, p); cost < best {
				m, best = length, cost
			}
		}
	}
	return m, best < mixedRadixCost(n, p)
}
