//go:build !race

package devtest

// Race tells whether the race detector is on.
const Race = false
