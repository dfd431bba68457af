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
                                     "gcc -fuse-ld=lld",
                                     "gcc -gdwarf-4 -gsplit-dwarf",
                                     "clang -gdwarf-4",
                                     "clang -flto -fuse-ld=lld",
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

TEST(debug_information_may_be_found_by_build_id) {
    sh_ok("$COMPILE $SOURCES/library_call.c -o app; id=$(readelf -n app | awk '/Build ID/ { print $3 }'); "
          "mkdir -p debug/.build-id/${id:0:2}; objcopy --only-keep-debug app "
          "debug/.build-id/${id:0:2}/${id:2}.debug; "
          "strip app; export CORK_DEBUG_PATH=$PWD/debug; " RECORD);
    assert_has(FIRST("source"), "snprintf");
}

TEST(two_files_with_one_name_and_different_dwarf_stay_apart) {
    sh_ok("mkdir a b; cp $SOURCES/{serial.c,spin.h} a; cp -r a/* b; $COMPILE -gdwarf-4 -Dmain=first -c "
          "a/serial.c -o a.o; "
          "$COMPILE -gdwarf-5 -Dmain=second -c b/serial.c -o b.o; "
          "echo 'int main(int n, char **v) { first(n, v); second(n, v); }' | gcc -w -x c - -x none a.o b.o "
          "-o app; " RECORD);
    assert_has(table_text("out/targets.csv", "target", "function=first source=MOST"), "/a/serial.c:");
    assert_has(table_text("out/targets.csv", "target", "function=second source=MOST"), "/b/serial.c:");
    assert_has(sh_ok("cork-analyze trace.zst"), ". b/serial.c:");
}

TEST(a_library_that_takes_an_unloaded_ones_address_has_its_own_lines) {
    sh_ok("for name in first second; do cp $SOURCES/serial.c $name.c; $COMPILE -I$SOURCES -shared -fPIC "
          "$name.c -o $name.so; done; "
          "cork-record --no-experiments $PROGRAMS/reloader ./first.so ./second.so && cork-analyze trace.zst "
          "--csv out");
    assert_between(table_number("out/targets.csv", "time_pct", "target=first.c source=MOST"), 5, 50);
    assert_between(table_number("out/targets.csv", "time_pct", "target=second.c source=MOST"), 5, 50);
}

TEST(a_program_that_is_deleted_or_rebuilt_during_the_run_keeps_its_lines) {
    sh_ok("cp $PROGRAMS/serial app; cork-record --no-experiments sh -c 'exec 3< app; rm app; /dev/fd/3 0.5; "
          "cp $PROGRAMS/barrier app; ./app 0.3; cp $PROGRAMS/library_call app; ./app 0.3' && cork-analyze "
          "trace.zst --csv out");
    assert_has(read_file("out/targets.csv"), "SPIN(MOST)");
    assert_has(read_file("out/targets.csv"), "SPIN(LONG)");
    assert_has(read_file("out/targets.csv"), "snprintf");
}

TEST(code_on_line_0_belongs_to_its_function_or_its_caller) {
    sh_ok("clang -O2 -g -I$BUILD/include -S $SOURCES/serial.c -o app.s; "
          "sed -Ei \"s/(\\.loc\\s+[0-9]+) $(grep -n 'SPIN(MOST' $SOURCES/serial.c | cut -d: -f1) /\\1 0 /\" "
          "app.s; "
          "clang app.s -o app; " RECORD);
    assert_lacks(read_file("out/targets.csv"), "SPIN(MOST");
    assert_lacks(read_file("out/targets.csv"), ".c:0,");
    assert_between(table_number("out/targets.csv", "time_pct", "target=func:main"), 40, 110);
}

TEST(paths_may_hold_spaces_and_bytes_that_are_not_utf8) {
    sh_ok("odd=$'a b\\xe9'; mkdir \"$odd\"; cp $SOURCES/{serial.c,spin.h} \"$odd\"; $COMPILE "
          "\"$odd/serial.c\" -o \"$odd/app\"; "
          "ln -s \"$odd/app\"; " RECORD);
    assert_has(FIRST("target"), "/a b\xef\xbf\xbd/serial.c:");
    assert_has(FIRST("source"), "MOST");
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
