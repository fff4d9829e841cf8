package dsp

// SetScratchLen changes how many samples a chunk holds, until restore is called.
func SetScratchLen(n int) (restore func()) {
	old := scratchLen
	scratchLen = n
	return func() { scratchLen = old }
}
