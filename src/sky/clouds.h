// From the sky's description to what the clouds' shaders read.
#pragma once

#include "myriad/render.h"
#include "myriad/sky.h"
#include "sky/sky_layout.h"

// Where a place is in a pattern that repeats after `period`, from 0 to 1.
vec3 place_in_pattern(dvec3 place, double period);

// The clouds as they lie around `eye`.
cloud_values describe_clouds(const myr_sky_desc *sky, double seconds, dvec3 eye, distant_light light);

cloud_view describe_cloud_map(const myr_sky_desc *sky, const myr_frame_desc *desc, uint32_t samples, box scene_bounds);
