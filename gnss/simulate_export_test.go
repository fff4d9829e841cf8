package gnss

// SkipTo moves a new noiseless Simulator to about the given sample, and returns where it is.
func SkipTo(s *Simulator, sample int64) int64 {
	s.next = sample / simBlock * simBlock
	return s.next
}
