// Package safety holds only tests, which try to break the promise in docs/safety.md.
//
// Several goroutines make random calls, valid and invalid, on one set of handles,
// streams, buffers, plans, events, graphs, blocks and detectors. Each call is described
// to a model as well, which says what errors it may or must give, and what it does to
// memory. The model keeps each number with a bound on its rounding.
//
// The model is sequential. To give it an order, a goroutine claims the words that
// a call touches for as long as the call lasts, so calls that conflict are made one
// after another and all others at once. A claim ends when the call returns, with
// its work still queued: ordering that work is left to the library. Close claims
// nothing, so it races with everything.
//
// A run with one goroutine repeats from its seed, apart from the moments at which
// the collector runs:
//
//	go test ./internal/safety -run TestModel/solo -seed 7 -scale 10
//
// The soak is one long run, after which memory, threads and goroutines must not have grown:
//
//	go test ./internal/safety -v -timeout 1h -run TestSoak/cpu -operations 10000000
//	GPUDSP_TEST_DEVICE=vulkan go test -tags gpu ./internal/safety -v -run TestSoak -within 2m -shared-gpu
package safety
