// The folder of compiled shaders, with devices that are only descriptions.
#include "gpu/code_cache.h"
#include "support/program.h"
#include "support/test.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const myr_device narrow = {.properties.deviceName = "llvmpipe (128 bits)"};
static const bytes code = {(const uint8_t *)"code", 4};

static bool holds(const myr_device *device, uint64_t key)
{
    bytes file, found = code_cache_read(device, key, &file);
    bool is_same = found.size == code.size && memcmp(found.data, code.data, code.size) == 0;
    file_unmap(&file);
    return is_same;
}

static void devices_with_one_uuid_do_not_share_code(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", scratch_path("shared"), true);
    myr_device wide = {.properties.deviceName = "llvmpipe (256 bits)"}, newer = narrow;
    newer.properties.driverVersion++;
    assert_true(code_cache_write(&narrow, 1, code));
    assert_true(holds(&narrow, 1) && !holds(&narrow, 2) && !holds(&wide, 1) && !holds(&newer, 1));
}

static void set_last_use(const char *path, time_t seconds)
{
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{seconds}, {seconds}}, 0), 0);
}

static void the_least_recently_used_code_goes(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", scratch_path("full"), true);
    assert_true(code_cache_write(&narrow, 1, code) && code_cache_write(&narrow, 2, code));
    glob_t files;
    assert_int_equal(glob(scratch_path("full/myriad/pipelines/*"), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        set_last_use(files.gl_pathv[i], 1000);
    globfree(&files);
    const char *large = scratch_text("full/myriad/pipelines/0123456789abcdef.bin", "");
    assert_int_equal(truncate(large, CODE_CACHE_LIMIT_BYTES), 0);
    set_last_use(large, 2000);
    assert_true(holds(&narrow, 1));
    assert_true(code_cache_write(&narrow, 0, code));
    assert_true(holds(&narrow, 0) && holds(&narrow, 1) && !holds(&narrow, 2) && !exists(large));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_with_one_uuid_do_not_share_code),
        cmocka_unit_test(the_least_recently_used_code_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
