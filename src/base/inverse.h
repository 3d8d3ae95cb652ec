// Undoing affine transforms, and carrying normals through them.
#pragma once

#include "base/maths.h"

// Not finite if the transform flattens space.
myr_transform transform_inverse(const myr_transform *transform);

// Of unit length, or zero if the transform leaves the surface no area.
dvec3 transform_surface_normal(const myr_transform *transform, dvec3 normal);
