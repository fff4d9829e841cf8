// Gpudsp checks and measures the devices that the gpudsp module runs on.
//
//	gpudsp doctor    show the devices and libraries, and test them
//	gpudsp bench     measure transforms, beside cuFFT, the CPU and FFTW
//
// Results go to standard output, and progress and notes to standard error. The
// exit status is 0, 1 for a failure, or 2 for wrong usage.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}
