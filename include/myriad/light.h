// What lights a scene. With neither an environment nor a sun, a studio that follows the camera does.
#pragma once

#include "myriad/scene.h"

// Light from all around, which is also the background.
typedef struct myr_environment_desc {
    // An equirectangular .hdr or .exr map whose middle column faces +X. NULL makes a gradient of the three colours.
    const char *path;
    double zenith[3], horizon[3], ground[3]; // linear radiance
    double intensity;                        // a factor
    double rotation;                         // degrees about +Y, anticlockwise from above
} myr_environment_desc;

// A clear sky's gradient.
MYR_API myr_environment_desc myr_environment_default_desc(void);

// NULL removes the environment. On failure the scene keeps the one that it had.
MYR_API bool myr_scene_set_environment(myr_scene *scene, const myr_environment_desc *desc, myr_error *error);

enum { MYR_MAX_CASCADES = 5 };

typedef struct myr_sun {
    double direction[3]; // towards the sun; any length
    double color[3];     // linear
    double intensity;    // irradiance: at pi, a white surface that faces it has a radiance of 1
    // The most shadow maps, each for a range of distances from the camera. 0 casts no shadows.
    uint32_t cascades;
    double shadow_distance; // from the camera, beyond which there are none; 0 is the whole scene
    // Degrees across its disc, up to 60. It widens highlights, and shadows soften with the distance from their caster.
    double angular_diameter;
} myr_sun;

// High, warm, and with shadows over the whole scene.
MYR_API myr_sun myr_sun_default_desc(void);

// NULL removes the sun.
MYR_API bool myr_scene_set_sun(myr_scene *scene, const myr_sun *sun, myr_error *error);
