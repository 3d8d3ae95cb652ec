// Sprites, against a plain compositor and against values that are known exactly.
#include "myriad/lamps.h"
#include "myriad/light.h"
#include "myriad/sky.h"
#include "support/device.h"
#include "support/emitters.h"
#include "support/test.h"

enum { WIDTH = 75, HEIGHT = 49 };

// A unit is a pixel, and the origin is at the picture's middle, 100 away.
static stage open_flat(myr_device *device, uint32_t width)
{
    stage set = glow_open(device, width, HEIGHT);
    set.frame.camera = (myr_camera){.eye = {0, 0, 100}, .up = {0, 1, 0}, .ortho_height = HEIGHT};
    return set;
}

static myr_emitter_desc squares(uint64_t count, double size)
{
    myr_emitter_desc desc = myr_emitter_default_desc();
    desc.count = count;
    desc.sprite = MYR_SPRITE_SQUARE;
    desc.shape = count > 1 ? MYR_EMIT_BOX : MYR_EMIT_POINT;
    SET(desc.extent, 45, 30, 50);
    SET(desc.size, size, size);
    return desc;
}

static vec4 middle_of(myr_device *device, stage *set)
{
    vec4 *light = glow_draw_linear(device, set), middle = light[HEIGHT / 2 * WIDTH + WIDTH / 2];
    free(light);
    return middle;
}

static dvec3 total_light(myr_device *device, stage *set)
{
    vec4 *light = glow_draw_linear(device, set);
    dvec3 sum = {0};
    for (size_t i = 0; i < (size_t)set->frame.width * HEIGHT; i++)
        sum = dvec3_add(sum, (dvec3){light[i].x, light[i].y, light[i].z});
    free(light);
    return sum;
}

typedef struct placed_square {
    dvec3 position;
    const myr_emitter_desc *desc;
} placed_square;

static int far_to_near(const void *left, const void *right)
{
    double a = ((const placed_square *)left)->position.z, b = ((const placed_square *)right)->position.z;
    return (a > b) - (a < b);
}

static double overlap(double pixel, double center, double half)
{
    return fmax(fmin(pixel + 1, center + half) - fmax(pixel, center - half), 0);
}

static dvec3 composite(const placed_square *all, size_t count, uint32_t x, uint32_t y, dvec3 light)
{
    for (const placed_square *it = all; it < all + count; it++) {
        const myr_emitter_desc *desc = it->desc;
        double covered = overlap(x - WIDTH / 2.0, it->position.x, desc->size[0]) *
                         overlap(y - HEIGHT / 2.0, -it->position.y, desc->size[0]);
        light = dvec3_add(
            dvec3_scale(light, desc->blend == MYR_BLEND_ADDITIVE ? 1 : 1 - covered * desc->alpha),
            dvec3_scale(dvec3_load(desc->color), covered * (desc->blend == MYR_BLEND_PREMULTIPLIED ? 1 : desc->alpha)));
    }
    return light;
}

static void check_against_compositor(myr_device *device, const myr_emitter_desc *descs, size_t count)
{
    myr_error error;
    const dvec3 sky = {0.25, 0.125, 0.5};
    stage set = open_flat(device, WIDTH);
    glow_set_sky(&set, sky);
    for (size_t i = 0; i < count; i++)
        stage_emit(&set, &descs[i]);
    vec4 *light = glow_draw_linear(device, &set);
    ARRAY(placed_square) all = {0};
    for (uint32_t i = 0; i < count; i++) {
        census own = take_census(&set, myr_scene_emitter_at(set.scene, i));
        for (size_t j = 0; j < own.count; j++)
            assert_ok(ARRAY_PUSH(all, ((placed_square){dvec3_load(own.particles[j].position), &descs[i]}), &error));
        free(own.particles);
    }
    assert_non_null(all.items);
    qsort(all.items, all.count, sizeof *all.items, far_to_near);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        dvec3 expected = composite(all.items, all.count, i % WIDTH, i / WIDTH, sky);
        double miss = dvec3_length(dvec3_sub(expected, (dvec3){light[i].x, light[i].y, light[i].z}));
        if (!(miss < 0.006 * dvec3_length(expected)))
            fail_msg("pixel %u is off by %g of %g", i, miss, dvec3_length(expected));
    }
    free(all.items);
    free(light);
    stage_close(&set);
}

