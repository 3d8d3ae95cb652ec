// On a full disk a command exits with 1, names the file and the cause, keeps what was there and leaves nothing partial.
// The folder "disk" is a small tmpfs where one may be mounted. Otherwise, and for builds as well, writes are failed.
#include "hard/command.h"
#include "hard/faults.h"
#include "support/device.h"
#include "support/shape_files.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { PLENTY = 64 << 20, PAGE = 4096 };

#define RENDER(...)                                                                                                    \
    COMMAND("render", "ball.ply", "--device", test_device_name(), "--show", "normal", "--samples", "1", __VA_ARGS__)
#define LIFE(...) COMMAND("life", "--count", "300", "--steps", "1", "--device", test_device_name(), __VA_ARGS__)

typedef struct disk {
    bool is_mounted;
} disk;

static bool write_setting(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool written = file >= 0 && write(file, text, strlen(text)) > 0;
    if (file >= 0)
        close(file);
    return written;
}

// In a namespace of this process's own, which ends with it.
static bool mount_disk(void)
{
    char user[32], group[32];
    snprintf(user, sizeof user, "0 %u 1", getuid());
    snprintf(group, sizeof group, "0 %u 1", getgid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group) &&
           mount("none", "disk", "tmpfs", 0, "size=64m") == 0;
}

static void leave_room(size_t room, unsigned long flags)
{
    struct statvfs status;
    char options[32];
    assert_int_equal(statvfs("disk", &status), 0);
    // A size of 0 would be no limit.
    snprintf(options, sizeof options, "size=%zu", MAX((status.f_blocks - status.f_bfree) * status.f_frsize + room, 1));
    assert_int_equal(mount(NULL, "disk", NULL, MS_REMOUNT | flags, options), 0);
}

// The disk fills up later for each `level`: after that many times `step` bytes, or with no step that many calls.
static outcome run_with_little_room(const char *const *arguments, uint32_t level, size_t step)
{
    if (step)
        leave_room(level * step, 0);
    else
        fault_arm(FAULT_FULL_DISK, level, FROM_THEN_ON);
    outcome result = run_command(arguments);
    fault_disarm();
    if (step)
        leave_room(PLENTY, 0);
    return result;
}

static const char *expected_path(const char *output)
{
    return scratch_path(output + strlen("disk/"));
}

// Gives the command more and more room until it succeeds.
static void fill_at_every_level(const char *const *arguments, size_t step, bool is_reproducible)
{
    myr_error error;
    glob_t outputs;
    assert_int_equal(run_command(arguments).exit_code, 0);
    assert_int_equal(glob("disk/*", 0, NULL, &outputs), 0);
    for (char **output = outputs.gl_pathv; *output; output++) {
        bytes file;
        assert_ok(file_map(*output, &file, &error) &&
                  myr_write_file(expected_path(*output), file.data, file.size, &error));
        file_unmap(&file);
    }
    uint32_t level = 0;
    for (int exit_code = 1; exit_code != 0; level++) {
        for (char **output = outputs.gl_pathv; *output; output++)
            assert_ok(myr_write_file(*output, "earlier", 7, &error));
        outcome result = run_with_little_room(arguments, level, step);
        size_t kept = 0;
        for (char **output = outputs.gl_pathv; *output; output++) {
            bool is_earlier = same_bytes(*output, "earlier");
            assert_true(is_earlier || !is_reproducible || same_bytes(*output, expected_path(*output)));
            kept += is_earlier;
        }
        assert_int_equal(count_files("disk"), outputs.gl_pathc);
        assert_int_equal(exit_code = result.exit_code, kept > 0);
        assert_contains(result.err, kept ? "disk/" : "");
        assert_contains(result.err, kept ? "No space left on device" : "");
        assert_true(level < 100);
    }
    assert_true(level > 1);
    for (char **output = outputs.gl_pathv; *output; output++)
        remove(*output);
    globfree(&outputs);
}

static size_t step_on(const disk *small, size_t step)
{
    return small->is_mounted ? step : 0;
}

static void a_build_fails_cleanly(void **state)
{
    const char *const *in_core = COMMAND("build", "ball.ply", "-o", "disk/ball.myr");
    const char *const *out_of_core = COMMAND("build", "ball.ply", "-o", "disk/ball.myr", "--build-memory", "1");
    fill_at_every_level(in_core, step_on(*state, 2 * PAGE), true);
    fill_at_every_level(out_of_core, step_on(*state, 5 * PAGE), true);
    refuse_nameless_files(true);
    fill_at_every_level(out_of_core, 0, true);
    refuse_nameless_files(false);
}

