// How much light a surface reflects in all: one half of the split sum of Karis, "Real Shading in Unreal Engine 4",
// 2013.
#pragma once

#include "image/hdr.h"
#include "light/layout.h"

// The share of uniform light that a GGX surface reflects in one bounce is x F0 + y F90, and that of white sheen is z.
// Columns run from a grazing view to a head-on one, by the square root of its cosine, and rows from a roughness of 0
// to 1.
bool make_reflectance_table(hdr_image *table, myr_error *error);
