package devtest

import "github.com/gpudsp/gpudsp"

// Upload returns a view of a copy of x, which is closed when the test ends.
func Upload[T gpudsp.Element](e Env, x []T) gpudsp.MutView[T] {
	return Keep(e, Must(gpudsp.Upload(e.Stream, x))).MutView()
}

// Alloc returns a view of n zeroes, which is closed when the test ends.
func Alloc[T gpudsp.Element](e Env, n int) gpudsp.MutView[T] {
	return Keep(e, Must(gpudsp.Alloc[T](e.Stream, n))).MutView()
}

// Download returns the elements of v.
func Download[T gpudsp.Element](e Env, v gpudsp.MutView[T]) []T {
	return Must(gpudsp.Download(e.Stream, v.View()))
}

// Part returns elements lo up to hi of v.
func Part[T gpudsp.Element](v gpudsp.MutView[T], lo, hi int) gpudsp.MutView[T] {
	return Must(v.Slice(lo, hi))
}
