// A file that is not what its name says, or a path that JSON has garbled, gets an error that says what to do.
#include "myriad/scene.h"
#include "support/json_text.h"
#include "support/test.h"

static void a_download_that_is_not_the_model_is_called_what_it_is(void **state)
{
    (void)state;
    myr_error error;
    static const char *const names[] = {"a.glb", "a.ply", "a.obj", "a.stl", "a.fbx"};
    static const char *const cases[][2] = {
        {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"},
        {"\n\n<!DOCTYPE html>\n<html></html>\n", "a web page"},
        {"\x1f\x8b\x08\x08", "gzip"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
            assert_fails(myr_file_info(scratch_text(names[i], cases[k][0]), NULL, &(myr_info){0}, &error),
                         MYR_ERROR_FORMAT, cases[k][1]);
}

static void json_that_is_no_scene_or_has_single_backslashes_is_explained(void **state)
{
    (void)state;
    myr_error error;
    static const char *const cases[][2] = {
        {"{'particleCount': 1}", "myriad life"},
        {"{'asset': {'version': '2.0'}}", "must end in .gltf"},
        {"{'version': 1, 'models': {'a': 'C:\\scans\\a.obj'}}", "write / or \\\\ for each \\"},
        {"{'version': 1, 'models': {'a': 'maps\\tree.obj'}, 'instances': [{'model': 'a'}]}", "write / or \\\\"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(myr_file_info(scratch_json("a.json", "%s", cases[i][0]), NULL, &(myr_info){0}, &error),
                     MYR_ERROR_FORMAT, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_download_that_is_not_the_model_is_called_what_it_is),
        cmocka_unit_test(json_that_is_no_scene_or_has_single_backslashes_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
