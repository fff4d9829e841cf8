package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// sharedVariable and refusal are as in devtest.Alone, which only tests may import.
const sharedVariable = "GPUDSP_TEST_SHARED"

var (
	refusal = regexp.MustCompile(`([^\s/]+)\S* needs the GPU to itself`)        // from a test, or one of its subtests
	ending  = regexp.MustCompile(`(?m)^--- (PASS|SKIP|FAIL): (\S+) \((\S+)\)$`) // of a test; those of subtests are indented
)

// A suite is the tests of one command.
type suite struct {
	name, key string // the key stands for all that a result depends on
	command   []string
	tests     []string
	alone     []string // those that have refused to share the GPU
}

func (r *runner) newSuite(ctx context.Context, command []string) (*suite, error) {
	if len(command) == 0 {
		return nil, errors.New("the command is empty")
	}
	if slices.ContainsFunc(command[1:], func(word string) bool { return strings.Contains(word, "-test.run") }) {
		return nil, errors.New("-test.run would have no effect: use -skip")
	}
	path, err := filepath.Abs(command[0])
	if err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	listing, err := exec.CommandContext(ctx, path, "-test.list", "^(Test|Example|Fuzz)").Output()
	if err != nil {
		return nil, fmt.Errorf("list its tests: %w", err)
	}
	variables := slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "GPUDSP_") })
	slices.Sort(variables)
	key := sha256.Sum256(fmt.Appendf(binary, "%q %q %q", command[1:], r.under, variables))
	return &suite{
		name: filepath.Base(path), key: fmt.Sprintf("%x", key[:8]), command: slices.Concat(r.under, []string{path}, command[1:]),
		tests: slices.DeleteFunc(strings.Fields(string(listing)), r.skip.MatchString),
	}, nil
}

// process runs some tests in one process, and notes how they ended. It prints the output of one that fails.
func (r *runner) process(ctx context.Context, s *suite, tests []string, shared bool) {
	if ctx.Err() != nil {
		return
	}
	args := append(slices.Clone(s.command[1:]), "-test.v", "-test.run=^("+strings.Join(tests, "|")+")$")
	cmd := exec.CommandContext(ctx, s.command[0], args...)
	cmd.Env = append(os.Environ(), sharedVariable+"="+map[bool]string{true: "1"}[shared])
	cmd.WaitDelay = time.Second
	endWithChildren(cmd)
	output, err := cmd.CombinedOutput()

	r.mu.Lock()
	defer r.mu.Unlock()
	endings, refusals := ending.FindAllStringSubmatch(string(output), -1), refusal.FindAllStringSubmatch(string(output), -1)
	failed := map[string]bool{}
	for _, line := range endings {
		if line[1] == "FAIL" {
			failed[line[2]], err = true, errors.Join(err, errors.New(line[2]+" failed"))
		}
	}
	// Any of the tests may be behind a crash, or behind what the outer command found.
	trusted := err == nil || len(r.under) == 0 && (len(failed) > 0 || ctx.Err() != nil)
	for _, line := range endings {
		switch outcome, test, took := line[1], line[2], line[3]; {
		case failed[test]:
		case slices.ContainsFunc(refusals, func(r []string) bool { return r[1] == test }):
			s.alone = append(s.alone, test)
		case trusted && outcome == "SKIP": // what it lacks may be there next time
			r.ledger.note(s, test)
		case trusted:
			err = errors.Join(err, r.ledger.add(s, test, took))
		}
	}
	if err != nil {
		ended := "failed"
		if ctx.Err() != nil {
			ended = "was stopped"
		}
		r.failed++
		fmt.Fprintf(r.out, "== %s %s in %s: %v\n%s", s.name, ended, strings.Join(tests, " "), err, output)
	}
}
