//go:build cgo && linux && (amd64 || arm64)

package driver

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
)

// handlerFlags returns 0 for a signal that is ignored.
func handlerFlags(t *testing.T, fake NVRTC, sig syscall.Signal) uint64 {
	t.Helper()
	var flags uint64
	ok(t, fake.GetPTXSize(NvrtcProgram(sig), &flags))
	return flags
}

// startCompile returns once a call has replaced a handler. The call stays in
// progress until finish is called.
func startCompile(t *testing.T, fake NVRTC) (finish func()) {
	t.Helper()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	ok(t, err)
	ours := os.NewFile(uintptr(fds[0]), "socket")
	done := make(chan error, 1)
	go func() {
		done <- fake.CompileProgram(NvrtcProgram(fds[1]), 0, nil)
		_ = syscall.Close(fds[1])
	}()
	_, err = ours.Read([]byte{0})
	ok(t, err)
	return func() {
		_, err := ours.Write([]byte{0})
		ok(t, err)
		ok(t, <-done)
		ok(t, ours.Close())
	}
}

func TestSignalHandlersAreRestored(t *testing.T) {
	fake := fakeNVRTC(t)
	want := handlerFlags(t, fake, syscall.SIGTERM)
	check := func(when string) {
		if got := handlerFlags(t, fake, syscall.SIGTERM); got != want {
			t.Fatalf("after %s the handler has flags %#x, want %#x", when, got, want)
		}
	}
	ok(t, fake.CompileProgram(0, 0, nil))
	check("one call")

	// The second call starts while the first has the handler replaced, and ends last.
	finishFirst := startCompile(t, fake)
	finishSecond := startCompile(t, fake)
	finishFirst()
	finishSecond()
	check("overlapping calls")
}

func TestGoMayChangeHandlersDuringACall(t *testing.T) {
	if !inFreshProcess(t) {
		return
	}
	fake := fakeNVRTC(t)
	finish := startCompile(t, fake)
	signal.Ignore(syscall.SIGUSR1)
	finish()
	if handlerFlags(t, fake, syscall.SIGUSR1) != 0 {
		t.Error("signal.Ignore was undone")
	}
}
