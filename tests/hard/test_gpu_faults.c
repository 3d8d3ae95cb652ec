// Whichever call fails, the error says why, nothing leaks, and no wrong picture passes for right.
// MYRIAD_TEST_THOROUGH fails every call in turn; otherwise a seeded few are.
#include "gpu/gpu.h"
#include "hard/command.h"
#include "hard/faults.h"
#include "myriad/myriad.h"
#include "support/device.h"
#include "support/shape_files.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 32, HEIGHT = 24, MOST_STEPS = 8 };

typedef struct attempt {
    myr_device *device;
    stage set; // its scene is the scenario's, or that which the steps load
    myr_readback *readback;
    myr_sequence *sequence;
    myr_life *life;
    myr_model loaded;
} attempt;

// One that failed is taken again. The last leaves a picture.
typedef bool step(attempt *work, myr_error *error);

typedef struct scenario {
    void (*furnish)(stage *set); // NULL if it needs no scene, or loads its own
    step *steps[MOST_STEPS];
    uint32_t samples; // of the calls of each kind, unless the test is thorough
} scenario;

static bool create_renderer(attempt *work, myr_error *error)
{
    return (work->set.renderer = myr_renderer_create(work->device, work->set.scene, NULL, error));
}

static bool draw_still(attempt *work, myr_error *error)
{
    return myr_render(work->set.renderer, &work->set.frame, &work->set.picture, error);
}

static bool create_readback(attempt *work, myr_error *error)
{
    return (work->readback = myr_readback_create(work->device, MYR_PIXELS_SRGB, WIDTH, HEIGHT, error));
}

static bool draw_series(attempt *work, myr_error *error)
{
    myr_frame_desc frame = work->set.frame;
    for (int number = 0; number < 3; number++) {
        frame.cut = number == 0;
        frame.camera.eye[0] += 0.02;
        if (!myr_render_into(work->set.renderer, &frame, work->readback, error))
            return false;
    }
    return true;
}

static bool pose_still_camera(void *user, double seconds, myr_camera *camera, myr_error *error)
{
    const stage *set = user;
    *camera = set->frame.camera;
    return myr_scene_set_time(set->scene, seconds, error);
}

static bool create_sequence(attempt *work, myr_error *error)
{
    const myr_sequence_desc desc = {work->set.frame, 60, pose_still_camera, &work->set};
    return (work->sequence = myr_sequence_create(work->set.renderer, &desc, error));
}

static bool draw_numbered_frame(attempt *work, myr_error *error)
{
    return myr_sequence_render(work->sequence, 2, work->readback, error);
}

static bool read_back(attempt *work, myr_error *error)
{
    const void *pixels = myr_readback_pixels(work->readback, error);
    myr_image *picture = &work->set.picture;
    if (!pixels || !ALLOCATE(picture->pixels, (size_t)WIDTH * HEIGHT * 4, error))
        return false;
    *picture = (myr_image){WIDTH, HEIGHT, memcpy(picture->pixels, pixels, (size_t)WIDTH * HEIGHT * 4)};
    return true;
}

static myr_life_rules small_world(uint32_t particles)
{
    myr_life_rules rules;
    myr_life_default_rules(&rules);
    rules.particle_count = particles;
    myr_life_fit_world(&rules, 2);
    return rules;
}

static bool create_life(attempt *work, myr_error *error)
{
    myr_life_rules rules = small_world(300);
    return (work->life = myr_life_create(work->device, &rules, NULL, error));
}

static bool step_life(attempt *work, myr_error *error)
{
    return myr_life_step(work->life, &(myr_life_step_desc){.steps = 3}, error);
}

static bool grow_life(attempt *work, myr_error *error)
{
    myr_life_rules rules = small_world(400);
    return myr_life_set_rules(work->life, &rules, error);
}

static bool draw_life(attempt *work, myr_error *error)
{
    myr_life_view view = myr_life_default_view(myr_life_get_rules(work->life), WIDTH, HEIGHT);
    return myr_life_draw(work->life, &view, &work->set.picture, error);
}

static bool open_scene(attempt *work, myr_error *error)
{
    return (work->set.scene = myr_scene_open("ball.obj", &(myr_load_desc){.threads = 1, .no_cache = true}, error));
}

static bool load_model(attempt *work, myr_error *error)
{
    return (work->loaded = myr_scene_load_model(work->set.scene, "hills.ply", error)).id;
}

static bool place_model(attempt *work, myr_error *error)
{
    return myr_scene_add_instance(work->set.scene, work->loaded, NULL, error).id;
}

