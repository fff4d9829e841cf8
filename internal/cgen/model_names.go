package cgen

import (
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

var (
	versionSuffix   = regexp.MustCompile(`_v\d+$`)
	leadingCapitals = regexp.MustCompile(`^[A-Z]+`)
)

func unversioned(name string) string { return versionSuffix.ReplaceAllString(name, "") }

func exported(name string) string {
	name = strings.TrimLeft(name, "_")
	return strings.ToUpper(name[:1]) + name[1:]
}

// paramName turns a C parameter's name into one that hides nothing that the
// body of a method needs.
func paramName(name, receiver string) string {
	name = leadingCapitals.ReplaceAllStringFunc(name, strings.ToLower)
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil ||
		name == receiver || name == "unsafe" || name == "strs" {
		return name + "_"
	}
	return name
}

// reasonText turns CUDA_ERROR_INVALID_PTX into "invalid PTX".
func reasonText(name string, prefixes []string) string {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			name = rest
			break
		}
	}
	words := strings.Split(name, "_")
	for i, word := range words {
		switch word {
		case "CDP", "ECC", "GPU", "JIT", "MPS", "NVRTC", "NVSHMEM", "PC", "PCH", "PTX", "RPC":
		default:
			words[i] = strings.ToLower(word)
		}
	}
	return strings.Join(words, " ")
}
