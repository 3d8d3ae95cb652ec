// The tables behind image-based light, by the split sum of Karis, "Real Shading in Unreal Engine 4", 2013. No GPU.
#pragma once

#include "image/hdr.h"
#include "light/ambient_layout.h"

// Blurs an equirectangular map as a GGX surface does, seen along its normal. `level` is from 1.
bool prefilter_environment(const hdr_image *source, uint32_t level, hdr_image *blurred, myr_error *error);
