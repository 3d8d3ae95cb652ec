#include "base/maths.h"
#include "gpu/backend.h"
#include "shaders.h"
#include "support/device.h"
#include "support/test.h"

#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void the_cpu_driver_is_listed_last_and_usable(void **state)
{
    (void)state;
    myr_error error;
    myr_device_info devices[MYR_MAX_DEVICES];
    uint32_t count;
    assert_ok(myr_device_list(devices, &count, &error));
    assert_ok(count > 0 && count <= MYR_MAX_DEVICES && devices[count - 1].is_cpu);
    assert_string_equal(devices[count - 1].unusable, "");
    assert_fails(myr_device_create(&(myr_device_desc){.name = "abacus"}, &error), MYR_ERROR_DEVICE, "abacus");
    assert_fails(myr_device_create(&(myr_device_desc){.name = "31"}, &error), MYR_ERROR_DEVICE, "31");
}

static void a_missing_feature_is_named(void **state)
{
    (void)state;
    feature_chain features;
    features_required(&features);
    assert_null(features_missing(&features));
    features.v12.shaderBufferInt64Atomics = VK_FALSE;
    assert_string_equal(features_missing(&features), "64-bit atomics");
}

static void exhausted_memory_is_a_clear_error(void **state)
{
    (void)state;
    myr_error error;
    myr_device *device = myr_device_create(&(myr_device_desc){test_device_name(), 3 << 20}, &error);
    assert_ok(device);
    gpu_buffer *first = gpu_buffer_create(device, 2 << 20, GPU_MEMORY_DEVICE, "one", &error);
    assert_ok(first);
    assert_fails(gpu_buffer_create(device, 2 << 20, GPU_MEMORY_DEVICE, "another", &error), MYR_ERROR_MEMORY,
                 "2.0 MiB are needed for another");
    gpu_buffer_destroy(device, first);
    assert_int_equal(gpu_memory_in_use(device), 0);
    myr_device_destroy(device);
}

static void a_write_larger_than_the_staging_buffer_arrives_whole(void **state)
{
    myr_error error;
    myr_device *device = *state;
    const size_t count = STAGING_BYTES / 2 + 77, size = count * sizeof(uint32_t);
    uint32_t *words, seed = 3;
    assert_ok(ALLOCATE(words, count, &error));
    for (size_t i = 0; i < count; i++)
        words[i] = random_next(&seed);
    gpu_commands *commands = gpu_commands_create(device, &error);
    gpu_buffer *there = gpu_buffer_create(device, size, GPU_MEMORY_DEVICE, "test", &error);
    gpu_buffer *back = gpu_buffer_create(device, size, GPU_MEMORY_HOST, "test", &error);
    assert_ok(commands && there && back);
    gpu_begin(commands);
    gpu_mark(commands, "stage", "write");
    gpu_write(commands, there, 0, words, size);
    gpu_barrier(commands);
    gpu_copy(commands, back, 0, there, 0, size);
    assert_ok(gpu_submit(commands, &error) && gpu_wait(commands, &error));
    assert_true(memcmp(back->mapped, words, size) == 0);
    uint32_t span_count;
    assert_true(gpu_spans(commands, &span_count)->milliseconds > 0 && span_count == 1);
    gpu_commands_destroy(commands);
    gpu_buffer_destroy(device, there);
    gpu_buffer_destroy(device, back);
    free(words);
}

// Returns how many bytes of pipelines the device found on disk.
static size_t compile_a_kernel(void)
{
    myr_error error;
    myr_device *device = myr_device_create(&(myr_device_desc){.name = test_device_name()}, &error);
    assert_ok(device && pipeline_for(device, &(gpu_kernel){.shader = &shader_publish_comp}, false, &error));
    size_t found = device->cached_bytes;
    myr_device_destroy(device);
    return found;
}

static void pipelines_are_kept_on_disk_and_a_damaged_file_is_replaced(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    assert_int_equal(compile_a_kernel(), 0);
    assert_true(compile_a_kernel() > 0);
    glob_t files;
    myr_error error;
    assert_int_equal(glob(scratch_path("cache/myriad/pipelines/*"), 0, NULL, &files), 0);
    assert_ok(myr_write_file(files.gl_pathv[0], "not what a driver wrote", 23, &error));
    globfree(&files);
    assert_int_equal(compile_a_kernel(), 0);
    assert_true(compile_a_kernel() > 0);
}

static int copy_without_a_barrier(void)
{
    myr_error error;
    myr_device *device = myr_device_create(&(myr_device_desc){.name = "cpu"}, &error);
    gpu_commands *commands = gpu_commands_create(device, &error);
    gpu_buffer *buffer = gpu_buffer_create(device, 128, GPU_MEMORY_DEVICE, "test", &error);
    gpu_begin(commands);
    gpu_fill(commands, buffer, 0, 64, 1);
    gpu_copy(commands, buffer, 64, buffer, 0, 64);
    return 0;
}

// The other GPU tests rely on this.
static void validation_aborts_on_a_missing_barrier(void **state)
{
    (void)state;
    if (!getenv("MYRIAD_VALIDATE"))
        skip();
    pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        execl("/proc/self/exe", "test_gpu", "hazard", NULL);
        _exit(1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "hazard") == 0)
        _exit(copy_without_a_barrier());
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_driver_is_listed_last_and_usable),
        cmocka_unit_test(a_missing_feature_is_named),
        cmocka_unit_test(exhausted_memory_is_a_clear_error),
        cmocka_unit_test(a_write_larger_than_the_staging_buffer_arrives_whole),
        cmocka_unit_test(pipelines_are_kept_on_disk_and_a_damaged_file_is_replaced),
        cmocka_unit_test(validation_aborts_on_a_missing_barrier),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
