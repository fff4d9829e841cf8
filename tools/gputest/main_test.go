//go:build unix

package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp/internal/devtest"
)

// The runner is tried on this binary's own TestSample tests, which note their runs in the file that this variable names.
const runsVariable = "GPUTEST_SAMPLE_RUNS"

func sample(t *testing.T) (mode string) {
	t.Helper()
	if os.Getenv(runsVariable) == "" {
		t.Skip("only the runner's tests run it")
	}
	file := devtest.Must(os.OpenFile(os.Getenv(runsVariable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
	defer file.Close()
	devtest.Must(file.WriteString(strings.TrimPrefix(t.Name(), "TestSample") + os.Getenv(sharedVariable) + "\n"))
	return os.Getenv("GPUTEST_SAMPLE_MODE")
}

func TestSampleAlone(t *testing.T) {
	t.Run("Part", func(t *testing.T) {
		devtest.Alone(t)
		sample(t)
	})
}

func TestSamplePlain(t *testing.T) { sample(t) }

func TestSampleMoody(t *testing.T) {
	switch sample(t) {
	case "fail":
		t.Error("as asked")
	case "crash":
		os.Exit(3)
	case "hang":
		devtest.Eventually(func() bool { return false })
	}
}

type trial struct {
	*testing.T
	dir string
}

// check runs the samples, and compares those that ran. One that shared the GPU has a 1 after its name.
func (c trial) check(ctx context.Context, mode string, under []string, passes bool, want ...string) {
	c.Helper()
	var out strings.Builder
	runs := filepath.Join(c.dir, "runs")
	devtest.Check(c, os.WriteFile(runs, nil, 0o600))
	c.Setenv(runsVariable, runs)
	c.Setenv("GPUTEST_SAMPLE_MODE", mode)
	r := runner{jobs: 2, under: under, skip: regexp.MustCompile("^TestRunner"), out: &out}
	err := r.run(ctx, filepath.Join(c.dir, "passed.txt"), []string{devtest.Must(os.Executable())})
	got := strings.Fields(string(devtest.Must(os.ReadFile(runs))))
	if (err == nil) != passes || !slices.Equal(got, want) || passes == strings.Contains(out.String(), "left: ") {
		c.Errorf("%q under %q: got %v and ran %q, want %q\n%s", mode, under, err, got, want, &out)
	}
}

func TestRunnerGoesOnWhereItStopped(t *testing.T) {
	c := trial{t, t.TempDir()}
	c.check(t.Context(), "fail", nil, false, "Plain1", "Moody1", "Alone/Part")
	c.check(t.Context(), "crash", nil, false, "Moody1")

	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		devtest.Eventually(func() bool {
			runs, _ := os.ReadFile(filepath.Join(c.dir, "hung", "runs"))
			return strings.Contains(string(runs), "Moody")
		})
	}()
	hung := trial{t, filepath.Join(c.dir, "hung")}
	devtest.Check(t, os.Mkdir(hung.dir, 0o700))
	hung.check(ctx, "hang", nil, false, "Plain1", "Moody1")
	hung.check(t.Context(), "", nil, true, "Moody1", "Alone/Part")

	c.check(t.Context(), "", nil, true, "Moody1")
	c.check(t.Context(), "", nil, true)
	t.Setenv("GPUDSP_TEST_DEVICE", "another")
	c.check(t.Context(), "", nil, true, "Plain1", "Moody1", "Alone/Part")
}

func TestRunnerBelievesTheOuterCommand(t *testing.T) {
	c, all := trial{t, t.TempDir()}, []string{"Plain1", "Moody1", "Alone/Part"}
	finds := []string{"sh", "-c", `"$@"; [ "$GPUTEST_SAMPLE_MODE" != fault ]`, "sh"}
	c.check(t.Context(), "", nil, true, all...)
	c.check(t.Context(), "fault", finds, false, all...)
	c.check(t.Context(), "", finds, true, all...)
	c.check(t.Context(), "", finds, true)
}
