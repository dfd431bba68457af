/* Stacks and names, from the compilers and options that people use. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define RECORD "cork-record --no-experiments ./app 0.7 && cork-analyze trace.zst --csv out"
#define FIRST(column) table_text("out/targets.csv", column, "rank=1")

static const char *const builds[] = {"gcc",
                                     "gcc -O0",
                                     "gcc -gdwarf-4 -no-pie -fno-pie",
                                     "gcc -gsplit-dwarf",
                                     "gcc -gz -flto",
                                     "gcc -fuse-ld=gold",
                                     "clang"};

TEST_EACH(time_in_libc_belongs_to_the_calling_line, COUNT_OF(builds)) {
    sh_ok("set -- %s; compiler=$1; shift; $compiler -O2 -g -I$BUILD/include \"$@\" $SOURCES/library_call.c "
          "-o app && " RECORD,
          builds[_i]);
    assert_has(FIRST("source"), "snprintf");
    ck_assert_str_eq(FIRST("function"), "format_many");
    ck_assert_str_eq(sh_ok("cut -d: -f1 <<< '%s' | xargs realpath", FIRST("target")),
                     sh_ok("realpath $SOURCES/library_call.c"));
    assert_lacks(read_file("out/points.csv"), "cpu-work");
}

TEST(stacks_reach_main_through_libc_signal_frames_and_realigned_frames) {
    sh_ok("cork-record $PROGRAMS/deep_stack 2; zstd -dc trace.zst | $PYTHON $ROOT/tests/traces/read.py > "
          "stacks");
    double all = sh_number("wc -l < stacks");
    assert_between(sh_number("grep -c ';main;realigned;.*;on_signal;qsort.*;compare' stacks"), 0.7 * all,
                   all);
}

TEST(debug_information_may_be_in_a_separate_file) {
    sh_ok("$COMPILE $SOURCES/library_call.c -o app; objcopy --only-keep-debug app app.debug; objcopy -S "
          "--add-gnu-debuglink=app.debug app; " RECORD);
    assert_has(FIRST("source"), "snprintf");
}

TEST_EACH(cpp_names_are_demangled_and_system_headers_belong_to_their_caller, 2) {
    sh_ok("%s -O2 -g -I$BUILD/include $SOURCES/sorter.cc -o app && " RECORD, _i ? "clang++" : "g++");
    assert_has(FIRST("source"), "std::sort");
    ck_assert_str_eq(FIRST("function"), "shop::Sorter<int>::sort");
    assert_lacks(read_file("out/targets.csv"), "/usr/");
}

TEST(rust_names_are_demangled) {
    sh_ok("rustc -O -g $SOURCES/mixer.rs -o app && " RECORD);
    ck_assert_str_eq(FIRST("function"), "mixer::stir::mix");
}
