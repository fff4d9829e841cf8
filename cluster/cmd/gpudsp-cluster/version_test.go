package main

import (
	"runtime/debug"
	"testing"
)

func TestVersionNamesALibraryOfAnotherCommit(t *testing.T) {
	for library, want := range map[string]string{"v0.1.0": "v0.1.0", "(devel)": "v0.1.0", "v0.2.0": "v0.1.0, built with gpudsp v0.2.0"} {
		info := &debug.BuildInfo{Main: debug.Module{Version: "v0.1.0"}, Deps: []*debug.Module{{Path: "other", Version: "v1.0.0"}, {Path: libraryModule, Version: library}}}
		if got := versionOf(info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