static void additive_sprites_of_all_sizes_match_a_compositor(void **state)
{
    // The largest outgrow the first lists, and fill tiles past one segment.
    myr_emitter_desc descs[] = {squares(3000, 0.2), squares(1000, 1.3), squares(100, 7.9), squares(5000, 40)};
    for (size_t i = 0; i < COUNT_OF(descs); i++)
        SET(descs[i].color, i == 3 ? 1e-4 : 0.3, i == 3 ? 2e-4 : 0.1 * (double)i, i == 3 ? 0 : 0.05);
    check_against_compositor(*state, descs, COUNT_OF(descs));
    descs[2].count = 9; // too few to be binned
    SET(descs[2].size, 20, 20);
    check_against_compositor(*state, descs, 3);
}

static void all_blends_match_a_compositor_in_order_of_depth(void **state)
{
    myr_emitter_desc descs[] = {squares(1500, 2.2), squares(600, 3), squares(2000, 0.4), squares(3000, 30)};
    const myr_blend blends[] = {MYR_BLEND_ALPHA, MYR_BLEND_PREMULTIPLIED, MYR_BLEND_ADDITIVE, MYR_BLEND_ALPHA};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        descs[i].blend = blends[i];
        descs[i].alpha = i == 3 ? 0.001 : 0.4;
        SET(descs[i].color, i == 0, i == 1, i >= 2);
    }
    check_against_compositor(*state, descs, COUNT_OF(descs));
}

static void tiny_sprites_keep_their_energy(void **state)
{
    const double sizes[] = {0.003, 0.3, 0.8, 1.1, 1.6, 1.9, 3, 4, 10};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        stage set = open_flat(*state, WIDTH);
        // The CPU driver filters the textures of large emitters in another way.
        double count = i % 2 ? 20000 : 500;
        myr_emitter_desc desc = squares((uint64_t)count, sizes[i]);
        desc.sprite = MYR_SPRITE_GLOW;
        SET(desc.extent, 20, 10, 0);
        SET(desc.rotation, 0, 360);
        stage_emit(&set, &desc);
        // The glow is (1 - r^2)^3.
        assert_double_equal(total_light(*state, &set).x / (count * M_PI / 4 * sizes[i] * sizes[i]), 1, 0.08);
        stage_close(&set);
    }
}

static void a_million_particles_in_one_pixel_do_not_overflow(void **state)
{
    myr_error error;
    stage set = open_flat(*state, WIDTH);
    myr_emitter_desc desc = squares(1000000, 0.5);
    desc.shape = MYR_EMIT_POINT;
    // A GPU merges the pixels of an emitter of several millions.
    if (!myr_device_get_info(*state)->is_cpu) {
        desc.count *= 5;
        desc.alpha /= 5;
    }
    SET(desc.color, 0.05, 1e-6, 0.003);
    myr_emitter emitter = stage_emit(&set, &desc);
    vec4 light = middle_of(*state, &set);
    assert_double_equal(light.x, 50000, 100);
    assert_double_equal(light.y, 1, 0.02);
    assert_double_equal(light.z, 3000, 6);
    SET(desc.color, 1e6, 0, 1);
    assert_ok(myr_scene_set_emitter(set.scene, emitter, &desc, &error));
    light = middle_of(*state, &set);
    assert_true(light.x > 64900 && light.y < 1 && light.z > 64900);
    // Enough to wrap the count of red's carries, which green must be cleared of.
    desc.count = 1500000;
    stage_emit(&set, &desc);
    light = middle_of(*state, &set);
    assert_true(light.x > 64900 && light.y < 1 && light.z > 64900);
    stage_close(&set);
}

