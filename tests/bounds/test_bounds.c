// The checks of shaders' accesses find planted faults, and nothing else.
#include "base/memory.h"
#include "gpu/gpu.h"
#include "interpose.h"
#include "support/test.h"

#include <string.h>

static const uint32_t faulty_words[] =
#include "faulty.inc"
    ;

static void only_an_access_past_the_end_is_reported(void **state)
{
    (void)state;
    myr_error error;
    const gpu_shader faulty = {"faulty.comp", faulty_words, sizeof faulty_words};
    const char *const causes[] = {"past its buffer", "past its array", "in no buffer", "in no buffer", "in no buffer"};
    myr_device *device = myr_device_create(&(myr_device_desc){.name = "cpu"}, &error);
    assert_ok(device);
    gpu_commands *commands = gpu_commands_create(device, &error);
    gpu_buffer *bound = gpu_buffer_create(device, 5 * sizeof(uint32_t), GPU_MEMORY_DEVICE, "bound", &error);
    gpu_buffer *reached = gpu_buffer_create(device, 4 * sizeof(uint32_t), GPU_MEMORY_DEVICE, "reached", &error);
    assert_ok(commands && bound && reached);
    for (uint32_t trial = 0; trial < 2 * COUNT_OF(causes); trial++) {
        const struct {
            uint64_t address;
            uint32_t kind, index;
        } access = {reached->address, trial / 2, 3 + trial % 2};
        gpu_begin(commands);
        gpu_run(commands, &(gpu_launch){{&faulty}, {[1] = bound}, NULL, &access, sizeof access, .groups = {1, 1, 1}});
        assert_ok(gpu_submit(commands, &error) && gpu_wait(commands, &error));
        char text[256] = "";
        FILE *report = fmemopen(text, sizeof text, "w");
        assert_int_equal(report_bad_accesses(report), access.index == 4);
        fclose(report);
        assert_true(access.index < 4 || (strstr(text, "faulty.comp:") && strstr(text, causes[access.kind])));
    }
    gpu_buffer_destroy(device, bound);
    gpu_buffer_destroy(device, reached);
    gpu_commands_destroy(commands);
    myr_device_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_an_access_past_the_end_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
