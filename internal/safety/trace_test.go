package safety

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// The outcomes that are not a kind of error.
const (
	running   = "has not returned"
	succeeded = "ok"
	injected  = "injected failure"
)

// A trace keeps the last calls, in the order in which they began, and counts all.
type trace struct {
	mu         sync.Mutex
	last       [4096]*entry
	calls      int
	operations int // the calls that succeeded, and that needed the device
	outcomes   map[string]int
	verbs      map[string]int // of the operations
}

// An entry holds only text, so that it keeps nothing from the collector.
type entry struct {
	number, worker      int
	verb, text, outcome string
	reach               reach
}

func (t *trace) begin(worker int, c *call) *entry {
	text := c.verb + " " + strings.TrimSpace(fmt.Sprintln(c.args...))
	if c.stream != nil {
		text += " on " + c.stream.name
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	e := &entry{t.calls, worker, c.verb, text, running, c.reach}
	t.last[t.calls%len(t.last)] = e
	t.calls++
	return e
}

func (t *trace) end(e *entry, outcome string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.outcome = outcome
	t.outcomes[outcome]++
	if outcome == succeeded && e.reach != local {
		t.operations++
		t.verbs[e.verb]++
	}
}

func (t *trace) counts() (calls, operations int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.calls, t.operations
}

// tail lists the last calls, those still running, and earlier ones that touch a buffer.
func (t *trace) tail(buffer string) string {
	const room = 40
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for n := t.calls - 1; n >= max(0, t.calls-len(t.last)); n-- {
		e := t.last[n%len(t.last)]
		if len(lines) < room || e.outcome == running || buffer != "" && len(lines) < 2*room && strings.Contains(e.text, buffer+"[") {
			lines = append(lines, fmt.Sprintf("%7d goroutine %d: %s: %s", e.number, e.worker, e.text, e.outcome))
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}
