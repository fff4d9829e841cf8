// Package gnss finds navigation satellites in recorded samples.
package gnss
