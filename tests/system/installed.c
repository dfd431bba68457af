/* The installed files: the header, the agent and the tree as a whole. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <unistd.h>

static const char *const dialects[] = {
    "gcc -std=c99", "clang -std=c99", "gcc -std=c99 -DCORK_DISABLE", "g++ -std=c++11 -x c++ -Wold-style-cast",
    "clang++ -std=c++11 -x c++ -Wold-style-cast -Wzero-as-null-pointer-constant"};

TEST_EACH(the_header_is_clean_in_strict_builds_and_evaluates_arguments_once, COUNT_OF(dialects)) {
    sh_ok("%s -pedantic -Wall -Wextra -Wconversion -Werror -I$BUILD/include $SOURCES/every_mark.c -o app",
          dialects[_i]);
    sh_ok("./app && cork-record ./app");
    ck_assert_int_eq(count_of(sh_ok("cork-analyze --dump trace.zst"), "\"type\":\"visit\""),
                     strstr(dialects[_i], "DISABLE") ? 0 : 6);
}

TEST_EACH(the_agent_needs_only_libc_and_only_the_calls_on_its_list, 2) {
    const char *agent = must_format("$BUILD/lib/cork/%slibcork-agent.so", _i ? "heap/" : "");
    ck_assert_str_eq(
        sh_ok("readelf -d %s | awk '/NEEDED/ && !/libc\\.so|libdl\\.so|libpthread\\.so|ld-linux/'", agent),
        "");
    const char *imports =
        must_format("nm -Du %s | awk '$1 == \"U\" { sub(/@.*/, \"\", $2); print $2 }'", agent);
    assert_has(sh_ok("%s", imports), "dlsym");
    ck_assert_str_eq(sh("%s | grep -vxFf $ROOT/tests/agent-imports.txt", imports).out,
                     _i ? "dladdr\ndlopen\n" : "");
}

TEST(the_agent_is_inert_without_a_recorder) {
    assert_between(
        sh_number("LD_PRELOAD=$BUILD/lib/cork/libcork-agent.so CORK_SHM=/dev/null $PROGRAMS/requests 0.1"), 1,
        1e9);
}

TEST(an_installed_tree_works_after_it_is_moved_and_for_an_ordinary_user) {
    const char *as_user = geteuid() ? "" : "setpriv --reuid 65534 --regid 65534 --clear-groups";
    const char *report =
        sh_ok("set -e; home=$(mktemp -d); trap 'rm -r $home' EXIT; chmod 777 $home; cd $home; "
              "MAKEFLAGS= make -s -C $ROOT install BUILD=$BUILD DESTDIR=$home/stage PREFIX=/opt/cork; mv "
              "stage/opt/cork 'moved here'; "
              "cp $SOURCES/{serial.c,spin.h} .; gcc -O2 -g -I'moved here/include' serial.c -o app; ln -s "
              "'moved here/bin/cork-record'; "
              "%s ./cork-record ./app 0.7; %s 'moved here/bin/cork-analyze' trace.zst",
              as_user, as_user);
    assert_has(report, "SPIN(MOST);");
}

TEST_EACH(help_and_the_manual_list_the_same_options, 2) {
    const char *name = _i ? "record" : "analyze";
    const char *listed =
        sh_ok("cork-%s --help | grep -oE '^ +(-., )? *--[a-z-]+' | grep -oE -- '--[a-z-]+' | sort", name);
    assert_has(listed, "--version");
    ck_assert_str_eq(
        listed,
        sh_ok("grep -oE '^\\| `(-., )?--[a-z-]+' $ROOT/docs/%s.md | grep -oE -- '--[a-z-]+' | sort", name));
}
