package bench

// The inputs are functions of the index, so that any row can be made again for its
// check and the host need not keep them.

// The seeds of the inputs. No index reaches from one to the next.
const noiseSeed, referenceSeed, frameSeed = 1 << 60, 2 << 60, 3 << 60

// uniform returns a number whose parts are in [-1, 1), by SplitMix64.
func uniform(seed uint64, i int) complex64 {
	h := (seed + uint64(i)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	h ^= h >> 31
	return complex(float32(int32(h)>>8)/(1<<23), float32(int32(h>>32)>>8)/(1<<23))
}

func fill(x []complex64, seed uint64, start int) []complex64 {
	for i := range x {
		x[i] = uniform(seed, start+i)
	}
	return x
}

// noise fills x with the complex input from index start, and returns it.
func noise(x []complex64, start int) []complex64 { return fill(x, noiseSeed, start) }

// reference returns what rows of length n are correlated with.
func reference(n int) []complex64 { return fill(make([]complex64, n), referenceSeed, 0) }

// framePeriod is the number of frames after which the input of a power spectrum
// repeats, which makes its answer cheap.
const framePeriod = 3

// frame returns one row of the input of a power spectrum. The last does not repeat
// an earlier one, and is loud enough to be missed in the mean.
func frame(j job, row int) [][2]int8 {
	amplitude, start := float32(8), row%framePeriod*j.n
	if row == j.batch-1 {
		amplitude, start = 127, framePeriod*j.n
	}
	x := make([][2]int8, j.n)
	for i := range x {
		v := uniform(frameSeed, start+i)
		x[i] = [2]int8{int8(amplitude * real(v)), int8(amplitude * imag(v))}
	}
	return x
}
