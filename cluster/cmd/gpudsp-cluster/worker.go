package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/cluster/internal/job"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/survey"
)

type workerFlags struct {
	connection connectionFlags
	root       string
	devices    []string
}

func newWorker() *cobra.Command {
	f := new(workerFlags)
	cmd := &cobra.Command{
		Use:   "worker --temporal HOST:PORT --root DIR",
		Short: "Search the recordings under a folder, for any client",
		Long: `Worker takes runs of windows from Temporal and searches them, until it is stopped.
It reads only files under --root. All the workers of a task queue must have the
same files there.`,
		Example: `  gpudsp-cluster worker --temporal temporal.example.com:7233 --root /archive --device all`,
		Args:    cli.NoOperands,
		RunE:    f.run,
	}
	cmd.Flags().StringVar(&f.root, "root", "", "the `folder` that clients' file names are relative to")
	survey.AddDevicesFlag(cmd, &f.devices)
	f.connection.add(cmd)
	return cmd
}

func (f *workerFlags) run(cmd *cobra.Command, _ []string) (err error) {
	if f.root == "" {
		return cli.Usagef("give the folder of the recordings with --root")
	}
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return fmt.Errorf("--root: %w", err)
	}
	defer root.Close()
	c, err := f.connection.dial(cmd)
	if err != nil {
		return err
	}
	defer c.Close()
	runner, err := survey.NewRunner(cmd, f.devices, job.OpenIn(root))
	if err != nil {
		return err
	}
	defer func() { err = errs.First(err, runner.Close()) }()
	cmd.PrintErrf("Serving the task queue %s from %s, on %v, with version %s.\n", f.connection.queue, f.root, runner.Devices(), version())
	ctx := cmd.Context()
	cli.ExtendGrace(ctx) // to hand its windows back, so that they need not wait for a heartbeat to be missed
	if err := job.Serve(ctx, c, f.connection.queue, runner); ctx.Err() == nil {
		return err
	}
	return nil // a signal is how a worker is meant to end
}
