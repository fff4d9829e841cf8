// Tune times variants of the generated kernels on a GPU, and prints the best of
// each as the lines of internal/lower/tuned.txt.
//
//	tune [-device cuda] [-for 2m] [-only REGEXP] [-log FILE] KINDS:LENGTHS...
//	tune transform,correlate:1023,65536 channelize:64
//
// The kinds are transform, real, double, correlate, references, spectrum and channelize. Each is timed through the
// public API. A long or prime length tunes each kernel that it takes, with the others as they are planned.
//
// It starts from the planner's favourites, and then tries the neighbours of whatever is fastest
// until the time is up. Every variant's result is checked against the CPU's. The log gets each measurement.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	_ "github.com/gpudsp/gpudsp/opencl"
	_ "github.com/gpudsp/gpudsp/vulkan"
)

func main() {
	device := flag.String("device", "cuda", "the GPU")
	duration := flag.Duration("for", 2*time.Minute, "how long to search")
	log := flag.String("log", "tune.log", "the file of measurements")
	only := flag.String("only", "", "a regular expression that picks kernels by their keys, such as 'inverse|bank'")
	isWorker := flag.Bool(workerFlag, false, "act as one of the processes that compile and time")
	flag.Parse()
	var err error
	if *isWorker {
		err = serve(*device, os.Stdin, os.Stdout)
	} else {
		err = run(*device, flag.Args(), *only, time.Now().Add(*duration), *log)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tune:", err)
		os.Exit(1)
	}
}

func parse(args []string) (all []work, _ error) {
	for _, arg := range args {
		names, lengths, _ := strings.Cut(arg, ":")
		for name := range strings.SplitSeq(names, ",") {
			for length := range strings.SplitSeq(lengths, ",") {
				n, err := strconv.Atoi(length)
				if err != nil || n < 2 || n > longest {
					return nil, fmt.Errorf("%q is not a length from 2 to %d", length, longest)
				}
				if kinds[name] == nil {
					return nil, fmt.Errorf("unknown kind %q", name)
				}
				all = append(all, work{name, n})
			}
		}
	}
	if all == nil {
		return nil, errors.New("name something to tune, such as transform:1023")
	}
	return all, nil
}

func run(device string, args []string, only string, deadline time.Time, logPath string) error {
	works, err := parse(args)
	if err != nil {
		return err
	}
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	s := &search{log: log, wanted: wanted, waiting: works}
	var (
		gpu sync.Mutex
		wg  sync.WaitGroup
	)
	failures := make([]error, runtime.GOMAXPROCS(0))
	for i := range failures {
		wg.Go(func() { failures[i] = employ(device, s, &gpu, deadline) })
	}
	wg.Wait()
	s.report(os.Stdout)
	return errors.Join(append(failures, log.Close())...)
}

// employ has a worker try variants until the deadline. A wrong result ends it.
func employ(device string, s *search, gpu *sync.Mutex, deadline time.Time) (err error) {
	w, err := startWorker(device)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.stop()) }()
	for time.Now().Before(deadline) {
		t, ok := s.next()
		if !ok { // another worker may be about to find more kernels
			time.Sleep(100 * time.Millisecond)
			continue
		}
		r, err := w.try(t, gpu)
		if err == nil {
			err = s.record(t, r)
		}
		if err != nil {
			return fmt.Errorf("%+v: %w", t, err)
		}
	}
	return nil
}
