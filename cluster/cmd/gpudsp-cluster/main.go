// Gpudsp-cluster runs gpudsp's survey on many machines, through a Temporal server.
//
//	gpudsp-cluster worker    search the recordings under a folder, as jobs request
//	gpudsp-cluster survey    submit a survey job, and print its results
//
// The exit status is 0 for success, 1 for a failure, or 2 for wrong usage.
package main

import (
	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/internal/cli"
	_ "github.com/gpudsp/gpudsp/opencl"
	_ "github.com/gpudsp/gpudsp/vulkan"
)

func main() { cli.RunAndExit(newRoot()) }

func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "gpudsp-cluster", Short: "Survey recordings on many machines, through Temporal"}
	root.AddCommand(newSurvey(), newWorker())
	cli.AddVersion(root, version())
	return root
}
