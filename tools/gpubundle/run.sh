#!/usr/bin/env bash
# Runs the GPU tests and benchmarks that gpubundle put beside this script.
#
#   run.sh [test] [sanitize] [bench]      all three by default
#
# test and sanitize stop after $SECONDS_AT_MOST, if that is set, and the next run goes on from there.
# sanitize needs compute-sanitizer, and bench needs nvcc and python3 with NumPy. With CuPy it also times that.
# For OpenCL or Vulkan, set $GPUDSP_TEST_DEVICE. bench then times VkFFT too, if bench/opencl_c has been built.
set -uo pipefail
shopt -s extglob nullglob
cd "$(dirname "$0")" || exit
[ -d recordings ] && export GPUDSP_RECORDINGS=$PWD/recordings
[ -d formats ] && export GPUDSP_FORMATS=$PWD/formats
export GPUDSP_CACHE=$PWD/kernels # the sanitizer is slow to compile, so it reuses those of the tests
device=${GPUDSP_TEST_DEVICE:-cuda}
failed=()

step() {
  echo "== $*"
  "$@" || failed+=("$*")
}

gputest() {
  local limit=()
  [ -z "${SECONDS_AT_MOST:-}" ] || limit=(-for "$((SECONDS_AT_MOST > SECONDS ? SECONDS_AT_MOST - SECONDS : 1))s")
  step ./gputest "${limit[@]}" "$@"
}

[ $# -gt 0 ] || set -- test sanitize bench
for mode; do
  case $mode in
  test)
    suites=(*.test)
    gputest "${suites[@]/%gnss.test/gnss.test -whole-sky -trials 20}"
    ;;
  sanitize)
    # Some tests make a driver call fail on purpose, so those are not reported.
    sanitizer='compute-sanitizer --report-api-errors no --require-cuda-init no --error-exitcode 1'
    suites=(*.test)
    gputest -under "$sanitizer --tool memcheck" "${suites[@]/%/ -test.short}"
    # racecheck is about shared memory, so it takes the packages that have kernels. It is too
    # slow for the statistical tests, whose kernels the others run too.
    suites=(@(cuda|cufft|dsp|gnss|internal-compact|internal-jamming|vec|vec-fuse|examples-*).test)
    if ((${#suites[@]} > 0)); then
      gputest -under "$sanitizer --tool racecheck --racecheck-num-workers 4" -skip 'NoiseAtAnyLevel|FalseAlarmRate|RandomSearches' "${suites[@]/%/ -test.short}"
    fi
    ;;
  bench)
    nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
    if [[ $device != cuda* ]]; then
      if [ -x bench/opencl_c ]; then step bench/opencl_c; fi
      step ./gpudsp bench --suite --device "$device"
      step bench/acquire.sh ./gpudsp
      continue
    fi
    for source in bench/{cufft,launch,callback}_c.cu; do
      step nvcc -O3 -arch=native "$source" -lcufft -lcuda -lnvrtc -o "${source%.cu}"
      step "${source%.cu}"
    done
    for binary in *.test; do
      rounds=3x # each benchmark times its own rounds, but for gorgonia's
      [ "$binary" != gorgonia.test ] || rounds=1s
      step env CUDA_CACHE_DISABLE=1 "./$binary" -test.run '^$' -test.bench . -test.benchtime "$rounds"
    done
    if python3 -c 'import cupy' 2>/dev/null; then step python3 bench/cupy_streams.py; fi
    step ./gpudsp bench --suite
    step bench/acquire.sh ./gpudsp
    step bench/spectrum.sh ./gpudsp
    ;;
  *)
    echo "usage: run.sh [test] [sanitize] [bench]" >&2
    exit 2
    ;;
  esac
done
[ ${#failed[@]} -eq 0 ] || { printf 'FAILED: %s\n' "${failed[@]}"; exit 1; }
echo "all passed"
