// Scenes whose radiance is known exactly: squares that glow and reflect nothing, under an even sky.
#pragma once

#include "support/stage.h"

// The final view with no tone curve, from the origin along -Z with a field of view of 30 degrees.
stage glow_open(myr_device *device, uint32_t width, uint32_t height);
void glow_set_sky(stage *set, dvec3 radiance);

// From -1 to 1 in x and y.
myr_model glow_square(stage *set, dvec3 radiance);

// Puts a square where it covers this rectangle of pixels, from the first camera, at this distance.
myr_transform glow_covering(const stage *set, double left, double top, double width, double height, double distance);

// The linear picture, to be released with free().
vec4 *glow_draw_linear(myr_device *device, stage *set);

// Takes over the stage's last picture.
myr_image take_picture(stage *set);

// The root of the mean square difference of the colours, in steps of 255.
double picture_error(const myr_image *a, const myr_image *b);
