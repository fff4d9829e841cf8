package main

import (
	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/cmd/gpudsp/internal/doctor"
)

// addVersion adds --version. Left to itself, cobra would take -v as well.
func addVersion(root *cobra.Command) {
	root.Version = doctor.Version()
	root.Flags().Bool("version", false, "print the version")
}
