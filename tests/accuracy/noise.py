"""Noisy neighbours: one on each CPU, taking bursts of it. How much they take drifts from 0 to 40%."""
import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

MEAN_BURST_S = 0.004
MEAN_SPELL_S = 0.4
MOST_SHARE = 0.4


def disturb(cpu: int, parent: int) -> None:
    os.sched_setaffinity(0, {cpu})
    while os.getppid() == parent:
        share = random.uniform(0.01, MOST_SHARE)
        spell_end = time.monotonic() + random.expovariate(1 / MEAN_SPELL_S)
        while time.monotonic() < spell_end:
            burst_end = time.monotonic() + random.expovariate(1 / MEAN_BURST_S)
            while time.monotonic() < burst_end:
                pass
            time.sleep(random.expovariate(share / (1 - share) / MEAN_BURST_S))


@contextmanager
def neighbours() -> Iterator[None]:
    processes = [
        multiprocessing.Process(target=disturb, args=(cpu, os.getpid())) for cpu in os.sched_getaffinity(0)
    ]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()
