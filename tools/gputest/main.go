// Gputest runs test binaries on a GPU in as little time as it can, and goes on where an earlier run stopped.
//
//	gputest [-jobs N] [-for 9m] [-under 'compute-sanitizer ...'] [-skip REGEXP] 'BINARY [FLAG...]'...
//
// Compiling kernels takes most tests longer than running them, so several processes share the GPU. A test that needs
// it to itself says so with devtest.Alone. Those tests run afterwards, one at a time.
//
// Each test that passes is added to the file passed.txt, with its time. It is not run again with the same binary,
// flags, -under and GPUDSP_ variables. The exit status is 0 only if every test has passed or skipped.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// batchLen is how many tests a process that shares the GPU takes, since opening that takes a second.
const batchLen = 3

func main() {
	log.SetFlags(0)
	log.SetPrefix("gputest: ")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	r, flags := runner{out: out, skip: regexp.MustCompile("^$")}, flag.NewFlagSet("gputest", flag.ExitOnError)
	flags.IntVar(&r.jobs, "jobs", runtime.NumCPU(), "how many processes share the GPU")
	flags.TextVar(r.skip, "skip", r.skip, "leave out the tests that match")
	under := flags.String("under", "", "a command that runs each binary, and fails if it finds a fault")
	limit := flags.Duration("for", 0, "stop after this time")
	if _ = flags.Parse(args); flags.NArg() == 0 || r.jobs < 1 {
		return errors.New("give at least one binary, and at least one job")
	}
	if r.under = strings.Fields(*under); *limit > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, *limit)
		defer stop()
	}
	return r.run(ctx, flags.Args())
}

type runner struct {
	jobs  int
	under []string
	skip  *regexp.Regexp
	out   io.Writer

	mu     sync.Mutex // guards out, and what follows
	ledger *ledger
	failed int // processes
}

// run takes commands, each of which is a binary and its flags.
func (r *runner) run(ctx context.Context, commands []string) (err error) {
	if r.ledger, err = openLedger("passed.txt"); err != nil {
		return err
	}
	defer r.ledger.file.Close()
	var suites []*suite
	for _, command := range commands {
		s, err := r.newSuite(ctx, strings.Fields(command))
		if err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
		suites = append(suites, s)
	}

	var processes sync.WaitGroup
	room := make(chan struct{}, r.jobs)
	for _, s := range suites {
		for tests := range slices.Chunk(r.left(s), batchLen) {
			room <- struct{}{}
			processes.Go(func() {
				r.process(ctx, s, tests, r.jobs > 1)
				<-room
			})
		}
	}
	processes.Wait()
	for _, s := range suites {
		together := max(1, len(s.alone))
		if len(r.under) > 0 { // a process that is stopped then counts for nothing
			together = 1
		}
		for tests := range slices.Chunk(s.alone, together) {
			r.process(ctx, s, tests, false)
		}
	}

	left := 0
	for _, s := range suites {
		tests := r.left(s)
		fmt.Fprintf(r.out, "%s: %d of %d tests are done\n", s.name, len(s.tests)-len(tests), len(s.tests))
		if left += len(tests); len(tests) > 0 {
			fmt.Fprintf(r.out, "  left: %s\n", strings.Join(tests, " "))
		}
	}
	if left > 0 || r.failed > 0 {
		return fmt.Errorf("%d tests are left, and %d processes failed", left, r.failed)
	}
	return nil
}

// left returns the tests that have not passed or skipped yet.
func (r *runner) left(s *suite) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.tests), func(test string) bool { return r.ledger.has(s, test) })
}
