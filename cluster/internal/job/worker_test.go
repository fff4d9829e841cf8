package job

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"

	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/survey"
	"github.com/gpudsp/gpudsp/iq"
)

var everyMillisecond = strings.Fields("--rate=1.023M --every=1ms --signal=gps-l1ca --prn=1 --sums=1 --max-doppler=0")

func TestOnlyPassingFaultsAreRetried(t *testing.T) {
	for _, c := range []struct {
		cause           syscall.Errno
		mayRetry, retry bool
	}{{syscall.ENOENT, true, false}, {syscall.EACCES, true, false}, {syscall.EIO, true, true}, {syscall.EIO, false, false}} {
		runner := Keep(t, Must(survey.NewRunner(new(cobra.Command), []string{"cpu"}, func(string, ...iq.Option) (*iq.Reader, error) {
			return nil, &fs.PathError{Err: c.cause}
		})))
		r, err := surveyWindows(t.Context(), runner, request{Portion: survey.Portion{File: "a", Count: 1}}, c.mayRetry)
		if (err != nil) != c.retry || r.Failed == c.retry {
			t.Errorf("%+v: got %+v and %v", c, r, err)
		}
	}
}

func TestAFileThatChangesItsLengthFails(t *testing.T) {
	t.Chdir(t.TempDir())
	Check(t, os.WriteFile("a.ci8", make([]byte, 2*1023*4), 0o600))
	runner := Keep(t, Must(survey.NewRunner(new(cobra.Command), []string{"cpu"}, iq.Open)))
	for windows, fails := range map[int64]bool{0: false, 3: true, 4: false, 5: true} {
		r := Must(surveyWindows(t.Context(), runner, request{Args: everyMillisecond, Windows: windows, Portion: survey.Portion{File: "a.ci8", First: 1, Count: 2}}, true))
		events := Must(unpack[survey.Event](r.Events))
		if last := events[len(events)-1]; r.Failed != fails || strings.Contains(last.Failure, "now has 4") != fails {
			t.Errorf("expecting %d windows: got %+v", windows, events)
		}
	}
}

func TestActivityStopsAtAFullResult(t *testing.T) {
	t.Chdir(t.TempDir())
	samples, name := make([]byte, 2*1023*400), make([]byte, 20000)
	random := rand.NewChaCha8([32]byte{})
	Must(random.Read(samples))
	Check(t, os.WriteFile("a.ci8", samples, 0o600))
	for i := range name { // each line repeats the name, and this one is too long to be compressed as a repeat
		name[i] = 'a' + byte(random.Uint64()%26)
	}
	runner := Keep(t, Must(survey.NewRunner(new(cobra.Command), []string{"cpu"}, func(_ string, opts ...iq.Option) (*iq.Reader, error) {
		return iq.Open("a.ci8", opts...)
	})))
	req := request{
		Args:    everyMillisecond,
		Portion: survey.Portion{File: string(name) + strings.ToUpper(string(name)), First: 5, Count: 300},
	}
	r := Must(surveyWindows(t.Context(), runner, req, true))
	events := Must(unpack[survey.Event](r.Events))
	if last := events[len(events)-1]; r.End > 20 || last.Window != r.End-1 || r.Windows != 400 || len(r.Events) < fullResult {
		t.Errorf("it did %+v of %d windows in %d bytes, and the last line is of window %d", r.span, r.Windows, len(r.Events), last.Window)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	Refused(t, Err(surveyWindows(ctx, runner, req, true)), context.Canceled)
}
