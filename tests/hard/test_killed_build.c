// A build that is killed leaves nothing broken, and the next one clears away what it did leave.
#include "base/jobs.h"
#include "hard/command.h"
#include "hard/faults.h"
#include "myriad/myriad.h"
#include "support/shape_files.h"
#include "support/shapes.h"
#include "support/test.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef bool build_function(myr_error *error);

static bool build_pack(myr_error *error)
{
    return myr_build_pack("ball.ply", "made/ball.myr", &(myr_load_desc){.build_memory_mib = 1}, error);
}

static bool fill_cache(myr_error *error)
{
    myr_scene *scene = myr_scene_open("ball.ply", &(myr_load_desc){.cache_dir = "made"}, error);
    myr_scene_destroy(scene);
    return scene != NULL;
}

// Kills it before that call to the disk, or after so many seconds if they are given. False if it finished first.
static bool kill_during(build_function *build, uint32_t call, double seconds)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        fault_arm(seconds > 0 ? FAULT_NONE : FAULT_KILL, call, ONCE);
        _exit(!build(&(myr_error){0}));
    }
    if (seconds > 0) {
        usleep((useconds_t)(seconds * 1e6));
        kill(child, SIGKILL);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

// Not the empty file by which builders of one cache entry take turns.
static size_t count_leftovers(const char *output)
{
    glob_t locks;
    size_t count = glob("made/.*.lock", 0, NULL, &locks) == 0 ? locks.gl_pathc : 0;
    globfree(&locks);
    assert_true(count <= 1);
    return count_files("made") - count - exists(output);
}

static void check_leftovers(const char *output, bool had_earlier)
{
    assert_true(exists(output) ? same_bytes(output, "expected") || (had_earlier && same_bytes(output, "earlier"))
                               : !had_earlier);
    assert_true(count_leftovers(output) <= 1);
}

static void put_earlier(const char *output, bool wanted)
{
    myr_error error;
    remove(output);
    // Not written under its own name, which would clear the leftovers away.
    if (wanted)
        assert_ok(myr_write_file("spare", "earlier", 7, &error) && rename("spare", output) == 0);
}

static void kill_everywhere(build_function *build)
{
    myr_error error;
    glob_t made;
    double start = clock_seconds();
    assert_ok(build(&error));
    double duration = clock_seconds() - start;
    assert_true(glob("made/*.myr", 0, NULL, &made) == 0 && made.gl_pathc == 1);
    const char *output = made.gl_pathv[0];
    assert_int_equal(rename(output, "expected"), 0);

    uint32_t seed = 3;
    for (int variant = 0; variant < 3; variant++) {
        bool has_earlier = variant > 0;
        refuse_nameless_files(variant == 2);
        for (int moment = 0; moment < 3; moment++) {
            put_earlier(output, has_earlier);
            kill_during(build, 0, duration * (0.01 + random_unit(&seed)));
            check_leftovers(output, has_earlier);
        }
        uint32_t call = 0;
        for (; put_earlier(output, has_earlier), kill_during(build, call, 0); call++) {
            check_leftovers(output, has_earlier);
            assert_true(has_earlier || count_leftovers(output) == 0);
        }
        assert_true(call >= 3 && same_bytes(output, "expected"));
        assert_int_equal(count_files("made"), 1);
    }
    refuse_nameless_files(false);
    remove(output);
    globfree(&made);
}

static void a_killed_build_breaks_no_pack(void **state)
{
    (void)state;
    kill_everywhere(build_pack);
}

static void a_killed_build_breaks_no_cache_entry(void **state)
{
    (void)state;
    kill_everywhere(fill_cache);
}

static void a_writer_leaves_the_file_of_a_living_one_alone(void **state)
{
    (void)state;
    myr_error error;
    output_file slow;
    refuse_nameless_files(true);
    assert_ok(output_open(&slow, "made/shared", &error) && output_write(&slow, "earlier", 7, &error));
    assert_ok(myr_write_file("made/shared", "quick", 5, &error) && output_commit(&slow, &error));
    refuse_nameless_files(false);
    assert_true(same_bytes("made/shared", "earlier") && count_files("made") == 1);
}

static int set_up(void **state)
{
    (void)state;
    write_shape("ball.ply", shape_sphere(22, 0.1F)); // just large enough for its indices to spill
    scratch_text("earlier", "earlier");
    return chdir(scratch_path(".")) || mkdir("made", 0777);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_build_breaks_no_pack),
        cmocka_unit_test(a_killed_build_breaks_no_cache_entry),
        cmocka_unit_test(a_writer_leaves_the_file_of_a_living_one_alone),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
