// The sky, against an almanac's formulas and brute-force integrals.
#include "scene/file/scene_file.h"
#include "sky/daylight.h"
#include "support/device.h"
#include "support/outdoors.h"
#include "support/schema.h"
#include "support/test.h"

static const double degree = RADIANS_PER_DEGREE;

static myr_sky_desc cloudless(double sun_elevation)
{
    myr_sky_desc sky = myr_sky_default_desc();
    sky.cloud_coverage = sky.cirrus_coverage = 0;
    dvec3_store(sky.sun_direction, (dvec3){0, sin(sun_elevation * degree), -cos(sun_elevation * degree)});
    return sky;
}

// With Spencer's series for the declination.
static dvec3 almanac_sun(const myr_sky_desc *sky, double hour)
{
    double year = 2 * M_PI / 365 * (sky->day - 1 + (hour - 12) / 24), latitude = sky->latitude * degree;
    double declination = 0.006918 - 0.399912 * cos(year) + 0.070257 * sin(year) - 0.006758 * cos(2 * year) +
                         0.000907 * sin(2 * year) - 0.002697 * cos(3 * year) + 0.00148 * sin(3 * year);
    double angle = (hour - 12) * 15 * degree;
    double elevation = asin(sin(latitude) * sin(declination) + cos(latitude) * cos(declination) * cos(angle));
    double bearing = M_PI + atan2(sin(angle), cos(angle) * sin(latitude) - tan(declination) * cos(latitude));
    bearing -= sky->north * degree;
    return (dvec3){sin(bearing) * cos(elevation), sin(elevation), -cos(bearing) * cos(elevation)};
}

static void the_sun_and_the_moon_keep_to_the_almanac(void **state)
{
    (void)state;
    myr_error error;
    uint32_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        myr_sky_desc sky = myr_sky_default_desc();
        sky.hour = random_between(&seed, 0, 24);
        sky.day = floor(random_between(&seed, 1, 366));
        sky.latitude = random_between(&seed, -90, 90);
        sky.north = random_between(&seed, -360, 360);
        sky.moon_phase = random_unit(&seed);
        sky.hours_per_second = 0.25;
        double sun[3], moon[3], seconds = i % 2 * random_between(&seed, 0, 200);
        assert_ok(myr_sky_directions(&sky, seconds, sun, moon, &error));
        assert_true(dvec3_length(dvec3_sub(dvec3_load(sun), almanac_sun(&sky, sky.hour + seconds / 4))) < 0.5 * degree);
        double phase = sky.moon_phase + seconds / 4 / 24 / 29.53;
        assert_double_equal(dvec3_dot(dvec3_load(sun), dvec3_load(moon)), cos(2 * M_PI * phase), 1e-3);
    }
}

static void the_moon_takes_over_without_a_jump(void **state)
{
    (void)state;
    myr_sky_desc sky = myr_sky_default_desc();
    sky.hour = 12;
    sky.moon_phase = 0.3;
    sky.hours_per_second = 1.0 / 3600;
    daylight before = find_daylight(&sky, 0, 0, 0);
    int handovers = 0;
    double moonlight = 0;
    for (int seconds = 5; seconds < 12 * 3600; seconds += 5) {
        daylight now = find_daylight(&sky, seconds, 0, 0);
        assert_true(dvec3_length(dvec3_sub(now.key_irradiance, before.key_irradiance)) < 0.06);
        if (vec3_dot(now.key.direction, before.key.direction) < 0.99F) {
            assert_true(now.key.irradiance.y < 0.1F && before.key.irradiance.y < 0.1F);
            assert_true(now.key_irradiance.y < 1e-4 && before.key_irradiance.y < 1e-4);
            handovers++;
        }
        moonlight = handovers ? MAX(moonlight, now.key_irradiance.y) : 0;
        before = now;
    }
    assert_int_equal(handovers, 1);
    assert_true(moonlight > 0.2 && moonlight < 1);
}

static double channel_of(vec3 color, int channel)
{
    return channel == 0 ? color.x : channel == 1 ? color.y : color.z;
}

// The reference takes only the coefficients from the engine. Positions are in kilometres from the planet's centre.
typedef struct reference_air {
    double rayleigh, haze, extinction;
} reference_air;

