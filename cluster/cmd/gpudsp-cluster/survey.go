package main

import (
	"slices"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"

	"github.com/gpudsp/gpudsp/cluster/internal/job"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/survey"
)

type surveyFlags struct {
	connection connectionFlags
	settings   *survey.Settings
	output     survey.OutputFlags
	parallel   cli.Whole
	restart    bool
}

func newSurvey() *cobra.Command {
	f := &surveyFlags{parallel: 32}
	cmd := &cobra.Command{
		Use:   "survey FILE... --temporal HOST:PORT",
		Short: "Have the workers survey some recordings, and print the results",
		Long: `Survey is gpudsp survey, done by the workers. File names are relative to each
worker's --root.

The job goes on if this command is stopped. The same command joins it again, and
prints its results from the start.`,
		Example: `  gpudsp-cluster survey day/*.sigmf-meta --temporal temporal.example.com:7233 --csv day.csv`,
		Args:    survey.Files,
		RunE:    f.run,
	}
	f.settings = survey.NewSettings(cmd)
	f.output.Add(cmd)
	flags := cmd.Flags()
	flags.Var(&f.parallel, "parallel", "the most runs of windows to have in progress, and so the most workers to use")
	flags.BoolVar(&f.restart, "restart", false, "if the same job is under way or waiting to be collected, end it and start again")
	flags.StringArray("device", nil, "")
	flags.Lookup("device").Hidden = true // taken so that a command line of gpudsp survey works here
	f.connection.add(cmd)
	return cmd
}

func (f *surveyFlags) run(cmd *cobra.Command, files []string) error {
	if err := f.settings.Check(); err != nil {
		return err
	}
	if slices.Contains(files, "-") {
		return cli.Usagef("the workers cannot read standard input: name files under their --root")
	}
	if cmd.Flags().Changed("device") {
		cmd.PrintErrln("Warning: --device has no effect here, since each worker has its own.")
	}
	output, err := f.output.Open(cmd, f.settings, files)
	if err != nil {
		return err
	}
	return output.Close(f.follow(cmd, files, output))
}

func (f *surveyFlags) follow(cmd *cobra.Command, files []string, output *survey.Output) error {
	c, err := f.connection.dial(cmd)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, queue := cmd.Context(), f.connection.queue
	j, err := job.Start(ctx, c, job.Options{Queue: queue, Args: f.settings.Args(), Files: files, Parallel: int(f.parallel), Restart: f.restart})
	switch {
	case err != nil:
		return err
	case j.Joined:
		output.Say("Joining the job " + j.ID + ".")
	default:
		output.Say("Started the job " + j.ID + ". If this command is stopped, run it again to join the job.")
	}
	if found, err := c.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err == nil && len(found.GetPollers()) == 0 {
		output.Say("No worker has been seen on the task queue " + queue + ". The job waits for one.")
	}
	if err := j.Follow(ctx, output.Write); err != nil {
		return err
	}
	return j.Collected(ctx)
}
