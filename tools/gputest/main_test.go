//go:build unix

package main

import (
	"context"
	"io"
	"os"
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
	case "skip":
		t.Skip("as asked")
	case "crash":
		os.Exit(3)
	case "hang":
		devtest.Eventually(func() bool { return false })
	}
}

// check runs the samples in the present folder, and compares those that ran. One that shared the GPU has a 1 after its name.
func check(t *testing.T, mode, under string, passes bool, want ...string) {
	t.Helper()
	var out strings.Builder
	runs := func() string { return string(devtest.Must(os.ReadFile("runs"))) }
	devtest.Check(t, os.WriteFile("runs", nil, 0o600))
	t.Setenv(runsVariable, "runs")
	t.Setenv("GPUTEST_SAMPLE_MODE", mode)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if mode == "hang" {
		go func() {
			defer stop()
			devtest.Eventually(func() bool { return strings.Contains(runs(), "Moody") })
		}()
	}
	err := run(ctx, []string{"-jobs", "2", "-skip", "^TestRunner", "-under", under, devtest.Must(os.Executable())}, &out)
	if got := strings.Fields(runs()); (err == nil) != passes || !slices.Equal(got, want) || passes == strings.Contains(out.String(), "left: ") {
		t.Errorf("%q under %q: got %v and ran %q, want %q\n%s", mode, under, err, got, want, &out)
	}
}

var all = []string{"Plain1", "Moody1", "Alone/Part"}

func TestRunnerGoesOnWhereItStopped(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, "crash", "", false, all...)
	check(t, "hang", "", false, "Plain1", "Moody1")
	check(t, "fail", "", false, "Moody1")
	check(t, "skip", "", true, "Moody1")
	check(t, "", "", true, "Moody1")
	check(t, "", "", true)
	t.Setenv("GPUDSP_RECORDINGS", "others")
	check(t, "fail", "", false, all...)
	check(t, "", "", true, "Moody1")
}

func TestRunnerBelievesTheOuterCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	devtest.Check(t, os.WriteFile("finder", []byte(`"$@"; [ "$GPUTEST_SAMPLE_MODE" != fault ]`), 0o600))
	check(t, "", "", true, all...)
	check(t, "fault", "sh finder", false, all...)
	check(t, "hang", "sh finder", false, "Plain1", "Moody1")
	check(t, "", "sh finder", true, all...)
	check(t, "", "sh finder", true)
}

func TestRunnerRefusesAChoiceThatItWouldOverride(t *testing.T) {
	t.Chdir(t.TempDir())
	devtest.Refused(t, run(t.Context(), []string{"any.test -test.run TestA"}, io.Discard), nil, "use -skip")
}
