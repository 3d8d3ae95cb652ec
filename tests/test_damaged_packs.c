// Packs whose numbers were changed and whose checksums were then repaired. MYRIAD_TEST_TRIALS lengthens the drawing.
#include "myriad/image.h"
#include "myriad/light.h"
#include "pack/build.h"
#include "pack/reader.h"
#include "packs.h"
#include "scene/state.h"
#include "scene/vertex_animation.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

static const char *const stored_paths[] = {
    MYRIAD_SOURCE_DIR "/fuzz/seeds/pack/skinned.myr", MYRIAD_SOURCE_DIR "/fuzz/seeds/pack/materials.myr",
    MYRIAD_SOURCE_DIR "/fuzz/seeds/pack/modes.myr", MYRIAD_SOURCE_DIR "/tests/packs/version1.myr"};

enum { STORED = COUNT_OF(stored_paths), LANDSCAPE = STORED, SUBJECTS };

typedef struct own_bytes {
    uint8_t *data;
    size_t size;
} own_bytes;

static own_bytes copy_of(const uint8_t *data, size_t size)
{
    myr_error error;
    own_bytes copy = {.size = size};
    assert_ok(ALLOCATE(copy.data, size, &error));
    memcpy(copy.data, data, size);
    return copy;
}

// What the stored packs lack: several pages and depths, a texture in blocks, and vertex animation.
static own_bytes build_landscape(void)
{
    myr_error error;
    model source = shape_model(shape_terrain(40, 1));
    uint8_t pixels[4 * 36 * 36];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)(i * 7);
    model_image picture = {0};
    assert_ok(myr_image_encode(&(myr_image){36, 36, pixels}, "texture.png", &picture.data, &picture.size, &error) &&
              ARRAY_PUSH(source.images, picture, &error));
    source.materials.items->flags |= MATERIAL_ALPHA_MASK;
    source.materials.items->textures[TEXTURE_BASE_COLOR].image_index = 0;
    shape_add_to_model(&source, shape_square());
    vec3 frames[2][4];
    for (int i = 0; i < 8; i++)
        frames[i / 4][i % 4] = vec3_scale(source.meshes.items[1].positions[i % 4], i < 4 ? 0.5F : 0.2F);
    myr_vertex_animation_desc motion = {.frame_count = 2, .positions = &frames[0]->x, .frames_per_second = 2};
    pack_sink sink = {0};
    assert_ok(model_add_frames(&source, 1, &motion, NULL, &error) &&
              pack_build(&source, &(myr_load_desc){0}, (bytes){0}, &sink, &error));
    model_free(&source);
    return (own_bytes){sink.memory.items, sink.memory.count};
}

static own_bytes load_subject(size_t index)
{
    if (index == LANDSCAPE)
        return build_landscape();
    myr_error error;
    bytes file;
    assert_ok(file_map(stored_paths[index], &file, &error));
    own_bytes copy = copy_of(file.data, file.size);
    file_unmap(&file);
    return copy;
}

static file_footer *footer_of(own_bytes file)
{
    return (file_footer *)(file.data + file.size) - 1;
}

// The writer lists every kind, in order.
static file_section *sections_of(own_bytes file)
{
    return (file_section *)footer_of(file) - footer_of(file)->section_count;
}

static void *records_of(own_bytes file, section_kind kind)
{
    return file.data + sections_of(file)[kind].span.offset;
}

// Each table is as likely as the pages, however small it is.
static uint32_t *pick_word(own_bytes file, uint32_t *random)
{
    const file_section *sections = sections_of(file);
    file_span span = {0};
    while (span.size < sizeof(uint32_t)) {
        uint32_t kind = random_next(random) % (uint32_t)(footer_of(file)->section_count + 3);
        span = kind < footer_of(file)->section_count ? sections[kind].span
                                                     : (file_span){0, sections[SECTION_SUMMARY].span.offset};
    }
    return (uint32_t *)(file.data + span.offset) + random_next(random) % (span.size / sizeof(uint32_t));
}

static uint32_t changed_word(uint32_t word, uint32_t *random)
{
    // As integers, as floats, and as the upper halves of doubles.
    static const uint32_t extremes[] = {0,          1,          2,          3,          9,          33,
                                        129,        0xffff,     0x7fffffff, 0xfffffffe, 0xffffffff, 0x80000000,
                                        0x7f800000, 0xff800000, 0x7fc00000, 0x7f7fffff, 0xff7fffff, 0x60000000,
                                        0xbf800000, 0x00800000, 0x7ff00000, 0x7fefffff, 0xc3000000, 0x47f00000};
    uint32_t choice = random_next(random);
    return choice % 4 == 0   ? word + (choice & 4 ? 1 : -1)
           : choice % 4 == 1 ? word ^ 1U << choice / 4 % 32
                             : extremes[choice / 4 % COUNT_OF(extremes)];
}

// Takes over the bytes. Refusals must name the file.
static pack *open_resealed(own_bytes file, myr_error *error)
{
    reseal_pack(file.data, file.size);
    pack *opened = pack_open_memory((bytes){file.data, file.size}, "hurt.myr", error);
    if (opened && check_pack(opened, error))
        return opened;
    pack_close(opened);
    assert_true(error->status >= MYR_ERROR_FORMAT && error->status <= MYR_ERROR_LIMIT);
    assert_non_null(strstr(error->message, "hurt.myr: "));
    return NULL;
}

static pack *open_mutant(own_bytes original, uint32_t trial)
{
    myr_error error;
    own_bytes hurt = copy_of(original.data, original.size);
    uint32_t random = random_stream(1, trial);
    for (uint32_t changes = 1 + random_next(&random) % 4; changes > 0; changes--) {
        uint32_t *word = pick_word(hurt, &random);
        *word = changed_word(*word, &random);
    }
    return open_resealed(hurt, &error);
}

static void a_mutant_is_refused_by_name_or_keeps_every_promise(void **state)
{
    (void)state;
    for (size_t subject = 0; subject < SUBJECTS; subject++) {
        own_bytes original = load_subject(subject);
        uint32_t trials = subject == LANDSCAPE ? 300 : 1000, accepted = 0;
        for (uint32_t trial = 0; trial < trials; trial++) {
            pack *opened = open_mutant(original, trial);
            accepted += opened != NULL;
            pack_close(opened);
        }
        assert_true(accepted > trials / 20 && accepted < trials - trials / 20);
        free(original.data);
    }
}

static void crafted_packs_are_refused(void **state)
{
    (void)state;
    own_bytes good = load_subject(LANDSCAPE);
    const char *const causes[] = {"tree is malformed",     "tree is malformed",    "page's record", "does not decode",
                                  "table is malformed",    "larger than the file", "bounds",        "a material",
                                  "animation is malformed"};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        own_bytes file = copy_of(good.data, good.size);
        pack_mesh *tree = records_of(file, SECTION_MESHES);
        hierarchy_node *top = (hierarchy_node *)records_of(file, SECTION_NODES) + tree->first_node;
        page_code *codes = records_of(file, SECTION_PAGE_CODES);
        uint32_t last_page = (uint32_t)(sections_of(file)[SECTION_PAGES].span.size / sizeof(pack_page)) - 1;
        if (i == 0) // its own child
            *top = (hierarchy_node){.page = NO_INDEX, .first = tree->first_node, .count = 1};
        else if (i == 1)
            tree->depth = HIERARCHY_MAX_DEPTH + 1;
        else if (i == 2) // its own parent
            *(uint32_t *)records_of(file, SECTION_PAGE_PARENTS) = last_page;
        else if (i == 3)
            *(uint32_t *)records_of(file, SECTION_CLUSTER_SOURCES) = NO_INDEX - 1;
        else if (i == 4) // a material for every byte
            sections_of(file)[SECTION_MATERIALS] = (file_section){SECTION_MATERIALS, 1, {0, file.size / 2}};
        else if (i == 5)
            codes[0].span = codes[last_page].span = (file_span){0, file.size / 3 * 2};
        else if (i == 6)
            ((file_summary *)records_of(file, SECTION_SUMMARY))->bounds.min.x = 100;
        else if (i == 7)
            ((material *)records_of(file, SECTION_MATERIALS))->textures->image_index = 1;
        else
            ((deformable_mesh *)records_of(file, SECTION_DEFORMABLES))->target_count++;
        myr_error error;
        assert_fails(open_resealed(file, &error), MYR_ERROR_FORMAT, causes[i]);
    }
    free(good.data);
}

