package device

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/errs"
)

// A Library is a loaded library of OpenCL or Vulkan, with what it found. It does not change.
type Library[S Source] struct {
	File     string
	Sources  []S      // the best first
	Unusable []string // what was left out, each with the reason
}

// A Loader finds the devices of an interface whose library is loaded at run time.
type Loader[S Source] struct {
	Interface string // its name, which in lower case is the kind of its devices
	// Variable may name a file to load in the place of SystemFile.
	Variable, SystemFile string
	// Search loads the library's file, and fills in the rest. It fails only if that cannot be loaded.
	Search func(*Library[S]) error
	// Name gives a device its name.
	Name func(S, string)

	mu     sync.Mutex // some drivers fail if two threads start them at once
	byFile map[string]*Library[S]
}

// Load loads the library and lists its devices, once. If it cannot be loaded, the error is ErrNoDevice.
func (l *Loader[S]) Load() (*Library[S], error) {
	file := cmp.Or(os.Getenv(l.Variable), l.SystemFile)
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.byFile[file]; known != nil {
		return known, nil
	}
	library := &Library[S]{File: file}
	if err := l.Search(library); err != nil {
		return nil, errs.Mark(ErrNoDevice, errors.WithMessagef(err, "no %s library can be loaded", l.Interface))
	}
	slices.SortStableFunc(library.Sources, func(a, b S) int { return cmp.Compare(a.Standing().Class, b.Standing().Class) })
	for i, s := range library.Sources {
		l.Name(s, fmt.Sprint(l.kind(), ":", i))
	}
	if l.byFile == nil {
		l.byFile = map[string]*Library[S]{}
	}
	l.byFile[file] = library
	return library, nil
}

func (l *Loader[S]) kind() string { return strings.ToLower(l.Interface) }

// Driver returns one whose only error is ErrNoDevice. Most machines have drivers that their owner
// never chose, and a broken one must not fail a program that lists its devices.
func (l *Loader[S]) Driver() Driver {
	return Driver{Kind: l.kind(), Sources: func() (found []Source, _ error) {
		library, err := l.Load()
		if err != nil {
			return nil, err
		}
		for _, s := range library.Sources {
			found = append(found, s)
		}
		if found == nil {
			reasons := append([]string{library.File + " finds no " + l.Interface + " device"}, library.Unusable...)
			return nil, errs.Errorf(ErrNoDevice, "%s", strings.Join(reasons, "; "))
		}
		return found, nil
	}}
}
