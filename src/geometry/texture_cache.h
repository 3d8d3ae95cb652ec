// The scene's textures in the texture table. Each is uploaded once for each way in which it is read.
#pragma once

#include "geometry/paint_layout.h"
#include "gpu/gpu.h"
#include "scene/drawable.h"

// How a texture is read. CUTOUT_STEPS more follow the last, for rising cutoffs.
typedef enum texture_reading { READ_DATA, READ_NORMAL, READ_COLOR, READ_BLENDED, READ_CUTOUT } texture_reading;

texture_reading cutout_reading(float cutoff);

typedef struct cached_texture {
    myr_texture source;
    texture_reading reading;
    uint32_t index; // in the table
    uint32_t next;  // the same source's next entry + 1, or 0
} cached_texture;

typedef ARRAY(uint32_t) entry_heads;

// Zero, with the first two set, is empty.
typedef struct texture_cache {
    myr_device *device;
    gpu_textures *table;
    ARRAY(cached_texture) entries;
    ARRAY(entry_heads) owners; // by model, or 0 for the scene's own; each texture's first entry + 1
    size_t uploaded;           // of the entries
} texture_cache;

// Gives NO_INDEX for no texture. Shaders may use the index after the next flush.
bool texture_cache_request(texture_cache *cache, myr_texture source, texture_reading reading, uint32_t *index,
                           myr_error *error);
bool texture_cache_request_paint(texture_cache *cache, const myr_paint *paint, texture_reading color_reading,
                                 myr_texture red, stored_paint *stored, myr_error *error);

// Records the upload of all that was requested.
bool texture_cache_flush(texture_cache *cache, const drawable_scene *scene, gpu_commands *commands, myr_error *error);

// Frees the textures that have left the scene since that asset revision. No work may be using the table.
void texture_cache_drop_removed(texture_cache *cache, const drawable_scene *scene, uint64_t revision);

void texture_cache_free(texture_cache *cache);