static reference_air air_at(const air_optics *optics, dvec3 position, int channel)
{
    double height = dvec3_length(position) - 6360;
    double rayleigh = channel_of(optics->rayleigh, channel) * exp(-height / 8);
    double haze = channel_of(optics->haze, channel) * exp(-height / 1.2);
    double ozone = channel_of(optics->ozone, channel) * MAX(1 - fabs(height - 25) / 15, 0);
    return (reference_air){rayleigh, 0.92 * haze, rayleigh + haze + ozone};
}

static double reference_transmittance(const air_optics *optics, dvec3 position, dvec3 ray, int channel)
{
    double depth = 0, step = 0.05;
    while (dvec3_length(position) < 6460) {
        depth += step * air_at(optics, dvec3_add(position, dvec3_scale(ray, step / 2)), channel).extinction;
        position = dvec3_add(position, dvec3_scale(ray, step));
        step *= 1.04;
    }
    return exp(-depth);
}

// For a unit of irradiance, over at most `reach` kilometres.
static double reference_scattering(const air_values *air, dvec3 ray, double reach, int channel)
{
    dvec3 sun = dvec3_from(air->lights[0].direction), position = {0, 6360 + air->eye_height, 0};
    double cosine = dvec3_dot(ray, sun), g = HAZE_ANISOTROPY, sum = 0, depth = 0, step = 0.05;
    double rayleigh_phase = 3 / (16 * M_PI) * (1 + cosine * cosine);
    double haze_phase = (1 - g * g) / (4 * M_PI * pow(1 + g * g - 2 * g * cosine, 1.5));
    while (reach > 0 && dvec3_length(position) < 6460) {
        step = MIN(step * 1.03, reach);
        dvec3 middle = dvec3_add(position, dvec3_scale(ray, step / 2));
        reference_air here = air_at(&air->optics, middle, channel);
        sum += step * exp(-depth - here.extinction * step / 2) *
               reference_transmittance(&air->optics, middle, sun, channel) *
               (here.rayleigh * rayleigh_phase * SKYLIGHT_GAIN + here.haze * haze_phase);
        depth += here.extinction * step;
        position = dvec3_add(position, dvec3_scale(ray, step));
        reach -= step;
    }
    return sum;
}

static void assert_near(double value, double expected, double share)
{
    assert_double_equal(value, expected, share * expected + 0.002);
}

