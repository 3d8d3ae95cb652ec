// Everything that a scene can hold comes and goes, frame after frame, through the public API, and nothing piles up.
// MYRIAD_TEST_THOROUGH makes it 10,000 frames.
#include "gpu/gpu.h"
#include "hard/faults.h"
#include "myriad/myriad.h"
#include "support/device.h"
#include "support/shape_files.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

// A lap goes through every kind of guest and every size of picture. The heap grows for the first seven.
enum { GUESTS = 3, FRAMES_PER_GUEST = 4, KINDS = 5, LAP = 40, WARM_UP_LAPS = 8 };

// What arrives together, and leaves together.
typedef struct guest {
    myr_model model;
    myr_texture texture;
    myr_lamp lamp;
    myr_decal decal;
    myr_emitter emitter;
    myr_instance dancer;
} guest;

static myr_model add_flag(myr_scene *scene, myr_error *error)
{
    const float frames[] = {-1, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0, 1, 0, 0, 0, 1, 1};
    myr_mesh_desc flag = myr_mesh_default_desc();
    flag.vertex_count = 3;
    flag.triangle_count = 1;
    return myr_scene_add_animated_mesh(scene, &flag, &(myr_vertex_animation_desc){2, 10, frames}, error);
}

static myr_model add_model(stage *set, uint32_t kind, myr_error *error)
{
    if (kind == 0)
        return add_flag(set->scene, error);
    if (kind <= 2)
        return myr_scene_load_model(set->scene, kind == 1 ? "ball.obj" : "hills.myr", error);
    mesh ball = shape_sphere(kind, 0.1F);
    myr_model added = stage_add_mesh(set, &ball, true);
    mesh_free(&ball);
    return added;
}

static guest welcome(stage *set, uint32_t kind)
{
    myr_error error;
    static uint8_t pixels[4 * 8 * KINDS] = {200, 100, 50, 255};
    guest added = {add_model(set, kind, &error)};
    assert_ok(added.model.id);
    assert_ok((added.texture = myr_scene_add_texture(set->scene, &(myr_image){8, 1 + kind, pixels}, &error)).id);
    myr_material_desc paint = myr_material_default_desc();
    myr_lamp_desc lamp = myr_lamp_default_desc();
    myr_decal_desc decal = myr_decal_default_desc();
    myr_emitter_desc sparks = myr_emitter_default_desc();
    paint.textures[MYR_TEXTURE_COLOR].texture = paint.textures[MYR_TEXTURE_NORMAL].texture = added.texture;
    decal.paint.color_texture = sparks.texture = added.texture;
    lamp.position[1] = 2;
    sparks.count = 10 + 10 * kind;
    sparks.speed[1] = 2;
    assert_ok(myr_model_set_material(set->scene, added.model, 0, &paint, &error) &&
              myr_scene_set_model_fade_distance(set->scene, added.model, 100, &error) &&
              myr_scene_attach_lamp(set->scene, added.model, &lamp, &error) &&
              (added.lamp = myr_scene_add_lamp(set->scene, &lamp, &error)).id &&
              (added.decal = myr_scene_add_decal(set->scene, &decal, &error)).id &&
              (added.emitter = myr_scene_add_emitter(set->scene, &sparks, &error)).id);
    for (uint32_t i = 0; i <= kind; i++)
        added.dancer = stage_place(set, added.model, moved_and_scaled((dvec3){i * 0.5 - 1, 0, 0}, 0.5));
    return added;
}

static void see_off(myr_scene *scene, guest leaving)
{
    myr_error error;
    assert_ok(myr_scene_remove_emitter(scene, leaving.emitter, &error) &&
              myr_scene_remove_decal(scene, leaving.decal, &error) &&
              myr_scene_remove_lamp(scene, leaving.lamp, &error) &&
              myr_scene_remove_instance(scene, leaving.dancer, &error) &&
              myr_scene_remove_model(scene, leaving.model, &error) &&
              myr_scene_remove_texture(scene, leaving.texture, &error));
}

