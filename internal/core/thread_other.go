//go:build !linux

package core

// threadID is only asked for during a capture, which needs CUDA and so Linux.
func threadID() int { return 0 }
