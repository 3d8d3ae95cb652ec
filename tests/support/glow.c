#include "support/glow.h"

#include "myriad/lamps.h"
#include "myriad/light.h"
#include "support/test.h"

#include <stdio.h>

enum { FIELD_OF_VIEW = 30 };

void glow_set_sky(stage *set, dvec3 radiance)
{
    myr_error error;
    myr_environment_desc sky = myr_environment_default_desc();
    dvec3_store(sky.zenith, radiance);
    dvec3_store(sky.horizon, radiance);
    dvec3_store(sky.ground, radiance);
    assert_ok(myr_scene_set_environment(set->scene, &sky, &error));
}

stage glow_open(myr_device *device, uint32_t width, uint32_t height)
{
    stage set = stage_open(device, NULL, width, height, 0);
    set.frame.show = "final";
    set.frame.transparent = false;
    set.frame.tonemap = MYR_TONEMAP_NONE;
    stage_look(&set, (dvec3){0}, (dvec3){0, 0, -1}, FIELD_OF_VIEW);
    glow_set_sky(&set, (dvec3){0});
    myr_error error;
    assert_ok(myr_scene_set_occlusion(set.scene, NULL, &error));
    return set;
}

myr_model glow_square(stage *set, dvec3 radiance)
{
    myr_error error;
    char text[128];
    snprintf(text, sizeof text, "newmtl glow\nKd 0 0 0\nPm 1\nKe %g %g %g\n", radiance.x, radiance.y, radiance.z);
    scratch_text("glow.mtl", text);
    const char *path =
        scratch_text("glow.obj", "mtllib glow.mtl\nusemtl glow\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    myr_model square = myr_scene_load_model(set->scene, path, &error);
    assert_ok(square.id);
    return square;
}

myr_transform glow_covering(const stage *set, double left, double top, double width, double height, double distance)
{
    double pixel = 2 * tan(FIELD_OF_VIEW * RADIANS_PER_DEGREE / 2) * distance / set->frame.height;
    dvec3 middle = {(left + (width - set->frame.width) / 2) * pixel, -(top + (height - set->frame.height) / 2) * pixel,
                    -distance};
    return transform_compose(middle, (double[]){0, 0, 0, 1}, (dvec3){width * pixel / 2, height * pixel / 2, pixel});
}

static float from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, mantissa = bits & 1023;
    return ldexpf((float)(exponent ? mantissa + 1024 : 2 * mantissa), exponent - 25);
}

vec4 *glow_draw_linear(myr_device *device, stage *set)
{
    myr_error error;
    myr_readback *readback = myr_readback_create(device, MYR_PIXELS_LINEAR, 0, 0, &error);
    assert_ok(readback && myr_render_into(set->renderer, &set->frame, readback, &error));
    const uint16_t *halves = myr_readback_pixels(readback, &error);
    size_t count = (size_t)set->frame.width * set->frame.height;
    vec4 *light;
    assert_ok(halves && ALLOCATE(light, count, &error));
    for (size_t i = 0; i < count; i++, halves += 4)
        light[i] = (vec4){from_half(halves[0]), from_half(halves[1]), from_half(halves[2]), from_half(halves[3])};
    myr_readback_destroy(readback);
    return light;
}

myr_image take_picture(stage *set)
{
    myr_image picture = set->picture;
    set->picture = (myr_image){0};
    return picture;
}

double picture_error(const myr_image *a, const myr_image *b)
{
    double sum = 0;
    size_t count = (size_t)a->width * a->height;
    for (size_t i = 0; i < 4 * count; i++)
        sum += i % 4 < 3 ? pow(a->pixels[i] - b->pixels[i], 2) : 0;
    return sqrt(sum / (3.0 * (double)count));
}
