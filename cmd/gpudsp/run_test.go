package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

const exitOK, exitFailure, exitUsage = cli.ExitOK, cli.ExitFailure, cli.ExitUsage

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return cli.Run(ctx, newRoot(), args, stdout, stderr)
}

// asCommand is the variable that makes the test binary act as gpudsp.
const asCommand = "GPUDSP_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(Main(m))
}

// command runs a command line, and checks its exit status.
func command(t *testing.T, want int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, notes strings.Builder
	if got := run(t.Context(), args, &out, &notes); got != want {
		t.Fatalf("gpudsp %q: exit status %d, want %d\n%s%s", args, got, want, &out, &notes)
	}
	return out.String(), notes.String()
}

// commandJSON is command with --json, and decodes the output.
func commandJSON[T any](t *testing.T, want int, args ...string) (result T) {
	t.Helper()
	out, _ := command(t, want, append(args, "--json")...)
	Check(t, json.Unmarshal([]byte(out), &result))
	return result
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// withoutDriver makes the machine one that has none of NVIDIA's libraries.
func withoutDriver(t *testing.T) {
	t.Setenv("GPUDSP_DEVICE", "")
	t.Setenv("GPUDSP_CUDA_DRIVER", t.TempDir())
	t.Setenv("GPUDSP_CUDA_LIBS", t.TempDir())
	WithoutImports(t)
}

func TestHelp(t *testing.T) {
	for _, line := range []string{"", "--help", "bench --help", "help doctor"} {
		out, _ := command(t, exitOK, strings.Fields(line)...)
		contains(t, out, "Examples:", "Flags:")
	}
}

func TestWrongUsage(t *testing.T) {
	for line, want := range map[string]string{
		"bnech":                                 "bench",
		"bench --fast":                          "unknown flag: --fast",
		"bench 4096":                            `unexpected argument "4096"`,
		"bench --nfft 8 --json 16":              `unexpected argument "16"`,
		"bench --nfft":                          "needs an argument",
		"bench --nfft ,":                        "empty",
		"bench --nfft 0":                        `"0" is not a whole number from 1 to`,
		"bench --nfft -4":                       `"-4" is not a whole number`,
		"bench --nfft 8 1.5":                    `"1.5" is not a whole number`,
		"bench --nfft 4,096":                    "without separators",
		"bench --nfft 16777217":                 "from 1 to 16777216",
		"bench --batch 99999999999999999999999": "--batch",
		"bench --op ifft":                       "fft, correlate and psd",
		"bench --device tpu":                    "want cpu, cuda, cuda:N, opencl, opencl:N, vulkan, vulkan:N, gpu or auto",
		"bench --suite --nfft 8":                "--suite cannot be used with --nfft",
		"bench --from a.json --device cpu":      "--from cannot be used with --device",
		"bench --plot chart.svg":                ".png",
		"doctor --device tpu":                   "want cpu, cuda, cuda:N, opencl, opencl:N, vulkan, vulkan:N, gpu or auto",
		"doctor now":                            "unexpected argument",
	} {
		out, notes := command(t, exitUsage, strings.Fields(line)...)
		if contains(t, notes, want, "--help"); out != "" {
			t.Errorf("%s: printed %q", line, out)
		}
	}
}

// A writerFunc takes everything, and shows it to a function.
type writerFunc func(string)

func (f writerFunc) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func TestInterrupt(t *testing.T) {
	for name, stuck := range map[string]bool{"between calls": false, "inside a call": true} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			progress := writerFunc(func(line string) {
				if strings.Contains(line, "1 of 1") {
					if interrupt(); stuck {
						<-t.Context().Done()
					}
				}
			})
			results := writerFunc(func(text string) { t.Errorf("printed %q", text) })
			args := strings.Fields("bench --device cpu --op psd --nfft 8 --batch 2")
			if got := run(ctx, args, results, progress); got != exitFailure {
				t.Errorf("exit status %d, want %d", got, exitFailure)
			}
		})
	}
}

func TestAnInterruptedCommandMayFinishSaving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var saved atomic.Bool
		slow := &cobra.Command{Run: func(cmd *cobra.Command, _ []string) {
			interrupt()
			cli.ExtendGrace(cmd.Context())
			time.Sleep(5 * time.Second)
			saved.Store(true)
		}}
		if cli.Run(ctx, slow, nil, io.Discard, io.Discard); !saved.Load() {
			t.Error("it was abandoned")
		}
	})
}

func TestInterruptWhileNobodyReadsStandardError(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	full := writerFunc(func(string) {
		interrupt()
		<-t.Context().Done()
	})
	if got := run(ctx, []string{"bnech"}, io.Discard, full); got != exitFailure {
		t.Errorf("exit status %d, want %d", got, exitFailure)
	}
}

func TestOnlyACompleteFileReplacesTheOld(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	Check(t, os.WriteFile(path, []byte("old"), 0o600))
	holds := func(want string) {
		t.Helper()
		if got, files := string(Must(os.ReadFile(path))), Must(os.ReadDir(dir)); got != want || len(files) != 1 {
			t.Errorf("got %q among %v, want %q alone", got, files, want)
		}
	}
	write := func(w io.Writer) error { return Err(io.WriteString(w, "new")) }

	Refused(t, cli.ReplaceFile(t.Context(), path, func(w io.Writer) error { return errors.Join(write(w), io.ErrShortWrite) }), io.ErrShortWrite)
	holds("old")
	ended, end := context.WithCancel(t.Context())
	end()
	Refused(t, cli.ReplaceFile(ended, path, write), context.Canceled)
	holds("old")
	Check(t, cli.ReplaceFile(t.Context(), path, write))
	holds("new")
}

func TestNoFlagReadsOctal(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if strings.Contains(f.Value.Type(), "int") {
				t.Errorf("%s --%s would read 010 as eight", cmd.Name(), f.Name)
			}
		})
	}
}