static int64_t count_entries(const char *path)
{
    DIR *folder = opendir(path);
    assert_non_null(folder);
    int64_t count = -2;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(bugprone-reserved-identifier)

static int64_t heap_bytes(void)
{
    return (int64_t)__sanitizer_get_current_allocated_bytes();
}

// The sanitizer keeps freed memory for a while.
static int64_t resident_bytes(void)
{
    return 0;
}
#else
static int64_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static int64_t resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        fail_test(__FILE__, __LINE__, "cannot read /proc/self/statm");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoll(strchr(line, ' '), NULL, 10) * getpagesize();
}
#endif

typedef struct gauge {
    const char *name;
    int64_t slack, warm_peak, peak;
} gauge;

static void read_gauges(gauge *gauges, const myr_device *device, bool is_warm)
{
    const int64_t readings[] = {heap_bytes(),
                                resident_bytes(),
                                (int64_t)gpu_memory_in_use(device),
                                live_vulkan_objects(),
                                (int64_t)gpu_get_counts(device).pipelines,
                                descriptors_written(),
                                count_entries("/proc/self/task"),
                                count_entries("/proc/self/fd")};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        int64_t *peak = is_warm ? &gauges[i].peak : &gauges[i].warm_peak;
        *peak = MAX(*peak, readings[i]);
    }
}

static void memory_stays_flat(void **state)
{
    myr_error error;
    gauge gauges[] = {{"heap bytes", 256 << 10},
                      {"resident bytes", 16 << 20},
                      {"GPU bytes"},
                      {"Vulkan objects"},
                      {"pipelines"},
                      {"descriptors"},
                      {"threads"},
                      {"open files"}};
    uint32_t frames = getenv("MYRIAD_TEST_THOROUGH") ? 10000 : (WARM_UP_LAPS + 6) * LAP;
    stage set = {myr_scene_create(&(myr_load_desc){.cache_dir = "cache"}, &error), .frame = myr_frame_default_desc()};
    assert_ok(set.scene && (set.renderer = myr_renderer_create(*state, set.scene, NULL, &error)));
    stage_look(&set, (dvec3){0, 1, 3}, (dvec3){0}, 40);
    set.frame.quality = MYR_QUALITY_LOW;
    set.frame.interactive = set.frame.temporal = true;
    guest guests[GUESTS];
    for (uint32_t i = 0; i < GUESTS; i++)
        guests[i] = welcome(&set, i);
    for (uint32_t frame = 0; frame < frames; frame++) {
        uint32_t arrival = GUESTS + frame / FRAMES_PER_GUEST;
        guest *newest = &guests[arrival % GUESTS];
        if (frame % FRAMES_PER_GUEST == 0) {
            see_off(set.scene, *newest);
            *newest = welcome(&set, arrival % KINDS);
        }
        myr_environment_desc sky = myr_environment_default_desc();
        if (frame % LAP == 0) // seldom, as filtering one takes as long as a whole lap
            assert_ok(myr_scene_set_environment(set.scene, frame / LAP % 2 ? NULL : &sky, &error));
        myr_transform place = moved_and_scaled((dvec3){0, 0.1 * (frame % FRAMES_PER_GUEST), 0}, 0.5);
        assert_ok(myr_scene_move_instance(set.scene, newest->dancer, &place, &error) &&
                  myr_scene_set_time(set.scene, frame / 60.0, &error));
        set.frame.width = 16 + 4 * (frame % LAP / 10);
        set.frame.height = 16;
        assert_true(stage_draw(&set)->triangles > 0);
        if (frame % LAP == LAP - 1)
            read_gauges(gauges, *state, frame >= WARM_UP_LAPS * LAP);
    }
    stage_close(&set);
    assert_int_equal(gpu_memory_in_use(*state), 0);
    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        print_message("%s: at most %lld in the warm-up, and %lld in the rest of %u frames\n", gauges[i].name,
                      (long long)gauges[i].warm_peak, (long long)gauges[i].peak, frames);
    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        assert_true(gauges[i].peak <= gauges[i].warm_peak + gauges[i].slack);
}

static int set_up(void **state)
{
    myr_error error;
    write_shape("ball.obj", shape_sphere(6, 0.1F));
    assert_ok(myr_build_pack(write_shape("hills.ply", shape_terrain(12, 1)), scratch_path("hills.myr"), NULL, &error));
    return chdir(scratch_path(".")) || device_setup(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_stays_flat)};
    return cmocka_run_group_tests(tests, set_up, device_teardown);
}
