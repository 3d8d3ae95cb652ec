// Where the sun's shadow maps lie. No GPU.
#pragma once

#include "geometry/camera.h"
#include "light/shadow_layout.h"
#include "myriad/light.h"

// Gives the orthographic camera of each map, nearest first, and returns how many there are.
//
// Sizes come in steps and positions in multiples of many texels. So shadow edges do not crawl as the view moves, and
// most of the time a map's camera stays exactly as it was.
uint32_t plan_cascades(const myr_sun *sun, const myr_camera *camera, double aspect, box scene_bounds,
                       myr_camera maps[CASCADE_LIMIT]);

shadow_cascade describe_cascade(const myr_camera *map, dvec3 eye);
