version: "2"
run:
  allow-parallel-runners: true # so that two checkouts can be checked at once
linters:
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      rules:
        # A layer may import, of this module, only what it lists. A $ ends a whole path.
        gnss:
          files: ["${base-path}/gnss/**", "!$test"]
          list-mode: lax
          deny: &module
            - pkg: github.com/gpudsp/gpudsp
              desc: imports point down the table in docs/architecture.md
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/cufft
            - github.com/gpudsp/gpudsp/dsp
            - github.com/gpudsp/gpudsp/internal/catalog
            - github.com/gpudsp/gpudsp/internal/correlate
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/hostmem
            - github.com/gpudsp/gpudsp/internal/jamming
            - github.com/gpudsp/gpudsp/internal/kir
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/lower
            - github.com/gpudsp/gpudsp/internal/op$
            - github.com/gpudsp/gpudsp/internal/parallel
            - github.com/gpudsp/gpudsp/internal/plan
            - github.com/gpudsp/gpudsp/internal/staging
            - github.com/gpudsp/gpudsp/iq$
        dsp:
          files: ["${base-path}/dsp/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/cufft
            - github.com/gpudsp/gpudsp/vec$
            - github.com/gpudsp/gpudsp/internal/
        vec:
          files: ["${base-path}/vec/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/internal/
            - github.com/gpudsp/gpudsp/vec$
        fft:
          files: ["${base-path}/fft/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/cufft
            - github.com/gpudsp/gpudsp/internal/
        cufft:
          files: ["${base-path}/cufft/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/driver
            - github.com/gpudsp/gpudsp/internal/
            - github.com/gpudsp/gpudsp/vec
        cuda:
          files: ["${base-path}/cuda/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/driver
            - github.com/gpudsp/gpudsp/internal/
        imported:
          files: ["${base-path}/{opencl,vulkan}/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/internal/device
        root:
          files: ["${base-path}/*.go", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/driver
            - github.com/gpudsp/gpudsp/internal/
        jamming:
          files: ["${base-path}/internal/jamming/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/dsp
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/hostmem
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/op$
            - github.com/gpudsp/gpudsp/internal/plan
        formula:
          files: ["${base-path}/internal/formula/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/internal/core
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/kir
            - github.com/gpudsp/gpudsp/internal/lower
            - github.com/gpudsp/gpudsp/internal/op$
            - github.com/gpudsp/gpudsp/internal/plan
        plan:
          files: ["${base-path}/internal/plan/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp$
            - github.com/gpudsp/gpudsp/internal/core
            - github.com/gpudsp/gpudsp/internal/device$
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/op$
        core:
          files: ["${base-path}/internal/core/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/device$
            - github.com/gpudsp/gpudsp/internal/errs
        devices:
          files: ["${base-path}/internal/device/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/driver
            - github.com/gpudsp/gpudsp/internal/blobcache
            - github.com/gpudsp/gpudsp/internal/chain
            - github.com/gpudsp/gpudsp/internal/codelet
            - github.com/gpudsp/gpudsp/internal/compiler
            - github.com/gpudsp/gpudsp/internal/cpufft
            - github.com/gpudsp/gpudsp/internal/device$
            - github.com/gpudsp/gpudsp/internal/device/vulkan/vk
            - github.com/gpudsp/gpudsp/internal/emit
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/fir
            - github.com/gpudsp/gpudsp/internal/hostmem
            - github.com/gpudsp/gpudsp/internal/iir
            - github.com/gpudsp/gpudsp/internal/kir
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/lower
            - github.com/gpudsp/gpudsp/internal/native
            - github.com/gpudsp/gpudsp/internal/op$
            - github.com/gpudsp/gpudsp/internal/raw
            - github.com/gpudsp/gpudsp/internal/route
            - github.com/gpudsp/gpudsp/internal/simd
            - github.com/gpudsp/gpudsp/internal/tile
        route:
          files: ["${base-path}/internal/{chain,fir,iir,route,tile}/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/blobcache
            - github.com/gpudsp/gpudsp/internal/codelet
            - github.com/gpudsp/gpudsp/internal/cpufft
            - github.com/gpudsp/gpudsp/internal/device$
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/hostmem
            - github.com/gpudsp/gpudsp/internal/kir
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/lower
            - github.com/gpudsp/gpudsp/internal/op$
            - github.com/gpudsp/gpudsp/internal/parallel
            - github.com/gpudsp/gpudsp/internal/raw
            - github.com/gpudsp/gpudsp/internal/simd
            - github.com/gpudsp/gpudsp/internal/sweep
            - github.com/gpudsp/gpudsp/internal/tile
        compiler:
          files: ["${base-path}/internal/compiler/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/driver
            - github.com/gpudsp/gpudsp/internal/blobcache
            - github.com/gpudsp/gpudsp/internal/errs
        lower:
          files: ["${base-path}/internal/{emit,lower}/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/codelet
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/hostmem
            - github.com/gpudsp/gpudsp/internal/kir
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/op$
            - github.com/gpudsp/gpudsp/internal/sweep
        sweep:
          files: ["${base-path}/internal/sweep/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/codelet
            - github.com/gpudsp/gpudsp/internal/cpufft
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/hostmem
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/op$
            - github.com/gpudsp/gpudsp/internal/raw
        languages:
          files: ["${base-path}/internal/{codelet,kir,op}/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/kir
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/raw
        vectors:
          files: ["${base-path}/internal/{cpufft,simd}/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/codelet
            - github.com/gpudsp/gpudsp/internal/expr
            - github.com/gpudsp/gpudsp/internal/layout
            - github.com/gpudsp/gpudsp/internal/parallel
            - github.com/gpudsp/gpudsp/internal/raw
            - github.com/gpudsp/gpudsp/internal/simd
        no-device:
          files: ["${base-path}/internal/{blobcache,catalog,cgen,errs,expr,fftw,layout,parallel}/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/layout
        iq:
          files: ["${base-path}/iq/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/gpudsp/gpudsp/internal/errs
            - github.com/gpudsp/gpudsp/internal/newfile
            - github.com/gpudsp/gpudsp/internal/printable
            - github.com/gpudsp/gpudsp/iq/internal/
        driver:
          files: ["${base-path}/driver/**", "!$test"]
          list-mode: lax
          deny: *module
        seam:
          files: ["${base-path}/{cufft,dsp,fft,gnss,vec}/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/gpudsp/gpudsp/internal/device/
              desc: an operation is written once, for every kind of device
            - pkg: github.com/gpudsp/gpudsp/internal/emit
              desc: only a device prints kernels
        # Each of these stays out of the programs that do not ask for it.
        nvml:
          files: [$all, "!${base-path}/cuda/monitor/**"]
          list-mode: lax
          deny:
            - pkg: github.com/NVIDIA/go-nvml
              desc: only cuda/monitor uses NVML
        c-parser:
          files: [$all, "!${base-path}/internal/cgen/**"]
          list-mode: lax
          deny:
            - pkg: modernc.org/cc
              desc: only internal/cgen parses C
        cgen:
          files: [$all, "!${base-path}/tools/**", "!${base-path}/internal/cgen/**"]
          list-mode: lax
          deny:
            - pkg: github.com/gpudsp/gpudsp/internal/cgen
              desc: it brings in the C parser, so it is for tools
        plot:
          files: [$all, "!${base-path}/cmd/**", "!${base-path}/internal/plots/**", "!${base-path}/tools/**"]
          list-mode: lax
          deny:
            - pkg: gonum.org/v1/plot
              desc: only the command and tools plot
        devtest:
          files: [$all, "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/gpudsp/gpudsp/internal/devtest
              desc: it is for tests
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: receiver-naming
    staticcheck:
      dot-import-whitelist:
        - github.com/gpudsp/gpudsp/internal/compiler
        - github.com/gpudsp/gpudsp/internal/devtest
  exclusions:
    rules:
      - linters: [staticcheck] # Close is safe on the nil that comes with an error
        text: SA5001
      - linters: [errcheck]
        source: '^\s*defer .*(Close|RemoveAll)\('
      - linters: [errcheck]
        source: '^\s*fmt\.Fprint'
formatters:
  enable:
    - gofmt
    - goimports
