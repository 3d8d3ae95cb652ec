// "environment" and "sun".
#include "scene/file/scene_file.h"

#define ENVIRONMENT(member) offsetof(myr_environment_desc, member)

static const field environment_fields[] = {
    {"path", ENVIRONMENT(path), .type = FIELD_TEXT},
    {"zenith", ENVIRONMENT(zenith), FIELD_NUMBERS, 3, .max = MAX_BRIGHTNESS},
    {"horizon", ENVIRONMENT(horizon), FIELD_NUMBERS, 3, .max = MAX_BRIGHTNESS},
    {"ground", ENVIRONMENT(ground), FIELD_NUMBERS, 3, .max = MAX_BRIGHTNESS},
    {"intensity", ENVIRONMENT(intensity), FIELD_NUMBERS, 1, .max = MAX_BRIGHTNESS},
    {"rotation", ENVIRONMENT(rotation), FIELD_NUMBERS, 1, .min = -360, .max = 360},
    {0},
};

static const field sun_fields[] = {
    {"direction", offsetof(myr_sun, direction), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"color", offsetof(myr_sun, color), FIELD_NUMBERS, 3, .max = MAX_BRIGHTNESS},
    {"intensity", offsetof(myr_sun, intensity), FIELD_NUMBERS, 1, .max = MAX_BRIGHTNESS},
    {"cascades", offsetof(myr_sun, cascades), FIELD_INTEGERS, 1, .max = MYR_MAX_CASCADES},
    {"shadow_distance", offsetof(myr_sun, shadow_distance), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {"angular_diameter", offsetof(myr_sun, angular_diameter), FIELD_NUMBERS, 1, .max = MAX_SUN_DIAMETER},
    {0},
};

const object_kind environment_kind = {.own = environment_fields};
const object_kind sun_kind = {.own = sun_fields};

bool read_environment(scene_file *file, json_t *object, myr_error *error)
{
    myr_environment_desc desc = myr_environment_default_desc();
    char path[PATH_MAX];
    if (!read_object(object, environment_kind, &desc, error) ||
        (desc.path && !find_named_file(file, desc.path, path, error)))
        return false;
    desc.path = desc.path ? path : NULL;
    return myr_scene_set_environment(file->scene, &desc, error);
}

bool read_sun(scene_file *file, json_t *object, myr_error *error)
{
    myr_sun sun = myr_sun_default_desc();
    return read_object(object, sun_kind, &sun, error) && myr_scene_set_sun(file->scene, &sun, error);
}
