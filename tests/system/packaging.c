/* The ways in which Cork reaches a user: make install, the archive, the package, and what comes with them. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <unistd.h>

#define MAKE "MAKEFLAGS= make -s -C $ROOT BUILD=$BUILD "
#define VERSION_WORD "$(cork-record --version | cut -d' ' -f2)"

static const char *const commands[] = {"record", "analyze"};

/* `unpack` leaves an installed tree in ./tree, in a folder that any user can reach. */
static void works_for_an_ordinary_user_once_moved(const char *unpack) {
    const char *as_user = geteuid() ? "" : "setpriv --reuid 65534 --regid 65534 --clear-groups";
    const char *report =
        sh_ok("set -e; home=$(mktemp -d); trap 'rm -r $home' EXIT; chmod 777 $home; cd $home; %s; mv tree "
              "'moved here'; "
              "cp $SOURCES/{serial.c,spin.h} .; gcc -O2 -g -I'moved here/include' serial.c -o app; "
              "ln -s 'moved here/bin/cork-record'; %s ./cork-record ./app 0.7; %s 'moved "
              "here/bin/cork-analyze' trace.zst",
              unpack, as_user, as_user);
    assert_has(report, "SPIN(MOST);");
}

TEST(an_installed_tree_works) {
    works_for_an_ordinary_user_once_moved(
        MAKE "install DESTDIR=$home/stage PREFIX=/opt/cork; mv stage/opt/cork tree");
}

TEST(the_package_works_and_names_its_libraries) {
    sh_ok("umask 077; " MAKE "deb && cp $BUILD/cork_" VERSION_WORD "_*.deb cork.deb");
    assert_has(sh_ok("dpkg-deb --field cork.deb Depends"), "libdw1");
    works_for_an_ordinary_user_once_moved("dpkg-deb -x $BUILD/cork_" VERSION_WORD
                                          "_*.deb stage; mv stage/usr tree");
}

TEST(the_archive_builds_in_a_folder_with_spaces_and_packs_itself_again) {
    sh_ok(MAKE "dist");
    works_for_an_ordinary_user_once_moved(
        "name=cork-" VERSION_WORD "; mkdir 'my sources'; tar -C 'my sources' -xf $BUILD/$name.tar.gz; "
        "MAKEFLAGS= make -s -j2 -C \"my sources/$name\" CFLAGS=-O0 install dist PREFIX=$home/tree; "
        "diff <(tar -tf $BUILD/$name.tar.gz) <(tar -tf \"my sources/$name/build/$name.tar.gz\"); rm -r 'my "
        "sources'");
}

TEST(uninstalling_leaves_only_what_is_not_corks) {
    sh_ok("mkdir -p 'a prefix/bin' && touch 'a prefix/bin/other' && " MAKE
          "install PREFIX=\"$PWD/a prefix\"");
    assert_between(sh_number("find 'a prefix' ! -type d | wc -l"), 30, 200);
    sh_ok(MAKE "uninstall PREFIX=\"$PWD/a prefix\"");
    ck_assert_str_eq(sh_ok("find 'a prefix' ! -type d -o -name '*cork*'"), "a prefix/bin/other\n");
}

TEST(pkg_config_and_cmake_find_the_header_and_the_library) {
    sh_ok(MAKE "install PREFIX=$PWD/first && mv first moved");
    sh_ok("gcc $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags 'cork >= 0.1') $SOURCES/job.c -o "
          "job && ./job");
    sh_ok("printf '%%s\\n' 'cmake_minimum_required(VERSION 3.10)' 'project(user C)' 'find_package(Cork 0.1 "
          "REQUIRED)' "
          "\"add_executable(job $SOURCES/job.c)\" 'target_link_libraries(job Cork::cork)' "
          "'add_executable(stacks moved/share/cork/examples/stacks.c)' 'target_link_libraries(stacks "
          "Cork::trace)' "
          "> CMakeLists.txt; MAKEFLAGS=; cmake -B out -DCMAKE_PREFIX_PATH=$PWD/moved && cmake --build out");
    assert_has(sh_ok("cork-record out/job && cork-analyze trace.zst"), "10 visits");
    sh_ok("out/stacks trace.zst");
}

TEST(the_gem_and_the_crate_have_corks_version) {
    ck_assert_int_eq(count_of(sh_ok("grep -hF \"version = \\\"" VERSION_WORD
                                    "\\\"\" $ROOT/share/{ruby/*.gemspec,rust/Cargo.toml}"),
                              "\n"),
                     2);
}

TEST(the_crate_passes_every_mark) {
    sh_ok("rustc --edition 2021 --crate-type lib --crate-name cork $ROOT/share/rust/lib.rs && "
          "rustc --edition 2021 -g --extern cork=libcork.rlib $SOURCES/marks.rs && ./marks");
    sh_ok("cork-record --paused --heap ./marks && cork-analyze trace.zst --csv out");
    const char *points = read_file("out/points.csv"), *dump = sh_ok("cork-analyze --dump trace.zst");
    assert_has(points, "one,throughput,3,");
    assert_has(points, "five,throughput,15,");
    assert_has(points, "unnamed,latency,3,");
    assert_lacks(points, "before");
    assert_lacks(points, "after");
    assert_between(table_number("out/points.csv", "direct_mean_ms", "point=request metric=latency"), 0, 1000);
    assert_near(table_number("out/scopes.csv", "calls", "path=outer/inner"), 3, 0);
    assert_has(dump, "\"started\"");
    assert_has(dump, "\"last\"");
}

TEST_EACH(help_the_manual_and_the_man_page_list_the_same_options, COUNT_OF(commands)) {
    const char *name = commands[_i];
    const char *only_options = "grep -oE '^(-., )?--[a-z-]+( [A-Z][A-Z,=]*)?' | sort";
    const char *listed = sh_ok("cork-%s --help | sed 's/^ *//' | %s", name, only_options);
    assert_has(listed, "-h, --help\n");
    ck_assert_str_eq(listed, sh_ok("sed -n 's/^| `//p' $ROOT/docs/%s.md | %s", name, only_options));
    ck_assert_str_eq(listed, sh_ok("mandoc -T markdown $ROOT/share/man/cork-%s.1 | sed -n '/# OPTIONS/,/# "
                                   "ENV/p' | tr -d '*\\\\' | %s",
                                   name, only_options));
}

static const struct {
    const char *typed, *offered, *not_offered;
} completions[] = {
    {"cork-record --unt", "--until-confident", "--only"},
    {"cork-record -q --sampler ", "timer", "a.zst"},
    {"cork-record -o x --interval=2 -- cork-analy", "cork-analyze", "--only"},
    {"cork-record --repeat 2 cork-analyze --firef", "--firefox", "--only"},
    {"cork-analyze --csv ", "folder", "a.zst"},
    {"cork-analyze --dump ", "a.zst", "--html"},
};

TEST_EACH(options_values_and_commands_are_completed, 2) {
    sh_ok(MAKE "install PREFIX=$PWD/.tree && mkdir folder && touch a.zst");
    for (size_t i = 0; i < COUNT_OF(completions); i++) {
        const char *screen =
            sh_ok("$CONSUMERS/complete.sh %s $PWD/.tree '%s'", _i ? "zsh" : "bash", completions[i].typed);
        assert_has(screen, completions[i].offered);
        assert_lacks(screen, completions[i].not_offered);
    }
}
