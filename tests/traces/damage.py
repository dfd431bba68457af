"""Damage a trace, and hold what cork-analyze then says against what it says of the whole one.

  damage.py TRACE SEED    cuts and flips at random places
  damage.py TRACE         takes each frame in turn out of a trace that is not compressed
"""
import csv
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

TRIES = 40


class Analysis(NamedTuple):
    status: int
    report: str
    warnings: str
    slices: set[tuple[str, ...]]  # of the experiments that are used
    latency_slices: int
    shares: dict[str, float]


def table(name: str) -> list[dict[str, str]]:
    with open(f"out/{name}.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def analyse(trace: bytes) -> Analysis:
    done = subprocess.run(["cork-analyze", "-", "--csv", "out"], input=trace, capture_output=True, timeout=60)
    assert done.returncode in (0, 1), done.stderr
    if done.returncode:
        return Analysis(1, "", done.stderr.decode(), set(), 0, {})
    used = [row for row in table("experiments") if row["complete"] == "1"]
    return Analysis(0, done.stdout.decode(), done.stderr.decode(),
                    {tuple(cell for name, cell in row.items() if name != "experiment")
                     for row in used}, sum(row["mean_latency_ms"] != "" for row in used),
                    {row["target"]: float(row["time_pct"] or "nan")
                     for row in table("targets")})


def check_honest(whole: Analysis, damaged: Analysis, what: str) -> None:
    assert damaged.warnings or damaged.report == whole.report, f"{what}: a changed report, in silence"
    assert damaged.slices <= whole.slices, f"{what}: wrong slices {sorted(damaged.slices - whole.slices)[:2]}"


def check_little_lost(whole: Analysis, damaged: Analysis, what: str) -> None:
    assert len(damaged.slices) >= len(whole.slices) / 3, f"{what}: too much is lost"
    assert damaged.latency_slices >= whole.latency_slices / 3, f"{what}: latency is lost"
    hottest = max((target for target in whole.shares if ".c:" in target), key=whole.shares.__getitem__)
    assert 0.5 < damaged.shares[hottest] / whole.shares[
        hottest] < 2, f"{what}: the share of {hottest} is wrong"


def cut_and_flip(trace: bytes, whole: Analysis, seed: int) -> None:
    chance = random.Random(seed)
    for _ in range(TRIES):
        at = int(len(trace) * chance.random()**3)  # mostly early, where the definitions are
        cut = analyse(trace[:at])
        check_honest(whole, cut, f"cut at {at}")
        assert cut.warnings

        flipped = analyse(trace[:at] + bytes([trace[at] ^ 1 << chance.randrange(8)]) + trace[at + 1:])
        check_honest(whole, flipped, f"flip at {at}")
        if not trace.startswith(b"\x1f\x8b"):  # gzip cannot go on after damage
            check_little_lost(whole, flipped, f"flip at {at}")


def drop_frames(trace: bytes, whole: Analysis) -> None:
    starts = [found.start() for found in re.finditer(b".\xa4type\xa5frame", trace)]
    assert len(starts) > 5
    for start, end in zip(starts, [*starts[1:], len(trace)]):
        damaged = analyse(trace[:start] + trace[end:])
        check_honest(whole, damaged, f"no frame at {start}")
        check_little_lost(whole, damaged, f"no frame at {start}")
        assert damaged.warnings and "SPIN(" in damaged.report and "lost their names" not in damaged.report


def main() -> None:
    trace = Path(sys.argv[1]).read_bytes()
    whole = analyse(trace)
    assert whole.latency_slices and not whole.warnings
    if sys.argv[2:]:
        cut_and_flip(trace, whole, int(sys.argv[2]))
    else:
        drop_frames(trace, whole)


if __name__ == "__main__":
    main()
