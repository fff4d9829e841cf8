package layout

import (
	"math/big"
	"slices"
)

// latticeOverlaps is Overlaps for any two or more axes, each with N above 1.
//
// Two index tuples collide when their difference d has sum(d[i]*Stride[i]) = 0.
// Such vectors form a lattice, and the question is whether one besides zero
// lies in the box |d[i]| < N[i].
func latticeOverlaps(axes Array) bool {
	l := newLattice(axes)
	l.reduce()
	return slices.ContainsFunc(l.basis, l.inBox) || l.search(len(l.basis)-1, zeroVector(len(axes)))
}

// A vector is a difference of index tuples.
type vector []*big.Int

func zeroVector(n int) vector {
	v := make(vector, n)
	for i := range v {
		v[i] = new(big.Int)
	}
	return v
}

// plus returns v + k*w.
func (v vector) plus(k *big.Int, w vector) vector {
	sum := make(vector, len(v))
	for i := range sum {
		sum[i] = new(big.Int).Mul(k, w[i])
		sum[i].Add(sum[i], v[i])
	}
	return sum
}

// A lattice holds the differences that leave the place unchanged.
//
// It measures length in the metric that makes the box a cube of half-width 1,
// scaled by an integer so that inner products stay whole.
type lattice struct {
	basis  []vector
	box    vector   // the largest difference on each axis
	weight vector   // the metric: weight[i]*box[i]² is the same for every i
	corner *big.Int // the squared length of a corner of the box

	// The Gram-Schmidt form of basis, in integers. volume[i] is the Gram
	// determinant of the first i vectors. The part of basis[i] orthogonal to
	// those before it has the squared length volume[i+1]/volume[i], and
	// basis[i] holds lean[i][j]/volume[j+1] times that part of basis[j].
	volume vector
	lean   []vector
}

func newLattice(axes Array) *lattice {
	n := len(axes)
	l := &lattice{basis: kernelBasis(axes), box: zeroVector(n), weight: zeroVector(n)}
	unit := big.NewInt(1)
	for i, axis := range axes {
		l.box[i].SetInt64(int64(axis.N - 1))
		unit = product(unit, l.box[i], l.box[i])
	}
	for i, b := range l.box {
		l.weight[i].Quo(unit, product(b, b))
	}
	l.corner = l.dot(l.box, l.box)
	l.orthogonalize()
	return l
}

// kernelBasis runs Euclid's algorithm over the strides and repeats each step on
// the unit vectors. All but one of them end as a move of no distance.
func kernelBasis(axes Array) []vector {
	moves := make([]vector, len(axes))
	for i := range moves {
		moves[i] = zeroVector(len(axes))
		moves[i][i].SetInt64(1)
	}
	x := axes[0].Stride
	for i := 1; i < len(axes); i++ {
		for y := axes[i].Stride; y != 0; x, y = y, x%y {
			moves[0], moves[i] = moves[i], moves[0].plus(big.NewInt(int64(-(x/y))), moves[i])
		}
	}
	return moves[1:]
}

func (l *lattice) dot(v, w vector) *big.Int {
	sum := new(big.Int)
	for i, weight := range l.weight {
		sum.Add(sum, product(weight, v[i], w[i]))
	}
	return sum
}

// inBox reports whether v is a collision: inside the box, and not zero.
func (l *lattice) inBox(v vector) bool {
	moved := false
	for i, d := range v {
		if d.CmpAbs(l.box[i]) > 0 {
			return false
		}
		moved = moved || d.Sign() != 0
	}
	return moved
}

// orthogonalize brings volume and lean up to date with basis.
func (l *lattice) orthogonalize() {
	l.volume, l.lean = vector{big.NewInt(1)}, make([]vector, len(l.basis))
	for i, b := range l.basis {
		l.lean[i] = make(vector, i+1)
		l.project(l.lean[i], b)
		l.volume = append(l.volume, l.lean[i][i])
	}
}

// project sets each dst[j] so that v holds dst[j]/volume[j+1] times the
// orthogonal part of basis[j].
func (l *lattice) project(dst, v vector) {
	for j := range dst {
		x := l.dot(v, l.basis[j])
		for k := range j {
			x.Sub(product(x, l.volume[k+1]), product(dst[k], l.lean[j][k]))
			x.Quo(x, l.volume[k]) // exact
		}
		dst[j] = x
	}
}

// reduce makes the basis short and nearly orthogonal, by the algorithm of
// Lenstra, Lenstra and Lovász with δ = 3/4.
func (l *lattice) reduce() {
	for i := 1; i < len(l.basis); {
		for j := i - 1; j >= 0; j-- {
			if k := roundedQuotient(l.lean[i][j], l.volume[j+1]); k.Sign() != 0 {
				l.basis[i] = l.basis[i].plus(k.Neg(k), l.basis[j])
				l.orthogonalize()
			}
		}
		// swapped/volume[i] is what volume[i] would become after a swap.
		swapped := product(l.volume[i-1], l.volume[i+1])
		swapped.Add(swapped, product(l.lean[i][i-1], l.lean[i][i-1]))
		if product(big.NewInt(4), swapped).Cmp(product(big.NewInt(3), l.volume[i], l.volume[i])) >= 0 {
			i++
			continue
		}
		l.basis[i-1], l.basis[i] = l.basis[i], l.basis[i-1]
		l.orthogonalize()
		i = max(i-1, 1)
	}
}

// search reports whether v plus some combination of basis[:i+1] is a collision.
// It covers the sphere through the corners of the box.
//
// If the basis is reduced and its first vector lies outside the box, that
// vector is longer than the box's half-width, and each orthogonal part is at
// least 1/√2 of the one before. Four axes then need at most 5·7·9 trials.
func (l *lattice) search(i int, v vector) bool {
	if i < 0 {
		return l.inBox(v)
	}
	along := make(vector, i+1)
	l.project(along, v)
	centre := roundedQuotient(along[i], l.volume[i+1])
	reach := product(l.corner, l.volume[i])
	steps := reach.Quo(reach, l.volume[i+1]).Sqrt(reach).Int64() + 1
	for k := -steps; k <= steps; k++ {
		if l.search(i-1, v.plus(new(big.Int).Sub(big.NewInt(k), centre), l.basis[i])) {
			return true
		}
	}
	return false
}

func product(factors ...*big.Int) *big.Int {
	p := big.NewInt(1)
	for _, f := range factors {
		p.Mul(p, f)
	}
	return p
}

// roundedQuotient returns the integer nearest x/y, for positive y.
func roundedQuotient(x, y *big.Int) *big.Int {
	q := new(big.Int).Rsh(y, 1)
	return q.Div(q.Add(q, x), y)
}
