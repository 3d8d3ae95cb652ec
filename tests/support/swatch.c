#include "support/swatch.h"

#include "support/test.h"

#include <stdio.h>

myr_image paint_image(uint32_t width, uint32_t height, texel_function *texel)
{
    myr_error error;
    uint32_t *pixels;
    assert_ok(ALLOCATE(pixels, (size_t)width * height, &error));
    for (uint32_t i = 0; i < width * height; i++)
        pixels[i] = texel(i % width, i / width);
    return (myr_image){width, height, (uint8_t *)pixels};
}

myr_texture add_texture(stage *set, uint32_t side, texel_function *texel)
{
    myr_error error;
    myr_image image = paint_image(side, side, texel);
    myr_texture added = myr_scene_add_texture(set->scene, &image, &error);
    myr_image_free(&image);
    assert_ok(added.id);
    return added;
}

myr_texture add_plain_texture(stage *set, uint32_t color)
{
    myr_error error;
    myr_texture added = myr_scene_add_texture(set->scene, &(myr_image){1, 1, (uint8_t *)&color}, &error);
    assert_ok(added.id);
    return added;
}

uint32_t gradient_texel(uint32_t x, uint32_t y)
{
    return 4 * x | 4 * y << 8 | 0xffU << 24;
}

myr_model add_square(stage *set, const uint32_t *colors)
{
    myr_error error;
    myr_mesh_desc square = {4,
                            2,
                            (float[]){-1, 0, -1, 1, 0, -1, -1, 0, 1, 1, 0, 1},
                            .colors = (const uint8_t *)colors,
                            .indices = (uint32_t[]){0, 2, 1, 1, 2, 3},
                            .color = {1, 1, 1},
                            .roughness = 1,
                            .uvs = {(float[]){0, 0, 1, 0, 0, 1, 1, 1}, (float[]){1, 1, 0, 1, 1, 0, 0, 0}}};
    myr_model added = myr_scene_add_mesh(set->scene, &square, &error);
    assert_ok(added.id);
    return added;
}

void look_down(stage *set, dvec3 place, double height)
{
    set->frame.camera = (myr_camera){
        {place.x, place.y + 2, place.z}, {place.x, place.y, place.z}, {0, 0, -1}, .fov = 30, .ortho_height = height};
}

stage swatch_open(myr_device *device, dvec3 place, const uint32_t *colors)
{
    stage set = stage_open(device, NULL, SWATCH_SIDE, SWATCH_SIDE, 0);
    stage_place(&set, add_square(&set, colors), moved_and_scaled(place, 1));
    look_down(&set, place, 2);
    return set;
}

void set_material(stage *set, myr_model changed, const myr_material_desc *desc)
{
    myr_error error;
    assert_ok(myr_model_set_material(set->scene, changed, 0, desc, &error));
}

void swatch_show(stage *set, const char *view)
{
    set->frame.show = view;
    stage_draw(set);
}

void check_pixel(const char *file, int line, const stage *set, uint32_t x, uint32_t y, uint32_t expected, int tolerance)
{
    const uint8_t *pixel = pixel_at(&set->picture, x, y);
    char message[128];
    snprintf(message, sizeof message, "(%u, %u) is %02x%02x%02x%02x, not %08x", x, y, pixel[3], pixel[2], pixel[1],
             pixel[0], expected);
    for (int channel = 0; channel < 4; channel++)
        if (abs(pixel[channel] - (int)(expected >> 8 * channel & 255)) > tolerance)
            fail_test(file, line, message);
}

dvec3 normal_shown(const stage *set, uint32_t x, uint32_t y)
{
    const uint8_t *pixel = pixel_at(&set->picture, x, y);
    return (dvec3){pixel[0] / 127.5 - 1, pixel[1] / 127.5 - 1, pixel[2] / 127.5 - 1};
}
