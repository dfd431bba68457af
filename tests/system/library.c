/* The installed reader, as another project would use it. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define TRACE "$ROOT/tests/archive/format-1/trace.zst"

static void build_example(void) {
    sh_ok("set -e; MAKEFLAGS= make -s -C $ROOT install BUILD=$BUILD PREFIX=$PWD/first; mv first moved; "
          "export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig; example=moved/share/cork/examples/stacks.c; "
          "flags=\"-pedantic -Wall -Wextra -Werror $(pkg-config --cflags --libs cork-trace) "
          "-Wl,-rpath,$PWD/moved/lib\"; "
          "g++ -std=c++11 -x c++ $example $flags -o stacks; gcc -std=c99 %s $example $flags -o stacks",
          getenv("SANITIZED") ? "-fsanitize=address,undefined" : "");
}

TEST(the_example_finds_the_stacks_that_an_independent_reader_does) {
    build_example();
    const char *stacks = sh_ok("zstd -dc " TRACE " | $PYTHON -B $ROOT/tests/traces/read.py | grep .");
    assert_has(stacks, ";serve\n");
    ck_assert_str_eq(sh_ok("./stacks " TRACE " | sed -E 's/^[^;]*;//; s/ [0-9]+$//' | grep ."), stacks);
    assert_has(sh_ok("./stacks " TRACE), "\nserver;");
    ck_assert_str_eq(sh_ok("cat " TRACE " " TRACE " | gzip | ./stacks | cksum"),
                     sh_ok("(./stacks " TRACE "; ./stacks " TRACE ") | cksum"));

    assert_has(sh("./stacks missing").err, "cannot be opened: No such file");
    assert_has(sh("echo hello | ./stacks").err, "is not a Cork trace");
    struct outcome cut = sh("head -c 20000 " TRACE " | ./stacks");
    assert_has(cut.err, "is damaged");
    assert_has(cut.out, ";serve");
}

TEST(the_library_shows_only_what_its_header_declares) {
    ck_assert_str_eq(sh_ok("nm -D --defined-only $BUILD/lib/libcork-trace.so.1 | awk '{ print $3 }' | sort"),
                     sh_ok("grep -oE 'cork_[a-z_]+\\(' $BUILD/include/cork_trace.h | tr -d '(' | sort"));
}
