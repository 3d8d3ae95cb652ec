// The views that make up a lamp's shadow, and what they can see. Nothing here needs a GPU.
#pragma once

#include "geometry/camera.h"
#include "light/lamp_layout.h"
#include "myriad/lamps.h"
#include "myriad/render.h"

typedef struct lamp_lens {
    dvec3 position, direction;
    double outer_angle; // in radians; pi for a point lamp
    double near;
} lamp_lens;

lamp_lens lamp_lens_of(const myr_lamp_desc *desc);
bool same_lamp_lens(const lamp_lens *a, const lamp_lens *b);
bool lens_is_cube(const lamp_lens *lens);

// Without its maps.
lamp_shadow describe_lamp_shadow(const lamp_lens *lens);
// Without its offset.
depth_view lamp_face_view(const lamp_lens *lens, uint32_t face, uint32_t side, double far);

// What a picture shows: the points whose dot product with each normal, from the eye, is under that plane's offset.
typedef struct picture_volume {
    dvec3 eye, normals[5];
    double offsets[5];
    double focal_length; // pixels per unit, at distance 1 unless orthographic
    bool orthographic;
} picture_volume;

picture_volume picture_volume_of(const myr_frame_desc *desc);

// These give a bit for each face that may, within `range` of the lamp, light the volume or see the box.
uint32_t faces_lighting(const lamp_lens *lens, double range, const picture_volume *volume);
uint32_t faces_seeing(const lamp_lens *lens, double range, box bounds);

// The side at which a texel is about as large as a pixel, half way to `reach`.
double ideal_map_side(const lamp_lens *lens, double reach, const picture_volume *volume);
