#!/usr/bin/env bash
# Times gpudsp acquire against acquire_c.cu, on the signal from simulate.py.
#
#   bench/acquire.sh GPUDSP [SEED...]      seed 1 by default
#
# It needs nvcc, and python3 with NumPy. The first seed is timed, and all are checked.
# gpudsp runs on CUDA, unless $GPUDSP_TEST_DEVICE names another device.
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: acquire.sh GPUDSP [SEED...]" >&2; exit 2; }
here=$(dirname "$0")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
nvcc -O3 -arch=native "$here/acquire_c.cu" -lcufft -o "$folder/acquire_c"

python3 - "$here" "$folder" "$@" <<'PYTHON'
import json, os, re, statistics, subprocess, sys

here, folder, gpudsp, *seeds = sys.argv[1:]
recording, ROUNDS = folder + "/signal.cf32", 5
device = os.environ.get("GPUDSP_TEST_DEVICE", "cuda")


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def acquire(truth):
    """Returns the seconds and the C/N0 of what was found, all of which must be true."""
    result = json.loads(run(gpudsp, "acquire", recording, "--device", device, *"--rate 8M --if 0 --coherent 20ms --sums 14 --json".split()))
    assert len(result["satellites"]) == 32 and result["doppler_step_hz"] <= 12.5
    found = []
    for s in filter(lambda s: s["detected"], result["satellites"]):
        doppler, delay, cn0 = truth.get(s["prn"]) or sys.exit(f"absent, but found: {s}")
        if abs(s["doppler_hz"] - doppler) > 12.5 or abs((s["delay_samples"] - delay + 4000) % 8000 - 4000) > 2.5:
            sys.exit(f"got {s}, want {doppler} Hz and {delay % 8000} samples")
        found.append(cn0)
    return result["search_seconds"], found


for place, seed in enumerate(seeds or ["1"]):
    lines = re.findall(r"G(\d+) doppler +(\S+) Hz +delay +(\S+) samples +(\d+)", run("python3", here + "/simulate.py", recording, seed))
    truth = {int(prn): (float(doppler), float(delay), int(cn0)) for prn, doppler, delay, cn0 in lines}
    print(f"seed {seed}: found those of {acquire(truth)[1]} dB-Hz", flush=True)
    if place == 0:
        ours = statistics.median(acquire(truth)[0] for _ in range(ROUNDS))
        theirs = float(re.search(r"device work (\S+) s", run(folder + "/acquire_c", recording))[1])
        print(f"search_seconds {ours:.4f}, the median of {ROUNDS} processes; acquire_c {theirs:.3f} s; ratio {theirs / ours:.1f}", flush=True)
PYTHON
