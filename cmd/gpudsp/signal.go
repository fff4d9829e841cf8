package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/gnss"
)

const (
	defaultSignal = "gps-l1ca"
	signalNames   = "gps-l1ca, gps-l5i or glonass-l1of" // those that lookupSignal knows
)

// addSignalFlag adds --signal, whose value goes to lookupSignal.
func addSignalFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "signal", defaultSignal, "the signal's `name`: "+signalNames)
}

func lookupSignal(name string) (gnss.Signal, error) {
	for _, newSignal := range []func() gnss.Signal{gnss.GPSL1CA, gnss.GPSL5I, gnss.GLONASSL1OF} {
		if s := newSignal(); strings.EqualFold(s.Name, name) {
			return s, nil
		}
	}
	return gnss.Signal{}, usagef("unknown signal %q: --signal takes %s", name, signalNames)
}
