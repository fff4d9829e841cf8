package driver

import (
	stderrors "errors"
	"fmt"

	"github.com/pkg/errors"
)

// ErrNotFound means that no usable copy of a library is installed, or that
// this build of the program cannot load libraries.
var ErrNotFound = stderrors.New("library not found")

// A CallError reports that a C function returned a code other than success.
type CallError struct {
	Func string // the documented name, such as cuMemAlloc
	Code error  // a CUresult, a CufftResult or an NvrtcResult
}

// Error reads like "cuMemAlloc failed: out of memory".
func (e *CallError) Error() string { return fmt.Sprintf("%s failed: %v", e.Func, e.Code) }

// Unwrap returns the result code.
func (e *CallError) Unwrap() error { return e.Code }

func callError(fn *function, code error) error {
	err := &CallError{Func: fn.name, Code: code}
	if r, ok := code.(CUresult); ok && r == CUDA_ERROR_NOT_READY { //nolint:errorlint // a bare code
		return err // the ordinary answer to a poll, which has no use for a stack
	}
	return errors.WithStack(err)
}

// A SymbolError reports that the loaded library lacks a function. It matches
// [stderrors.ErrUnsupported].
type SymbolError struct {
	Func    string // the documented name, such as cuMemAlloc
	Symbol  string // the symbol that was looked for, such as cuMemAlloc_v2
	Library string // the library's path

	// DriverVersion is the first version of the driver that has the symbol,
	// such as 12040 for CUDA 12.4. It is 0 for cuFFT and NVRTC.
	DriverVersion int
}

// Error names the symbol, and the driver that it needs.
func (e *SymbolError) Error() string {
	text := fmt.Sprintf("%s is unavailable: %s has no symbol %s", e.Func, e.Library, e.Symbol)
	if e.DriverVersion != 0 {
		text += fmt.Sprintf(", which needs a driver for CUDA %s or later", versionText(e.DriverVersion))
	}
	return text
}

// Unwrap returns [stderrors.ErrUnsupported].
func (e *SymbolError) Unwrap() error { return stderrors.ErrUnsupported }

// missing explains why l, which may be nil, has no address for fn.
func (l *library) missing(fn *function) error {
	if l == nil {
		return errors.Errorf("%s is unavailable: its library is not loaded", fn.name)
	}
	return errors.WithStack(&SymbolError{
		Func: fn.name, Symbol: l.file.symbols(fn)[0], Library: l.path, DriverVersion: fn.since,
	})
}

func versionText(v int) string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }
