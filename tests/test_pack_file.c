#include "myriad/image.h"
#include "pack/build.h"
#include "pack/reader.h"
#include "packs.h"
#include "support/cut.h"
#include "support/shapes.h"
#include "support/test.h"

// The caller frees the bytes.
static bytes build_bytes(const model *source, uint32_t threads)
{
    myr_error error;
    pack_sink sink = {0};
    assert_ok(pack_build(source, &(myr_load_desc){.threads = threads}, (bytes){0}, &sink, &error));
    return (bytes){sink.memory.items, sink.memory.count};
}

// Few distinct positions and random indices give seams, repeated and degenerate triangles, and edges with many sides.
static mesh random_soup(uint32_t *seed, float size)
{
    myr_error error;
    mesh soup = shape_terrain(2 + random_next(seed) % 12, *seed);
    uint32_t positions = 1 + random_next(seed) % soup.vertex_count;
    assert_ok(ALLOCATE(soup.uvs[1], soup.vertex_count, &error) && ALLOCATE(soup.colors, soup.vertex_count, &error));
    for (uint32_t v = 0; v < soup.vertex_count; v++) {
        soup.positions[v] = v < positions ? vec3_scale(soup.positions[v], size) : soup.positions[v % positions];
        soup.normals[v] = vec3_normalize((vec3){(float)(v % 3) - 1, (float)(v % 5) - 2, (float)(v % 2) - 0.5F});
        soup.uvs[1][v] = (vec2){(float)random_unit(seed) * 4 - 2, (float)random_unit(seed)};
        soup.colors[v] = random_next(seed) << 8 | v;
    }
    for (uint32_t i = 0, chaos = random_next(seed) % 10; i < 3 * soup.triangle_count; i++)
        soup.indices[i] = random_next(seed) % 10 < chaos ? random_next(seed) % soup.vertex_count : soup.indices[i];
    return soup;
}

static bool same_corner(const cut_corner *a, const cut_corner *b, float size)
{
    bool same = a->color == b->color && dvec3_length(dvec3_from(vec3_sub(a->position, b->position))) < 2e-7 * size &&
                vec3_length(vec3_sub(a->normal, b->normal)) < 4e-4F;
    for (int set = 0; set < UV_SET_COUNT; set++)
        same &= fabsf(a->uvs[set].x - b->uvs[set].x) < 1e-6F && fabsf(a->uvs[set].y - b->uvs[set].y) < 1e-6F;
    return same;
}

static void remove_triangle(triangle_list *list, const cut_triangle *wanted, float size)
{
    for (size_t i = 0; i < 3 * list->count; i++) {
        const cut_corner *corners = list->items[i / 3].corners;
        if (corners[i % 3].color == wanted->corners[0].color &&
            same_corner(&corners[i % 3], &wanted->corners[0], size) &&
            same_corner(&corners[(i + 1) % 3], &wanted->corners[1], size) &&
            same_corner(&corners[(i + 2) % 3], &wanted->corners[2], size)) {
            list->items[i / 3] = list->items[--list->count];
            return;
        }
    }
    fail_msg("a source triangle is missing");
}

static void any_triangles_come_back_with_every_attribute(void **state)
{
    (void)state;
    myr_error error;
    for (uint32_t trial = 0, seed = 7; trial < 90; trial++) {
        float size = (float[]){1, 1e-12F, 1e12F}[trial % 3];
        model source = shape_model(random_soup(&seed, size));
        triangle_list expected = mesh_triangles(source.meshes.items);
        pack *built;
        assert_ok(built = pack_from_model(&source, "soup", NULL, &error));
        decoded_pack decoded = decode_pack(built);
        triangle_list cut = select_cut(&decoded, (cut_desc){0});
        assert_int_equal(cut.count, expected.count);
        for (size_t t = 0; t < expected.count; t++)
            remove_triangle(&cut, &expected.items[t], size);
        free(cut.items);
        free(expected.items);
        decoded_pack_free(&decoded);
    }
}

static void bytes_do_not_depend_on_threads_and_small_meshes_share_pages(void **state)
{
    (void)state;
    myr_error error;
    model source = shape_model(shape_terrain(182, 4));
    for (int i = 0; i < 300; i++)
        shape_add_to_model(&source, shape_sphere(1 + i % 2, 0.1F));
    bytes one = build_bytes(&source, 1), many = build_bytes(&source, 5);
    assert_int_equal(one.size, many.size);
    assert_memory_equal(one.data, many.data, one.size);
    pack *opened;
    assert_ok(opened = pack_open_memory(one, "many", &error));
    assert_true(opened->root_page_count <= 2 && opened->page_count < 50);
    pack_close(opened);
    free((void *)many.data);
    model_free(&source);
}

static model furnished_model(void)
{
    myr_error error;
    model source = shape_model(shape_seamed(6, 2, 2));
    model_image picture = {0};
    uint8_t pixels[64] = {1, 2, 3, 4};
    assert_ok(myr_image_encode(&(myr_image){4, 4, pixels}, "texture.png", &picture.data, &picture.size, &error));
    assert_ok(ARRAY_PUSH(source.images, picture, &error) &&
              ARRAY_PUSH(source.cameras, (myr_camera){.fov = 33}, &error));
    source.materials.items[1].textures[TEXTURE_NORMAL].image_index = 0;
    source.meshes.items[0].origin = (dvec3){5e6, 0, 0};
    source.placements.items[0].transform.rows[0][0] = 2;
    return source;
}

static void a_pack_holds_the_whole_model(void **state)
{
    (void)state;
    myr_error error;
    model source = furnished_model();
    double farthest = 0;
    for (uint32_t v = 0; v < source.meshes.items->vertex_count; v++)
        farthest = fmax(farthest, source.meshes.items->positions[v].x);
    pack *opened;
    assert_ok(opened = pack_from_model(&source, "whole", NULL, &error));
    assert_true(opened->placements->transform.rows[0][3] == 1e7 && opened->cameras->fov == 33);
    assert_true(fabs(opened->bounds.max.x - (1e7 + 2 * farthest)) < 1e-6);
    assert_int_equal(opened->materials[1].textures[TEXTURE_NORMAL].image_index, 0);
    assert_int_equal(opened->meshes->triangle_count, 12 * 6 * 6);
    pack_close(opened);
}

static uint8_t *copy_bytes(bytes original)
{
    myr_error error;
    uint8_t *copy;
    assert_ok(ALLOCATE(copy, original.size, &error));
    return memcpy(copy, original.data, original.size);
}

// Takes over the bytes. If they open and decode, walks them as a shader would, under the sanitizers.
static bool is_accepted(bytes file, myr_error *error)
{
    static uint32_t page[PAGE_BYTES / 4];
    pack *opened = pack_open_memory(file, "hurt.myr", error);
    bool sound = opened;
    for (uint32_t p = 0; sound && p < opened->page_count; p++)
        sound = pack_read_page(opened, p, page, error);
    for (uint32_t i = 0; sound && i < opened->image_count; i++) {
        pack_pixels pixels;
        if ((sound = pack_read_image(opened, i, &pixels, error)))
            free(pixels.data);
    }
    if (!sound) {
        pack_close(opened);
        return false;
    }
    decoded_pack decoded = decode_pack(opened);
    free(select_cut(&decoded, (cut_desc){.mesh = opened->placements->mesh}).items);
    decoded_pack_free(&decoded);
    return true;
}

static file_section *sections_of(uint8_t *data, size_t size)
{
    return (file_section *)(data + size - sizeof(file_footer)) - SECTION_KINDS;
}

static void damage_is_refused_by_name_or_is_harmless(void **state)
{
    (void)state;
    myr_error error;
    model source = furnished_model();
    bytes good = build_bytes(&source, 1);
    uint32_t seed = 3, unnoticed = 0;
    for (int trial = 0; trial < 300; trial++) {
        uint8_t *hurt = copy_bytes(good);
        size_t at = random_next(&seed) % good.size;
        hurt[at] ^= (uint8_t)(1 << trial % 8);
        bool is_newer = trial % 4 && ((file_header *)hurt)->version > PACK_VERSION;
        if (is_accepted((bytes){hurt, trial % 4 ? good.size : at}, &error))
            unnoticed += good.data[at] == 0 ? 0 : 1; // only padding has no checksum
        else
            check_error(__FILE__, __LINE__, &error, is_newer ? MYR_ERROR_UNSUPPORTED : MYR_ERROR_FORMAT, "hurt.myr: ");
    }
    assert_int_equal(unnoticed, 0);
    free((void *)good.data);
    model_free(&source);
}

static void packs_from_other_releases_open_or_say_why_not(void **state)
{
    (void)state;
    myr_error error;
    model source = shape_model(shape_sphere(1, 0));
    source.materials.items->metallic = 0.25F;
    bytes good = build_bytes(&source, 1);
    uint8_t *other = copy_bytes(good);
    file_section *sections = sections_of(other, good.size);
    sections[SECTION_STAMP].kind = 1000;
    sections[SECTION_MATERIALS].span.size = sections[SECTION_MATERIALS].record_size = offsetof(material, textures);
    reseal_pack(other, good.size);
    pack *opened;
    assert_ok(opened = pack_open_memory((bytes){other, good.size}, "other.myr", &error));
    assert_true(opened->materials->metallic == 0.25F && opened->materials->textures->image_index == NO_INDEX);
    pack_close(opened);

    other = copy_bytes(good);
    ((file_header *)other)->version = PACK_VERSION + 1;
    assert_fails(is_accepted((bytes){other, good.size}, &error), MYR_ERROR_UNSUPPORTED, "needs a newer Myriad");
    free((void *)good.data);
    model_free(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_triangles_come_back_with_every_attribute),
        cmocka_unit_test(bytes_do_not_depend_on_threads_and_small_meshes_share_pages),
        cmocka_unit_test(a_pack_holds_the_whole_model),
        cmocka_unit_test(damage_is_refused_by_name_or_is_harmless),
        cmocka_unit_test(packs_from_other_releases_open_or_say_why_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
