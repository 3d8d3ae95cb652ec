// The textures that a scene holds apart from its models'.
#include "scene/state.h"

// Takes over `added`, also on failure.
static myr_texture keep_texture(myr_scene *scene, scene_texture added, myr_error *error)
{
    uint32_t id = scene->materials.free_texture;
    if (id) {
        scene_texture *slot = &scene->materials.textures.items[id - 1];
        scene->materials.free_texture = slot->next_free;
        slot->image = added.image;
        slot->path = added.path;
        return (myr_texture){id, .generation = slot->generation};
    }
    if (ARRAY_PUSH(scene->materials.textures, added, error))
        return (myr_texture){(uint32_t)scene->materials.textures.count};
    myr_image_free(&added.image);
    free(added.path);
    return (myr_texture){0};
}

myr_texture myr_scene_load_texture(myr_scene *scene, const char *path, myr_error *error)
{
    scene_texture added = {0};
    if (myr_image_read(path, &added.image, error) && copy_text(&added.path, path, error))
        return keep_texture(scene, added, error);
    myr_image_free(&added.image);
    return (myr_texture){0};
}

static bool copy_image(const myr_image *image, myr_image *copy, myr_error *error)
{
    if (!image || !image->pixels || !image->width || !image->height)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the texture has no pixels");
    if (MAX(image->width, image->height) > MYR_MAX_TEXTURE_SIDE)
        return FAIL(error, MYR_ERROR_LIMIT, "the texture is %ux%u, past the limit of %d pixels a side", image->width,
                    image->height, MYR_MAX_TEXTURE_SIDE);
    size_t size = (size_t)image->width * image->height * 4;
    *copy = *image;
    if (!ALLOCATE(copy->pixels, size, error))
        return false;
    memcpy(copy->pixels, image->pixels, size);
    return true;
}

myr_texture myr_scene_add_texture(myr_scene *scene, const myr_image *image, myr_error *error)
{
    scene_texture added = {0};
    return copy_image(image, &added.image, error) ? keep_texture(scene, added, error) : (myr_texture){0};
}

myr_texture scene_shared_texture(myr_scene *scene, const char *path, myr_error *error)
{
    for (size_t id = scene->materials.textures.count; id > 0; id--) {
        const scene_texture *known = &scene->materials.textures.items[id - 1];
        if (known->path && strcmp(known->path, path) == 0)
            return (myr_texture){(uint32_t)id, .generation = known->generation};
    }
    return myr_scene_load_texture(scene, path, error);
}

static bool has_texture(const myr_scene *scene, myr_texture texture)
{
    if (texture.model.id) {
        const pack *owner = scene_pack_of(scene, texture.model);
        return owner && texture.id <= owner->image_count;
    }
    const scene_texture *slot =
        texture.id <= scene->materials.textures.count ? &scene->materials.textures.items[texture.id - 1] : NULL;
    return slot && slot->image.pixels && slot->generation == texture.generation;
}

bool check_texture(const myr_scene *scene, myr_texture texture, const char *what, myr_error *error)
{
    return !texture.id || has_texture(scene, texture) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the %s texture is not of this scene, or was removed", what);
}

bool check_paint(const myr_scene *scene, const myr_paint *paint, myr_error *error)
{
    return check_texture(scene, paint->color_texture, "colour", error) &&
           check_texture(scene, paint->metallic_roughness_texture, "metal and roughness", error) &&
           check_texture(scene, paint->normal_texture, "normal", error);
}
