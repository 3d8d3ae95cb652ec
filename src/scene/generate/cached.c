// Generated models and textures in the pack cache. A recipe is filed as a model whose path spells it out and cannot
// exist.
#include "pack/load.h"
#include "scene/generate/generate.h"
#include "scene/generate/texture.h"

#include <assert.h>
#include <stdio.h>

static void spell_recipe(char path[PATH_MAX], const void *plan, size_t size)
{
    static_assert(2 * sizeof(recipe) + 64 < PATH_MAX, "a recipe must fit in a path");
    int length = snprintf(path, PATH_MAX, "/dev/null/generated-%d-", GENERATOR_VERSION);
    for (size_t i = 0; i < size; i++)
        length += snprintf(path + length, 3, "%02x", ((const uint8_t *)plan)[i]);
}

static pack *build_entry(const model *source, const char *key, const char *entry, const char *name,
                         const myr_load_desc *desc, myr_error *error)
{
    cache_stamp stamp = {0};
    pack *built =
        cache_stamp_add(&stamp, key, error) ? pack_build_entry(source, entry, &stamp, name, desc, error) : NULL;
    free(stamp.items);
    return built;
}

// `entry` is NULL if there is no cache.
static pack *generate_and_build(const recipe *plan, const char *key, const char *entry, const char *name,
                                const myr_load_desc *desc, myr_error *error)
{
    model source;
    myr_error ignored;
    if (!generate_model(plan, desc->threads, &source, error))
        return NULL;
    pack *built = entry ? build_entry(&source, key, entry, name, desc, &ignored) : NULL;
    if (!built)
        return pack_from_model(&source, name, desc, error);
    model_free(&source);
    return built;
}

pack *generate_pack(const recipe *plan, const char *name, const myr_load_desc *desc, myr_error *error)
{
    char key[PATH_MAX], entry[PATH_MAX];
    myr_error ignored; // without a cache, the model is only slower to load
    spell_recipe(key, plan, sizeof *plan);
    bool has_cache = !desc->no_cache && cache_entry_path(entry, key, desc, &ignored);
    cache_lock lock = {0};
    pack *result = has_cache ? cache_open_or_lock(entry, name, &desc->observer, &lock) : NULL;
    result = result ? result : generate_and_build(plan, key, has_cache ? entry : NULL, name, desc, error);
    cache_unlock(&lock);
    return result;
}

// As a PNG file, whose checksums tell if it is damaged.
static void keep_texture(const myr_image *both, const char *entry)
{
    uint8_t *data = NULL;
    size_t size;
    output_file file;
    myr_error ignored;
    if (myr_image_encode(both, "texture.png", &data, &size, &ignored) && output_open(&file, entry, &ignored)) {
        if (!output_write(&file, data, size, &ignored))
            output_discard(&file);
        else if (output_commit(&file, &ignored))
            cache_trim(entry, CACHE_LIMIT_BYTES);
    }
    free(data);
}

bool cached_texture(const texture_recipe *plan, const myr_load_desc *desc, myr_image *both, myr_error *error)
{
    char key[PATH_MAX], entry[PATH_MAX];
    myr_error ignored;
    spell_recipe(key, plan, sizeof *plan);
    bool has_cache = !desc->no_cache && cache_entry_path(entry, key, desc, &ignored);
    if (has_cache && myr_image_read(entry, both, &ignored)) {
        if (both->width == plan->side && both->height == 2 * plan->side)
            return true;
        myr_image_free(both);
    }
    if (!generate_texture(plan, desc->threads, both, error))
        return false;
    if (has_cache)
        keep_texture(both, entry);
    return true;
}
