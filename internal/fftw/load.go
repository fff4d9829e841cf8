// On Linux without cgo, purego would cost the program its static linking.

//go:build (darwin || (linux && cgo)) && (amd64 || arm64)

package fftw

import (
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/errs"
)

// load opens the first of the candidates that the system's loader can.
func load(candidates []files) (*Library, error) {
	var first error
	for _, f := range candidates {
		handle, err := purego.Dlopen(f.main, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if err == nil {
			return newLibrary(handle, f.threads)
		}
		first = errs.First(first, err)
	}
	return nil, errs.Mark(ErrNotFound, first)
}

func newLibrary(handle uintptr, threadsFile string) (*Library, error) {
	l := new(Library)
	version, err := purego.Dlsym(handle, "fftwf_version")
	if err := errs.First(err,
		bind(&l.setLimit, handle, "fftwf_set_timelimit"),
		bind(&l.planDFT, handle, "fftwf_plan_guru64_dft"),
		bind(&l.execute, handle, "fftwf_execute"),
		bind(&l.destroyPlan, handle, "fftwf_destroy_plan"),
	); err != nil {
		return nil, errors.WithMessage(err, "fftw")
	}
	file, text := describe(version)
	l.Path, l.Version, l.Threads = file, strings.TrimPrefix(text, "fftw-"), startThreads(threadsFile)
	return l, nil
}

// bind makes *fn call a C function.
func bind[F any](fn *F, handle uintptr, symbol string) error {
	address, err := purego.Dlsym(handle, symbol)
	if err == nil {
		purego.RegisterFunc(fn, address)
	}
	return err
}

// startThreads returns the number of threads that later plans may use.
func startThreads(file string) int {
	var (
		start func() int32
		use   func(threads int32)
	)
	handle, err := purego.Dlopen(file, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil || bind(&start, handle, "fftwf_init_threads") != nil ||
		bind(&use, handle, "fftwf_plan_with_nthreads") != nil || start() == 0 {
		return 1
	}
	threads := runtime.GOMAXPROCS(0)
	use(int32(threads))
	return threads
}

// dlInfo is C's Dl_info.
type dlInfo struct {
	file   *byte
	_, _   uintptr
	symbol *byte
}

// describe returns the file that holds an exported C string, and the string.
func describe(address uintptr) (file, text string) {
	var (
		dladdr func(address uintptr, info *dlInfo) int32
		info   dlInfo
	)
	if bind(&dladdr, purego.RTLD_DEFAULT, "dladdr") != nil || dladdr(address, &info) == 0 {
		return "", ""
	}
	file = goString(info.file)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	return file, goString(info.symbol)
}

func goString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
