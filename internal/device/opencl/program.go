package opencl

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/blobcache"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/native"
)

// baseOptions keep a driver's warnings off the user's terminal, and leave OpenCL's default accuracy: in
// single precision a division may be off by 2.5 ulp and a square root by 3, and subnormals may become zero.
const baseOptions = "-cl-std=CL1.2 -w"

// Build makes a kernel of the function entry in OpenCL C source, from a cache if it is there.
// The source must include no file, which could change behind the cache's back.
func (d *Device) Build(source, entry string, options ...string) (*Kernel, error) {
	defer native.GuardSignals()()
	flags := strings.Join(append([]string{baseOptions}, options...), " ")
	if d.source.Platform == pocl {
		return d.compile(source, entry, flags)
	}
	key := blobcache.Key(sha256.Sum256(fmt.Appendf(nil, "OpenCL %s %q\n%s", d.source.compiler, flags, source)))
	if binary, ok := blobcache.Kernels.Get(key); ok && len(binary) > 0 {
		// A driver may change and keep its version. It then refuses the binary, which is replaced.
		if p, err := d.cl.programFromBinary(d.ctx, d.source.id, binary); err == nil {
			if k, err := d.newKernel(p, entry, flags); err == nil {
				return k, nil
			}
		}
	}
	k, err := d.compile(source, entry, flags)
	if err != nil {
		return nil, err
	}
	if binary, err := d.cl.programBinary(k.program); err == nil && len(binary) > 0 {
		blobcache.Kernels.Put(key, binary)
	}
	return k, nil
}

func (d *Device) compile(source, entry, options string) (*Kernel, error) {
	p, err := d.cl.programFromSource(d.ctx, source)
	if err != nil {
		return nil, d.check(err)
	}
	return d.newKernel(p, entry, options)
}

// newKernel builds a program, which the kernel then owns. With an error it releases the program.
func (d *Device) newKernel(p clProgram, entry, options string) (_ *Kernel, err error) {
	k := &Kernel{dev: d, program: p}
	if err = d.cl.buildProgram(p, d.source.id, options); err == nil {
		k.handle, err = d.cl.createKernel(p, entry)
	}
	if errors.Is(err, buildProgramFailure) {
		log, _ := d.cl.infoText(clGetProgramBuildInfo, programBuildLog, uintptr(p), uintptr(d.source.id))
		err = fmt.Errorf("%w\n%s", err, log)
	}
	if err != nil {
		return nil, errs.First(d.check(err), on(d.cl, clReleaseProgram, p))
	}
	if k.maxThreads, err = d.cl.maxGroupSize(k.handle, d.source.id); err != nil {
		return nil, errs.First(d.check(err), k.Close())
	}
	k.maxThreads = min(k.maxThreads, d.source.Limits.GroupSize)
	return k, nil
}