static void flipbooks_curves_and_stretch(void **state)
{
    myr_error error;
    uint8_t pixels[8][16][4] = {0};
    for (int i = 0; i < 128; i++)
        pixels[i / 16][i % 16][i % 16 / 8] = pixels[i / 16][i % 16][3] = 255; // red, then green
    stage set = open_flat(*state, WIDTH);
    myr_emitter_desc desc = squares(1, 2);
    desc.texture = myr_scene_add_texture(set.scene, &(myr_image){16, 8, pixels[0][0]}, &error);
    desc.flipbook[0] = 2;
    SET(desc.lifetime, 1, 1);
    SET(desc.direction, 1, 0, 0);
    SET(desc.speed, 40, 40);
    desc.stretch = 0.2;
    desc.size_key_count = desc.color_key_count = 2;
    SET(desc.size_curve, 0, 1, 0.5, 2);
    SET(desc.color_curve, 0.125, 1, 2, 1, 1, 0.375, 1, 2, 1, 0);
    stage_emit(&set, &desc);
    assert_ok(myr_scene_set_time(set.scene, 0.25, &error));
    // It is 6 tall and 6 + 8 long, at half its alpha, and a quarter of the way to its second frame.
    dvec3 sum = total_light(*state, &set);
    assert_double_equal(sum.x, 84 * 0.5 * 0.75, 0.5);
    assert_double_equal(sum.y, 84 * 0.5 * 0.25 * 2, 0.5);
    assert_double_equal(middle_of(*state, &set).x, 0.375, 0.01); // the tail reaches from x = 13 back to -1
    stage_close(&set);
}

static void surfaces_hide_sprites_softly(void **state)
{
    myr_error error;
    const double heights[] = {-1, 1, 3, 9}, shares[] = {0, 0.25, 0.75, 1};
    stage set = open_flat(*state, WIDTH);
    stage_place(&set, glow_square(&set, (dvec3){0}), moved_and_scaled((dvec3){0}, 20));
    for (size_t i = 0; i < 2 * COUNT_OF(heights); i++) {
        myr_emitter_desc desc = squares(1, 3);
        desc.blend = i % 2 ? MYR_BLEND_ALPHA : MYR_BLEND_ADDITIVE;
        desc.softness = 4;
        desc.position[2] = heights[i / 2];
        myr_emitter emitter = stage_emit(&set, &desc);
        assert_double_equal(middle_of(*state, &set).x, shares[i / 2], 0.01);
        assert_ok(myr_scene_remove_emitter(set.scene, emitter, &error));
    }
    stage_close(&set);
}

// For light that comes from the side.
static double scattered(double irradiance)
{
    return irradiance * 2 * (1 - 0.09) / (4 * M_PI * pow(1.09, 1.5));
}

