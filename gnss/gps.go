package gnss

import "math/bits"

// caDelays holds the chips by which G2 is delayed, for runs of PRNs.
var caDelays = []struct {
	first  int
	delays []int
}{
	{1, []int{ // GPS
		5, 6, 7, 8, 17, 18, 139, 140, 141, 251,
		252, 254, 255, 256, 257, 258, 469, 470, 471, 472,
		473, 474, 509, 512, 513, 514, 515, 516, 859, 860,
		861, 862, 863, 950, 947, 948, 950, 67, 103, 91,
		19, 679, 225, 625, 946, 638, 161, 1001, 554, 280,
		710, 709, 775, 864, 558, 220, 397, 55, 898, 759,
		367, 299, 1018,
	}},
	{120, []int{ // SBAS
		145, 175, 52, 21, 237, 235, 886, 657, 634, 762,
		355, 1012, 176, 603, 130, 359, 595, 68, 386, 797,
		456, 499, 883, 307, 127, 211, 121, 118, 163, 628,
		853, 484, 289, 811, 202, 1021, 463, 568, 904,
	}},
	{193, []int{339, 208, 711, 189, 263, 537, 663, 942, 173, 900}}, // QZSS
}

// GPSL1CA returns a new copy of the C/A signal on L1, as in IS-GPS-200: 1023 chips in a
// millisecond, and 20 ms to a data bit. It has PRNs 1 to 63 for GPS, 120 to 158 for SBAS
// and 193 to 202 for QZSS. PRNs 34 and 37 have the same code.
//
// SBAS symbols last only 2 ms. For those satellites, set SymbolPeriods to 2.
func GPSL1CA() Signal {
	const chips = 1023
	g1, g2 := shiftRegister(chips, 3, 10), shiftRegister(chips, 2, 3, 6, 8, 9, 10)
	s := Signal{Name: "gps-l1ca", ChipRate: 1.023e6, Carrier: 1575.42e6, SymbolPeriods: 20}
	for _, run := range caDelays {
		for i, delay := range run.delays {
			s.Codes = append(s.Codes, Code{PRN: run.first + i, Chips: chipProduct(chips, g1, g2, chips-delay)})
		}
	}
	return s
}

// i5Advances holds the chips by which XB is advanced, from PRN 1.
var i5Advances = []int{
	266, 365, 804, 1138, 1509, 1559, 1756, 2084, 2170, 2303,
	2527, 2687, 2930, 3471, 3940, 4132, 4332, 4924, 5343, 5443,
	5641, 5816, 5898, 5918, 5955, 6243, 6345, 6477, 6518, 6875,
	7168, 7187, 7329, 7577, 7720, 7777, 8057, 5358, 3550, 3412,
	819, 4608, 3698, 962, 3001, 4441, 4937, 3717, 4730, 7291,
	2279, 7613, 5723, 7030, 1475, 2593, 2904, 2056, 2757, 3756,
	6205, 5053, 6437,
}

// GPSL5I returns a new copy of the data signal on L5, as in IS-GPS-705: 10,230 chips in a
// millisecond, and 10 ms to a symbol, which carries the 10-bit Neuman-Hofman code. It has
// PRNs 1 to 63.
func GPSL5I() Signal {
	const chips = 10230
	xa := shiftRegister(8190, 9, 10, 12, 13) // restarted one chip short of its period
	xb := shiftRegister(8191, 1, 3, 4, 6, 7, 8, 12, 13)
	s := Signal{
		Name: "gps-l5i", ChipRate: 10.23e6, Carrier: 1176.45e6,
		SymbolPeriods: 10, Secondary: []int8{1, 1, 1, 1, -1, -1, 1, -1, 1, -1},
	}
	for i, advance := range i5Advances {
		s.Codes = append(s.Codes, Code{PRN: 1 + i, Chips: chipProduct(chips, xa, xb, advance)})
	}
	return s
}

// shiftRegister returns n chips from the last stage of a register that starts as all
// ones, and feeds the sum of the tapped stages back to stage 1. The last tap is the last
// stage. Bit 0 is chip 1, and bit 1 is chip -1.
func shiftRegister(n int, taps ...int) []int8 {
	var mask uint
	for _, stage := range taps {
		mask |= 1 << (stage - 1)
	}
	chips, state, last := make([]int8, n), ^uint(0), taps[len(taps)-1]
	for i := range chips {
		chips[i] = 1 - 2*int8(state>>(last-1)&1)
		state = state<<1 | uint(bits.OnesCount(state&mask)&1)
	}
	return chips
}

// chipProduct returns n chips of a times b, with b advanced and both repeating.
func chipProduct(n int, a, b []int8, advance int) []int8 {
	chips := make([]int8, n)
	for i := range chips {
		chips[i] = a[i%len(a)] * b[(i+advance)%len(b)]
	}
	return chips
}
