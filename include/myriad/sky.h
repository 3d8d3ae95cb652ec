// The sky and the air. Both take +Y to be up.
#pragma once

#include "myriad/scene.h"

// An atmosphere with a sun, a moon, stars and clouds. It is the background, and lights the scene in place of its
// environment and its sun. Of a sun that is also set, only the settings of the shadows count.
typedef struct myr_sky_desc {
    double hour;             // of local solar time, from 0 to 24: at 12 the sun is highest
    double hours_per_second; // of the scene's time; 0 holds the sun still
    double day;              // of the year, from 1 to 366
    double latitude;         // degrees north
    double north;            // degrees about +Y from -Z, anticlockwise from above
    double moon_phase;       // 0 is new, 0.5 full and 1 new again; it also sets where the moon is
    // Unless zero, these put the sun and the moon there, whatever the time. Any length.
    double sun_direction[3], moon_direction[3];
    double sun_size, moon_size; // of the discs, as factors on the real ones
    double intensity;           // a factor on all the sky's light
    double night_intensity;     // a factor on moonlight and the night's own glow
    double stars;               // a factor on the stars and the Milky Way

    double haze;                // 0 is pure air, 1 a clear day and 10 a murky one
    double aerial_perspective;  // a factor on the air between the eye and the scene's surfaces
    double multiple_scattering; // a factor on light that the air scatters more than once
    double ground[3];           // linear albedo of the land beyond the scene
    double meters_per_unit;     // of the scene
    double level;               // the y coordinate that heights are measured from
    double altitude;            // of `level`, in metres above that land

    double cloud_coverage;  // about the share of the land that is under cumulus; 0 is none and 1 overcast
    double cloud_height;    // of their bases, in metres above `level`
    double cloud_thickness; // metres from there to the highest tops
    double cloud_density;   // a factor; less is more misty
    double cloud_shadow;    // the share of the sunlight that a thick cloud keeps from the scene
    double cirrus_coverage; // from 0 to 1
    double cirrus_height;   // metres above `level`. They are always drawn behind the cumulus
    double wind[2];         // metres a second along X and Z that the cumulus drift; cirrus go twice as fast
    uint32_t seed;          // picks the pattern of the clouds
} myr_sky_desc;

// A fair summer morning at 45 degrees north.
MYR_API myr_sky_desc myr_sky_default_desc(void);

// NULL removes the sky. docs/sky.md has each value's range. On failure the scene keeps the sky that it had.
MYR_API bool myr_scene_set_sky(myr_scene *scene, const myr_sky_desc *desc, myr_error *error);

// False, with `desc` untouched, if the scene has no sky.
MYR_API bool myr_scene_get_sky(const myr_scene *scene, myr_sky_desc *desc);

// The unit directions towards the sun and the moon at that time of the scene.
MYR_API bool myr_sky_directions(const myr_sky_desc *desc, double seconds, double sun[3], double moon[3],
                                myr_error *error);

// Mist that thins with height, lit by the sun through its shadow maps, by light from all around and by lamps. It needs
// no sky. Lengths are in the scene's units.
typedef struct myr_fog_desc {
    double density;    // at `height` and below: a length of 1 / density lets 37% of the light through
    double height;     // a y coordinate
    double falloff;    // the rise over which the density falls to 37%; 0 makes it the same at all heights
    double color[3];   // linear albedo
    double anisotropy; // above 0 it is brightest towards a light, and below 0 away from one
    double noise;      // from 0 for even fog to 1 for separate banks
    double noise_size; // of a bank
    double wind[3];    // units a second that the banks drift
    // From the camera, beyond which the fog is even and has no shadows or lamps; 0 is the whole scene. Less makes what
    // is near finer.
    double distance;
    double sunlight, ambient_light, lamplight; // factors on what it scatters of each
} myr_fog_desc;

// A light ground mist, for a scene in metres.
MYR_API myr_fog_desc myr_fog_default_desc(void);

// NULL removes the fog. On failure the scene keeps the fog that it had.
MYR_API bool myr_scene_set_fog(myr_scene *scene, const myr_fog_desc *desc, myr_error *error);
