package ctext

import "testing"

func TestIsIdentifier(t *testing.T) {
	for name, want := range map[string]bool{
		"f": true, "_": true, "Mix_2x9": true,
		"": false, "2x": false, "a b": false, "a::b": false, "f\n": false, "f()": false, "é": false, "aéb": false,
	} {
		if got := IsIdentifier(name); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}
