"""Write small seeds for the fuzzer into a folder, from a decompressed trace on standard input."""
import gzip
import subprocess
import sys
from pathlib import Path
from typing import Any

import msgpack

EVENTS = {"sample", "visit", "delay", "wait"}


def thinned(record: dict[str, Any], every: int) -> dict[str, Any]:
    """Keeps one event in `every`, at its true time."""
    if record["type"] not in EVENTS:
        return record
    return {
        name: cells if not isinstance(cells, list) else
        [sum(cells[max(at - every, -1) + 1:at + 1])
         for at in range(0, len(cells), every)] if name in ("time", "credit") else cells[::every]
        for name, cells in record.items()
    }


def main() -> None:
    folder, data = Path(sys.argv[1]), sys.stdin.buffer.read()
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    records = list(unpacker)
    for kinds in ({"sample", "wait"}, {"visit"}, {"delay"}):
        wanted = {
            "frame", "point", "target", "run", "experiment", "slice", "experiment_end", "run_end", "end"
        }
        wanted |= {"file", "function", "location", "stack"
                   } if "sample" in kinds else {"header", "settings", "clock"}
        kept = [thinned(record, 31) for record in records if record["type"] in wanted | kinds]
        for count in (20, 60, 120):
            (folder / f"{min(kinds)}-{count}").write_bytes(b"".join(map(msgpack.packb, kept[:count])))
    (folder / "each").write_bytes(b"".join(
        {record["type"]: msgpack.packb(thinned(record, 99))
         for record in records}.values()))
    (folder / "plain").write_bytes(b"\0" + data[:3000])
    (folder / "gzip").write_bytes(gzip.compress(data[:3000]))
    (folder / "zstd").write_bytes(subprocess.run(["zstd"], input=data[:3000], capture_output=True).stdout)


if __name__ == "__main__":
    main()
