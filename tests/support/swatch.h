// A flat square that fills the picture, for looking at materials and decals.
#pragma once

#include "myriad/material.h"
#include "support/stage.h"

enum { SWATCH_SIDE = 64 };

// Red is the low byte.
typedef uint32_t texel_function(uint32_t x, uint32_t y);

// The caller frees it.
myr_image paint_image(uint32_t width, uint32_t height, texel_function *texel);
myr_texture add_texture(stage *set, uint32_t side, texel_function *texel);
myr_texture add_plain_texture(stage *set, uint32_t color);

// Red rises to the right and green downwards, by 4 a texel.
texel_function gradient_texel;

// From -1 to 1 in X and Z, facing up, with a texture's top left at -X -Z. The second coordinates are the first turned
// half round. `colors` has four, from that corner row by row, or is NULL.
myr_model add_square(stage *set, const uint32_t *colors);

// Model 1 is that square, at `place`, and the camera looks down on it with a pixel for each of SWATCH_SIDE^2 texels.
stage swatch_open(myr_device *device, dvec3 place, const uint32_t *colors);
void look_down(stage *set, dvec3 place, double height);

void set_material(stage *set, myr_model changed, const myr_material_desc *desc);
// Draws the view.
void swatch_show(stage *set, const char *view);

#define assert_pixel(set, x, y, expected, tolerance) check_pixel(__FILE__, __LINE__, set, x, y, expected, tolerance)
void check_pixel(const char *file, int line, const stage *set, uint32_t x, uint32_t y, uint32_t expected,
                 int tolerance);

// Of the normal view.
dvec3 normal_shown(const stage *set, uint32_t x, uint32_t y);
