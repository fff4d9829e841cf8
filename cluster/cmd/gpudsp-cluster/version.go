package main

import (
	"cmp"
	"runtime/debug"
)

const libraryModule = "github.com/gpudsp/gpudsp"

// version returns that of the command, and that of the library too if go install has taken another.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(unknown)"
	}
	return versionOf(info)
}

func versionOf(info *debug.BuildInfo) string {
	const checkout = "(devel)"
	for _, module := range info.Deps {
		if module.Path == libraryModule && module.Version != checkout && module.Version != info.Main.Version {
			return info.Main.Version + ", built with gpudsp " + module.Version
		}
	}
	return cmp.Or(info.Main.Version, checkout)
}
