//go:build unix

package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/gpudsp/gpudsp/cluster/internal/servertest"
	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// asCommand is the variable that makes the test binary act as gpudsp-cluster.
const asCommand = "GPUDSP_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// A cluster is a server, a folder of recordings, and the local command to compare with.
type cluster struct {
	*testing.T
	address, root, gpudsp string
	client                client.Client
}

func newCluster(t *testing.T) cluster {
	c := cluster{T: t, root: t.TempDir(), gpudsp: filepath.Join(t.TempDir(), "gpudsp")}
	if out, err := exec.Command("go", "-C", "../../..", "build", "-o", c.gpudsp, "./cmd/gpudsp").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	c.address, c.client = servertest.Start(t)
	return c
}

// local runs gpudsp in the root, and returns its standard output.
func (c cluster) local(want int, words string) string {
	c.Helper()
	var notes strings.Builder
	cmd := exec.Command(c.gpudsp, strings.Fields(words)...)
	cmd.Dir, cmd.Stderr = c.root, &notes
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != want {
		c.Fatalf("gpudsp %s: %v\n%s", words, err, &notes)
	}
	return string(out)
}

// startWorker starts a process, which ends with the test.
func (c cluster) startWorker() *os.Process {
	cmd := exec.CommandContext(c.Context(), Must(os.Executable()), "worker", "--temporal", c.address, "--root", c.root, "--device", "cpu")
	cmd.Env, cmd.Stderr = append(os.Environ(), asCommand+"=1"), c.Output()
	Check(c, cmd.Start())
	c.Cleanup(func() { _ = cmd.Wait() })
	return cmd.Process
}

// survey runs the client, and returns its standard error.
func (c cluster) survey(ctx context.Context, want int, words string, out io.Writer) string {
	c.Helper()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	var notes watcher
	if got := cli.Execute(ctx, newRoot(), strings.Fields("survey --temporal "+c.address+" "+words), out, &notes); got != want {
		c.Fatalf("survey %s: exit status %d, want %d\n%s", words, got, want, &notes.text)
	}
	return notes.text.String()
}

var jobID = regexp.MustCompile(`gpudsp-survey-\w+`)

// attempts counts the activities of the last job with some ID that succeeded, and those that did not.
func (c cluster) attempts(id string) (succeeded, repeated int) {
	for events := c.client.GetWorkflowHistory(c.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		switch Must(events.Next()).GetEventType() {
		case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
			succeeded++
		case enums.EVENT_TYPE_ACTIVITY_TASK_FAILED, enums.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT:
			repeated++
		}
	}
	return succeeded, repeated
}

// sameLines allows only for the rounding of sums that threads take in any order.
func sameLines(t *testing.T, got, want string) {
	t.Helper()
	number := regexp.MustCompile(`-?\d+(\.\d+)?`)
	if number.ReplaceAllString(got, "#") != number.ReplaceAllString(want, "#") {
		t.Fatalf("got\n%.3000s\nwant\n%.3000s", got, want)
	}
	wanted := number.FindAllString(want, -1)
	for i, text := range number.FindAllString(got, -1) {
		if a, b := Must(json.Number(text).Float64()), Must(json.Number(wanted[i]).Float64()); math.Abs(a-b) > 0.011 {
			t.Fatalf("number %d is %v, want %v", i, a, b)
		}
	}
}

