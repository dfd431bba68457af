"""The programs that are studied: how each is built and run, where its slow lines go, and what is improved."""
from dataclasses import dataclass


@dataclass(frozen=True)
class SlowLine:
    file: str
    function: str  # the start of the line that defines it
    length: int
    macro: str = "SLOW_WORK"


@dataclass(frozen=True)
class Subject:
    """Commands are for the shell, in the unpacked source. $HERE is this folder.

    $COPY tells apart runs that are timed by turns, and $IMPROVED is set for the one with the improvement."""
    package: str
    configure: str
    build: str
    run: str
    on_path: SlowLine
    off_path: SlowLine
    improved_target: str
    options: tuple[str, ...] = ()  # for predictions


XZ_CONFIGURE = "./configure -q --disable-nls --disable-doc --disable-shared --disable-scripts"
HUGE_PAGES = "GLIBC_TUNABLES=${IMPROVED:+glibc.malloc.hugetlb=1} "
XZ_SYMBOL = ("src/liblzma/lzma/lzma_encoder.c", "encode_symbol(")

SUBJECTS = {
    "sqlite": Subject(
        "sqlite3", "./configure -q --disable-amalgamation --disable-shared --disable-tcl",
        "make -s -j2 libsqlite3.la && "
        "gcc -O2 -g -I. $HERE/sqlite_load.c .libs/libsqlite3.a -lm -pthread -o load",
        "./load 250 ${IMPROVED:+prepared}",
        SlowLine("src/btree.c", "int sqlite3BtreeInsert(", 1500),
        SlowLine("src/func.c", "static void sumStep(", 700),
        "func:sqlite3LockAndPrepare"),
    "xz": Subject(
        "xz-utils", XZ_CONFIGURE + " && cat /usr/include/linux/*.h /usr/include/*.h | head -c 8M > text",
        "make -s -j2",
        HUGE_PAGES + "src/xz/xz -T2 --block-size=2MiB -c text",
        SlowLine(*XZ_SYMBOL, 1000),
        SlowLine("src/xz/file_io.c", "io_read(", 100, "SLOW_SLEEP"),
        "func:lzma_mf_bt4_find"),
    "redis": Subject(
        "redis", "true", "make -s -j2 -C src MALLOC=libc redis-server redis-benchmark",
        HUGE_PAGES + "$HERE/redis_load.sh src $((17379 + COPY)) 1500000",
        SlowLine("src/t_string.c", "void setCommand(", 600),
        SlowLine("src/redis-benchmark.c", "static void clientDone(", 12000),
        "func:lookupKey"),
    "check": Subject(
        "xz-utils", XZ_CONFIGURE,
        "make -s -j2 check TESTS= && for n in 1 2 3; do rm -rf tests$n; cp -a tests tests$n; done",
        "cd tests$COPY && rm -f compress_generated_text && "
        "LANG=C.UTF-8 LC_ALL=${IMPROVED:+C} make -s -j2 check -o Makefile",
        SlowLine(*XZ_SYMBOL, 100),
        SlowLine("tests/create_compress_files.c", "write_text(", 130_000_000),
        "func:setlocale", ("--whole-runs", )),
}