static void sprites_are_lit_shadowed_and_fogged_where_asked(void **state)
{
    myr_error error;
    stage set = open_flat(*state, WIDTH);
    myr_sun sun = {{0, 1, 0}, {1, 0, 0}, 10, 2};
    myr_lamp_desc lamp = myr_lamp_default_desc();
    SET(lamp.position, 30, 0, 0);
    SET(lamp.color, 0, 1, 0);
    lamp.intensity = 9000;
    lamp.range = 1000;
    glow_set_sky(&set, (dvec3){0, 0, 0.5});
    assert_ok(myr_scene_set_sun(set.scene, &sun, &error) && myr_scene_add_lamp(set.scene, &lamp, &error).id);
    // A roof, which the camera sees edge on.
    stage_place(&set, glow_square(&set, (dvec3){0}), (myr_transform){{{20, 0, 0, 0}, {0, 0, 1, 15}, {0, 20, 0, 0}}});
    myr_emitter_desc desc = squares(1, 2);
    desc.blend = MYR_BLEND_ALPHA;
    desc.lit = true;
    desc.shadowed = false;
    myr_emitter emitter = stage_emit(&set, &desc);
    vec4 light = middle_of(*state, &set);
    assert_double_equal(light.x, scattered(10), 0.02);
    assert_double_equal(light.y, scattered(10), 0.02);
    assert_double_equal(light.z, 0.5, 0.02);
    desc.shadowed = true;
    assert_ok(myr_scene_set_emitter(set.scene, emitter, &desc, &error));
    assert_true(middle_of(*state, &set).x < 0.01);
    stage_close(&set);

    // In even fog under an even sky, what is lost of a sprite is made up by the fog's glow.
    set = open_flat(*state, WIDTH);
    glow_set_sky(&set, (dvec3){0, 0, 0.5});
    myr_fog_desc fog = myr_fog_default_desc();
    fog.density = 0.01;
    fog.falloff = fog.noise = 0;
    SET(fog.color, 1, 1, 1);
    desc.lit = false;
    SET(desc.color, 1, 0, 0);
    emitter = stage_emit(&set, &desc);
    assert_ok(myr_scene_set_fog(set.scene, &fog, &error));
    light = middle_of(*state, &set);
    assert_double_equal(light.x, exp(-1), 0.01);
    assert_double_equal(light.z, 0.5 * (1 - exp(-1)), 0.02);
    desc.fogged = false;
    assert_ok(myr_scene_set_emitter(set.scene, emitter, &desc, &error));
    light = middle_of(*state, &set);
    assert_true(light.x > 0.99 && light.z < 0.01);
    stage_close(&set);
}

static stage open_swarm(myr_device *device, myr_blend blend, uint32_t seed)
{
    stage set = open_flat(device, WIDTH);
    for (int large = 0; large < 2; large++) {
        myr_emitter_desc desc = squares(0, large ? 9 : 0.7);
        desc.seed = seed;
        desc.blend = blend;
        desc.rate = 2000;
        desc.alpha = large ? 0.002 : 0.3;
        desc.shape = MYR_EMIT_SPHERE;
        SET(desc.extent, 20, 20, 0); // all at one depth
        SET(desc.lifetime, 0.2, 0.5);
        SET(desc.color, 1, large, 0);
        desc.attractors[desc.attractor_count++] = (myr_attractor){{5, 0, 0}, 9000};
        stage_emit(&set, &desc);
    }
    return set;
}

static void a_picture_depends_only_on_the_seed_and_the_time(void **state)
{
    for (myr_blend blend = MYR_BLEND_ADDITIVE; blend <= MYR_BLEND_ALPHA; blend++) {
        stage alone = open_swarm(*state, blend, 1), played = open_swarm(*state, blend, 1);
        stage other = open_swarm(*state, blend, 2);
        for (int frame = 0; frame <= 10; frame++)
            stage_draw_at(&played, frame * 0.121);
        stage_draw_at(&alone, 10 * 0.121);
        stage_draw_at(&other, 10 * 0.121);
        vec4 *first = glow_draw_linear(*state, &alone), *second = glow_draw_linear(*state, &played);
        assert_memory_equal(first, second, sizeof *first * WIDTH * HEIGHT);
        assert_int_equal(differing_pixels(&alone.picture, &played.picture, 0), 0);
        assert_true(differing_pixels(&alone.picture, &other.picture, 8) > 300);
        played.frame.samples = 4;
        stage_draw(&played);
        assert_int_equal(differing_pixels(&alone.picture, &played.picture, 1), 0);
        free(first);
        free(second);
        stage_close(&alone);
        stage_close(&played);
        stage_close(&other);
    }
}

