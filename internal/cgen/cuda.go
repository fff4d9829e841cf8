package cgen

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/pkg/errors"
)

const installHint = "install the CUDA 13.0 toolkit, or from conda-forge " +
	"cuda-version=13.0 cuda-cudart-dev cuda-crt-dev_linux-64 libcufft-dev cuda-nvrtc-dev, " +
	"and set CUDA_PATH to its folder"

// cudaSpec describes package driver.
func cudaSpec() spec {
	return spec{
		includes:     []string{"cuda.h", "cudaTypedefs.h", "cufftXt.h", "nvrtc.h"},
		versionMacro: "CUDA_VERSION",
		version:      13000,
		macros:       regexp.MustCompile(`^(CU|CUDA|CUFFT|NVRTC)_`),
		// Graphics interop, the types of data that exist only on the device, and
		// the headers' patch level, which says nothing of the loaded library.
		omit: regexp.MustCompile(`^(cuGraphics|CUgraphics|cufft(Double)?(Real|Complex)$|CUFFT_VER)`),
		replace: map[string]string{
			"cudaStream_t": "CUstream",
			"cuuint32_t":   "uint32",
			"cuuint64_t":   "uint64",
		},
		libraries: []library{{
			goType: "CUDA", receiver: "c", prefix: "cu",
			headers: []string{"cuda.h"},
			result:  "CUresult", resultPrefixes: []string{"CUDA_ERROR_", "CUDA_"},
		}, {
			goType: "FFT", receiver: "f", prefix: "cufft",
			headers: []string{"cufft.h", "cufftXt.h"},
			result:  "cufftResult", resultPrefixes: []string{"CUFFT_"},
			deviceTypes:  []string{"cufftReal", "cufftDoubleReal", "cufftComplex", "cufftDoubleComplex"},
			deviceParams: []string{"workArea", "input", "output", "callback_routine", "caller_info"},
			keepsStrings: regexp.MustCompile(`^cufftXtSetJITCallback$`),
			// Planning may run NVRTC.
			changesSignals: regexp.MustCompile(`(Plan|GetSize|Estimate)([123]d|Many)`),
		}, {
			goType: "NVRTC", receiver: "n", prefix: "nvrtc",
			headers: []string{"nvrtc.h"},
			result:  "nvrtcResult", resultPrefixes: []string{"NVRTC_ERROR_", "NVRTC_"},
			changesSignals: regexp.MustCompile(`^nvrtc`),
		}},
	}
}

// FindHeaders returns the folder that holds the CUDA headers under cudaPath,
// which is a toolkit's folder or a conda prefix.
func FindHeaders(cudaPath string) (string, error) {
	if cudaPath == "" {
		return "", errors.New("CUDA_PATH is not set: " + installHint)
	}
	for _, pattern := range []string{"include/cuda.h", "targets/*/include/cuda.h"} {
		found, _ := fs.Glob(os.DirFS(cudaPath), pattern) // fails only for a malformed pattern
		if len(found) == 0 {
			continue
		}
		include := filepath.Join(cudaPath, filepath.Dir(found[0]))
		for _, name := range append(cudaSpec().includes, "crt/host_config.h") {
			if _, err := os.Stat(filepath.Join(include, name)); err != nil {
				return "", errors.Errorf("%s lacks %s: %s", include, name, installHint)
			}
		}
		return include, nil
	}
	return "", errors.Errorf("no cuda.h in include or targets/*/include under %s: %s", cudaPath, installHint)
}
