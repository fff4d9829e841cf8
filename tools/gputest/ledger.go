package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// A ledger is a file with a line for each test that has passed.
type ledger struct {
	file *os.File
	done map[[2]string]bool // by a suite's key and the test
}

func openLedger(name string) (*ledger, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(file)
	if err != nil {
		defer file.Close()
		return nil, err
	}
	l := &ledger{file, map[[2]string]bool{}}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) == 4 {
			l.done[[2]string{fields[0], fields[2]}] = true
		}
	}
	return l, nil
}

func (l *ledger) has(s *suite, test string) bool { return l.done[[2]string{s.key, test}] }

// note counts a test as done, for this run only.
func (l *ledger) note(s *suite, test string) { l.done[[2]string{s.key, test}] = true }

func (l *ledger) add(s *suite, test, took string) error {
	l.note(s, test)
	_, err := fmt.Fprintln(l.file, s.key, s.name, test, took)
	return err
}
