// Replays fuzz/seeds and fuzz/findings through the fuzz targets.
#include "support/program.h"
#include "support/test.h"
#include "targets.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static bool replay(const char *path, myr_error *error)
{
    const fuzz_target *target = fuzz_targets;
    for (char folder[64]; target->name; target++) {
        snprintf(folder, sizeof folder, "/%s/", target->name);
        if (strstr(path + strlen(MYRIAD_SOURCE_DIR), folder))
            break;
    }
    bytes file;
    assert_non_null(target->name);
    assert_true(file_map(path, &file, error));
    bool accepted = fuzz_run(target, file, error);
    file_unmap(&file);
    return accepted;
}

static void every_target_has_seeds_and_accepts_them(void **state)
{
    (void)state;
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        char pattern[PATH_MAX];
        glob_t found;
        snprintf(pattern, sizeof pattern, MYRIAD_SOURCE_DIR "/fuzz/seeds/%s/*", target->name);
        assert_int_equal(glob(pattern, 0, NULL, &found), 0);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            myr_error error;
            if (!replay(found.gl_pathv[i], &error))
                fail_msg("%s: %s", found.gl_pathv[i], error.message);
        }
        globfree(&found);
    }
}

static void what_fuzzing_found_is_mended(void **state)
{
    (void)state;
    const struct {
        const char *name, *refusal; // NULL if it is accepted
    } findings[] = {
        {"life_link/last_bits.txt"},
        {"stl/infinite_edges.stl", "limit of 1e15"},
    };
    for (size_t i = 0; i < sizeof findings / sizeof *findings; i++) {
        char path[PATH_MAX];
        myr_error error;
        snprintf(path, sizeof path, MYRIAD_SOURCE_DIR "/fuzz/findings/%s", findings[i].name);
        assert_int_equal(replay(path, &error), !findings[i].refusal);
        assert_contains(findings[i].refusal ? error.message : "", findings[i].refusal ? findings[i].refusal : "");
    }
    glob_t found;
    assert_int_equal(glob(MYRIAD_SOURCE_DIR "/fuzz/findings/*/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, sizeof findings / sizeof *findings);
    globfree(&found);
}

int main(void)
{
    fuzz_enter(scratch_path(""));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_target_has_seeds_and_accepts_them),
        cmocka_unit_test(what_fuzzing_found_is_mended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
