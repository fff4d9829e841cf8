package driver

import (
	"path/filepath"
	"sync"
)

// An api describes one of NVIDIA's libraries, across CUDA releases.
type api struct {
	title     string
	files     []libraryFile // newest first
	install   string        // advice for when none is found
	functions []function

	mu     sync.Mutex
	loaded map[uintptr]*library // by dlopen's handle, which is one for each file
}

// A libraryFile is a library's name in one CUDA release.
type libraryFile struct {
	name       string
	major      int      // the CUDA release, which the driver must support
	companions []string // patterns for the libraries that it opens by name
}

// A library is a loaded file. It never changes and is never unloaded.
type library struct {
	api   *api
	file  libraryFile
	path  string
	addrs []uintptr // by funcID; 0 for a function that is missing
}

// symbols returns the symbols under which the file may have fn, best first.
// Each has the signature and meaning that the bindings were generated for. A
// suffix is no guide to that: most mark a change of signature.
func (f libraryFile) symbols(fn *function) []string {
	switch {
	case fn.symbol == "cuEventElapsedTime_v2":
		return []string{fn.symbol, "cuEventElapsedTime"}
	case fn.symbol == "cufftXtSetJITCallback" && f.major == 12:
		// CUDA 12 exports the plain symbol too, but with other parameters.
		return []string{"__cufftXtSetJITCallback_12_7"}
	}
	return []string{fn.symbol}
}

// open loads file from name, which is a path or a name for the system's loader.
func (a *api) open(file libraryFile, name string) (*library, error) {
	handle, path, err := dlopen(name)
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if l := a.loaded[handle]; l != nil {
		return l, nil
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	l := &library{api: a, file: file, path: path, addrs: make([]uintptr, len(a.functions))}
	for id := range a.functions {
		for _, symbol := range file.symbols(&a.functions[id]) {
			if l.addrs[id] = dlsym(handle, symbol); l.addrs[id] != 0 {
				break
			}
		}
	}
	if a.loaded == nil {
		a.loaded = map[uintptr]*library{}
	}
	a.loaded[handle] = l
	return l, nil
}

func (l *library) location() string {
	if l == nil {
		return ""
	}
	return l.path
}
