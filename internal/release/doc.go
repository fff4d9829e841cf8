// Package release has only tests, of the module as a user gets it.
//
// The usual ones check the manual, which is README.md and docs/*.md. Its links must
// resolve, and each block of Go must compile by itself. A block is a whole file,
// or else declarations alone: those may name the module's public packages and the
// common standard ones without importing them.
//
// They also compare the Go API with that of each release in testdata.
//
// Those under the build tag install publish the working tree in a temporary
// folder, and use it from outside:
//
//	go test -tags install -run Install ./internal/release
//
// With -every-form they try each route both with and without cgo, which takes some minutes.
package release