static void pictures_fail_cleanly(void **state)
{
    fill_at_every_level(RENDER("--size", "48x32", "--frames", "0-2", "-o", "disk/####.png"), step_on(*state, 2 * PAGE),
                        true);
    fill_at_every_level(RENDER("--size", "96x64", "-o", "disk/ball.exr"), step_on(*state, 2 * PAGE), true);
    fill_at_every_level(RENDER("--size", "48x32", "--frames", "0-2", "-o", "disk/ball.mp4"), step_on(*state, 4 * PAGE),
                        true);
    fill_at_every_level(RENDER("--size", "48x32", "-o", "disk/ball.jpg", "--stats", "disk/stats.json"),
                        step_on(*state, PAGE), false);
}

static void life_fails_cleanly(void **state)
{
    fill_at_every_level(LIFE("--save-state", "disk/state.csv"), step_on(*state, 2 * PAGE), true);
    fill_at_every_level(LIFE("--save-state", "disk/state.bin", "--save-rules", "disk/rules.json"),
                        step_on(*state, 4 * PAGE), true);
}

static void check_picture(outcome result)
{
    assert_int_equal(result.exit_code, 0);
    assert_true(same_bytes("ball.png", "expected.png"));
    assert_int_equal(remove("ball.png"), 0);
}

// It holds both the packs and the compiled shaders.
static void a_cache_that_cannot_be_written_costs_only_time(void **state)
{
    const disk *small = *state;
    if (!small->is_mounted)
        skip();
    const char *const *arguments = RENDER("--size", "48x32", "-o", "ball.png");
    assert_int_equal(run_command(arguments).exit_code, 0);
    assert_int_equal(rename("ball.png", "expected.png"), 0);
    assert_int_equal(setenv("XDG_CACHE_HOME", scratch_path("disk"), 1), 0);

    leave_room(PLENTY, MS_RDONLY);
    outcome result = run_command(arguments);
    leave_room(PLENTY, 0);
    check_picture(result);
    assert_contains(result.err, "Read-only file system");

    check_picture(result = run_with_little_room(arguments, 1, PAGE));
    assert_contains(result.err, "will be built again next time");
    assert_contains(result.err, "No space left on device");

    result = run_with_little_room(RENDER("--size", "48x32", "-o", "ball.png", "--build-memory", "1"), 1, PAGE);
    assert_true(result.exit_code == 1 && !exists("ball.png"));
    assert_contains(result.err, "of temporary data: No space left on device");

    // There is room for the pack, and for only some of the shaders.
    check_picture(run_with_little_room(arguments, 40, PAGE));
    check_picture(run_command(arguments));
}

static void the_cpu_driver_is_not_left_to_crash_without_its_folder(void **state)
{
    myr_error error;
    const myr_device_desc cpu = {"cpu"};
    assert_int_equal(setenv("XDG_RUNTIME_DIR", scratch_path("absent"), 1), 0);
    assert_fails(myr_device_create(&cpu, &error), MYR_ERROR_DEVICE, "absent: cannot keep the CPU driver's images");
    RUN(0, "render", "ball.ply", "--device", "cpu", "--show", "normal", "--samples", "1", "--size", "8x8", "-o",
        "tiny.png");
    if (((const disk *)*state)->is_mounted) {
        assert_int_equal(setenv("XDG_RUNTIME_DIR", scratch_path("disk"), 1), 0);
        myr_device *device = myr_device_create(&cpu, &error);
        assert_ok(device);
        stage set = stage_open(device, "ball.ply", 8, 8, 0);
        leave_room(PAGE, 0);
        assert_fails(myr_render(set.renderer, &set.frame, NULL, &error), MYR_ERROR_IO, "No space left on device");
        assert_fails(myr_device_create(&cpu, &error), MYR_ERROR_DEVICE, "No space left on device");
        leave_room(PLENTY, 0);
        stage_draw(&set);
        stage_close(&set);
        myr_device_destroy(device);
    }
    unsetenv("XDG_RUNTIME_DIR");
}

static int set_up(void **state)
{
    static disk small;
    scratch_text("earlier", "earlier");
    if (chdir(scratch_path(".")) || mkdir("disk", 0777))
        return 1;
    small.is_mounted = mount_disk();                 // before there are any threads
    write_shape("ball.ply", shape_sphere(22, 0.1F)); // just large enough for its indices to spill
    *state = &small;
    return 0;
}

static int tear_down(void **state)
{
    const disk *small = *state;
    return small->is_mounted && umount2("disk", MNT_DETACH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_fails_cleanly),
        cmocka_unit_test(pictures_fail_cleanly),
        cmocka_unit_test(life_fails_cleanly),
        cmocka_unit_test(the_cpu_driver_is_not_left_to_crash_without_its_folder),
        cmocka_unit_test(a_cache_that_cannot_be_written_costs_only_time),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
