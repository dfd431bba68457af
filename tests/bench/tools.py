"""Building, running and timing, for the benchmarks."""
import json
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Command = Sequence[object]


class Bench:

    def __init__(self, build: Path, rounds: int, seconds: int, rivals: list[str]):
        self.folder, self.include = build / "bench", build / "include"
        self.record, self.analyze = build / "bin" / "cork-record", build / "bin" / "cork-analyze"
        self.rounds, self.seconds, self.rivals = rounds, seconds, rivals
        self.misses = 0
        self.folder.mkdir(exist_ok=True)

    def run(self, *command: object) -> str:
        return subprocess.run([str(word) for word in command],
                              cwd=self.folder,
                              capture_output=True,
                              text=True,
                              timeout=600 + 2 * self.seconds,
                              check=True).stdout

    def compile(self, name: str, *arguments: object) -> Path:
        """With the only kind of debug information that Debian's Coz reads."""
        self.run("gcc", "-O2", "-gdwarf-4", "-gno-variable-location-views", "-D_GNU_SOURCE",
                 f"-I{self.include}", f"-I{HERE.parent / 'accuracy'}", *arguments, "-pthread", "-lm", "-o",
                 name)
        return self.folder / name

    def classic(self, name: str) -> Path:
        accuracy = HERE.parent / "accuracy"
        return self.compile(name, next(accuracy.glob(f"*/{name}.c"), accuracy / f"{name}.c"),
                            accuracy / "knob.c")

    def time(self, command: Command) -> float:
        start = time.perf_counter()
        self.run(*command)
        return time.perf_counter() - start

    def ratios(self, commands: Sequence[Command], base: Command, rounds: int = 0) -> list[float]:
        """Medians, over rounds that each time them all, taking turns to go first."""
        every, rows = [base, *commands], []
        for turn in range(rounds or self.rounds):
            order = [(turn + step) % len(every) for step in range(len(every))]
            rows.append({index: self.time(every[index]) for index in order})
        return [statistics.median(row[index] / row[0] for row in rows) for index in range(1, len(every))]

    def ratio(self, command: Command, base: Command, rounds: int = 0) -> float:
        return self.ratios([command], base, rounds)[0]

    def peak_megabytes(self, *command: object) -> float:
        self.run("time", "-o", "peak", "-f", "%M", *command)
        return int((self.folder / "peak").read_text()) * 1024 / 1e6

    def records(self, trace: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run(self.analyze, "--dump", trace).splitlines()]

    def row(self,
            what: str,
            value: float,
            unit: str,
            aim: float,
            beside: str = "",
            at_least: bool = False) -> None:
        met = value >= aim if at_least else value <= aim
        self.misses += not met
        print(f"{what:52}{value:9.3f} {unit:6}{'meets' if met else 'MISSES':7}{aim:<7g}{beside}", flush=True)
