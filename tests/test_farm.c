// Several processes on one film: the same frames, resuming, stopping, sharing a cache, and the Slurm script.
#include "myriad/render.h"
#include "pack/cache.h"
#include "support/program.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TURNING "render", "wedge.obj", "--size", "24x16", "--quality", "low", "--turntable", "20", "--fps", "10"
#define NORMALS "render", "wedge.obj", "--size", "24x16", "--show", "normal", "--samples", "1"
#define LIFE "life", "--count", "300", "--size", "24x16"
#define START(...) start_worker((const char *const[]){"myriad", __VA_ARGS__, NULL})

static int write_model(void **state)
{
    (void)state;
    scratch_text("wedge.obj", "v -1 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n");
    return chdir(scratch_path("."));
}

static bool are_same(const char *path, const char *other_path)
{
    myr_error error;
    bytes file, other;
    assert_ok(file_map(path, &file, &error) && file_map(other_path, &other, &error));
    bool same = file.size == other.size && memcmp(file.data, other.data, file.size) == 0;
    file_unmap(&file);
    file_unmap(&other);
    return same;
}

static size_t count_matches(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_ino;
}

// In a process group of its own, and deaf to no signal.
static pid_t start_worker(const char *const *arguments)
{
    posix_spawnattr_t attributes;
    sigset_t all;
    pid_t worker;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    assert_int_equal(posix_spawn(&worker, MYRIAD_PROGRAM, NULL, &attributes, (char *const *)arguments, environ), 0);
    posix_spawnattr_destroy(&attributes);
    return worker;
}

static int status_of(pid_t worker)
{
    int status;
    assert_int_equal(waitpid(worker, &status, 0), worker);
    return status;
}

static void let_it_work(pid_t worker)
{
    assert_int_equal(waitpid(worker, NULL, WNOHANG), 0);
    usleep(10000);
}

static void stop_worker(pid_t worker, int signal_number)
{
    assert_int_equal(kill(worker, signal_number), 0);
    int status = status_of(worker);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signal_number);
    assert_true(kill(-worker, 0) != 0 && errno == ESRCH); // nor is any child left
}

static void a_frame_is_the_same_alone_in_a_range_and_resumed(void **state)
{
    (void)state;
    RUN(0, TURNING, "--frames", "6-9", "-o", "all##.png");
    RUN(0, TURNING, "--frames", "9", "-o", "alone.png");
    assert_true(are_same("alone.png", "all09.png") && !are_same("all08.png", "all09.png"));
    assert_int_equal(rename("all08.png", "kept.png"), 0);
    scratch_text("all09.png", "");
    ino_t untouched = inode_of("all07.png");
    RUN(0, TURNING, "--frames", "6-9", "-o", "all##.png", "--skip-existing");
    assert_true(are_same("kept.png", "all08.png") && are_same("alone.png", "all09.png"));
    assert_true(inode_of("all07.png") == untouched);

    RUN(0, LIFE, "--frames", "0-12x3,4", "-o", "life##.png");
    RUN(0, LIFE, "--frames", "12", "-o", "last.png");
    assert_true(are_same("last.png", "life12.png") && !are_same("life09.png", "life12.png"));
}

