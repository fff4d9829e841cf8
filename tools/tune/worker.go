package main

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
)

const workerFlag = "worker"

// A trial is some work, with a variant for one of its kernels. With no radices, all are as they are planned.
type trial struct {
	Work    work
	FFT     lower.FFT
	Variant lower.Variant
}

// A reply says what a trial found.
type reply struct {
	Target  kir.Target
	Kernels []lower.FFT
	Speed   float64 // in Gsample/s, or 0 if the GPU refuses the variant
}

// A worker is a copy of this program, since drivers compile little in parallel within one process.
// It replies twice to a trial: when it has compiled, and when it has had its turn on the GPU.
type worker struct {
	cmd      *exec.Cmd
	pipe     io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

func startWorker(device string) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), self, "-"+workerFlag, "-device", device)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	return &worker{cmd, in, gob.NewEncoder(in), gob.NewDecoder(out)}, errors.Join(inErr, outErr, cmd.Start())
}

func (w *worker) try(t trial, gpu *sync.Mutex) (r reply, err error) {
	ask := func() error {
		if err := w.requests.Encode(t); err != nil {
			return err
		}
		return w.replies.Decode(&r)
	}
	if err := ask(); err != nil {
		return r, err
	}
	gpu.Lock()
	defer gpu.Unlock()
	return r, ask()
}

func (w *worker) stop() error { return errors.Join(w.pipe.Close(), w.cmd.Wait()) }

func serve(device string, in io.Reader, out io.Writer) error {
	b, err := newBench(device, batchBytes)
	requests, replies := gob.NewDecoder(in), gob.NewEncoder(out)
	for err == nil {
		var t trial
		if err = requests.Decode(&t); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var r reply
		r, err = b.try(t, func() error {
			if err := replies.Encode(reply{}); err != nil {
				return err
			}
			return requests.Decode(new(trial))
		})
		if err == nil {
			err = replies.Encode(r)
		}
	}
	return err
}
