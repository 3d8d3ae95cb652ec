// "textures": generated pictures, whose names stand wherever a texture's path may.
#include "scene/file/materials.h"
#include "scene/generate/texture.h"

#define NORMAL_SUFFIX ".normal"

static const field texture_fields[] = {
    {"generate", offsetof(texture_recipe, pattern), FIELD_CHOICE, .choices = pattern_names, .required = true},
    {"seed", offsetof(texture_recipe, seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {"size", offsetof(texture_recipe, side), FIELD_INTEGERS, 1, MIN_GENERATED_SIDE, MAX_GENERATED_SIDE},
    {"color", offsetof(texture_recipe, color), FIELD_NUMBERS, 3, .max = 1},
    {"accent", offsetof(texture_recipe, accent), FIELD_NUMBERS, 3, .max = 1},
    {0},
};

const object_kind generated_texture_kind = {.own = texture_fields};

static bool read_recipe(json_t *object, texture_recipe *plan, myr_error *error)
{
    if (!read_object(object, generated_texture_kind, plan, error))
        return false;
    *plan = default_texture_recipe(plan->pattern);
    return read_object(object, generated_texture_kind, plan, error);
}

bool read_textures(scene_file *file, json_t *object, myr_error *error)
{
    if (!json_is_object(object))
        return FAIL(error, MYR_ERROR_FORMAT, "expected an object of names and textures");
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry))
        if (!read_recipe(json_object_iter_value(entry), &(texture_recipe){0}, error))
            return FAIL_IN(error, "%s", json_object_iter_key(entry));
    file->textures = object;
    return true;
}

// Adds the colours and then the normal map, and gives the first.
static myr_texture add_generated(myr_scene *scene, json_t *object, myr_error *error)
{
    texture_recipe plan = {0};
    myr_image both;
    if (!read_recipe(object, &plan, error))
        return (myr_texture){0};
    if (scene->count_only)
        plan.side = MIN_GENERATED_SIDE;
    if (!(scene->count_only ? generate_texture(&plan, 1, &both, error)
                            : cached_texture(&plan, &scene->desc, &both, error)))
        return (myr_texture){0};
    myr_image half = {plan.side, plan.side, both.pixels};
    myr_texture colors = myr_scene_add_texture(scene, &half, error);
    half.pixels += (size_t)4 * plan.side * plan.side;
    bool added = colors.id && myr_scene_add_texture(scene, &half, error).id;
    myr_image_free(&both);
    return added ? colors : (myr_texture){0};
}

bool load_file_texture(scene_file *file, const char *path, myr_texture *texture, myr_error *error)
{
    if (!path)
        return true;
    bool is_normal = !json_object_get(file->textures, path) && path_has_extension(path, NORMAL_SUFFIX);
    size_t length = strlen(path) - (is_normal ? strlen(NORMAL_SUFFIX) : 0);
    json_t *object = json_object_getn(file->textures, path, length);
    if (!object) {
        char whole[PATH_MAX];
        return path_beside(whole, file->path, path, error) &&
               (*texture = scene_shared_texture(file->scene, whole, error)).id;
    }
    uint32_t id = (uint32_t)json_integer_value(json_object_getn(file->texture_ids, path, length));
    if (!id && !(id = add_generated(file->scene, object, error).id))
        return false;
    *texture = (myr_texture){id + is_normal};
    return json_object_setn_new(file->texture_ids, path, length, json_integer(id)) == 0 ||
           FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}
