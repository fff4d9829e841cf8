package gnss_test

import (
	"maps"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// chipWord packs chips as the specifications print them: the first is the highest bit.
func chipWord(chips []int8) (word int) {
	for _, chip := range chips {
		word = word<<1 | int(1-chip)/2
	}
	return word
}

// codeCorrelation returns the periodic correlation of two codes at every shift.
func codeCorrelation(a, b []int8) []int {
	spectrum := func(chips []int8) []complex128 {
		x := make([]complex128, len(chips))
		for i, chip := range chips {
			x[i] = complex(float64(chip), 0)
		}
		return DFT(x, -1)
	}
	product := spectrum(a)
	for i, v := range spectrum(b) {
		product[i] *= cmplx.Conj(v)
	}
	sums := make([]int, len(a))
	for i, v := range DFT(product, 1) {
		sums[i] = int(math.Round(real(v) / float64(len(a))))
	}
	return sums
}

// The codes are made from the G2 delays of IS-GPS-200. These are another column of its
// tables 3-Ia, 3-Ib and 6-I, "first 10 chips", for runs of PRNs.
var caFirstChips = map[int][]int{
	1: {
		0o1440, 0o1620, 0o1710, 0o1744, 0o1133, 0o1455, 0o1131, 0o1454, 0o1626, 0o1504,
		0o1642, 0o1750, 0o1764, 0o1772, 0o1775, 0o1776, 0o1156, 0o1467, 0o1633, 0o1715,
		0o1746, 0o1763, 0o1063, 0o1706, 0o1743, 0o1761, 0o1770, 0o1774, 0o1127, 0o1453,
		0o1625, 0o1712, 0o1745, 0o1713, 0o1134, 0o1456, 0o1713, 0o1760, 0o1236, 0o0063,
		0o0626, 0o0126, 0o1674, 0o1234, 0o0271, 0o0712, 0o0213, 0o0412, 0o0236, 0o0450,
		0o0061, 0o0142, 0o0775, 0o0762, 0o0111, 0o1600, 0o0424, 0o1351, 0o1550, 0o1271,
		0o1441, 0o0444, 0o0032,
	},
	120: {
		0o0671, 0o0536, 0o1510, 0o1545, 0o0160, 0o0701, 0o0013, 0o1060, 0o0245, 0o0527,
		0o1436, 0o1226, 0o1257, 0o0046, 0o1071, 0o0561, 0o1037, 0o0770, 0o1327, 0o1472,
		0o0124, 0o0366, 0o0133, 0o0465, 0o0717, 0o0217, 0o1742, 0o1422, 0o1442, 0o0523,
		0o0736, 0o1635, 0o0136, 0o0273, 0o1026, 0o0003, 0o1670, 0o0624, 0o0235,
	},
	193: {0o0727, 0o0170, 0o0030, 0o0472, 0o1237, 0o0414, 0o1050, 0o1630, 0o0571, 0o0732},
}

func TestCAMatchesPublishedChips(t *testing.T) {
	signal := gnss.GPSL1CA()
	if n := len(slices.Concat(slices.Collect(maps.Values(caFirstChips))...)); len(signal.Codes) != n {
		t.Errorf("%d codes, want %d", len(signal.Codes), n)
	}
	for first, words := range caFirstChips {
		for i, want := range words {
			if got := chipWord(Must(signal.Code(first + i)).Chips[:10]); got != want {
				t.Errorf("PRN %d starts with %04o, want %04o", first+i, got, want)
			}
		}
	}
}

func TestCAIsAGoldFamily(t *testing.T) {
	codes := gnss.GPSL1CA().Codes
	for i, a := range codes {
		for _, b := range []gnss.Code{a, codes[(i+1)%len(codes)]} {
			for shift, sum := range codeCorrelation(a.Chips, b.Chips) {
				peak := a.PRN == b.PRN && shift == 0
				if peak && sum != 1023 || !peak && sum != -1 && sum != -65 && sum != 63 {
					t.Fatalf("PRNs %d and %d correlate to %d at shift %d", a.PRN, b.PRN, sum, shift)
				}
			}
		}
	}
}

// The codes are made from the XB advances of IS-GPS-705. These are another column of its
// tables 3-Ia and 3-Ib, "initial XB code state", from PRN 1. The rightmost bit is sent first.
var i5States = []int{
	0b0101011100100, 0b1100000110101, 0b0100000001000, 0b1011000100110, 0b1110111010111,
	0b0110011111010, 0b1010010011111, 0b1011110100100, 0b1111100101011, 0b0111111011110,
	0b0000100111010, 0b1110011111001, 0b0001110011100, 0b0100000100111, 0b0110101011010,
	0b0001111001001, 0b0100110001111, 0b1111000011110, 0b1100100011111, 0b0110101101101,
	0b0010000001000, 0b1110111101111, 0b1000011111110, 0b1100010110100, 0b1101001101101,
	0b1010110010110, 0b0101011011110, 0b0111101010110, 0b0101111100001, 0b1000010110111,
	0b0001010011110, 0b0000010111001, 0b1101010000001, 0b1101111111001, 0b1111011011100,
	0b1001011001000, 0b0011010010000, 0b0101100000110, 0b1001001100101, 0b1100111001010,
	0b0111011011001, 0b0011101101100, 0b0011011111010, 0b1001011010001, 0b1001010111111,
	0b0111000111101, 0b0000001000100, 0b1000101010001, 0b0011010001001, 0b1000111110001,
	0b1011100101001, 0b0100101011010, 0b0000001000010, 0b0110001101110, 0b0000011001110,
	0b1110111011110, 0b0001000010011, 0b0000010100001, 0b0100001100001, 0b0100101001001,
	0b0011110011110, 0b1011000110001, 0b0101111001011,
}

// TestL5IMatchesPublishedStates clocks the specification's two registers from those states,
// with stage 1 as the highest bit. XA restarts when it decodes 1111111111101.
func TestL5IMatchesPublishedStates(t *testing.T) {
	const ones = 1<<13 - 1
	clock := func(state int, taps ...int) int {
		next := state >> 1
		for _, stage := range taps {
			next ^= state >> (13 - stage) & 1 << 12
		}
		return next
	}
	signal := gnss.GPSL5I()
	if len(signal.Codes) != len(i5States) {
		t.Errorf("%d codes, want %d", len(signal.Codes), len(i5States))
	}
	for i, xb := range i5States {
		want, xa := make([]int8, 10230), ones
		for k := range want {
			want[k] = int8(1 - (xa^xb)&1*2)
			if xb = clock(xb, 1, 3, 4, 6, 7, 8, 12, 13); xa == 0b1111111111101 {
				xa = ones
			} else {
				xa = clock(xa, 9, 10, 12, 13)
			}
		}
		if !slices.Equal(Must(signal.Code(1+i)).Chips, want) {
			t.Errorf("PRN %d differs", 1+i)
		}
	}
	if got := chipWord(signal.Secondary); len(signal.Secondary) != 10 || got != 0b0000110101 {
		t.Errorf("the Neuman-Hofman code is %010b", got)
	}
}

func TestL5ISidelobesAreLow(t *testing.T) {
	const most = 10230 * 0.05 // -26 dB
	codes := gnss.GPSL5I().Codes
	for _, pair := range [][2]int{{0, 0}, {0, 1}, {9, 31}, {36, 36}} {
		for shift, sum := range codeCorrelation(codes[pair[0]].Chips, codes[pair[1]].Chips) {
			if peak := pair[0] == pair[1] && shift == 0; !peak && math.Abs(float64(sum)) > most {
				t.Fatalf("codes %v correlate to %d at shift %d", pair, sum, shift)
			}
		}
	}
}
