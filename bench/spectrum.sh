#!/usr/bin/env bash
# Times gpudsp spectrum against cat, on files that are in the page cache.
#
#   bench/spectrum.sh GPUDSP [GIGABYTES...]      1 and 10 by default
#
# It needs python3, and room for the largest file both in $TMPDIR and in memory.
# $GPUDSP_DEVICE chooses the device, which is cuda by default.
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: spectrum.sh GPUDSP [GIGABYTES...]" >&2; exit 2; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export GPUDSP_DEVICE=${GPUDSP_DEVICE:-cuda}

python3 - "$folder" "$@" <<'PYTHON'
import array, json, math, os, random, statistics, sys, time

folder, gpudsp, *sizes = sys.argv[1:]
RATE, TONE, ROUNDS = 4_096_000, 400_000, 5


def pattern(kind):
    """Noise and a tone, which has a whole number of cycles so that it can be repeated."""
    rng = random.Random(1)
    values = (0.2 * part(2 * math.pi * TONE * i / RATE) + rng.uniform(-0.5, 0.5)
              for i in range(1 << 18) for part in (math.cos, math.sin))
    if kind == "ci8":
        return array.array("b", (round(128 * v) for v in values)).tobytes()
    return array.array("f", values).tobytes()


def make(path, data, size):
    with open(path, "wb") as f:
        for done in range(0, size, len(data)):
            f.write(data[:size - done])
        f.flush()
        os.fsync(f.fileno())  # or writing back would compete with the first rounds


def timed(command, output):
    """Returns the seconds and the peak resident MiB of a command."""
    with open(output, "wb") as out:
        start = time.perf_counter()
        pid = os.posix_spawnp(command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, out.fileno(), 1)])
        _, status, usage = os.wait4(pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def spectrum(path, samples):
    output = os.path.join(folder, "result.json")
    cost = timed([gpudsp, "spectrum", path, "--rate", str(RATE), "--json"], output)
    with open(output) as f:
        result = json.load(f)
    level, want = max(result["power_db"]), 20 * math.log10(0.2)
    if result["peak_hz"] != TONE or result["samples"] != samples or abs(level - want) > 0.1:
        sys.exit(f"wrong result: {level} dB at {result['peak_hz']} Hz in {result['samples']} samples")
    return cost


print(f"Medians of {ROUNDS} rounds. The ratio is spectrum's speed over cat's, with start-up; a 1 MB file shows that.")
print("type     GB   cat s  cat GB/s  spectrum s  spectrum GB/s  ratio  peak MiB")
for kind, sample_bytes in (("ci8", 2), ("cf32", 8)):
    data, path = pattern(kind), os.path.join(folder, "tone." + kind)
    for gigabytes in [0.001, *map(float, sizes or [1, 10])]:
        samples = round(gigabytes * 1e9 / sample_bytes)
        make(path, data, samples * sample_bytes)
        # The first round fills the page cache and the kernel cache.
        rounds = [(timed(["cat", path], os.devnull)[0], *spectrum(path, samples)) for _ in range(1 + ROUNDS)][1:]
        os.remove(path)
        cat, ours, memory = zip(*rounds)
        cat, ours = statistics.median(cat), statistics.median(ours)
        print(f"{kind:4} {gigabytes:6g} {cat:7.3f} {gigabytes / cat:9.2f} {ours:11.3f} {gigabytes / ours:14.2f}"
              f" {cat / ours:6.2f} {max(memory):9.0f}", flush=True)
PYTHON