static bool place(myr_scene *scene, pack *opened, myr_error *error)
{
    myr_model added = scene_add_pack(scene, opened, error);
    return added.id && myr_scene_add_instance(scene, added, NULL, error).id;
}

// Whole packs stand beside the mutant, so that the shaders have the same features every time and are compiled once. It
// comes last, so that reading past its tables is reading past the buffers. Each `variant` draws in another way.
static bool draw_among(myr_device *device, const own_bytes *subjects, pack *mutant, uint32_t variant, myr_error *error)
{
    stage set = stage_open(device, NULL, 32, 24, 0);
    for (size_t i = 0; i < SUBJECTS; i++)
        assert_true(place(set.scene, open_resealed(copy_of(subjects[i].data, subjects[i].size), error), error));
    set.frame.quality = MYR_QUALITY_LOW;
    set.frame.show = variant > 0 ? myr_frame_default_desc().show : set.frame.show;
    set.frame.temporal = variant == 2;
    set.frame.raster = variant == 2 ? MYR_RASTER_HARDWARE : MYR_RASTER_AUTO;
    myr_environment_desc environment = myr_environment_default_desc();
    assert_true(variant != 2 || myr_scene_set_environment(set.scene, &environment, error));
    bool drawn = place(set.scene, mutant, error) && myr_scene_set_time(set.scene, 0.3, error);
    stage_look(&set, (dvec3){1.5, 1.5, 2}, (dvec3){0}, 70);
    drawn = drawn && myr_render(set.renderer, &set.frame, NULL, error);
    set.frame.camera = myr_scene_camera(set.scene, 1, 0);
    drawn = drawn && myr_render(set.renderer, &set.frame, NULL, error);
    stage_close(&set);
    return drawn;
}

static void accepted_mutants_are_drawn(void **state)
{
    const char *asked = getenv("MYRIAD_TEST_TRIALS");
    uint32_t wanted = asked ? (uint32_t)strtoul(asked, NULL, 10) : 150, drawn = 0, tried = 0;
    own_bytes subjects[SUBJECTS];
    for (size_t i = 0; i < SUBJECTS; i++)
        subjects[i] = load_subject(i);
    for (uint32_t trial = 0; tried < wanted; trial++) {
        myr_error error;
        pack *mutant = open_mutant(subjects[trial % SUBJECTS], trial);
        if (!mutant)
            continue;
        if (draw_among(*state, subjects, mutant, asked ? tried % 3 : 0, &error))
            drawn++;
        else if (error.status == MYR_ERROR_DEVICE || error.status == MYR_ERROR_MEMORY ||
                 !strstr(error.message, "hurt.myr: "))
            fail_msg("trial %u: %s", trial, error.message);
        tried++;
    }
    assert_true(drawn > wanted / 2);
    for (size_t i = 0; i < SUBJECTS; i++)
        free(subjects[i].data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mutant_is_refused_by_name_or_keeps_every_promise),
        cmocka_unit_test(crafted_packs_are_refused),
        cmocka_unit_test(accepted_mutants_are_drawn),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
