// How bright the sun, the moon and the night are, and what reaches the scene of them.
#pragma once

#include "myriad/sky.h"
#include "sky/sky_layout.h"

typedef struct daylight {
    air_values air;
    heaven_values heavens;
    distant_light key;    // the sun, or the moon once the sun has left the highest clouds
    dvec3 key_irradiance; // at the scene

} daylight;

// `eye_y` and `scene_y` are the scene's y coordinates of the eye, and of where the key light is measured.
daylight find_daylight(const myr_sky_desc *sky, double seconds, double eye_y, double scene_y);
