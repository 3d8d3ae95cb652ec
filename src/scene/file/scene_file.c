#include "scene/file/scene_file.h"

#include "base/input.h"
#include "scene/file/particles.h"

typedef struct root_entry {
    const char *schema, *description, *extends;
    uint32_t version;
    double time;
    json_t *models, *textures, *instances, *grids, *scatters, *camera, *camera_path, *environment, *sun;
    json_t *lamps, *occlusion, *materials, *decals, *probes, *volumes, *sky, *fog, *wind, *effects, *particles;
} root_entry;

#define ROOT(member) offsetof(root_entry, member)

static const field root_fields[] = {
    {"version", ROOT(version), FIELD_INTEGERS, 1, 1, SCENE_FILE_VERSION, .required = true},
    {"$schema", ROOT(schema), .type = FIELD_TEXT},
    {"description", ROOT(description), .type = FIELD_TEXT},
    {"time", ROOT(time), FIELD_NUMBERS, 1, .max = 1e9},
    {"models", ROOT(models), .type = FIELD_JSON},
    {"extends", ROOT(extends), .type = FIELD_TEXT},
    {"textures", ROOT(textures), .type = FIELD_JSON},
    {"instances", ROOT(instances), .type = FIELD_JSON},
    {"grids", ROOT(grids), .type = FIELD_JSON},
    {"scatters", ROOT(scatters), .type = FIELD_JSON},
    {"camera", ROOT(camera), .type = FIELD_JSON},
    {"camera_path", ROOT(camera_path), .type = FIELD_JSON},
    {"environment", ROOT(environment), .type = FIELD_JSON},
    {"sun", ROOT(sun), .type = FIELD_JSON},
    {"lamps", ROOT(lamps), .type = FIELD_JSON},
    {"occlusion", ROOT(occlusion), .type = FIELD_JSON},
    {"materials", ROOT(materials), .type = FIELD_JSON},
    {"decals", ROOT(decals), .type = FIELD_JSON},
    {"probes", ROOT(probes), .type = FIELD_JSON},
    {"volumes", ROOT(volumes), .type = FIELD_JSON},
    {"sky", ROOT(sky), .type = FIELD_JSON},
    {"fog", ROOT(fog), .type = FIELD_JSON},
    {"wind", ROOT(wind), .type = FIELD_JSON},
    {"particles", ROOT(particles), .type = FIELD_JSON},
    {"effects", ROOT(effects), .type = FIELD_JSON},
    {0},
};

const object_kind root_kind = {.own = root_fields};

static bool read_list(scene_file *file, const char *key, const json_t *list, entry_reader *read_entry, myr_error *error)
{
    if (list && !json_is_array(list))
        return FAIL(error, MYR_ERROR_FORMAT, "%s: expected a list", key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_entry(file, json_array_get(list, i), error))
            return FAIL_IN(error, "%s[%zu]", key, i);
    return true;
}

static bool read_single(scene_file *file, const char *key, json_t *object, entry_reader *read_entry, myr_error *error)
{
    return !object || read_entry(file, object, error) || FAIL_IN(error, "%s", key);
}

static bool read_models(scene_file *file, json_t *models, myr_error *error)
{
    if (models && !json_is_object(models))
        return FAIL(error, MYR_ERROR_FORMAT, "models: expected an object of names and models");
    for (void *entry = json_object_iter(models); entry; entry = json_object_iter_next(models, entry))
        if (!read_model(file, json_object_iter_key(entry), json_object_iter_value(entry), error))
            return FAIL_IN(error, "models.%s", json_object_iter_key(entry));
    return true;
}

