package main

import (
	"regexp"
	"testing"
)

func TestVersion(t *testing.T) {
	out, notes := command(t, exitOK, "--version")
	if !regexp.MustCompile(`^gpudsp version (\(devel\)|v\d\S+)\n$`).MatchString(out) || notes != "" {
		t.Errorf("got %q, and the notes %q", out, notes)
	}
	command(t, exitUsage, "-v")
}