static void the_sun_shines_through_the_air_as_integration_says(void **state)
{
    enum { SIDE = 65 };
    stage set = outdoors_open(*state, SIDE, SIDE, "sky");
    static const double cases[][2] = {{70, 1}, {20, 0}, {20, 6}, {5, 1}, {2, 0.3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        myr_sky_desc sky = cloudless(cases[i][0]);
        sky.haze = cases[i][1];
        sky.multiple_scattering = 0;
        outdoors_set_sky(&set, &sky);
        daylight light = find_daylight(&sky, 0, 0, 0);
        stage_look(&set, (dvec3){0}, dvec3_load(sky.sun_direction), 1);
        set.frame.exposure = -log2f(1.2F * light.heavens.sun_radiance.x);
        stage_draw(&set);
        for (int channel = 0; channel < 3; channel++) {
            double expected = reference_transmittance(&light.air.optics, (dvec3){0, 6360.3, 0},
                                                      dvec3_load(sky.sun_direction), channel);
            assert_near(channel_of(vec3_from(light.key_irradiance), channel) /
                            channel_of(light.key.irradiance, channel),
                        expected, 0.01);
            double glow = reference_scattering(&light.air, dvec3_load(sky.sun_direction), INFINITY, channel) *
                          channel_of(light.air.lights[0].irradiance, channel);
            double disc = light.heavens.sun_radiance.x + channel_of(light.heavens.sun_glare, channel);
            assert_near(linear_at(&set.picture, SIDE / 2, SIDE / 2, channel),
                        (expected * disc + glow) * exp2f(set.frame.exposure), 0.03);
        }
        // The disc is 52 pixels wide.
        double middle = linear_at(&set.picture, SIDE / 2, SIDE / 2, 0),
               limb = linear_at(&set.picture, SIDE / 2 + 24, SIDE / 2, 0);
        assert_true(limb > 0.5 * middle && limb < 0.8 * middle);
        assert_true(linear_at(&set.picture, SIDE / 2 + 29, SIDE / 2, 0) < 0.1 * middle);
    }
    stage_close(&set);
}

static void single_scattering_matches_integration(void **state)
{
    enum { SIDE = 32 };
    stage set = outdoors_open(*state, SIDE, SIDE, "sky");
    set.frame.exposure = -1;
    uint32_t seed = 2;
    for (int i = 0; i < 6; i++) {
        myr_sky_desc sky = cloudless(random_between(&seed, 4, 80));
        sky.haze = random_between(&seed, 0, 3);
        sky.multiple_scattering = sky.sun_size = sky.moon_size = 0;
        outdoors_set_sky(&set, &sky);
        dvec3 eye = {0, random_between(&seed, 0, 3000), 0};
        stage_look(&set, eye, dvec3_add(eye, (dvec3){sin(i + 1), 0.9, -cos(i + 1)}), 75);
        stage_draw(&set);
        air_values air = find_daylight(&sky, 0, eye.y, 0).air;
        for (uint32_t place = 0; place < SIDE; place += 3) {
            int channel = (int)(place / 3 % 3);
            double expected = reference_scattering(&air, outdoors_ray(&set, place, place), INFINITY, channel) *
                              channel_of(air.lights[0].irradiance, channel) / 2;
            assert_near(linear_at(&set.picture, place, place, channel), MIN(expected, 1), 0.03);
        }
    }
    stage_close(&set);
}

// The first picture has no air before the wall, and so tells what the wall itself sends.
static void a_distant_wall_fades_into_the_air(void **state)
{
    stage set = outdoors_open(*state, 9, 9, "final");
    outdoors_add_plate(&set, (dvec3){0, 0, 120}, (dvec3){9, 0, 0}, (dvec3){0, 9, 0}, 0.3F);
    stage_look(&set, (dvec3){0}, (dvec3){0, 0, 1}, 5);
    myr_sky_desc sky = cloudless(40);
    sky.meters_per_unit = 100;
    sky.multiple_scattering = 0;
    double seen[2][3];
    for (int has_air = 0; has_air < 2; has_air++) {
        sky.aerial_perspective = has_air;
        outdoors_set_sky(&set, &sky);
        stage_draw(&set);
        for (int channel = 0; channel < 3; channel++)
            seen[has_air][channel] = linear_at(&set.picture, 4, 4, channel);
    }
    air_values air = find_daylight(&sky, 0, 0, 0).air;
    for (int channel = 0; channel < 3; channel++) {
        double clearness = exp(-12 * air_at(&air.optics, (dvec3){0, 6360.3, 0}, channel).extinction);
        double glow =
            reference_scattering(&air, (dvec3){0, 0, 1}, 12, channel) * channel_of(air.lights[0].irradiance, channel);
        assert_near(seen[1][channel], seen[0][channel] * clearness + glow, 0.03);
    }
    stage_close(&set);
}

static void the_land_dims_from_noon_to_night_but_stays_readable(void **state)
{
    stage set = outdoors_open(*state, 4, 4, "final");
    outdoors_add_plate(&set, (dvec3){0}, (dvec3){9, 0, 0}, (dvec3){0, 0, -9}, 0.18F);
    stage_look(&set, (dvec3){0, 2, 0}, (dvec3){0}, 20);
    static const double elevations[] = {65, 30, 12, 5, 1, -2, -5, -8, -12, -30};
    double before = 0.4;
    for (size_t i = 0; i < COUNT_OF(elevations); i++) {
        myr_sky_desc sky = cloudless(elevations[i]);
        sky.moon_phase = 0;
        outdoors_set_sky(&set, &sky);
        stage_draw(&set);
        double grey = linear_at(&set.picture, 2, 2, 1);
        assert_true(grey < before * 1.05 && grey > before * 0.4 && grey > 0.008);
        before = grey;
    }
    assert_true(before < 0.03);
    stage_close(&set);
}

static void stars_are_points_that_hold_still_between_samples(void **state)
{
    stage set = outdoors_open(*state, 320, 180, "sky");
    myr_sky_desc sky = cloudless(-40);
    sky.moon_size = sky.night_intensity = 0;
    outdoors_set_sky(&set, &sky);
    stage_look(&set, (dvec3){0}, (dvec3){0, 2, -1}, 12);
    stage_draw(&set);
    size_t bright = 0;
    for (uint32_t pixel = 0; pixel < 320 * 180; pixel++)
        bright += linear_at(&set.picture, pixel % 320, pixel / 320, 1) > 0.1;
    assert_uint_in_range(bright, 10, 400);
    stage smooth = stage_share(*state, &set, 0);
    smooth.frame.samples = 4;
    stage_draw(&smooth);
    assert_int_equal(differing_pixels(&set.picture, &smooth.picture, 1), 0);
    stage_close_renderer(&smooth);
    stage_close(&set);
}

static void tables_are_kept_until_their_inputs_change(void **state)
{
    stage set = outdoors_open(*state, 8, 8, "sky");
    myr_sky_desc sky = cloudless(30);
    outdoors_set_sky(&set, &sky);
    stage_draw(&set);
    assert_true(outdoors_ran(&set, "air optics"));
    set.frame.camera.target[0] += 1;
    stage_draw(&set);
    assert_false(outdoors_ran(&set, "air ") || outdoors_ran(&set, "sky map") || outdoors_ran(&set, "clouds"));
    sky = cloudless(31);
    outdoors_set_sky(&set, &sky);
    stage_draw(&set);
    assert_true(outdoors_ran(&set, "air table") && outdoors_ran(&set, "sky map") && !outdoors_ran(&set, "air optics"));
    stage_close(&set);
}

static void the_scene_file_and_the_api_check_their_values(void **state)
{
    (void)state;
    myr_error error;
    check_schema("sky", "sky", sky_kind);
    check_schema("sky", "fog", fog_kind);
    myr_scene *scene = myr_scene_open(
        scratch_text(
            "dusk.json",
            "{\"version\": 1, \"models\": {\"a\": {\"generate\": \"rock\", \"triangles\": 200}}, \"instances\": "
            "[{\"model\": \"a\"}], \"sky\": {\"hour\": 19.5, \"wind\": [1, 2]}, \"fog\": {\"falloff\": 7}}"),
        NULL, &error);
    assert_ok(scene);
    myr_sky_desc sky;
    assert_true(myr_scene_get_sky(scene, &sky) && sky.hour == 19.5 && sky.wind[1] == 2 && sky.latitude == 45);
    assert_true(scene->sky.has_fog && scene->sky.fog.falloff == 7);
    sky.haze = NAN;
    assert_fails(myr_scene_set_sky(scene, &sky, &error), MYR_ERROR_ARGUMENT, "haze");
    assert_true(myr_scene_get_sky(scene, &sky) && sky.haze == 1);
    myr_fog_desc fog = myr_fog_default_desc();
    fog.color[2] = 2;
    assert_fails(myr_scene_set_fog(scene, &fog, &error), MYR_ERROR_ARGUMENT, "color");
    assert_ok(myr_scene_set_sky(scene, NULL, &error));
    assert_false(myr_scene_get_sky(scene, &sky));
    myr_scene_destroy(scene);
    assert_fails(
        myr_scene_open(scratch_text("late.json",
                                    "{\"version\": 1, \"models\": {\"a\": {\"generate\": \"rock\", \"triangles\": "
                                    "200}}, \"instances\": [{\"model\": \"a\"}], \"sky\": {\"hour\": 25}}"),
                       NULL, &error),
        MYR_ERROR_LIMIT, "hour");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sun_and_the_moon_keep_to_the_almanac),
        cmocka_unit_test(the_moon_takes_over_without_a_jump),
        cmocka_unit_test(the_sun_shines_through_the_air_as_integration_says),
        cmocka_unit_test(single_scattering_matches_integration),
        cmocka_unit_test(a_distant_wall_fades_into_the_air),
        cmocka_unit_test(the_land_dims_from_noon_to_night_but_stays_readable),
        cmocka_unit_test(stars_are_points_that_hold_still_between_samples),
        cmocka_unit_test(tables_are_kept_until_their_inputs_change),
        cmocka_unit_test(the_scene_file_and_the_api_check_their_values),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
