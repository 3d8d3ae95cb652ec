#include "scene/repeatable.h"

#include "scene/state.h"

bool scene_keep_repeatable(myr_scene *scene, bool forgets, myr_error *error)
{
    if (!instances_update_in_place(&scene->instances, scene->desc.threads, error))
        return false;
    if (forgets)
        instances_forget_past(&scene->instances);
    return true;
}
