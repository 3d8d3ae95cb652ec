// "textures": generated pictures, whose names stand wherever a texture's path may.
#include "scene/file/materials.h"
#include "scene/generate/texture.h"

#define NORMAL_SUFFIX ".normal"

// With their normal maps, they then take 8 GiB.
enum { MAX_GENERATED_PIXELS = 1 << 30 };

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
    double pixels = 0;
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry)) {
        texture_recipe plan = {0};
        if (!read_recipe(json_object_iter_value(entry), &plan, error))
            return FAIL_IN(error, "%s", json_object_iter_key(entry));
        pixels += (double)plan.side * plan.side;
    }
    file->textures = object;
    return pixels <= MAX_GENERATED_PIXELS ||
           FAIL(error, MYR_ERROR_LIMIT, "they have %.0f pixels, and the limit is %d", pixels, MAX_GENERATED_PIXELS);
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

// As in a model, one that is missing or cannot be decoded is left out with a warning.
static bool add_named(const scene_file *file, const char *name, myr_texture *texture, myr_error *error)
{
    char path[PATH_MAX];
    if (find_named_file(file, name, path, error) && (*texture = scene_shared_texture(file->scene, path, error)).id)
        return true;
    if (error->status == MYR_ERROR_MEMORY)
        return false;
    report_warning(&file->scene->desc.observer, "%s: a texture is left out: %s", file->path, error->message);
    return true;
}

bool load_file_texture(scene_file *file, const char *path, myr_texture *texture, myr_error *error)
{
    if (!path || !file->is_checked)
        return true;
    size_t length = strlen(path), stem = length - (path_has_extension(path, NORMAL_SUFFIX) ? strlen(NORMAL_SUFFIX) : 0);
    bool is_normal = !json_object_get(file->textures, path) && json_object_getn(file->textures, path, stem);
    length = is_normal ? stem : length;
    json_t *object = json_object_getn(file->textures, path, length);
    const json_t *known = json_object_getn(file->texture_ids, path, length);
    myr_texture first = {(uint32_t)json_integer_value(known)};
    if (!known &&
        !(object ? (first = add_generated(file->scene, object, error)).id != 0 : add_named(file, path, &first, error)))
        return false;
    *texture = (myr_texture){first.id + is_normal};
    return known || json_object_setn_new(file->texture_ids, path, length, json_integer(first.id)) == 0 ||
           FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}
