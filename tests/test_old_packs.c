// packs/version1.myr was written by the release that defined version 1, and must never be made again. Its model is two
// unit grids of 16 by 16 cells, whose vertex (x, y) has the height (x * y % 3) / 64 and the texture coordinates of its
// position. The first has an 8 by 8 picture. The second is glass, and rises by 4 in 2 seconds from (2, 0, 0).
#include "support/cut.h"
#include "support/test.h"

static pack *open_version_1(void)
{
    myr_error error;
    pack *opened;
    assert_ok(opened = pack_load(MYRIAD_SOURCE_DIR "/tests/packs/version1.myr", NULL, &error));
    return opened;
}

static void its_triangles_decode(void **state)
{
    (void)state;
    decoded_pack decoded = decode_pack(open_version_1());
    triangle_list triangles = select_cut(&decoded, (cut_desc){0});
    assert_true(triangles.count == 512 && count_open_edges(&triangles) == 64);
    for (size_t i = 0; i < 3 * triangles.count; i++) {
        cut_corner corner = triangles.items[i / 3].corners[i % 3];
        vec3 at = corner.position;
        assert_true(at.z * 64 == fmodf(at.x * at.y * 256, 3) && corner.normal.z == 1);
        assert_true(corner.uvs[0].x == at.x && corner.uvs[0].y == at.y);
    }
    assert_true(decoded.source->meshes[1].triangle_count == 512 && decoded.source->meshes[1].point_count == 0);
    free(triangles.items);
    decoded_pack_free(&decoded);
}

static void its_materials_gain_defaults_and_real_glass(void **state)
{
    (void)state;
    myr_error error;
    pack *opened = open_version_1();
    const material *painted = opened->materials, *glass = painted + 1;
    assert_true(painted->roughness == 0.5F && painted->ior == 1.5F && painted->specular_color.y == 1);
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        assert_int_equal(painted->textures[slot].image_index, slot == TEXTURE_BASE_COLOR ? 0 : NO_INDEX);
    assert_true(glass->flags == 0 && glass->base_color.w == 1 && fabsf(glass->transmission - 0.75F) < 1e-6F);
    assert_string_equal(opened->material_names[1], "");
    pack_pixels pixels;
    assert_ok(pack_read_image(opened, 0, &pixels, &error));
    assert_true(pixels.width == 8 && pixels.format == NO_INDEX && pixels.size == 256);
    for (size_t i = 0; i < 64; i++)
        assert_memory_equal(pixels.data + 4 * i, ((uint8_t[]){(uint8_t)(i % 8 * 32), (uint8_t)(i / 8 * 32), 7, 255}),
                            4);
    free(pixels.data);
    pack_close(opened);
}

static void its_camera_and_animation_remain(void **state)
{
    (void)state;
    pack *opened = open_version_1();
    const animation *motion = &opened->motion;
    assert_true(opened->camera_count == 1 && opened->cameras->eye[2] == 6 && opened->placements[1].attachment == 1);
    assert_true(motion->track_count == 1 && motion->clips->seconds == 2 && motion->tracks->key_count == 2);
    assert_memory_equal(motion->numbers + motion->tracks->first_number, ((float[]){0, 2, 2, 0, 0, 2, 4, 0}), 32);
    pack_close(opened);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_triangles_decode),
        cmocka_unit_test(its_materials_gain_defaults_and_real_glass),
        cmocka_unit_test(its_camera_and_animation_remain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