static void tiles_leave_no_seams(void **state)
{
    stage set = open_swarm(*state, MYR_BLEND_ALPHA, 1);
    stage_draw_at(&set, 1);
    myr_image whole = take_picture(&set);
    set.frame.width = 4096 + WIDTH;
    assert_int_equal(stage_draw(&set)->tiles, 2);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        assert_true(
            abs(*pixel_at(&whole, i % WIDTH, i / WIDTH) - *pixel_at(&set.picture, 2048 + i % WIDTH, i / WIDTH)) <= 1);
    myr_image_free(&whole);
    stage_close(&set);
}

static void temporal_frames_neither_smear_nor_dim_a_spark(void **state)
{
    myr_error error;
    stage set = open_flat(*state, WIDTH);
    myr_emitter_desc desc = squares(1, 0.5);
    SET(desc.position, -20, 0, 0);
    SET(desc.direction, 1, 0, 0);
    SET(desc.speed, 120, 120);
    stage_emit(&set, &desc);
    set.frame.temporal = true;
    for (int frame = 0; frame < 10; frame++)
        stage_draw_at(&set, frame / 60.0);
    assert_ok(myr_scene_set_time(set.scene, 10 / 60.0, &error));
    assert_double_equal(middle_of(*state, &set).x, 1, 0.02);
    assert_double_equal(total_light(*state, &set).x, 1, 0.1);
    stage_close(&set);
}

// The history moves with the wall, and must not carry the spark's old light along.
static void a_moving_camera_leaves_no_trail_of_a_spark(void **state)
{
    myr_error error;
    stage set = open_flat(*state, WIDTH);
    stage_place(&set, glow_square(&set, (dvec3){0.05, 0.05, 0.05}), moved_and_scaled((dvec3){0, 0, -9}, 99));
    myr_emitter_desc desc = squares(1, 0.5);
    SET(desc.position, -30, 0, 0);
    SET(desc.direction, 1, 0, 0);
    SET(desc.speed, 240, 240);
    SET(desc.color, 20, 0, 0);
    stage_emit(&set, &desc);
    set.frame.temporal = true;
    for (int frame = 0; frame <= 10; frame++) {
        assert_ok(myr_scene_set_time(set.scene, frame / 60.0, &error));
        set.frame.camera.eye[1] = set.frame.camera.target[1] = 0.7 * (10 - frame);
        stage_draw(&set);
    }
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH / 2 + 8; x++) // the spark starts 9 past the middle
            assert_true(abs(pixel_at(&set.picture, x, y)[0] - pixel_at(&set.picture, x, y)[1]) <= 2);
    stage_close(&set);
}

static void the_baseline_draws_the_same_light(void **state)
{
    stage set = open_flat(*state, WIDTH);
    myr_emitter_desc desc = squares(300, 4);
    desc.sprite = MYR_SPRITE_GLOW;
    desc.alpha = 0.2;
    stage_emit(&set, &desc);
    stage_draw(&set);
    myr_image own = take_picture(&set);
    set.frame.raster = MYR_RASTER_HARDWARE;
    stage_draw(&set);
    assert_true(picture_error(&own, &set.picture) < 3 && total_light(*state, &set).x > 300);
    myr_image_free(&own);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(additive_sprites_of_all_sizes_match_a_compositor),
        cmocka_unit_test(all_blends_match_a_compositor_in_order_of_depth),
        cmocka_unit_test(tiny_sprites_keep_their_energy),
        cmocka_unit_test(a_million_particles_in_one_pixel_do_not_overflow),
        cmocka_unit_test(flipbooks_curves_and_stretch),
        cmocka_unit_test(surfaces_hide_sprites_softly),
        cmocka_unit_test(sprites_are_lit_shadowed_and_fogged_where_asked),
        cmocka_unit_test(a_picture_depends_only_on_the_seed_and_the_time),
        cmocka_unit_test(tiles_leave_no_seams),
        cmocka_unit_test(temporal_frames_neither_smear_nor_dim_a_spark),
        cmocka_unit_test(a_moving_camera_leaves_no_trail_of_a_spark),
        cmocka_unit_test(the_baseline_draws_the_same_light),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
