package lower

import "slices"

// bankBytes is how much shared memory gives in one turn.
const bankBytes = 128

// A digit is one coordinate of an element in shared memory: its digit number q in
// the mixed radix, or its row.
type digit struct{ size, stride int }

// A placement says where a block keeps its rows, and which threads take which
// butterflies.
type placement struct {
	digits []digit // one for each stage, and then the row
	orders [][]int // for each stage, the other digits, starting with the one that neighbouring threads differ in
	window int     // how many values of digit 0 have a place at once
}

// elements returns the size of the shared memory, in slots.
func (p placement) elements() int {
	n := 1 + (p.window-1)*p.digits[0].stride
	for _, d := range p.digits[1:] {
		n += (d.size - 1) * d.stride
	}
	return n
}

// orders returns the ways for a stage to deal out its butterflies. The first and
// last stages have one: that of the global memory which they touch.
func (f FFT) orders(stage, stages int) [][]int {
	var earlier, later []int
	for q := range stage {
		earlier = append(earlier, q)
	}
	for q := stages - 1; q > stage; q-- {
		later = append(later, q)
	}
	row := []int{stages}
	along, across := slices.Concat(earlier, later, row), slices.Concat(row, earlier, later)
	switch {
	case stage == 0 && f.SamplesAcross, stage == stages-1 && f.BinsAcross:
		return [][]int{across}
	case stage == 0 || stage == stages-1:
		return [][]int{along}
	case f.across():
		return [][]int{along, across}
	}
	return [][]int{along, slices.Concat(later, earlier, row)}
}

// conflicts returns the mean number of turns that an access takes. As many threads as
// there are banks move a slot each in one turn, if they hit different ones.
func conflicts(digits []digit, order []int, banks int) float64 {
	const sample = 512 // butterflies; the pattern repeats
	var position [8]int
	turns, groups, at := 0, 0, 0
	for done := false; !done && groups < sample/banks; groups++ {
		var hits [32]uint8
		worst := 0
		for lane := 0; lane < banks && !done; lane++ {
			hits[at&(banks-1)]++
			worst = max(worst, int(hits[at&(banks-1)]))
			done = true
			for i, q := range order {
				at += digits[q].stride
				if position[i]++; position[i] < digits[q].size {
					done = false
					break
				}
				at -= position[i] * digits[q].stride
				position[i] = 0
			}
		}
		turns += worst
	}
	return float64(turns) / float64(groups)
}

// place searches the paddings that fit in limit elements for the fewest conflicts.
// Packed rows must fit.
func (f FFT) place(v Variant, limit int) (best placement) {
	stages, rows, banks := len(v.Radices), v.Rows, bankBytes/f.slotSize(v)
	digits := make([]digit, stages+1)
	var choices [][][]int
	ideal := 0.0 // the cost of the stages, if they have no conflicts
	for q := range stages {
		choices = append(choices, f.orders(q, stages))
		ideal += float64(len(choices[q]))
	}
	least := 0.0
	// Up to three strides are padded: the row's, and those of the first two digits.
	for code := range banks * banks * banks {
		pads := [3]int{code % banks, code / banks % banks, code / banks / banks}
		if rows == 1 && pads[2] > 0 || stages < 3 && pads[1] > 0 {
			continue
		}
		stride := 1
		for q := stages - 1; q >= 0; q-- {
			if q < min(2, stages-1) {
				stride += pads[q]
			}
			digits[q] = digit{f.kept(v.Radices, q), stride}
			stride *= digits[q].size
		}
		p := placement{digits: digits, window: f.window(v)}
		digits[stages] = digit{rows, digits[0].stride*p.window + pads[2]}
		if code > 0 && p.elements() > limit {
			continue
		}
		cost := 0.1 * float64(p.elements()) / float64(limit) // less memory leaves more cache
		for q, rest := 0, ideal; q < stages && (code == 0 || cost+rest < least); q++ {
			order, turns := choices[q][0], conflicts(digits, choices[q][0], banks)
			for _, other := range choices[q][1:] {
				if t := conflicts(digits, other, banks); t <= turns-0.001 {
					order, turns = other, t
				}
			}
			accesses := float64(len(choices[q])) // a middle stage reads and writes
			p.orders, cost, rest = append(p.orders, order), cost+turns*accesses, rest-accesses
		}
		if len(p.orders) == stages && (code == 0 || cost < least) {
			least, best = cost, placement{slices.Clone(digits), p.orders, p.window}
		}
	}
	return best
}
