#include "pack/cache.h"
#include "support/test.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

typedef struct outcome {
    bool built;
    int warnings;
    uint32_t triangles;
    float red;
} outcome;

static void note_warning(void *user, const char *message)
{
    (void)message;
    ((outcome *)user)->warnings++;
}

static void note_progress(void *user, const char *task, double fraction)
{
    ((outcome *)user)->built |= strcmp(task, "Building") == 0 && fraction == 1;
}

static outcome load(const char *name, const char *cache)
{
    myr_error error;
    outcome seen = {0};
    myr_load_desc desc = {.cache_dir = scratch_path(cache), .observer = {note_warning, note_progress, &seen}};
    pack *loaded;
    assert_ok(loaded = pack_load(scratch_path(name), &desc, &error));
    seen.triangles = loaded->meshes->triangle_count;
    seen.red = loaded->materials[loaded->material_count - 1].base_color.x;
    pack_close(loaded);
    return seen;
}

static void find_entry(char entry[PATH_MAX], const char *name, const char *cache)
{
    myr_error error;
    assert_ok(cache_entry_path(entry, scratch_path(name), &(myr_load_desc){.cache_dir = scratch_path(cache)}, &error));
}

static void an_entry_lasts_until_any_of_its_files_changes(void **state)
{
    (void)state;
    scratch_text("a.obj", "mtllib a.mtl\nusemtl paint\n" TRIANGLE);
    outcome first = load("a.obj", "cache"), second = load("./a.obj", "cache");
    assert_true(first.built && !second.built && first.warnings > 0);
    assert_int_equal(first.warnings, second.warnings);
    scratch_text("a.mtl", "newmtl paint\nKd 1 0 0\n");
    outcome painted = load("a.obj", "cache");
    assert_true(painted.built && painted.warnings == 0 && painted.red == 1);
    scratch_text("a.obj", TRIANGLE "f 3 2 1\n");
    assert_int_equal(load("a.obj", "cache").triangles, 2);
}

static void a_replacement_of_the_same_size_and_time_is_noticed(void **state)
{
    (void)state;
    const struct timespec times[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    scratch_text("h.obj", "mtllib h.mtl\nusemtl paint\n" TRIANGLE);
    assert_int_equal(utimensat(AT_FDCWD, scratch_text("h.mtl", "newmtl paint\nKd 1 0 0\n"), times, 0), 0);
    assert_true(load("h.obj", "cache").red == 1);
    usleep(20000); // longer than a tick of the file system's clock
    assert_int_equal(utimensat(AT_FDCWD, scratch_text("h.mtl", "newmtl paint\nKd 0 1 0\n"), times, 0), 0);
    assert_true(load("h.obj", "cache").red == 0);
}

static void a_damaged_page_is_refused_before_it_is_needed(void **state)
{
    (void)state;
    myr_error error;
    myr_info info;
    assert_ok(myr_build_pack(scratch_text("i.obj", TRIANGLE), scratch_path("i.myr"), NULL, &error));
    int descriptor = open(scratch_path("i.myr"), O_WRONLY);
    assert_true(descriptor >= 0 && pwrite(descriptor, "page", 4, 18) == 4 && close(descriptor) == 0);
    assert_fails(pack_load(scratch_path("i.myr"), NULL, &error), MYR_ERROR_FORMAT, "i.myr: the pack is damaged");
    // Bytes that nothing refers to make it too large to be checked on opening.
    bytes file;
    assert_ok(file_map(scratch_path("i.myr"), &file, &error));
    descriptor = open(scratch_path("i.myr"), O_WRONLY);
    assert_true(descriptor >= 0 && pwrite(descriptor, file.data, file.size, 1 << 28) == (ssize_t)file.size &&
                close(descriptor) == 0);
    file_unmap(&file);
    pack *opened;
    assert_ok(opened = pack_load(scratch_path("i.myr"), NULL, &error));
    pack_close(opened);
    assert_fails(myr_file_info(scratch_path("i.myr"), NULL, &info, &error), MYR_ERROR_FORMAT, "page 0");
}

static void a_damaged_entry_is_rebuilt(void **state)
{
    (void)state;
    char entry[PATH_MAX];
    scratch_text("b.obj", TRIANGLE);
    load("b.obj", "cache");
    find_entry(entry, "b.obj", "cache");
    int descriptor = open(entry, O_WRONLY);
    assert_true(descriptor >= 0 && pwrite(descriptor, "page", 4, 18) == 4 && close(descriptor) == 0);
    assert_true(load("b.obj", "cache").built);
    assert_int_equal(truncate(entry, 100), 0);
    assert_true(load("b.obj", "cache").built);
    assert_false(load("b.obj", "cache").built);
}

static void an_unwritable_cache_is_a_warning(void **state)
{
    (void)state;
    scratch_text("c.obj", TRIANGLE);
    scratch_text("file", "");
    outcome seen = load("c.obj", "file/cache");
    assert_true(seen.built && seen.warnings == 1 && seen.triangles == 1);
}

static void the_least_recently_used_entry_goes_first(void **state)
{
    (void)state;
    const char *names[] = {"d.obj", "e.obj", "f.obj"};
    char entries[3][PATH_MAX];
    for (int i = 0; i < 3; i++) {
        scratch_text(names[i], TRIANGLE);
        load(names[i], "small");
        find_entry(entries[i], names[i], "small");
        struct timespec times[2] = {{.tv_sec = 1000 + i}, {.tv_sec = 1000 + i}};
        assert_int_equal(utimensat(AT_FDCWD, entries[i], times, 0), 0);
    }
    scratch_text("small/mine.myr", "a user's own file");
    load("d.obj", "small");
    struct stat status;
    assert_int_equal(stat(entries[0], &status), 0);
    cache_trim(entries[2], 5 * status.st_size / 2);
    assert_true(access(entries[0], F_OK) == 0 && access(entries[1], F_OK) != 0);
    cache_trim(entries[2], 0);
    assert_true(access(entries[0], F_OK) != 0 && access(entries[2], F_OK) == 0);
    assert_int_equal(access(scratch_path("small/mine.myr"), F_OK), 0);
}

static void a_pack_built_ahead_needs_no_model_and_harms_none(void **state)
{
    (void)state;
    myr_error error;
    const char *path = scratch_text("g.obj", TRIANGLE);
    assert_fails(myr_build_pack(path, path, NULL, &error), MYR_ERROR_ARGUMENT, "overwrite");
    assert_ok(myr_build_pack(path, scratch_path("g.MYR"), NULL, &error));
    assert_int_equal(unlink(path), 0);
    assert_fails(myr_build_pack(path, scratch_path("g.MYR"), NULL, &error), MYR_ERROR_IO, "g.obj");
    outcome seen = load("g.MYR", "cache");
    assert_true(!seen.built && seen.triangles == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_lasts_until_any_of_its_files_changes),
        cmocka_unit_test(a_replacement_of_the_same_size_and_time_is_noticed),
        cmocka_unit_test(a_damaged_page_is_refused_before_it_is_needed),
        cmocka_unit_test(a_damaged_entry_is_rebuilt),
        cmocka_unit_test(an_unwritable_cache_is_a_warning),
        cmocka_unit_test(the_least_recently_used_entry_goes_first),
        cmocka_unit_test(a_pack_built_ahead_needs_no_model_and_harms_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
