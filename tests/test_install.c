/* Installs the build, moves the installed tree, and uses it as a newcomer would. */
#include <string.h>

#include "support/netlists.h"

#define LIBRARY "usr/" LIB_DIR "/libkeylens.so"
#define EXAMPLES "usr/share/doc/keylens/examples"

static int set_up(void **state)
{
    (void)state;
    return run_shell("cmake --install '%s' --prefix \"$PWD/first\" && mv first usr", BUILD_DIR)
        .code;
}

TEST(the_example_builds_through_pkg_config_as_c_and_as_cpp)
{
    static const char *const compilers[] = {"cc -std=c99 -Wextra -pedantic",
                                            "c++ -std=c++20 -x c++"};
    for (size_t i = 0; i < KL_COUNT(compilers); i++)
        assert_runs("%s -Wall -Werror " LINK_FLAGS " " EXAMPLES "/audit.c -o audit "
                    "$(PKG_CONFIG_PATH=usr/" LIB_DIR
                    "/pkgconfig pkg-config --cflags --libs keylens)",
                    compilers[i]);
    assert_contains(assert_runs("LD_LIBRARY_PATH=usr/" LIB_DIR " ./audit " EXAMPLES "/alu.v"),
                    "key bits: unsafe, since ");
}

TEST(the_example_builds_through_the_cmake_package)
{
    assert_runs("cmake -S " EXAMPLES " -B made -G Ninja -DCMAKE_PREFIX_PATH=\"$PWD/usr\" "
                "-DCMAKE_EXE_LINKER_FLAGS=" LINK_FLAGS " && cmake --build made");
    assert_contains(assert_runs("made/audit " EXAMPLES "/alu.v"), "key bits: unsafe, since ");
}

TEST(the_library_exports_what_the_header_declares_and_no_more)
{
    assert_string_equal(
        assert_runs("nm -D --defined-only " LIBRARY " | awk '$2 != \"A\" {print $3}' | "
                    "cut -d @ -f 1 | sort"),
        assert_runs(
            "grep -o 'keylens_[a-z_]*(' usr/include/keylens/keylens.h | tr -d '(' | sort -u"));
}

TEST(the_library_neither_prints_nor_exits)
{
    const run_result found = run_shell(
        "nm -uA '%s/libkeylens.a' | grep -wE 'printf|puts|putchar|perror|stdout|stderr|exit'",
        BUILD_DIR);
    assert_string_equal(found.out, "");
    assert_string_equal(found.err, "");
}

TEST(the_manual_page_is_well_formed_and_lists_every_option)
{
    const run_result page = run_shell(
        "zcat usr/share/man/man1/keylens.1.gz | groff -man -ww -Tascii -P-cbou -rLL=500n");
    assert_string_equal(page.err, "");
    char *options = assert_runs("for command in $(keylens --help | awk '/^  /{print $1}'); do "
                                "keylens $command --help; done | grep -o -e '--[a-z-]*' | sort -u");
    assert_contains(options, "--oracle-cmd\n");
    for (char *option; *(option = strsep(&options, "\n"));)
        assert_contains(page.out, option);
}

TEST(bash_completes_commands_options_and_choices)
{
    static const char *const cases[][2] = {
        {"aud", "audit"},
        {"audit x --oracle-", "--oracle-key --oracle-cmd"},
        {"lock x --scheme camo-", "camo-gate camo-unified camo-wire"},
        {"attack --attack = ti", "titan titan-greedy"},
        {"audit --match-ports =", "name position"},
        {"audit --oracle a", ""},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_string_equal(
            assert_runs("bash -c '. usr/share/bash-completion/completions/keylens; "
                        "COMP_WORDS=(keylens %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _keylens; "
                        "printf %%s \"${COMPREPLY[*]}\"'",
                        cases[i][0]),
            cases[i][1]);
}

TEST(the_program_and_its_links_run)
{
    assert_runs("usr/bin/keylens lock " EXAMPLES "/alu.v --scheme xor --bits 8 -o locked.bench");
    assert_contains(assert_runs("usr/libexec/keylens/sld locked.bench " EXAMPLES "/alu.v"), "key=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_builds_through_pkg_config_as_c_and_as_cpp),
        cmocka_unit_test(the_example_builds_through_the_cmake_package),
        cmocka_unit_test(the_library_exports_what_the_header_declares_and_no_more),
        cmocka_unit_test(the_library_neither_prints_nor_exits),
        cmocka_unit_test(the_manual_page_is_well_formed_and_lists_every_option),
        cmocka_unit_test(bash_completes_commands_options_and_choices),
        cmocka_unit_test(the_program_and_its_links_run),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
