"""How soon Cork finds the one line in forty that is worth the most."""
import csv
import statistics

from tools import HERE, Bench, Command

SOURCE = HERE.parent / "accuracy" / "needle.c"


def is_found(bench: Bench) -> bool:
    line = next(number for number, row in enumerate(SOURCE.read_text().splitlines(), 1) if "WORK(A," in row)
    bench.run(bench.analyze, "trace.zst", "--csv", "tables")
    with open(bench.folder / "tables" / "targets.csv", newline="", encoding="utf-8") as table:
        return next(csv.DictReader(table))["target"].endswith(f"needle.c:{line}")


def time_to_answer(bench: Bench) -> None:
    marked = bench.classic("needle")
    unmarked = bench.compile("unmarked", "-DCORK_DISABLE", SOURCE, SOURCE.parent / "knob.c")
    runs = 20
    commands: dict[str, Command] = {
        "in 10 s": [marked, 10],
        "in 5 s": [marked, 5],
        "in 5 s with no marks": [unmarked, 5],
        "with --until-confident": ["--until-confident", marked, 60],
        "over runs of 200 ms": ["--until-confident", "--repeat", 300, marked, 0.2]
    }
    for what, command in commands.items():
        seconds, found = [], 0
        for _ in range(runs):
            seconds.append(bench.time([bench.record, "-q", *command]))
            found += is_found(bench)
        bench.row(f"the needle ranks first {what}",
                  found,
                  f"of {runs}",
                  runs * 19 / 20,
                  f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f}",
                  at_least=True)