static void with_nothing_missing_no_device_is_opened(void **state)
{
    (void)state;
    const char *const names[] = {"done0000.png", "done0001.png", "done.mp4"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        scratch_text(names[i], "not empty");
#define RESUME "--skip-existing", "--device", "none such"
    scratch_text("unread.obj", "f 1 2 3\n");
    RUN(0, "render", "unread.obj", "-o", "done####.png", "--frames", "0-1", RESUME);
    RUN(0, "render", "unread.obj", "-o", "done####.png", "--turntable", "1", "--fps", "2", RESUME);
    RUN(0, "render", "unread.obj", "-o", "done.mp4", RESUME);
    RUN(0, "render", "wedge.obj", "-o", "done####.png", RESUME);
    RUN(0, LIFE, "-o", "done####.png", "--frames", "0-1", RESUME);
    assert_contains(RUN(1, "render", "wedge.obj", "-o", "done####.png", "--frames", "0-2", RESUME).err, "none such");
}

static void a_stopped_sequence_leaves_whole_pictures(void **state)
{
    (void)state;
    myr_error error;
    assert_int_equal(mkdir("stopped", 0777), 0);
    pid_t worker = START(NORMALS, "--turntable", "1", "--frames", "0-9999999", "-o", "stopped/####.png");
    while (!exists("stopped/0005.png"))
        let_it_work(worker);
    stop_worker(worker, SIGTERM);
    glob_t found;
    assert_int_equal(glob("stopped/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        myr_image picture;
        assert_ok(myr_image_read(found.gl_pathv[i], &picture, &error));
        myr_image_free(&picture);
    }
    globfree(&found);
    assert_int_equal(count_matches("stopped/.part*"), 0);
}

static void a_stopped_video_leaves_no_file_and_no_encoder(void **state)
{
    (void)state;
    assert_int_equal(chmod(scratch_text("stuck.sh", "#!/bin/sh\n: > encoding\nexec sleep 600\n"), 0700), 0);
    setenv("MYRIAD_FFMPEG", "./stuck.sh", true);
    pid_t worker = START(LIFE, "-o", "stopped.mp4");
    unsetenv("MYRIAD_FFMPEG");
    while (!exists("encoding"))
        let_it_work(worker);
    stop_worker(worker, SIGINT);
    assert_false(exists("stopped.mp4"));
}

// As in `myriad ... 2>&1 | tee log`, whose reader dies of the same signal, or `| less`, which stops reading.
static void a_stop_needs_no_reader_of_the_log(void **state)
{
    (void)state;
    for (int has_reader = 0; has_reader < 2; has_reader++) {
        int ends[2], own_log = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
        assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
        dup2(ends[1], STDERR_FILENO);
        pid_t worker =
            START(LIFE, "--device", "cpu", "--frames", "0-9999999", "-o", has_reader ? "full##.png" : "gone##.png");
        dup2(own_log, STDERR_FILENO);
        while (!exists(has_reader ? "full00.png" : "gone00.png"))
            let_it_work(worker);
        static const char page[PIPE_BUF];
        while (poll(&(struct pollfd){ends[1], POLLOUT}, 1, 0) == 1)
            assert_int_equal(write(ends[1], page, sizeof page), sizeof page);
        if (!has_reader)
            close(ends[0]);
        stop_worker(worker, SIGINT);
        if (has_reader)
            close(ends[0]);
        close(ends[1]);
        close(own_log);
    }
}

static bool has_open(pid_t worker, const char *path)
{
    char pattern[64];
    glob_t found;
    struct stat status, wanted;
    bool has = false;
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", worker);
    if (glob(pattern, 0, NULL, &found) == 0 && stat(path, &wanted) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            has |= stat(found.gl_pathv[i], &status) == 0 && status.st_ino == wanted.st_ino &&
                   status.st_dev == wanted.st_dev;
    globfree(&found);
    return has;
}

static void workers_wait_for_one_build(void **state)
{
    (void)state;
    myr_error error;
    char entry[PATH_MAX], elsewhere[PATH_MAX];
    const myr_load_desc shared = {0}, own = {.cache_dir = "own"};
    assert_ok(cache_entry_path(entry, "wedge.obj", &shared, &error) &&
              cache_entry_path(elsewhere, "wedge.obj", &own, &error));
    unlink(entry);
    cache_lock lock;
    assert_true(!cache_open_or_lock(entry, "wedge.obj", NULL, &lock) && lock.is_held);
    const pid_t workers[] = {START(NORMALS, "-o", "first.png"), START(NORMALS, "-o", "second.png"),
                             START(NORMALS, "-o", "third.png")};
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        while (!has_open(workers[i], lock.path))
            let_it_work(workers[i]);
    stop_worker(workers[2], SIGTERM);
    assert_true(exists(lock.path));
    pack *built = pack_load("wedge.obj", &own, &error);
    assert_ok(built);
    bytes file;
    assert_ok(file_map(elsewhere, &file, &error) && myr_write_file(entry, file.data, file.size, &error));
    file_unmap(&file);
    pack_close(built);
    assert_ok(built = cache_open(entry, "wedge.obj")); // which keeps its inode from being used again
    ino_t made = inode_of(entry);
    int inherited = dup(lock.descriptor); // as by a child that the host forked during the build
    cache_unlock(&lock);
    assert_true(status_of(workers[0]) == 0 && status_of(workers[1]) == 0);
    close(inherited);
    assert_true(inode_of(entry) == made && are_same("first.png", "second.png") && !exists(lock.path));
    pack_close(built);
    unlink(entry);
}

static void a_stopped_build_leaves_the_cache_empty(void **state)
{
    (void)state;
    scratch_text("rock.json", "{\"version\": 1, \"models\": {\"m\": {\"generate\": \"rock\", \"triangles\": 3000000}},"
                              "\"instances\": [{\"model\": \"m\"}]}");
    const char *present = getenv("XDG_CACHE_HOME");
    char *usual = present ? strdup(present) : NULL;
    setenv("XDG_CACHE_HOME", scratch_path("fresh"), true);
    pid_t worker = START("render", "rock.json", "-o", "rock.png");
    setenv("XDG_CACHE_HOME", usual ? usual : "", true);
    free(usual);
    while (count_matches("fresh/myriad/.part*") == 0)
        let_it_work(worker);
    stop_worker(worker, SIGTERM);
    assert_int_equal(count_matches("fresh/myriad/.part*") + count_matches("fresh/myriad/*.myr"), 0);
}

static void eviction_spares_a_pack_that_is_being_read(void **state)
{
    (void)state;
    myr_error error;
    const myr_load_desc desc = {.cache_dir = "small"};
    pack *open = pack_load("wedge.obj", &desc, &error);
    assert_ok(open);
    cache_trim("small/another", 0);
    assert_int_equal(count_matches("small/*.myr"), 1);
    pack_close(open);
    cache_trim("small/another", 0);
    assert_int_equal(count_matches("small/*.myr"), 0);
}

static void set_number(const char *name, uint32_t value)
{
    char text[16];
    snprintf(text, sizeof text, "%u", value);
    setenv(name, text, true);
}

static const char script[] = MYRIAD_SOURCE_DIR "/examples/farm/slurm.sh";

// With printf for the program, and its format for the command, each argument comes back in brackets.
#define TASK(code, range, ...) run_program(code, (const char *const[]){script, range, "[%s]", __VA_ARGS__, NULL})

static void set_array(uint32_t lowest, uint32_t count)
{
    setenv("MYRIAD", "printf", true);
    unsetenv("CUDA_VISIBLE_DEVICES");
    set_number("SLURM_ARRAY_TASK_ID", lowest);
    set_number("SLURM_ARRAY_TASK_MIN", lowest);
    set_number("SLURM_ARRAY_TASK_MAX", lowest + count - 1);
    set_number("SLURM_ARRAY_TASK_COUNT", count);
}

static void an_array_covers_its_range_once_in_whole_blocks(void **state)
{
    (void)state;
    uint32_t seed = 3;
    for (int trial = 0; trial < 12; trial++) {
        uint32_t first = random_next(&seed) % 100, last = first + random_next(&seed) % (trial % 2 ? 40 : 900);
        uint32_t lowest = random_next(&seed) % 3, count = 1 + random_next(&seed) % 6, next = first;
        char range[32];
        snprintf(range, sizeof range, "%04u-%04u", first, last);
        set_array(lowest, count);
        for (uint32_t id = lowest; id < lowest + count; id++) {
            set_number("SLURM_ARRAY_TASK_ID", id);
            outcome task = TASK(0, range, "####");
            if (!task.out[0])
                continue;
            char *end;
            unsigned long from = strtoul(task.out + strlen("[--frames]["), &end, 10), to = strtoul(end + 1, NULL, 10);
            assert_true(from == next && to >= from && (from == first || from % MYR_SEQUENCE_BLOCK == 0));
            assert_true(to - from < (last - first) / count + 3 * MYR_SEQUENCE_BLOCK);
            next = (uint32_t)to + 1;
        }
        assert_int_equal(next, last + 1);
    }
}

static void the_script_passes_text_on_as_it_is_and_refuses_slips(void **state)
{
    (void)state;
    set_array(0, 1);
    assert_string_equal(TASK(0, "3-5", "my $(scene) *.json", "-o", "a b/`##`.png").out,
                        "[--frames][3-5][--skip-existing][my $(scene) *.json][-o][a b/`##`.png]");
    assert_contains(TASK(2, "1-x[$(: >evaluated)]", "####").err, "usage");
    assert_false(exists("evaluated"));
    assert_contains(TASK(2, "5-3", "####").err, "rise");
    assert_contains(TASK(2, "3-5", "-o", "film.mp4").err, "####");
    assert_contains(TASK(2, "3-5", "####", "--frames=4").err, "--frames");
    set_number("SLURM_ARRAY_TASK_MAX", 4);
    assert_contains(TASK(2, "3-5", "####").err, "gaps");
    unsetenv("SLURM_ARRAY_TASK_ID");
    assert_contains(TASK(2, "3-5", "####").err, "job array");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_the_same_alone_in_a_range_and_resumed),
        cmocka_unit_test(with_nothing_missing_no_device_is_opened),
        cmocka_unit_test(a_stopped_sequence_leaves_whole_pictures),
        cmocka_unit_test(a_stopped_video_leaves_no_file_and_no_encoder),
        cmocka_unit_test(a_stop_needs_no_reader_of_the_log),
        cmocka_unit_test(workers_wait_for_one_build),
        cmocka_unit_test(a_stopped_build_leaves_the_cache_empty),
        cmocka_unit_test(eviction_spares_a_pack_that_is_being_read),
        cmocka_unit_test(an_array_covers_its_range_once_in_whole_blocks),
        cmocka_unit_test(the_script_passes_text_on_as_it_is_and_refuses_slips),
    };
    return cmocka_run_group_tests(tests, write_model, NULL);
}
