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
    return {name: cells if not isinstance(cells, list)
            else [sum(cells[max(at - every, -1) + 1:at + 1]) for at in range(0, len(cells), every)]
            if name in ("time", "credit") else cells[::every] for name, cells in record.items()}


def main() -> None:
    folder, data = Path(sys.argv[1]), sys.stdin.buffer.read()
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    records = list(unpacker)
    for every in (23, 201):
        for count in (40, 200, 500):
            (folder / f"records-{every}-{count}").write_bytes(
                b"".join(msgpack.packb(thinned(record, every)) for record in records[:count]))
    (folder / "plain").write_bytes(b"\0" + data[:3000])
    (folder / "gzip").write_bytes(gzip.compress(data[:3000]))
    (folder / "zstd").write_bytes(subprocess.run(["zstd"], input=data[:3000], capture_output=True).stdout)


if __name__ == "__main__":
    main()