static bool draw_unseen(attempt *work, myr_error *error)
{
    return myr_render(work->set.renderer, &work->set.frame, NULL, error);
}

static bool remove_ball(attempt *work, myr_error *error)
{
    return myr_scene_remove_model(work->set.scene, (myr_model){1}, error);
}

static void furnish_hills(stage *set)
{
    myr_error error;
    myr_model hills = myr_scene_load_model(set->scene, "hills.ply", &error);
    assert_ok(hills.id);
    stage_place(set, hills, IDENTITY_TRANSFORM);
    // An environment would take longer to filter than all the rest takes to draw.
    myr_sun sun = myr_sun_default_desc();
    sun.cascades = 0;
    assert_ok(myr_scene_set_sun(set->scene, &sun, &error));
    set->frame.show = "final";
}

static void furnish_still(stage *set)
{
    myr_error error;
    furnish_hills(set);
    mesh ball = shape_seamed(4, 1, 1);
    myr_model glass = stage_add_material(set, ball, default_material());
    stage_place(set, glass, moved_and_scaled((dvec3){0, 0.5, 0}, 0.4));
    uint8_t red[] = {255, 40, 40, 200};
    myr_material_desc paint = myr_material_default_desc();
    myr_decal_desc decal = myr_decal_default_desc();
    myr_lamp_desc lamp = myr_lamp_default_desc();
    myr_sun sun = myr_sun_default_desc();
    paint.alpha_mode = MYR_ALPHA_BLEND;
    decal.paint.color_texture = paint.textures[MYR_TEXTURE_COLOR].texture =
        myr_scene_add_texture(set->scene, &(myr_image){1, 1, red}, &error);
    lamp.type = MYR_LAMP_SPOT;
    lamp.shadows = true;
    lamp.position[1] = 3;
    sun.cascades = 1;
    assert_ok(myr_model_set_material(set->scene, glass, 0, &paint, &error) &&
              myr_scene_add_decal(set->scene, &decal, &error).id && myr_scene_add_lamp(set->scene, &lamp, &error).id &&
              myr_scene_set_sun(set->scene, &sun, &error));
    set->frame.samples = 2;
}

static void furnish_series(stage *set)
{
    furnish_hills(set);
    set->frame.temporal = true;
    set->frame.effects.auto_exposure = true;
    set->frame.effects.bloom = 0.1;
}

static void furnish_baking(stage *set)
{
    myr_error error;
    furnish_hills(set);
    stage_furnace(set, 0.5);
    myr_probe_desc probe = myr_probe_default_desc();
    myr_volume_desc volume = myr_volume_default_desc();
    probe.resolution = 16;
    volume.spacing = 4;
    volume.rays = 64;
    assert_ok(myr_scene_add_probe(set->scene, &probe, &error).id &&
              myr_scene_add_volume(set->scene, &volume, &error).id);
}

static void furnish_particles(stage *set)
{
    myr_error error;
    furnish_hills(set);
    myr_life_rules rules = small_world(300);
    myr_emitter_desc smoke = myr_emitter_default_desc(), living = smoke;
    smoke.count = 40;
    smoke.blend = MYR_BLEND_ALPHA;
    smoke.speed[1] = 20;
    smoke.spread = 60;
    living.life = &rules;
    assert_ok(myr_scene_add_emitter(set->scene, &smoke, &error).id &&
              myr_scene_add_emitter(set->scene, &living, &error).id);
}

static attempt start_attempt(myr_device *device, const stage *shared)
{
    return (attempt){device, {shared->scene, .frame = shared->frame}};
}

static void end_attempt(attempt *work, const stage *shared)
{
    myr_sequence_destroy(work->sequence);
    myr_readback_destroy(work->readback);
    myr_life_destroy(work->life);
    myr_renderer_destroy(work->set.renderer);
    if (!shared->scene)
        myr_scene_destroy(work->set.scene);
    assert_int_equal(gpu_memory_in_use(work->device), 0);
}

// Takes the steps under the fault that is armed. Returns the picture, or none if the device was lost on the way.
static myr_image take_steps(myr_device *device, const scenario *plan, const stage *shared, fault kind)
{
    myr_error error;
    attempt work = start_attempt(device, shared);
    for (step *const *next = plan->steps; *next; next++) {
        if ((*next)(&work, &error))
            continue;
        assert_null(work.set.picture.pixels);
        if (kind == FAULT_LOST_DEVICE) {
            check_error(__FILE__, __LINE__, &error, MYR_ERROR_DEVICE, "the device was lost");
            assert_fails((*next)(&work, &error), MYR_ERROR_DEVICE, "the device was lost");
            break;
        }
        int retries = 0;
        do { // each try compiles one more shader
            check_error(__FILE__, __LINE__, &error, MYR_ERROR_MEMORY, "memory");
            assert_true(retries++ < (kind == FAULT_PIPELINE ? 200 : 1));
            if (kind == FAULT_PIPELINE)
                fault_arm(FAULT_PIPELINE, 1, FROM_THEN_ON);
        } while (!(*next)(&work, &error));
    }
    end_attempt(&work, shared);
    return work.set.picture;
}

// Returns the number of calls that could have failed.
static uint32_t try_fault(myr_device *device, const scenario *plan, const stage *shared, fault kind, uint32_t call)
{
    fault_arm(kind, call, kind == FAULT_LOST_DEVICE || kind == FAULT_PIPELINE ? FROM_THEN_ON : ONCE);
    myr_image picture = take_steps(device, plan, shared, kind);
    uint32_t calls = fault_disarm();
    if (picture.pixels ? differing_pixels(&picture, &shared->picture, 0) > 0 : calls <= call)
        fail_msg("fault %d at call %u gave a wrong picture", kind, call);
    myr_image_free(&picture);
    return calls;
}

static void fail_in_turn(myr_device *device, const scenario *plan)
{
    stage shared = stage_open(device, NULL, WIDTH, HEIGHT, 0);
    stage_close_renderer(&shared);
    stage_look(&shared, (dvec3){0, 1.5, 2.5}, (dvec3){0}, 40);
    shared.frame.quality = MYR_QUALITY_LOW;
    if (plan->furnish) {
        plan->furnish(&shared);
    } else {
        myr_scene_destroy(shared.scene);
        shared.scene = NULL;
    }
    fault_arm(FAULT_PIPELINE, 0, FROM_THEN_ON);
    myr_image first = take_steps(device, plan, &shared, FAULT_PIPELINE);
    assert_true(fault_disarm() > 0);
    shared.picture = first;
    assert_true(differing_pixels(&first, &(myr_image){WIDTH, HEIGHT, (uint8_t[WIDTH * HEIGHT * 4]){0}}, 0) > 50);

    const fault kinds[] = {FAULT_GPU_MEMORY, FAULT_DRIVER, FAULT_LOST_DEVICE, FAULT_HOST_MEMORY};
    bool is_thorough = getenv("MYRIAD_TEST_THOROUGH");
    uint32_t seed = 9;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint32_t calls = try_fault(device, plan, &shared, kinds[i], UINT32_MAX);
        assert_true(calls > 0);
        for (uint32_t n = 0; n < calls && (is_thorough || n < plan->samples); n++)
            try_fault(device, plan, &shared, kinds[i], is_thorough ? n : random_next(&seed) % calls);
    }
    myr_image_free(&shared.picture);
    myr_scene_destroy(shared.scene);
}

static void loading_and_unloading_survive_faults(void **state)
{
    fail_in_turn(
        *state,
        &(scenario){
            NULL, {open_scene, create_renderer, load_model, place_model, draw_unseen, remove_ball, draw_still}, 30});
}

static void a_still_survives_faults(void **state)
{
    fail_in_turn(*state, &(scenario){furnish_still, {create_renderer, draw_still}, 8});
}

static void temporal_frames_survive_faults(void **state)
{
    fail_in_turn(*state, &(scenario){furnish_series, {create_renderer, create_readback, draw_series, read_back}, 8});
}

static void baking_survives_faults(void **state)
{
    fail_in_turn(*state, &(scenario){furnish_baking, {create_renderer, draw_still}, 1});
}

static void a_sequence_of_particles_survives_faults(void **state)
{
    fail_in_turn(*state,
                 &(scenario){furnish_particles,
                             {create_renderer, create_readback, create_sequence, draw_numbered_frame, read_back},
                             8});
}

static void life_survives_faults(void **state)
{
    fail_in_turn(*state, &(scenario){NULL, {create_life, step_life, grow_life, step_life, draw_life}, 8});
}

static void a_device_that_fails_to_open_leaves_nothing(void **state)
{
    (void)state;
    myr_error error;
    for (uint32_t call = 0;; call++) {
        fault_arm(FAULT_DRIVER, call, ONCE);
        myr_device *device = myr_device_create(&(myr_device_desc){test_device_name()}, &error);
        bool struck = fault_disarm() > call;
        myr_device_destroy(device);
        assert_true(struck || call > 0);
        if (!struck)
            break;
        assert_fails(device, MYR_ERROR_MEMORY, "out of GPU memory");
    }
}

static void count_warning(void *user, const char *message)
{
    assert_contains(message, "short of memory");
    ++*(int *)user;
}

