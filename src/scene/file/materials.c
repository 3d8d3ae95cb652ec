// "materials".
#include "scene/file/scene_file.h"

bool read_material(scene_file *file, json_t *object, myr_error *error)
{
    (void)file, (void)object;
    return FAIL(error, MYR_ERROR_UNSUPPORTED, "this build does not read it");
}

bool apply_material(scene_file *file, json_t *object, myr_error *error)
{
    return read_material(file, object, error);
}
