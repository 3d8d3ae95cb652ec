// "sky" and "fog".
#include "scene/file/scene_file.h"

#define SKY(member) #member, offsetof(myr_sky_desc, member)
#define FOG(member) #member, offsetof(myr_fog_desc, member)

static const field sky_fields[] = {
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

static const field fog_fields[] = {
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

const object_kind sky_kind = {.own = sky_fields};
const object_kind fog_kind = {.own = fog_fields};

bool read_sky(scene_file *file, json_t *object, myr_error *error)
{
    myr_sky_desc desc = myr_sky_default_desc();
    return read_object(object, sky_kind, &desc, error) && myr_scene_set_sky(file->scene, &desc, error);
}

bool read_fog(scene_file *file, json_t *object, myr_error *error)
{
    myr_fog_desc desc = myr_fog_default_desc();
    return read_object(object, fog_kind, &desc, error) && myr_scene_set_fog(file->scene, &desc, error);
}
