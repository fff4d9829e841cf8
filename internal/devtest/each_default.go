//go:build !gpu

package devtest

import "testing"

// OnGPU tells whether the tests run on a real GPU.
const OnGPU = false

// Default is the device for benchmarks.
const Default = "cpu"

func each(t *testing.T, cpu, standIn bool, test func(Env)) {
	t.Helper()
	if cpu {
		t.Run("cpu", func(t *testing.T) { test(newEnv(t, "cpu", nil)) })
	}
	if standIn {
		t.Run("stand-in", func(t *testing.T) { test(newEnv(t, "cuda", NewStandIn(t))) })
	}
}
