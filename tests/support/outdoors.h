// A stage for the sky and the fog.
#pragma once

#include "myriad/light.h"
#include "myriad/sky.h"
#include "support/stage.h"

// An empty scene whose pictures are linear, with a background, and whose passes are listed.
stage outdoors_open(myr_device *device, uint32_t width, uint32_t height, const char *show);

// A matt rectangle with corners at `center` ± `across` ± `along`.
myr_instance outdoors_add_plate(stage *set, dvec3 center, dvec3 across, dvec3 along, float albedo);

// A row of balls along X, from `center` - `reach` to `center` + `reach`. A renderer whose lists are as short as
// TOO_FEW_FOR_THE_BALLS must split a picture of them into tiles.
void outdoors_add_dense_balls(stage *set, dvec3 center, double reach);
enum { TOO_FEW_FOR_THE_BALLS = 400 };

void outdoors_set_sky(stage *set, const myr_sky_desc *sky);
void outdoors_set_fog(stage *set, const myr_fog_desc *fog);

// The unit direction through a pixel's centre, for a perspective camera.
dvec3 outdoors_ray(const stage *set, uint32_t x, uint32_t y);

// Whether the last frame ran a pass with `text` in its name.
bool outdoors_ran(const stage *set, const char *text);
