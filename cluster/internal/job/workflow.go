// Package job runs a survey on Temporal. The survey is a workflow, and each run of windows is an
// activity. The activities' results are the survey's events, compressed, and a client reads them from the
// workflow's history. So Temporal holds all the state, and a client that comes back reads it again.
package job

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/gpudsp/gpudsp/internal/survey"
)

const (
	workflowName    = "gpudsp.Survey"
	activityName    = "gpudsp.SurveyWindows"
	collectedSignal = "collected" // its argument is the job's first run ID
)

// Temporal ends a workflow whose history passes 50 MB or 51,200 events. This one starts no activity
// once its history is full, and continues as new when those in progress have ended. Their results
// add at most MostParallel times 256 KiB.
const (
	fullHistoryBytes  = 10 << 20
	fullHistoryEvents = 5000
	// MostParallel is the most activities that a job may have in progress.
	MostParallel = 128
	// fullResult is the compressed bytes at which an activity stops early. In base64, and with the
	// window that passes it, that is under the 256 KiB at which Temporal warns.
	fullResult = 160 << 10
)

const (
	// usualRun is how long an activity should take: long beside its cost, and short enough to do again.
	usualRun = 5 * time.Second
	// A worker that has sent no heartbeat for heartbeatTimeout is taken to be dead.
	heartbeatEvery, heartbeatTimeout = 3 * time.Second, 15 * time.Second
	mostRetries                      = 10
	// replayTimeout is how long a worker has to fetch a full history, when it takes over the workflow.
	// Temporal's default of 10 s would need 27 Mbit/s, and with less the job would never go on.
	replayTimeout = 30 * time.Second
	// keepUncollected is how long a finished job waits for a client.
	keepUncollected = 7 * 24 * time.Hour
)

// A state is the workflow's argument: a job, and how far it has got.
type state struct {
	Args     []string // of the settings
	Files    []byte   // the packed names
	Parallel int

	NextFile int    // the first that has not been started
	Waiting  []span // the rest of those that have, in order
	Pace     int64  // the windows to give an activity
	Failed   bool   // whether any file has
}

// A span is the windows of a file from First to End.
type span struct {
	File       int
	First, End int64
	Windows    int64 // in the whole file, or 0 until an activity has opened it
}

// A request is an activity's argument.
type request struct {
	Args    []string
	Index   int   // of the file
	Windows int64 // that the file must have, or 0
	survey.Portion
}

// A result is what an activity did. That may be less than it was asked to do.
type result struct {
	span
	Failed bool // the last event is the file's failure
	Events []byte
	Took   time.Duration
}

// surveyWorkflow surveys every file, and then waits until a client has the results.
func surveyWorkflow(ctx workflow.Context, s state) error {
	files, err := unpack[string](s.Files)
	if err != nil {
		return temporal.NewNonRetryableApplicationError("the list of files is damaged", badInput, err)
	}
	var (
		running int
		over    bool
	)
	info, selector := workflow.GetInfo(ctx), workflow.NewSelector(ctx)
	selector.AddReceive(workflow.GetSignalChannel(ctx, collectedSignal), func(c workflow.ReceiveChannel, _ bool) {
		var firstRun string
		c.Receive(ctx, &firstRun)
		over = firstRun == info.FirstRunID
	})
	ended := workflow.NewChannel(ctx)
	selector.AddReceive(ended, func(c workflow.ReceiveChannel, _ bool) {
		running--
		c.Receive(ctx, &err)
	})
	start := func(asked span) {
		running++
		portion := survey.Portion{File: files[asked.File], First: asked.First, Count: asked.End - asked.First}
		workflow.Go(ctx, func(ctx workflow.Context) {
			r, err := execute(ctx, request{s.Args, asked.File, asked.Windows, portion})
			if err == nil {
				s.record(asked, r, len(files))
			}
			ended.Send(ctx, err)
		})
	}
	for waiting := false; !over && err == nil; selector.Select(ctx) {
		full := info.GetCurrentHistorySize() >= fullHistoryBytes || info.GetCurrentHistoryLength() >= fullHistoryEvents
		for !full && running < s.Parallel && s.hasWork(len(files)) {
			start(s.take())
		}
		switch {
		case running > 0 || waiting || selector.HasPending():
		case s.hasWork(len(files)):
			return workflow.NewContinueAsNewError(ctx, workflowName, s)
		default:
			waiting = true
			selector.AddFuture(workflow.NewTimer(ctx, keepUncollected), func(f workflow.Future) { over, err = true, f.Get(ctx, nil) })
		}
	}
	if err == nil && s.Failed {
		return temporal.NewNonRetryableApplicationError("some files could not be surveyed to the end", badInput, nil)
	}
	return err
}

// execute runs an activity. A retry of Temporal's own would join the end of the queue, and the client's output
// would wait for all that is there. So after one failure it asks again, with the highest priority.
func execute(ctx workflow.Context, req request) (r result, _ error) {
	options := workflow.ActivityOptions{
		StartToCloseTimeout: 12 * time.Hour, // one window can take very long, and heartbeats find a dead worker
		HeartbeatTimeout:    heartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1},
	}
	err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), activityName, req).Get(ctx, &r)
	if refusal, ok := errors.AsType[*temporal.ApplicationError](err); err == nil || ctx.Err() != nil || ok && refusal.NonRetryable() {
		return r, err
	}
	options.Priority.PriorityKey, options.RetryPolicy = 1, &temporal.RetryPolicy{MaximumAttempts: mostRetries, MaximumInterval: 15 * time.Second}
	err = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), activityName, req).Get(ctx, &r)
	return r, err
}

func (s *state) hasWork(files int) bool { return len(s.Waiting) > 0 || s.NextFile < files }

// take returns the earliest windows that no activity has. A file's length is not known until its first ones are done.
func (s *state) take() span {
	pace := max(s.Pace, 1)
	if len(s.Waiting) == 0 {
		s.NextFile++
		return span{File: s.NextFile - 1, End: pace}
	}
	rest := &s.Waiting[0]
	taken := span{rest.File, rest.First, min(rest.First+pace, rest.End), rest.Windows}
	if rest.First = taken.End; rest.First == rest.End {
		s.Waiting = s.Waiting[1:]
	}
	return taken
}

// record queues what an activity left undone, and sets the pace from what it did.
func (s *state) record(asked span, r result, files int) {
	if r.Failed {
		s.Failed = true
		s.Waiting = slices.DeleteFunc(s.Waiting, func(w span) bool { return w.File == r.File && w.First > r.First })
		return
	}
	if asked.First == 0 {
		asked.End = r.Windows
	}
	if r.End < asked.End {
		s.Waiting = append(s.Waiting, span{r.File, r.End, asked.End, r.Windows})
		slices.SortFunc(s.Waiting, func(a, b span) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.First, b.First)) })
	}
	// In whole numbers, so that workers with different processors replay this alike.
	done := min(r.End-r.First, 1<<20)
	inTime := done * int64(usualRun) / int64(max(r.Took, time.Millisecond))
	inResult := done * (fullResult * 9 / 10) / int64(max(len(r.Events), 1))
	share := min(r.Windows, 1<<30)*int64(files)/int64(s.Parallel) + 1 // so that a small job is spread too
	s.Pace = min(inTime, inResult, share)
}
