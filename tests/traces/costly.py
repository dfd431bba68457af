"""Write two traces, one on each side of the limits.

stacks.zst is like a real recording of the heap: a million stacks, of a few bytes each.
records.zst is tiny, and takes just too much work.
"""
import random
import subprocess

from hostile import BATCH, frame, record

FRAMES, LINES = 70, 1000


def write(path: str, bodies: list[bytes]) -> None:
    sealed = b"".join(
        frame(body, n, base_time=n * BATCH, watermark=n * BATCH) for n, body in enumerate(bodies))
    subprocess.run(["zstd", "-qo", path], input=sealed, check=True)


def allocating_stacks(first: int) -> bytes:
    ids = list(range(first, first + BATCH))
    stacks = b"".join(record("stack", id=n, caller=n // 8, location=random.randint(1, LINES)) for n in ids)
    return stacks + record("allocation", time=[1] * BATCH, stack=ids, size=1, bytes=1)


random.seed(1)
lines = b"".join(record("location", id=n, line=n) for n in range(1, LINES + 1))
write("stacks.zst", [record("settings", heap_interval=1) + lines] +
      [allocating_stacks(1 + n * BATCH) for n in range(FRAMES)])
write("records.zst", [record("x") * 500000] * 10)
