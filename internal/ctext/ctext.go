// Package ctext checks the text that users give for CUDA's compiler and loader.
package ctext

import (
	"strings"

	"github.com/gpudsp/gpudsp/internal/core"
)

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
)

// IsIdentifier reports whether name is an identifier of C, in ASCII.
func IsIdentifier(name string) bool {
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+digits) == ""
}

// WithoutBOM returns text without the byte order mark that some editors put first.
func WithoutBOM(text string) string { return strings.TrimPrefix(text, "\ufeff") }

// Check refuses a zero byte, which C would take for the end of a string.
func Check(texts ...string) error {
	for _, text := range texts {
		if at := strings.IndexByte(text, 0); at >= 0 {
			return core.Invalidf("the text %.20q has a zero byte at offset %d: it must be UTF-8, not UTF-16 or binary", text, at)
		}
	}
	return nil
}