// Draws the stage's last picture again, on a device that has only so much memory.
static myr_frame_stats draw_on_small_card(const stage *roomy, uint64_t memory)
{
    myr_error error;
    int warnings = 0;
    const myr_device_desc small = {test_device_name(), memory};
    stage cramped = {roomy->scene, .frame = roomy->frame};
    myr_device *device = myr_device_create(&small, &error);
    assert_ok(device);
    const myr_renderer_desc desc = {.observer = {count_warning, NULL, &warnings}};
    assert_ok(cramped.renderer = myr_renderer_create(device, roomy->scene, &desc, &error));
    myr_frame_stats stats = *stage_draw(&cramped);
    assert_int_equal(differing_pixels(&roomy->picture, &cramped.picture, 0), 0);
    assert_int_equal(warnings, 1);
    stage_close_renderer(&cramped);
    myr_device_destroy(device);
    return stats;
}

static void a_small_card_draws_the_same_picture_in_tiles(void **state)
{
    stage set = stage_open(*state, "ball.obj", 1200, 900, 0);
    assert_true(draw_on_small_card(&set, stage_draw(&set)->gpu_memory - (12 << 20)).tiles > 1);
    stage_close(&set);
}

static void a_small_card_draws_the_same_picture_from_a_smaller_pool(void **state)
{
    stage set = stage_open(*state, NULL, WIDTH, HEIGHT, 0);
    mesh ball = shape_sphere(30, 0.1F);
    for (int i = 0; i < 14; i++) // each has several pages
        stage_place(&set, stage_add_mesh(&set, &ball, true), moved_and_scaled((dvec3){5.0 * i, 0, 0}, 1));
    mesh_free(&ball);
    stage_look(&set, (dvec3){0, 0, 4}, (dvec3){0}, 30);
    set.frame.lod_error = 0;
    set.frame.occlusion_culling = false; // so that every sample takes the same memory
    myr_frame_stats plenty = *stage_draw(&set);
    myr_frame_stats scarce = draw_on_small_card(&set, plenty.gpu_memory - plenty.geometry_memory / 3);
    assert_true(scarce.geometry_memory <= plenty.geometry_memory / 2);
    stage_close(&set);
}

static void commands_exit_with_1_and_leave_no_output(void **state)
{
    (void)state;
    const char *device = test_device_name();
    const char *const *commands[] = {
        COMMAND("render", "ball.obj", "--show", "normal", "--size", "32x24", "--device", device, "-o", "made/ball.png",
                "--stats", "made/stats.json"),
        COMMAND("render", "ball.obj", "--show", "normal", "--size", "32x24", "--device", device, "-o", "made/ball.mp4",
                "--frames", "0-2"),
        COMMAND("life", "--count", "300", "--steps", "3", "--device", device, "--save-state", "made/state.csv")};
    assert_int_equal(mkdir("made", 0777), 0);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        for (fault kind = FAULT_GPU_MEMORY; kind <= FAULT_LOST_DEVICE; kind += FAULT_LOST_DEVICE - FAULT_GPU_MEMORY) {
            fault_arm(kind, 6, FROM_THEN_ON);
            outcome result = run_command(commands[i]);
            fault_disarm();
            assert_int_equal(result.exit_code, 1);
            assert_contains(result.err, kind == FAULT_GPU_MEMORY ? "is out of memory" : "the device was lost");
            assert_int_equal(count_files("made"), 0);
        }
    }
    assert_int_equal(run_command(commands[0]).exit_code, 0);
    assert_int_equal(count_files("made"), 2);
}

static int set_up(void **state)
{
    write_shape("ball.obj", shape_sphere(4, 0.1F));
    write_shape("hills.ply", shape_terrain(12, 1));
    return chdir(scratch_path(".")) || device_setup(state);
}

static int tear_down(void **state)
{
    device_teardown(state);
    return live_vulkan_objects() != 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_and_unloading_survive_faults),
        cmocka_unit_test(a_still_survives_faults),
        cmocka_unit_test(temporal_frames_survive_faults),
        cmocka_unit_test(baking_survives_faults),
        cmocka_unit_test(a_sequence_of_particles_survives_faults),
        cmocka_unit_test(life_survives_faults),
        cmocka_unit_test(a_device_that_fails_to_open_leaves_nothing),
        cmocka_unit_test(a_small_card_draws_the_same_picture_in_tiles),
        cmocka_unit_test(a_small_card_draws_the_same_picture_from_a_smaller_pool),
        cmocka_unit_test(commands_exit_with_1_and_leave_no_output),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
