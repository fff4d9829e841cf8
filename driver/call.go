package driver

// A funcID indexes one library's table of functions.
type funcID int

// A function describes a C function to the loader and to error messages.
type function struct {
	name           string // as NVIDIA documents it
	symbol         string
	since          int // the driver version that introduced symbol, or 0
	changesSignals bool
}

// A site is all that a trampoline needs besides the function's arguments.
type site struct {
	fn          uintptr
	ctx         CUcontext
	push, pop   uintptr
	keepSignals bool
}

// A status is what a trampoline returns: a result code in the low 32 bits,
// and these flags, which match call.h.
type status int64

const (
	statusNoFunction status = 1 << 32
	statusPushFailed status = 1 << 33
)

// site prepares a call to one of l's functions, inside driver's context ctx
// if that is not 0. Either library may be nil.
func (l *library) site(id funcID, driver *library, ctx CUcontext) site {
	if l == nil {
		return site{}
	}
	s := site{fn: l.addrs[id], ctx: ctx, keepSignals: l.api.functions[id].changesSignals}
	if ctx != 0 && driver != nil {
		s.push, s.pop = driver.addrs[cuCtxPushCurrent], driver.addrs[cuCtxPopCurrent]
	}
	return s
}

// failure explains why a call to fn returned st, which is not 0. code is st's
// result code in the type that l uses.
func (l *library) failure(fn *function, driver *library, st status, code error) error {
	switch {
	case st == statusPushFailed|statusNoFunction:
		if driver != nil && driver.addrs[cuCtxPushCurrent] != 0 {
			return driver.missing(&cuFunctions[cuCtxPopCurrent])
		}
		return driver.missing(&cuFunctions[cuCtxPushCurrent])
	case st&statusPushFailed != 0:
		return callError(&cuFunctions[cuCtxPushCurrent], CUresult(st))
	case st == statusNoFunction:
		return l.missing(fn)
	}
	return callError(fn, code)
}
