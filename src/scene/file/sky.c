// "sky" and "fog".
#include "scene/file/scene_file.h"
#include "scene/ranges.h"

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
