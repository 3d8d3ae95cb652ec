// "decals".
#include "scene/file/scene_file.h"

bool read_decal(scene_file *file, json_t *object, myr_error *error)
{
    (void)file, (void)object;
    return FAIL(error, MYR_ERROR_UNSUPPORTED, "this build does not read it");
}
