// Opening a model, pack or scene file as a scene.
#include "scene/file/scene_file.h"

static bool add_single_model(myr_scene *scene, const char *path, myr_error *error)
{
    myr_model handle = myr_scene_load_model(scene, path, error);
    if (!handle.id)
        return false;
    if (!myr_scene_add_instance(scene, handle, NULL, error).id)
        return FAIL_IN(error, "%s", path);
    if (scene->count_only || scene->packs.items[0]->camera_count == 0)
        return true;
    camera_key key = {.camera = aim_model_camera(scene, scene->packs.items[0]->cameras[0])};
    return ARRAY_PUSH(scene->camera_keys, key, error);
}

static myr_scene *open_scene(const char *path, const myr_load_desc *desc, bool count_only, myr_error *error)
{
    myr_scene *scene = myr_scene_create(desc, error);
    if (!scene)
        return NULL;
    scene->count_only = count_only;
    bool is_scene_file = path_has_extension(path, ".json");
    if (is_scene_file && scene->desc.hierarchy == MYR_HIERARCHY_AUTO) // its models may be drawn many times
        scene->desc.hierarchy = MYR_HIERARCHY_ALWAYS;
    if (is_scene_file ? scene_file_load(scene, path, error) : add_single_model(scene, path, error))
        return scene;
    myr_scene_destroy(scene);
    return NULL;
}

myr_scene *myr_scene_open(const char *path, const myr_load_desc *desc, myr_error *error)
{
    return open_scene(path, desc, false, error);
}

bool myr_file_info(const char *path, const myr_load_desc *desc, myr_info *info, myr_error *error)
{
    myr_scene *scene = open_scene(path, desc, true, error);
    if (!scene)
        return false;
    *info = myr_scene_info(scene);
    myr_scene_destroy(scene);
    return true;
}
