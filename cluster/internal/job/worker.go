package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/survey"
	"github.com/gpudsp/gpudsp/iq"
)

// badInput is the type of the errors that no retry would cure.
const badInput = "BadInput"

// OpenIn opens the recordings under a root. It refuses one that cannot be read from the middle.
func OpenIn(root *os.Root) survey.Opener {
	return func(name string, opts ...iq.Option) (*iq.Reader, error) {
		r, err := iq.Open(name, append(slices.Clip(opts), iq.WithRoot(root))...)
		if err == nil && r.Len() < 0 {
			return nil, errors.Join(errors.New("a compressed archive cannot be shared among workers: unpack it"), r.Close())
		}
		return r, err
	}
}

// Serve does the work of a task queue until ctx ends, or a device has a fault. It returns why it stopped.
func Serve(ctx context.Context, c client.Client, queue string, runner *survey.Runner) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return serve(ctx, c, queue, 1, func(ctx context.Context, req request) (result, error) { // one activity keeps all the devices busy
		defer keepBeating(ctx)()
		r, err := surveyWindows(ctx, runner, req, activity.GetInfo(ctx).Attempt < mostRetries)
		if errors.Is(err, gpudsp.ErrFault) { // this worker would use up every activity's attempts
			stop(err)
		}
		return r, err
	})
}

func serve(ctx context.Context, c client.Client, queue string, atOnce int, do func(context.Context, request) (result, error)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := worker.New(c, queue, worker.Options{
		MaxConcurrentActivityExecutionSize: atOnce, MaxHeartbeatThrottleInterval: heartbeatEvery,
		BackgroundActivityContext: ctx, WorkerStopTimeout: heartbeatEvery, OnFatalError: stop,
		DeadlockDetectionTimeout: 5 * time.Second, // a search on the CPU can keep every core from the workflow
	})
	w.RegisterWorkflowWithOptions(surveyWorkflow, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: activityName})
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	<-ctx.Done()
	return context.Cause(ctx)
}

// keepBeating sends an activity's heartbeats until stop is called. One search can outlast their timeout.
func keepBeating(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for ticks := time.Tick(heartbeatEvery); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}

// surveyWindows does a request, or its first windows if it proves to be too large. A file's failure is
// a part of the result, and so is not retried, unless the fault may be this worker's.
func surveyWindows(ctx context.Context, runner *survey.Runner, req request, mayRetry bool) (result, error) {
	settings, err := survey.ParseSettings(req.Args)
	if err != nil {
		return result{}, temporal.NewNonRetryableApplicationError("the worker does not take these settings", badInput, err)
	}
	r, events := result{span: span{File: req.Index, First: req.First, End: req.First + req.Count}}, newPacker()
	started, window := time.Now(), req.First
	for e := range runner.Run(ctx, settings, []survey.Portion{req.Portion}) {
		if e.Err == nil && req.Windows != 0 && e.Windows != req.Windows { // the job would wait for windows that nobody is given
			e = survey.Failed(fmt.Errorf("it had %d windows and now has %d: it has changed, or the workers have different files", req.Windows, e.Windows))
		}
		if e.Line != nil && e.Window > window {
			if window = e.Window; events.size() >= fullResult || time.Since(started) > 4*usualRun {
				r.End = window
				break
			}
		}
		if errors.Is(e.Err, gpudsp.ErrFault) || mayRetry && mayPass(e.Err) {
			return result{}, fmt.Errorf("%s: %w", req.File, e.Err)
		}
		if err := events.add(e); err != nil {
			return result{}, temporal.NewNonRetryableApplicationError("a result cannot be sent", badInput, err)
		}
		if r.Windows, r.Failed = e.Windows, e.Err != nil; r.Failed {
			break
		}
	}
	r.End, r.Events, r.Took = min(r.End, r.Windows), events.finish(), time.Since(started)
	return r, ctx.Err()
}

// mayPass reports whether an error is one of a disk, a network or a GPU, which another attempt may not meet.
func mayPass(err error) bool {
	var errno syscall.Errno
	if errors.As(err, &errno) {
		return errno == syscall.EIO || errno == syscall.ESTALE || errno == syscall.ENOTCONN || errno.Temporary()
	}
	return errors.As(err, new(gpudsp.CUDAResult))
}
