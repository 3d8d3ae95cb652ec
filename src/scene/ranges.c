#include "scene/ranges.h"

#include "myriad/animation.h"
#include "myriad/effects.h"
#include "myriad/sky.h"
#include "scene/lamps.h"
#include "scene/lights.h"

#define LAMP(member) #member, offsetof(myr_lamp_desc, member)

static const char *const lamp_types[] = {[MYR_LAMP_POINT] = "point", [MYR_LAMP_SPOT] = "spot", NULL};

const field lamp_fields[] = {
    {LAMP(position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {LAMP(type), FIELD_CHOICE, .choices = lamp_types},
    {LAMP(direction), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {LAMP(color), FIELD_NUMBERS, 3, .max = MAX_BRIGHTNESS},
    {LAMP(intensity), FIELD_NUMBERS, 1, .max = MAX_BRIGHTNESS},
    {LAMP(range), FIELD_NUMBERS, 1, .max = MAX_LAMP_LENGTH},
    {LAMP(inner_angle), FIELD_NUMBERS, 1, .max = 90},
    {LAMP(outer_angle), FIELD_NUMBERS, 1, .max = 90},
    {LAMP(radius), FIELD_NUMBERS, 1, .max = MAX_LAMP_LENGTH},
    {LAMP(shadows), .type = FIELD_FLAG},
    {LAMP(flicker), FIELD_NUMBERS, 1, .max = 1},
    {LAMP(flicker_rate), FIELD_NUMBERS, 1, .max = 100},
    {0},
};

const field occlusion_fields[] = {
    {"radius", offsetof(myr_occlusion_desc, radius), FIELD_NUMBERS, 1, .max = MAX_LAMP_LENGTH},
    {"strength", offsetof(myr_occlusion_desc, strength), FIELD_NUMBERS, 1, .max = 4},
    {0},
};

#define SKY(member) #member, offsetof(myr_sky_desc, member)
#define FOG(member) #member, offsetof(myr_fog_desc, member)

const field sky_fields[] = {
    {SKY(hour), FIELD_NUMBERS, 1, .max = 24},
    {SKY(hours_per_second), FIELD_NUMBERS, 1, .min = -1000, .max = 1000},
    {SKY(day), FIELD_NUMBERS, 1, .min = 1, .max = 366},
    {SKY(latitude), FIELD_NUMBERS, 1, .min = -90, .max = 90},
    {SKY(north), FIELD_NUMBERS, 1, .min = -360, .max = 360},
    {SKY(moon_phase), FIELD_NUMBERS, 1, .max = 1},
    {SKY(sun_direction), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {SKY(moon_direction), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {SKY(sun_size), FIELD_NUMBERS, 1, .max = 20},
    {SKY(moon_size), FIELD_NUMBERS, 1, .max = 40},
    {SKY(intensity), FIELD_NUMBERS, 1, .max = 1000},
    {SKY(night_intensity), FIELD_NUMBERS, 1, .max = 10},
    {SKY(stars), FIELD_NUMBERS, 1, .max = 10},
    {SKY(haze), FIELD_NUMBERS, 1, .max = 50},
    {SKY(aerial_perspective), FIELD_NUMBERS, 1, .max = 1000},
    {SKY(multiple_scattering), FIELD_NUMBERS, 1, .max = 4},
    {SKY(ground), FIELD_NUMBERS, 3, .max = 1},
    {SKY(meters_per_unit), FIELD_NUMBERS, 1, .min = 1e-9, .max = 1e9},
    {SKY(level), FIELD_NUMBERS, 1, ANY_COORDINATE},
    {SKY(altitude), FIELD_NUMBERS, 1, .max = 50000},
    {SKY(cloud_coverage), FIELD_NUMBERS, 1, .max = 1},
    {SKY(cloud_height), FIELD_NUMBERS, 1, .max = 20000},
    {SKY(cloud_thickness), FIELD_NUMBERS, 1, .min = 200, .max = 5000},
    {SKY(cloud_density), FIELD_NUMBERS, 1, .min = 0.05, .max = 4},
    {SKY(cloud_shadow), FIELD_NUMBERS, 1, .max = 1},
    {SKY(cirrus_coverage), FIELD_NUMBERS, 1, .max = 1},
    {SKY(cirrus_height), FIELD_NUMBERS, 1, .max = 30000},
    {SKY(wind), FIELD_NUMBERS, 2, .min = -10000, .max = 10000},
    {SKY(seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {0},
};

const field fog_fields[] = {
    {FOG(density), FIELD_NUMBERS, 1, .max = 1e9},
    {FOG(height), FIELD_NUMBERS, 1, ANY_COORDINATE},
    {FOG(falloff), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {FOG(color), FIELD_NUMBERS, 3, .max = 1},
    {FOG(anisotropy), FIELD_NUMBERS, 1, .min = -0.9, .max = 0.9},
    {FOG(noise), FIELD_NUMBERS, 1, .max = 1},
    {FOG(noise_size), FIELD_NUMBERS, 1, .min = 1e-9, .max = MAX_COORDINATE},
    {FOG(wind), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {FOG(distance), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {FOG(sunlight), FIELD_NUMBERS, 1, .max = 1000},
    {FOG(ambient_light), FIELD_NUMBERS, 1, .max = 1000},
    {FOG(lamplight), FIELD_NUMBERS, 1, .max = 1000},
    {0},
};

#define WIND(member) #member, offsetof(myr_wind_desc, member)
#define SWAY(member) #member, offsetof(myr_sway_desc, member)

const field wind_fields[] = {
    {WIND(direction), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {WIND(strength), FIELD_NUMBERS, 1, .max = 1},
    {WIND(gusts), FIELD_NUMBERS, 1, .max = 1},
    {WIND(gust_spacing), FIELD_NUMBERS, 1, .min = 1e-6, .max = 1e9},
    {WIND(gust_seconds), FIELD_NUMBERS, 1, .min = 0.01, .max = 1e6},
    {0},
};

const field sway_fields[] = {
    {SWAY(bend), FIELD_NUMBERS, 1, .max = 1},
    {SWAY(frequency), FIELD_NUMBERS, 1, .max = 20},
    {SWAY(flutter), FIELD_NUMBERS, 1, .max = 0.2},
    {0},
};

#define NUMBERS(member, count) #member, offsetof(myr_effects_desc, member), FIELD_NUMBERS, count

const field effect_numbers[] = {
    {NUMBERS(exposure_range, 2), -64, 64},
    {NUMBERS(adaptation_seconds, 1), 0, 1000},
    {NUMBERS(f_number, 1), 0, 1000},
    {NUMBERS(focus_distance, 1), 0, 1e12},
    {NUMBERS(unit_metres, 1), 0, 1e12},
    {NUMBERS(max_blur, 1), 0, 0.25},
    {NUMBERS(bloom, 1), 0, 1},
    {NUMBERS(bloom_spread, 1), 0, 1},
    {NUMBERS(distortion, 1), -0.25, 1},
    {NUMBERS(chromatic_aberration, 1), 0, 0.1},
    {NUMBERS(vignette, 1), 0, 1},
    {NUMBERS(brightness, 1), -1, 1},
    {NUMBERS(contrast, 1), -1, 1},
    {0},
};
