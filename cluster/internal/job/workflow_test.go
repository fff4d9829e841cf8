package job

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/gpudsp/gpudsp/cluster/internal/servertest"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/survey"
)

// A standIn is an activity that searches nothing. A file's name is its number of windows.
type standIn struct {
	bytes int64         // of the result, for each window
	takes time.Duration // as it reports, for each window
	calls atomic.Int64
}

// do has one event, whose Window and Windows are the first window that it did and the one after its last.
func (s *standIn) do(_ context.Context, req request) (result, error) {
	s.calls.Add(1)
	windows := Must(strconv.ParseInt(req.File, 10, 64))
	if req.First > 0 && req.Windows != windows {
		return result{}, temporal.NewNonRetryableApplicationError("the request lacks the file's length", badInput, nil)
	}
	count := min(req.Count, windows-req.First, fullResult/s.bytes)
	if count > 1 && req.First%7 == 0 {
		count /= 2 // it stops early
	}
	noise := make([]byte, count*s.bytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	events := newPacker()
	err := events.add(struct {
		survey.Event
		Noise []byte
	}{survey.Event{Window: req.First, Windows: req.First + count}, noise})
	return result{span: span{req.Index, req.First, req.First + count, windows}, Events: events.finish(), Took: time.Duration(count) * s.takes}, err
}

func (s *standIn) serve(tb testing.TB, c client.Client, queue string, atOnce int) {
	var worker sync.WaitGroup
	worker.Go(func() { _ = serve(tb.Context(), c, queue, atOnce, s.do) })
	tb.Cleanup(worker.Wait)
}

// followAll checks that a job's events cover each window once, in order.
func followAll(tb testing.TB, j *Job, files []string) {
	var next position
	Check(tb, j.Follow(tb.Context(), func(e survey.Event) error {
		if got := (position{e.File, e.Window}); got != next {
			return fmt.Errorf("got %+v, want %+v", got, next)
		}
		if next.window = e.Windows; fmt.Sprint(e.Windows) == files[e.File] {
			next = position{file: e.File + 1}
		}
		return nil
	}))
	if next.file != len(files) {
		tb.Errorf("the events end at %+v", next)
	}
}

func TestHistoryStaysWithinTemporalsLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some minutes")
	}
	_, c := servertest.Start(t)
	for name, tc := range map[string]struct {
		activity *standIn
		files    []string
	}{
		"a million windows":         {&standIn{bytes: 150, takes: time.Millisecond}, []string{"900000", "1", "99999"}},
		"a window in each activity": {&standIn{bytes: 150, takes: time.Minute}, []string{"1500", "500"}},
	} {
		t.Run(name, func(t *testing.T) {
			tc.activity.serve(t, c, name, 8)
			options := Options{Queue: name, Files: tc.files, Parallel: MostParallel}
			first := Must(Start(t.Context(), c, options))
			followAll(t, first, tc.files)
			calls, second := tc.activity.calls.Load(), Must(Start(t.Context(), c, options))
			if followAll(t, second, tc.files); !second.Joined || tc.activity.calls.Load() != calls {
				t.Error("the second client did not join the job")
			}
			Check(t, second.Collected(t.Context()))

			var runs, mostEvents, mostBytes, largest int64
			for run := first.firstRun; run != ""; runs++ {
				info := Must(c.DescribeWorkflow(t.Context(), first.ID, run)).RawResponse.GetWorkflowExecutionInfo()
				mostEvents, mostBytes = max(mostEvents, info.GetHistoryLength()), max(mostBytes, info.GetHistorySizeBytes())
				for events := c.GetWorkflowHistory(t.Context(), first.ID, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
					event := Must(events.Next())
					largest, run = max(largest, int64(event.Size())), event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
				}
			}
			t.Logf("%d activities in %d histories, of at most %d events and %d bytes; the largest event has %d bytes", calls, runs, mostEvents, mostBytes, largest)
			if runs < 2 || mostEvents > 10240 || mostBytes > 45<<20 || largest > 256<<10 {
				t.Error("that is too near the limits")
			}
		})
	}
}

func TestARetryGoesFirst(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a server of its own")
	}
	_, c := servertest.Start(t)
	const failAt = 10
	var (
		activity = standIn{bytes: 1, takes: time.Minute}
		asked    []int64
		worker   sync.WaitGroup
	)
	ctx, stop := context.WithCancel(t.Context())
	worker.Go(func() {
		_ = serve(ctx, c, "a", 1, func(ctx context.Context, req request) (result, error) {
			time.Sleep(100 * time.Millisecond) // so that the queue fills
			if asked = append(asked, req.First); len(asked) == failAt+1 {
				return result{}, errors.New("the disk is away")
			}
			return activity.do(ctx, req)
		})
	})
	defer stop()
	followAll(t, Must(Start(t.Context(), c, Options{Queue: "a", Files: []string{"60"}, Parallel: 50})), []string{"60"})
	stop()
	worker.Wait()
	if waited := slices.Index(asked[failAt+1:], asked[failAt]); waited > 20 {
		t.Errorf("the retry waited for %d others: %v", waited, asked)
	}
}

func TestAJobThatEndsEarlySaysWhy(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a server of its own")
	}
	_, c := servertest.Start(t)
	ignore := func(survey.Event) error { return nil }
	(&standIn{bytes: 1, takes: time.Minute}).serve(t, c, "a", 1)
	j := Must(Start(t.Context(), c, Options{Queue: "a", Files: []string{"1000000"}, Parallel: 4}))
	Check(t, c.CancelWorkflow(t.Context(), j.ID, ""))
	Refused(t, j.Follow(t.Context(), ignore), nil, "was cancelled")

	var worker sync.WaitGroup
	worker.Go(func() { _ = Serve(t.Context(), c, "b", nil) }) // it gets no further than the settings
	t.Cleanup(worker.Wait)
	j = Must(Start(t.Context(), c, Options{Queue: "b", Args: []string{"--of-a-later-version"}, Files: []string{"a"}, Parallel: 4}))
	Refused(t, j.Follow(t.Context(), ignore), nil, "unknown flag")
}

// BenchmarkActivity gives the time for which an activity holds up its job: with one at a time, as a lone
// worker sees it, and with many, which is what limits the number of workers.
func BenchmarkActivity(b *testing.B) {
	_, c := servertest.Start(b)
	for _, bytes := range []int64{1000, fullResult * 9 / 10} {
		for _, atOnce := range []int{1, 32} {
			b.Run(fmt.Sprintf("%dB/%d workers", bytes, atOnce), func(b *testing.B) {
				files, queue := []string{strconv.Itoa(b.N)}, fmt.Sprint(b.Name(), b.N)
				(&standIn{bytes: bytes, takes: time.Minute}).serve(b, c, queue, atOnce)
				followAll(b, Must(Start(b.Context(), c, Options{Queue: queue, Files: files, Parallel: 32})), files)
			})
		}
	}
}
