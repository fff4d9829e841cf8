// Gpudsp acquires and tracks GNSS satellites in radio recordings, and computes their
// power spectra, on a GPU or the CPU. To try it, run "gpudsp acquire --demo".
//
//	gpudsp acquire     find navigation satellites in a recording
//	gpudsp survey      search many recordings at intervals
//	gpudsp track       follow satellites through a recording
//	gpudsp spectrum    compute a recording's power spectrum
//	gpudsp simulate    write a recording of simulated satellites
//	gpudsp signals     list the GNSS signals that it knows
//	gpudsp doctor      show the devices and libraries, and test them
//	gpudsp bench       time transforms against cuFFT, the CPU and FFTW
//
// Results go to standard output, and progress and notes to standard error. The
// exit status is 0 for success, 1 for a failure, or 2 for wrong usage.
package main

import (
	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp/cmd/gpudsp/internal/doctor"
	"github.com/gpudsp/gpudsp/internal/cli"
)

func main() { cli.RunAndExit(newRoot()) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "gpudsp",
		Short: "Safe, fast GPU signal processing",
		Example: `  gpudsp acquire --demo    # find simulated satellites
  gpudsp doctor            # is this machine ready?
  gpudsp bench             # how fast is it?`,
	}
	root.AddCommand(newAcquire(), newBench(), newDoctor(), newSignals(), newSimulate(), newSpectrum(), newSurvey(), newTrack())
	cli.AddVersion(root, doctor.Version())
	return root
}
