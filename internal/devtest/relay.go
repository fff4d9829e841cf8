package devtest

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gpudsp/gpudsp/internal/native"
)

// A relay is a small library that passes each call on to the system's OpenCL or Vulkan. It can fail
// any one call, and it counts objects.
type relay struct {
	tb      testing.TB
	file    string
	library uintptr
}

// The settings and counters that every relay has.
const (
	relayAlive = iota
	relayFailIn
	relayFailWith
	relaySpareWaits
	relayValues
)

// newRelay compiles and loads a fresh copy. When the test ends it fails it for any leak.
func newRelay(tb testing.TB, source []byte) *relay {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("the stand-in is for Linux")
	}
	r := &relay{tb: tb, file: filepath.Join(tb.TempDir(), "standin.so")}
	cc := exec.CommandContext(tb.Context(), "cc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", r.file, "-x", "c", "-", "-ldl")
	cc.Stdin = bytes.NewReader(source)
	if output, err := cc.CombinedOutput(); err != nil {
		SkipOutsideCI(tb, "needs a C compiler, and for Vulkan its headers: %v\n%s", err, output)
	}
	r.library = Must(native.Open(r.file))
	tb.Cleanup(func() {
		// A cleanup from the garbage collector may still be finishing.
		if !Eventually(func() bool { return r.Alive() == 0 }) {
			tb.Errorf("%d objects leaked", r.Alive())
		}
	})
	return r
}

func (r *relay) call(function string, args ...uintptr) int {
	return int(native.Call(Must(native.Symbol(r.library, "standin_"+function)), args))
}

func (r *relay) set(which, to int) { r.call("set", uintptr(which), uintptr(to)) }

func (r *relay) turn(which int, on bool) { r.set(which, map[bool]int{true: 1}[on]) }

func (r *relay) failCall(n, code int) {
	r.set(relayFailWith, code)
	r.set(relayFailIn, n)
}

// Alive returns the number of objects that have not been destroyed.
func (r *relay) Alive() int { return r.call("get", relayAlive) }

// Failed reports whether the call that FailCall chose has come.
func (r *relay) Failed() bool { return r.call("get", relayFailIn) <= 0 }

// SpareWaits says whether FailCall passes over the calls that submit work or wait for it, whose failure ends the device.
func (r *relay) SpareWaits(spare bool) { r.turn(relaySpareWaits, spare) }