func TestClusterEqualsTheLocalSurvey(t *testing.T) {
	c := newCluster(t)
	c.local(0, "simulate sky --duration 400ms --rate 2.1M --satellite 2:46:500 --satellite 3:45:-800 --tone 10:310k")
	c.local(0, "simulate nan --duration 200ms --rate 2.5M --satellite 1:46:200")
	damaged := Keep(t, Must(os.OpenFile(filepath.Join(c.root, "nan.sigmf-data"), os.O_WRONLY, 0)))
	Must(damaged.WriteAt(binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(math.NaN()))), 8*200_100))
	const flags = " --json --signal gps-l1ca --prn 1-3 --max-doppler 1k --sums 5 --every 20ms"
	want := c.local(1, "survey --device cpu sky absent nan sky"+flags)
	if n := strings.Count(want, "\n"); n != 44 {
		t.Fatalf("the local survey has %d lines", n)
	}
	c.startWorker()
	c.startWorker()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	c.survey(ctx, cli.ExitFailure, "sky absent nan sky"+flags, &watcher{after: func(string) { interrupt() }})
	var out strings.Builder
	notes := c.survey(t.Context(), cli.ExitFailure, "sky absent nan sky"+flags, &out)
	sameLines(t, out.String(), want)
	for _, part := range []string{"Joining", "absent: ", "nan: gnss: survey at 80ms", "2 of 4 files"} {
		if !strings.Contains(notes, part) {
			t.Errorf("no %q in:\n%s", part, notes)
		}
	}
	if single, repeated := c.attempts(jobID.FindString(notes)); single < 8 || repeated > 0 {
		t.Errorf("%d activities ran once, and %d again", single, repeated)
	}

	c.survey(t.Context(), cli.ExitUsage, "sky -"+flags, io.Discard)

	// A job that has been collected is not joined, so it sees the files as they are now.
	outside := filepath.Join(t.TempDir(), "far")
	c.local(0, "simulate "+outside)
	relative := Must(filepath.Rel(c.root, outside))
	Check(t, os.Symlink(relative+".sigmf-data", filepath.Join(c.root, "link.sigmf-data")))
	Check(t, os.Link(outside+".sigmf-meta", filepath.Join(c.root, "link.sigmf-meta")))
	for range 2 {
		out.Reset()
		notes = c.survey(t.Context(), cli.ExitFailure, "link "+outside+" "+relative+flags, &out)
		if out.Len() > 0 || strings.Count(notes, "out of the root") != 2 || !strings.Contains(notes, "escapes") || !strings.Contains(notes, "Started") {
			t.Errorf("got %s\n%s", &out, notes)
		}
	}
}

// killWhenBusy kills a worker in the middle of an activity. It holds the worker still while it looks.
func (c cluster) killWhenBusy(worker *os.Process) {
	isItsOwn := func(a *workflow.PendingActivityInfo) bool {
		return a.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED && strings.HasPrefix(a.GetLastWorkerIdentity(), fmt.Sprint(worker.Pid, "@"))
	}
	for range 100 {
		_ = worker.Signal(syscall.SIGSTOP)
		time.Sleep(200 * time.Millisecond) // for a result that is on its way
		for _, job := range Must(c.client.ListWorkflow(c.Context(), new(workflowservice.ListWorkflowExecutionsRequest))).GetExecutions() {
			if slices.ContainsFunc(Must(c.client.DescribeWorkflow(c.Context(), job.GetExecution().GetWorkflowId(), "")).RawResponse.GetPendingActivities(), isItsOwn) {
				_ = worker.Kill()
				return
			}
		}
		_ = worker.Signal(syscall.SIGCONT)
		time.Sleep(100 * time.Millisecond)
	}
}

func TestAKilledWorkerLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a heartbeat to time out")
	}
	c := newCluster(t)
	c.local(0, "simulate sky.ci8 --duration 3s --rate 2.1M")
	const flags = "sky.ci8 --json --signal gps-l1ca --prn 1-8 --max-doppler 3k --every 25ms"
	want := c.local(0, "survey --device cpu "+flags)
	victim := c.startWorker()
	c.startWorker()

	var (
		killer      sync.WaitGroup
		last        time.Time
		longestWait time.Duration
	)
	defer killer.Wait()
	out := &watcher{after: func(string) {
		if last.IsZero() {
			killer.Go(func() { c.killWhenBusy(victim) })
		} else {
			longestWait = max(longestWait, time.Since(last))
		}
		last = time.Now()
	}}
	notes := c.survey(t.Context(), cli.ExitOK, flags, out)
	sameLines(t, out.text.String(), want)
	_, repeated := c.attempts(jobID.FindString(notes))
	t.Logf("%d activities ran again, and the output paused for at most %v", repeated, longestWait)
	if repeated == 0 || longestWait > time.Minute {
		t.Error("want an activity to run again, within a minute")
	}
}

func TestRestartEndsTheSameJob(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a server of its own")
	}
	c := newCluster(t)
	status := make(chan int)
	var notes watcher
	started := make(chan struct{})
	notes.after = func(text string) {
		if strings.HasSuffix(text, "waits for one.\n") {
			close(started)
		}
	}
	go func() {
		status <- cli.Execute(t.Context(), newRoot(), []string{"survey", "absent", "--temporal", c.address}, io.Discard, &notes)
	}()
	<-started
	ctx, interrupt := context.WithCancel(t.Context())
	var first int
	go func() { first = <-status; interrupt() }()
	if second := c.survey(ctx, cli.ExitFailure, "absent --restart", io.Discard); first != cli.ExitFailure || !strings.Contains(notes.text.String(), "was terminated") {
		t.Errorf("the first client said\n%sand the second\n%s", &notes.text, second)
	}
}
