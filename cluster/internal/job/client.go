package job

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"unicode/utf8"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/survey"
)

// The most bytes of the packed file names, which must stay under Temporal's 2 MB for a payload in base64, and
// of what each activity's request repeats.
const mostPackedNames, mostRequest = 1 << 20, 8 << 10

// Options describe a job. Those with the same Queue, Args and Files are the same job.
type Options struct {
	Queue       string
	Args, Files []string
	Parallel    int  // the most activities in progress
	Restart     bool // ends the same job, if there is one, in place of joining it
}

// A Job is a client's handle on a survey.
type Job struct {
	ID     string // the workflow's
	Joined bool   // it was there already

	client   client.Client
	firstRun string
	files    int
}

// Start starts a job, or joins the same one if no client has yet collected its results.
func Start(ctx context.Context, c client.Client, o Options) (*Job, error) {
	first, err := o.firstState()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", o.Queue, o.Args, o.Files))
	j := &Job{ID: fmt.Sprintf("gpudsp-survey-%x", sum[:8]), client: c, files: len(o.Files)}
	options := client.StartWorkflowOptions{ID: j.ID, TaskQueue: o.Queue, WorkflowTaskTimeout: replayTimeout, WorkflowExecutionErrorWhenAlreadyStarted: true}
	if o.Restart {
		options.WorkflowIDConflictPolicy = enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING
	}
	run, err := c.ExecuteWorkflow(ctx, options, workflowName, first)
	if existing, ok := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); ok {
		description, err := c.DescribeWorkflow(ctx, j.ID, existing.RunId)
		if err != nil {
			return nil, err
		}
		j.Joined, j.firstRun = true, description.RawResponse.GetWorkflowExecutionInfo().GetFirstRunId()
		return j, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot start the job: %w", err)
	}
	j.firstRun = run.GetRunID()
	return j, nil
}

func (o Options) firstState() (state, error) {
	if o.Parallel < 1 || o.Parallel > MostParallel {
		return state{}, cli.Usagef("--parallel must be from 1 to %d, not %d", MostParallel, o.Parallel)
	}
	names, argBytes := newPacker(), len(fmt.Sprint(o.Args))
	for _, file := range o.Files {
		if !utf8.ValidString(file) || len(file)+argBytes > mostRequest {
			return state{}, cli.Usagef("the name %.200q must be UTF-8, and with the flags have at most %d bytes", file, mostRequest)
		}
		if err := names.add(file); err != nil {
			return state{}, err
		}
	}
	packed := names.finish()
	if len(packed) > mostPackedNames {
		return state{}, cli.Usagef("the names of these %d files are too long for one job: make it several", len(o.Files))
	}
	return state{Args: o.Args, Files: packed, Parallel: o.Parallel}, nil
}

// Follow passes on all the job's events in order, from its start, and waits for those that are yet to come.
func (j *Job) Follow(ctx context.Context, write func(survey.Event) error) error {
	inOrder := sorter{early: map[position]result{}, write: write}
	for run := j.firstRun; run != ""; {
		events := j.client.GetWorkflowHistory(ctx, j.ID, run, true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for run = ""; events.HasNext(); {
			event, err := events.Next()
			if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
				return fmt.Errorf("the server no longer has the job's first results: %w\nStart it again with --restart", err)
			} else if err != nil {
				return fmt.Errorf("cannot follow the job %s: %w\nThe job goes on. Run the same command to join it again", j.ID, err)
			}
			if done := event.GetActivityTaskCompletedEventAttributes(); done != nil {
				var r result
				if err := converter.GetDefaultDataConverter().FromPayloads(done.GetResult(), &r); err != nil {
					return err
				}
				if err := inOrder.add(r); err != nil || inOrder.next.file == j.files {
					return err
				}
			}
			if err := earlyEnd(event); err != nil {
				return fmt.Errorf("the job %s %w", j.ID, err)
			}
			run = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
	}
	return fmt.Errorf("the job %s ended without all its results", j.ID)
}

// earlyEnd says how an event has ended the job, if it has.
func earlyEnd(event *history.HistoryEvent) error {
	switch event.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:
		return fmt.Errorf("failed: %w", temporal.GetDefaultFailureConverter().FailureToError(event.GetWorkflowExecutionFailedEventAttributes().GetFailure()))
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED:
		return fmt.Errorf("was terminated: %s", event.GetWorkflowExecutionTerminatedEventAttributes().GetReason())
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:
		return errors.New("was cancelled")
	}
	return nil
}

// Collected lets the job end, so that the same options start a new one. It waits a little for a worker to end it.
func (j *Job) Collected(ctx context.Context) error {
	err := j.client.SignalWorkflow(ctx, j.ID, "", collectedSignal, j.firstRun)
	if _, ended := errors.AsType[*serviceerror.NotFound](err); ended {
		return nil
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	_ = j.client.GetWorkflow(ctx, j.ID, "").Get(ctx, nil) // the events have told of any failure
	return nil
}

// A position is a window of a file.
type position struct {
	file   int
	window int64
}

// A sorter puts the results of activities in order. The workflow starts the earliest windows first,
// so few results wait here, however long the job is.
type sorter struct {
	next  position
	early map[position]result
	write func(survey.Event) error
}

func (s *sorter) add(r result) error {
	if r.File >= s.next.file {
		s.early[position{r.File, r.First}] = r
	}
	for {
		r, found := s.early[s.next]
		if !found {
			return nil
		}
		delete(s.early, s.next)
		events, err := unpack[survey.Event](r.Events)
		for i := 0; i < len(events) && err == nil; i++ {
			events[i].File = r.File
			err = s.write(events[i])
		}
		if err != nil {
			return err
		}
		if s.next.window = r.End; r.Failed || r.End >= r.Windows {
			s.next = position{file: r.File + 1}
		}
		if r.Failed { // a file ends at its first failure
			maps.DeleteFunc(s.early, func(p position, _ result) bool { return p.file == r.File })
		}
	}
}
