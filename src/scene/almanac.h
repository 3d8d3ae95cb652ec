// Where the sun, the moon and the stars are.
#pragma once

#include "base/maths.h"
#include "myriad/sky.h"

// Unit directions in the scene's axes.
typedef struct heavens {
    dvec3 sun, moon;
    dvec3 moon_north;    // at right angles to `moon`
    dvec3 sun_from_moon; // gives the moon its phase, also where the two were placed freely
    dvec3 galactic_center, galactic_pole;
} heavens;

heavens find_heavens(const myr_sky_desc *sky, double seconds);
