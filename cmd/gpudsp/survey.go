package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/survey"
	"github.com/gpudsp/gpudsp/iq"
)

type surveyFlags struct {
	settings *survey.Settings
	output   survey.OutputFlags
	devices  []string
}

func newSurvey() *cobra.Command {
	f := new(surveyFlags)
	cmd := &cobra.Command{
		Use:   "survey FILE...",
		Short: "Search recordings for satellites at intervals",
		Long: `Survey runs the search of acquire at intervals through each file, and reports
the satellites, the power and the interference as it goes. Without --signal it
searches for every signal in a file's band. A file that gives no tuning is taken
to hold GPS L1, at --if.

A file that cannot be read is reported, and the others go on.`,
		Example: `  gpudsp survey sky.sigmf-meta --plot plots
  gpudsp survey day/*.sigmf-meta --every 10s --device all --csv day.csv
  gpudsp survey real.bin --format ri8 --rate 12M --if 3M --signal gps-l1ca --json`,
		Args: survey.Files,
		RunE: f.run,
	}
	f.settings = survey.NewSettings(cmd)
	f.output.Add(cmd)
	survey.AddDevicesFlag(cmd, &f.devices)
	return cmd
}

func (f *surveyFlags) run(cmd *cobra.Command, files []string) (err error) {
	if err := f.settings.Check(); err != nil {
		return err
	}
	if i := slices.Index(files, "-"); i >= 0 && slices.Contains(files[i+1:], "-") {
		return cli.Usagef("standard input can be read only once")
	}
	runner, err := survey.NewRunner(cmd, f.devices, iq.Open)
	if err != nil {
		return err
	}
	defer func() { err = errs.First(err, runner.Close()) }()
	output, err := f.output.Open(cmd, f.settings, files)
	if err != nil {
		return err
	}
	portions := make([]survey.Portion, len(files))
	for i, file := range files {
		portions[i].File = file
	}
	for event := range runner.Run(cmd.Context(), f.settings, portions) {
		if err = output.Write(event); err != nil {
			break
		}
	}
	return output.Close(err)
}
