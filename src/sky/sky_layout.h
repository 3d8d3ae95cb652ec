// What the sky's and the fog's shaders share with the host. The sky's lengths are in kilometres, and the fog's in the
// scene's units. Light is in the scene's units, without the exposure.
#ifndef MYRIAD_SKY_LAYOUT_H
#define MYRIAD_SKY_LAYOUT_H

#include "base/shared.h"

#define SKY_VALUES_BINDING 12
#define AIR_TABLE_BINDING 13
#define CLOUD_MAP_BINDING 14
#define FOG_BINDING 15

// In SKY_CONSTANT.
#define SKY_ATMOSPHERE 1u
#define SKY_CUMULUS 2u
#define SKY_CIRRUS 4u
#define SKY_FOG 8u
#define SKY_CLOUDS (SKY_CUMULUS | SKY_CIRRUS)

#define SKY_GROUP_SIDE 8u

#define PLANET_RADIUS 6360.0F
#define AIR_HEIGHT 100.0F
// The air's parts, each as its density at a height over that at its densest.
#define RAYLEIGH_DENSITY(height) exp(-(height) / 8)
#define HAZE_DENSITY(height) exp(-(height) / 1.2F)
#define OZONE_DENSITY(height)                                                                                          \
    ((height) < 10 || (height) > 40 ? 0 : (height) < 25 ? ((height) - 10) / 15 : (40 - (height)) / 15)
#define HAZE_ALBEDO 0.92F
#define HAZE_ANISOTROPY 0.76F
// The air's glow, but for the haze's glare around the sun, is this much brighter than in nature. It fills shadows.
#define SKYLIGHT_GAIN 2.0F

// The optics buffer holds the transmittance table and then the multiple scattering table, a vec3 a texel.
#define TRANSMITTANCE_WIDTH 256u
#define TRANSMITTANCE_HEIGHT 64u
#define SCATTERING_WIDTH 64u
#define SCATTERING_HEIGHT 16u
#define SCATTERING_START (TRANSMITTANCE_WIDTH * TRANSMITTANCE_HEIGHT)

// The air table holds the whole way to space or the ground for each direction, and then, for fewer directions, the way
// to each of several distances.
#define SKY_VIEW_WIDTH 192u
#define SKY_VIEW_HEIGHT 128u
#define AERIAL_WIDTH 64u
#define AERIAL_HEIGHT 24u
#define AERIAL_SLICES 20u
#define AERIAL_REACH 200.0F
#define AERIAL_START (SKY_VIEW_WIDTH * SKY_VIEW_HEIGHT)
#define AIR_TABLE_TEXELS (AERIAL_START + AERIAL_WIDTH * AERIAL_HEIGHT * AERIAL_SLICES)

#define AMBIENT_MAP_WIDTH 256u
#define AMBIENT_MAP_HEIGHT 128u

#define NOISE_SIDE 60u
#define WEATHER_SIDE 512u
// The lengths after which the clouds' patterns repeat. None is a small multiple of another.
#define WEATHER_PERIOD 96.0F
#define BILLOW_PERIOD 3.7F
#define DETAIL_PERIOD 0.83F
#define CIRRUS_PERIOD 240.0F

#define CLOUD_MAP_REACH 2.0F // texels that a pixel looks around itself
#define FOG_SLICES_AT_ONCE 8u

// Coefficients are for a kilometre.
SHARED_STRUCT(air_optics) {
    vec3 rayleigh, haze, ozone; // extinction
    vec3 ground;                // albedo
};

SHARED_STRUCT(distant_light) {
    vec3 direction, irradiance; // outside the atmosphere
};

SHARED_STRUCT(air_values) {
    air_optics optics;
    distant_light lights[2]; // the sun and the moon
    vec3 night_glow;         // radiance
    float eye_height;        // above the ground
    float horizon;           // its elevation, in radians
    float multiple_scattering;
    float fill;              // the most light that the ambient map gains, as a share
    float overcast, ceiling; // the share of light that clouds make diffuse, below that height
};

SHARED_STRUCT(heaven_values) {
    vec3 sun_radiance, moon_radiance;
    vec3 sun_glare, moon_glare; // just around the discs
    vec3 moon_north, sun_from_moon;
    vec3 galactic_center, galactic_pole;
    float sun_radius, moon_radius; // in radians
    float starlight;
};

SHARED_STRUCT(cloud_values) {
    distant_light light;
    // Where the eye is in each pattern, in periods.
    vec2 weather_offset, cirrus_offset;
    vec3 billow_offset, detail_offset;
    float base, thickness; // the base is measured from the eye
    float threshold;       // of the weather, above which there is cloud
    float extinction, shadow;
    float cirrus_height, cirrus_threshold;
};

#define CLOUD_MAP_EXACT 0u // covers the picture, and is drawn only where it is seen
#define CLOUD_MAP_WIDE 1u  // has a margin, and is drawn whole, so that later frames can keep it
#define CLOUD_MAP_KEPT 2u  // an earlier frame's wide one

// The picture's clouds have a map of their own, which does not depend on tiles or samples.
SHARED_STRUCT(cloud_view) {
    vec3 forward, right, up; // the last two reach to the map's edges
    uint32_t orthographic;
    uint32_t width, height;
    float step_scale;
    uint32_t reaches_scene; // a cloud may be in front of a surface
    uint32_t kind;
    vec3 slide; // from where the cumulus are to where the map has them, over their height
};

// The fog is worked out in a grid of cells that follows the picture: columns of `cell` pixels a side, cut into slices.
SHARED_STRUCT(fog_values) {
    vec3 color, noise_offset;
    float density, eye_rise, falloff; // the eye is that far above the fog's height
    float anisotropy, noise, noise_frequency;
    float sunlight, ambient_light, lamplight;
    // Slice i begins at start + scale (2^(i growth) - 1). The last reaches to infinity.
    float start, scale, growth;
    uint32_t slices, cell, taps;
};

SHARED_STRUCT(sky_values) {
    air_values air;
    heaven_values heavens;
    cloud_values clouds;
    cloud_view cloud_map;
    fog_values fog;
    float kilometers_per_unit, aerial_perspective;
    uint32_t noise_image, weather_image;
};

SHARED_STRUCT(cloud_parameters) {
    uint32_t for_ambient_map;
    uvec2 picture_size, tile_corner, tile_size;
};

#endif
