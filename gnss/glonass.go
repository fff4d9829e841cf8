package gnss

import "slices"

// GLONASSL1OF returns a new copy of the open GLONASS signal on L1: 511 chips in a
// millisecond, and 20 ms to a data bit, whose second half the meander inverts. Every
// satellite has the same code. In place of a PRN it has a frequency channel, from -7 to
// 6, which puts it that many times 562.5 kHz from 1602 MHz.
func GLONASSL1OF() Signal {
	// The code is taken from stage 7 of the register, two chips ahead of stage 9.
	chips := shiftRegister(2+511, 5, 9)[2:]
	s := Signal{
		Name: "glonass-l1of", ChipRate: 511e3, Carrier: 1602e6,
		SymbolPeriods: 20, Secondary: slices.Concat(slices.Repeat([]int8{1}, 10), slices.Repeat([]int8{-1}, 10)),
	}
	for channel := -7; channel <= 6; channel++ {
		s.Codes = append(s.Codes, Code{PRN: channel, Chips: slices.Clone(chips), Offset: float64(channel) * 562.5e3})
	}
	return s
}
