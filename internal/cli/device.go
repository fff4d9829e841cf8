package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/choice"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// AddDeviceFlag adds --device, whose value goes to [OpenDevice].
func AddDeviceFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "device", "", "the `device`: cpu, gpu, auto, cuda[:N], opencl[:N] or vulkan[:N] (default $GPUDSP_DEVICE, or else a GPU if there is one)")
}

// OpenDevice opens what --device names, and says so if that is the CPU for want of a GPU.
func OpenDevice(cmd *cobra.Command, name string) (*gpudsp.Device, error) {
	d, err := choice.Open(name)
	switch {
	case errors.Is(err, gpudsp.ErrInvalid):
		return nil, usageError{err}
	case err != nil:
		return nil, fmt.Errorf("%w\nRun 'gpudsp doctor' for advice", err)
	case d.FallbackReason() != nil:
		cmd.PrintErrln("No CUDA GPU is usable, so this runs on the CPU. 'gpudsp doctor' says why.")
	}
	return d, nil
}

// OpenStream is [OpenDevice] with a new stream, which closing the device closes.
func OpenStream(cmd *cobra.Command, name string) (*gpudsp.Device, *gpudsp.Stream, error) {
	d, err := OpenDevice(cmd, name)
	if err != nil {
		return nil, nil, err
	}
	stream, err := d.NewStream()
	if err != nil {
		return nil, nil, errs.First(err, d.Close())
	}
	return d, stream, nil
}
