// Instances that cover only a share of their samples: by request, or with distance.
#include "base/range.h"
#include "scene/drawable.h"
#include "scene/state.h"

bool myr_scene_set_instance_opacity(myr_scene *scene, myr_instance instance, double opacity, myr_error *error)
{
    if (!scene_check_instance(scene, instance, error) || !check_between("the opacity", opacity, 0, 1, error))
        return false;
    instance_set *set = &scene->instances;
    for (uint32_t index = instance.id - 1; index != NO_INDEX; index = set->parts.items[index].next)
        instances_set_opacity(set, index, opacity);
    return true;
}

bool myr_scene_set_model_fade_distance(myr_scene *scene, myr_model model_handle, double distance, myr_error *error)
{
    if (!scene_check_model(scene, model_handle, error) || !check_between("the fade distance", distance, 0, 1e12, error))
        return false;
    scene->models.items[model_handle.id - 1].motion.fade_distance = distance;
    return players_refresh_model(scene, model_handle.id, NULL, error);
}

void scene_set_viewer(myr_scene *scene, dvec3 eye)
{
    if (eye.x != scene->viewer.x || eye.y != scene->viewer.y || eye.z != scene->viewer.z)
        instances_stir_restless(&scene->instances, RESTLESS_FADE);
    scene->viewer = eye;
}