static bool read_root(scene_file *file, json_t *document, myr_error *error)
{
    root_entry root = {0};
    // Before the keys are checked, since a later version has keys that this one does not know.
    double version = json_number_value(json_object_get(document, "version"));
    if (version > SCENE_FILE_VERSION)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "version %.0f needs a later Myriad; this one reads up to version %d",
                    version, SCENE_FILE_VERSION);
    if (json_object_get(document, "particleCount"))
        return FAIL(error, MYR_ERROR_FORMAT, "these are rules of Particle Life, not a scene: use \"myriad life\"");
    if (json_object_get(document, "asset"))
        return FAIL(error, MYR_ERROR_FORMAT, "this is glTF, not a scene file: its name must end in .gltf");
    if (!read_object(document, root_kind, &root, error) || !check_entry_counts(document, error))
        return false;
    if (root.camera && root.camera_path)
        return FAIL(error, MYR_ERROR_FORMAT, "give \"camera\" or \"camera_path\", not both");
    return read_models(file, root.models, error) && check_model_totals(file, error) &&
           read_single(file, "textures", root.textures, read_textures, error) &&
           read_list(file, "instances", root.instances, read_instance, error) &&
           read_list(file, "grids", root.grids, read_grid, error) &&
           read_list(file, "scatters", root.scatters, read_scatter, error) && check_placed_meshes(file, error) &&
           read_single(file, "camera", root.camera, read_camera, error) &&
           read_list(file, "camera_path", root.camera_path, read_camera_key, error) &&
           read_single(file, "sun", root.sun, read_sun, error) &&
           read_single(file, "environment", root.environment, read_environment, error) &&
           read_list(file, "lamps", root.lamps, read_lamp, error) &&
           read_single(file, "occlusion", root.occlusion, read_occlusion, error) &&
           read_list(file, "materials", root.materials, read_material, error) &&
           read_list(file, "decals", root.decals, read_decal, error) &&
           read_list(file, "probes", root.probes, read_probe, error) &&
           read_list(file, "volumes", root.volumes, read_volume, error) &&
           read_single(file, "sky", root.sky, read_sky, error) && read_single(file, "fog", root.fog, read_fog, error) &&
           read_single(file, "wind", root.wind, read_wind, error) &&
           read_single(file, "effects", root.effects, read_effects, error) &&
           read_list(file, "particles", root.particles, read_emitter, error) &&
           (file->placed_count > 0 || json_array_size(root.particles) > 0 ||
            FAIL(error, MYR_ERROR_FORMAT,
                 "nothing is placed: add \"instances\", \"grids\", \"scatters\" or \"particles\""));
}

bool find_named_file_telling(const myr_observer *observer, const scene_file *file, const char *name,
                             char path[PATH_MAX], myr_error *error)
{
    // JSON reads the \t of "maps\tree.png" as a tab.
    return path_find(path, file->path, name, observer, error) &&
           (!strpbrk(name, "\b\f\n\r\t") || file_version(path) ||
            FAIL(error, MYR_ERROR_FORMAT, "%s: not found, and it holds a control character; %s", name, BACKSLASH_HINT));
}

bool find_named_file(const scene_file *file, const char *name, char path[PATH_MAX], myr_error *error)
{
    return find_named_file_telling(&file->scene->desc.observer, file, name, path, error);
}

bool count_placed(scene_file *file, double count, myr_error *error)
{
    if ((double)file->placed_count + count > MYR_MAX_INSTANCES)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene holds at most %d instances", MYR_MAX_INSTANCES);
    file->placed_count += (uint64_t)count;
    return true;
}

static bool place_models(scene_file *file, myr_error *error)
{
    for (size_t i = 0; i < file->models.count; i++)
        if (!load_model_entry(file, &file->models.items[i], error))
            return FAIL_IN(error, "models.%s", file->models.items[i].name);
    if (!check_placed_meshes(file, error) ||
        !read_list(file, "lamps", json_object_get(file->document, "lamps"), attach_lamp, error))
        return false;
    for (size_t i = 0; i < file->instances.count; i++)
        if (!place_grid(file, &file->instances.items[i], error))
            return FAIL_IN(error, "instances[%zu]", i);
    for (size_t i = 0; i < file->grids.count; i++)
        if (!place_grid(file, &file->grids.items[i], error))
            return FAIL_IN(error, "grids[%zu]", i);
    for (size_t i = 0; i < file->scatters.count; i++)
        if (!place_scatter(file, &file->scatters.items[i], error))
            return FAIL_IN(error, "scatters[%zu]", i);
    return true;
}

bool scene_file_read(scene_file *file, myr_scene *scene, const char *path, myr_error *error)
{
    *file = (scene_file){.path = path, .scene = scene, .model_indices = json_object(), .texture_ids = json_object()};
    return (file->document = read_document(path, error)) &&
           (read_root(file, file->document, error) || FAIL_IN(error, "%s", path));
}

bool scene_file_fill(scene_file *file, myr_error *error)
{
    const json_t *time = json_object_get(file->document, "time");
    file->is_checked = true;
    return (place_models(file, error) &&
            read_list(file, "decals", json_object_get(file->document, "decals"), place_decal, error) &&
            read_list(file, "materials", json_object_get(file->document, "materials"), apply_material, error) &&
            read_list(file, "particles", json_object_get(file->document, "particles"), place_emitter, error) &&
            (!time || file->scene->count_only || myr_scene_set_time(file->scene, json_number_value(time), error))) ||
           FAIL_IN(error, "%s", file->path);
}

void scene_file_close(scene_file *file)
{
    free(file->models.items);
    free(file->instances.items);
    free(file->grids.items);
    free(file->scatters.items);
    json_decref(file->model_indices);
    json_decref(file->texture_ids);
    json_decref(file->document);
}

bool scene_file_load(myr_scene *scene, const char *path, myr_error *error)
{
    scene_file file;
    bool ok = scene_file_read(&file, scene, path, error) && scene_file_fill(&file, error);
    scene_file_close(&file);
    return ok;
}
