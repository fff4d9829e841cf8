//go:build !cgo || !linux

package devtest

const canLoad = false
