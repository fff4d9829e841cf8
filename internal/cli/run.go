// Package cli holds what the gpudsp and gpudsp-cluster commands share: their flags, progress, output and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/internal/printable"
)

// The exit statuses.
const (
	ExitOK      = 0
	ExitFailure = 1
	ExitUsage   = 2
)

// grace is how long an interrupted command has to clean up. A call into a compiler
// or a planner cannot be interrupted, and is abandoned after that.
const grace = 500 * time.Millisecond

// longGrace is how much longer it has once it has called [ExtendGrace].
const longGrace = 15 * time.Second

// extendedKey finds, in a command's context, the *atomic.Bool that ExtendGrace sets.
type extendedKey struct{}

// ExtendGrace gives an interrupted command the time to save its results, or to hand its work back.
func ExtendGrace(ctx context.Context) {
	if extended, ok := ctx.Value(extendedKey{}).(*atomic.Bool); ok {
		extended.Store(true)
	}
}

// A usageError is a mistake in the command line that a command finds itself.
type usageError struct{ error }

// Usage marks an error as a mistake in the command line.
func Usage(err error) error { return usageError{err} }

// IsUsage reports whether err is a mistake in the command line.
func IsUsage(err error) bool { return errors.As(err, new(usageError)) }

// Usagef is [fmt.Errorf] for a mistake in the command line.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// RunAndExit runs the process's command line until it ends or a signal interrupts it, and exits.
func RunAndExit(root *cobra.Command) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	status := Run(ctx, root, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// Run runs a command line, without the program's name, and returns the exit status.
func Run(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	done, extended := make(chan int, 1), new(atomic.Bool)
	go func() { done <- Execute(context.WithValue(ctx, extendedKey{}, extended), root, args, stdout, stderr) }()
	select {
	case status := <-done:
		return status
	case <-ctx.Done():
	}
	select {
	case status := <-done:
		return status
	case <-time.After(grace):
	}
	if extended.Load() {
		select {
		case status := <-done:
			return status
		case <-time.After(longGrace):
		}
	}
	// What holds the command up may be standard error itself, as a pipe that nobody reads.
	said := make(chan int, 1)
	go func() { said <- interrupted(root, stderr) }()
	select {
	case <-said:
	case <-time.After(grace):
	}
	return ExitFailure
}

// Execute is [Run], except that it waits for an interrupted command however long that takes.
func Execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	root.SilenceErrors, root.SilenceUsage, root.CompletionOptions.DisableDefaultCmd = true, true, true
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetArgs(JoinLists(root, args))
	parsed := false // until then, every error is one in the command line
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		parsed = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return ExitOK
	case ctx.Err() != nil:
		return interrupted(root, stderr)
	case !parsed || IsUsage(err):
		fmt.Fprintf(stderr, "%s: %s\nRun '%s --help' for usage.\n", root.Name(), printable.Lines(err.Error()), cmd.CommandPath())
		return ExitUsage
	}
	fmt.Fprintf(stderr, "%s: %s\n", root.Name(), printable.Lines(err.Error()))
	return ExitFailure
}

func interrupted(root *cobra.Command, stderr io.Writer) int {
	fmt.Fprintf(stderr, "%s: interrupted\n", root.Name())
	return ExitFailure
}
