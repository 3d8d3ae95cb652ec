#include "geometry/texture_cache.h"

#include "base/jobs.h"
#include "gpu/texture_levels.h"
#include "image/mipmaps.h"

// A batch's textures are made on all cores, and wait in host memory for their upload. Batches grow while they are
// small.
enum { CUTOUT_STEPS = 32, FIRST_BATCH = 8, LARGEST_BATCH = 32, SMALL_BATCH_BYTES = 64 << 20 };

texture_reading cutout_reading(float cutoff)
{
    return READ_CUTOUT + (int)CLAMP(cutoff * CUTOUT_STEPS + 0.5F, 1, CUTOUT_STEPS);
}

#define GROW_ZEROED(array, needed, error)                                                                              \
    ((needed) <= (array).count ||                                                                                      \
     (ARRAY_RESERVE(array, needed, error) &&                                                                           \
      (memset((array).items + (array).count, 0, ((needed) - (array).count) * sizeof *(array).items),                   \
       (array).count = (needed), true)))

static uint32_t index_count(texture_reading reading)
{
    return reading == READ_NORMAL ? 2 : 1;
}

static uint32_t *head_of(const texture_cache *cache, myr_texture source)
{
    return &cache->owners.items[source.model.id].items[source.id - 1];
}

bool texture_cache_request(texture_cache *cache, myr_texture source, texture_reading reading, uint32_t *index,
                           myr_error *error)
{
    *index = NO_INDEX;
    if (!source.id)
        return true;
    if (!GROW_ZEROED(cache->owners, source.model.id + (size_t)1, error) ||
        !GROW_ZEROED(cache->owners.items[source.model.id], source.id, error))
        return false;
    uint32_t *head = head_of(cache, source);
    for (uint32_t at = *head; at; at = cache->entries.items[at - 1].next)
        if (cache->entries.items[at - 1].reading == reading) {
            *index = cache->entries.items[at - 1].index;
            return true;
        }
    if (!gpu_textures_reserve(cache->table, index_count(reading), index, error) ||
        !ARRAY_PUSH(cache->entries, ((cached_texture){source, reading, *index, *head}), error))
        return false;
    *head = (uint32_t)cache->entries.count;
    return true;
}

bool texture_cache_request_paint(texture_cache *cache, const myr_paint *paint, texture_reading color_reading,
                                 myr_texture red, stored_paint *stored, myr_error *error)
{
    *stored = (stored_paint){vec3_from(dvec3_load(paint->color)), (float)paint->metallic, (float)paint->roughness,
                             (float)paint->normal_scale};
    return texture_cache_request(cache, paint->color_texture, color_reading, &stored->color_image, error) &&
           texture_cache_request(cache, paint->metallic_roughness_texture, READ_DATA, &stored->finish_image, error) &&
           texture_cache_request(cache, paint->normal_texture, READ_NORMAL, &stored->normal_image, error) &&
           texture_cache_request(cache, red, READ_DATA, &stored->red_image, error);
}

// The second image is a normal map's spread.
typedef struct ready_texture {
    gpu_image images[2];
    pack_pixels packed;
    mipmaps chains[2];
} ready_texture;

typedef struct texture_batch {
    const drawable_scene *scene;
    const cached_texture *entries;
    bool keeps_blocks;
    uint32_t threads_each;
    ready_texture ready[LARGEST_BATCH];
} texture_batch;

static block_format format_for(texture_reading reading)
{
    return reading == READ_DATA ? BLOCKS_DATA : reading == READ_NORMAL ? BLOCKS_NORMAL : BLOCKS_COLOR;
}

static void use_chains(ready_texture *ready, block_format format)
{
    for (int i = 0; i < 2; i++) {
        const myr_image *top = &ready->chains[i].levels[0];
        ready->images[i] = (gpu_image){top->width, top->height,
                                       format == BLOCKS_COLOR ? GPU_FORMAT_SRGB : GPU_FORMAT_LINEAR, top->pixels};
    }
}

static bool ready_from_image(const myr_image *image, texture_reading reading, uint32_t threads, ready_texture *ready,
                             myr_error *error)
{
    const block_desc desc = {format_for(reading), reading >= READ_BLENDED,
                             reading > READ_CUTOUT ? (float)(reading - READ_CUTOUT) / CUTOUT_STEPS : 0,
                             .threads = threads};
    if (!mipmaps_make(image, &desc, &ready->chains[0], error) ||
        (reading == READ_NORMAL && !mipmaps_of_spread(&ready->chains[0], &ready->chains[1], error)))
        return false;
    use_chains(ready, desc.format);
    return true;
}

static void ready_as_blocks(ready_texture *ready)
{
    static const uint32_t formats[] = {[BLOCKS_COLOR] = GPU_FORMAT_BC7_SRGB,
                                       [BLOCKS_DATA] = GPU_FORMAT_BC7,
                                       [BLOCKS_NORMAL] = GPU_FORMAT_BC5,
                                       [BLOCKS_RED] = GPU_FORMAT_BC4};
    const pack_pixels *packed = &ready->packed;
    ready->images[0] = (gpu_image){packed->width, packed->height, formats[packed->format], packed->data};
    if (packed->format == BLOCKS_NORMAL)
        ready->images[1] =
            (gpu_image){MAX(packed->width / 2, 1), MAX(packed->height / 2, 1), (gpu_format)GPU_FORMAT_BC4,
                        packed->data + blocks_size(BLOCKS_DATA, packed->width, packed->height)};
}

static bool decode_blocks(ready_texture *ready, myr_error *error)
{
    const pack_pixels *packed = &ready->packed;
    const uint8_t *blocks = packed->data;
    for (uint32_t i = 0; i < (packed->format == BLOCKS_NORMAL ? 2U : 1U); i++) {
        if (!mipmaps_allocate(packed->width >> i, packed->height >> i, &ready->chains[i], error))
            return false;
        for (uint32_t level = 0; level < ready->chains[i].count; level++)
            blocks = blocks_decode_level(i ? BLOCKS_RED : packed->format, blocks, &ready->chains[i].levels[level]);
    }
    use_chains(ready, packed->format);
    return true;
}

// For a model's texture that has been given another use than the one it was packed for.
static bool reread_blocks(texture_reading reading, uint32_t threads, ready_texture *ready, myr_error *error)
{
    myr_image top = {ready->packed.width, ready->packed.height};
    if (!ALLOCATE(top.pixels, (size_t)top.width * top.height * 4, error))
        return false;
    blocks_decode_level(ready->packed.format, ready->packed.data, &top);
    bool made = ready_from_image(&top, reading, threads, ready, error);
    free(top.pixels);
    return made;
}

static bool make_ready(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    texture_batch *batch = context;
    const cached_texture *entry = &batch->entries[index];
    ready_texture *ready = &batch->ready[index];
    if (!entry->source.model.id)
        return ready_from_image(&batch->scene->materials->textures.items[entry->source.id - 1].image, entry->reading,
                                batch->threads_each, ready, error);
    const pack *source = batch->scene->models[entry->source.model.id - 1];
    const pack_pixels *packed = &ready->packed;
    if (!pack_read_image(source, entry->source.id - 1, &ready->packed, error))
        return false;
    if (packed->format == NO_INDEX)
        return ready_from_image(&(myr_image){packed->width, packed->height, packed->data}, entry->reading,
                                batch->threads_each, ready, error);
    if ((packed->format == BLOCKS_RED ? BLOCKS_DATA : packed->format) != format_for(entry->reading))
        return reread_blocks(entry->reading, batch->threads_each, ready, error);
    if (!batch->keeps_blocks)
        return decode_blocks(ready, error);
    ready_as_blocks(ready);
    return true;
}

// Adds the size of the textures' top levels, as plain pixels, to `size`.
static bool upload_batch(texture_cache *cache, texture_batch *batch, size_t count, gpu_commands *commands, size_t *size,
                         myr_error *error)
{
    bool ok = parallel_for(0, count, make_ready, batch, error);
    for (size_t i = 0; i < count; i++) {
        ready_texture *ready = &batch->ready[i];
        for (uint32_t part = 0; part < 2; part++) {
            ok = ok &&
                 (!ready->images[part].pixels || gpu_textures_put_levels(cache->table, commands, &ready->images[part],
                                                                         batch->entries[i].index + part, error));
            mipmaps_free(&ready->chains[part]);
        }
        *size += (size_t)ready->images[0].width * ready->images[0].height * 4;
        free(ready->packed.data);
        *ready = (ready_texture){0};
    }
    return ok;
}

bool texture_cache_flush(texture_cache *cache, const drawable_scene *scene, gpu_commands *commands, myr_error *error)
{
    texture_batch *batch;
    if (cache->uploaded == cache->entries.count)
        return true;
    if (!ALLOCATE(batch, 1, error))
        return false;
    batch->scene = scene;
    batch->keeps_blocks = gpu_prefers_blocks(cache->device);
    size_t first = cache->uploaded, room = FIRST_BATCH;
    while (first < cache->entries.count) {
        size_t count = MIN(room, cache->entries.count - first), size = 0;
        batch->entries = cache->entries.items + first;
        batch->threads_each = MAX(thread_count(0) / (uint32_t)count, 1);
        if (!upload_batch(cache, batch, count, commands, &size, error))
            break;
        first += count;
        room = size < SMALL_BATCH_BYTES ? MIN(room * 2, LARGEST_BATCH) : FIRST_BATCH;
    }
    free(batch);
    cache->uploaded = first;
    return first == cache->entries.count;
}

static uint64_t slot_revision(const drawable_scene *scene, myr_texture source)
{
    return source.model.id ? scene->model_slots[source.model.id - 1].revision
                           : scene->materials->textures.items[source.id - 1].revision;
}

void texture_cache_drop_removed(texture_cache *cache, const drawable_scene *scene, uint64_t revision)
{
    if (revision == scene->asset_revision)
        return;
    size_t count = cache->entries.count, uploaded = cache->uploaded;
    for (size_t i = 0; i < count; i++)
        *head_of(cache, cache->entries.items[i].source) = 0;
    cache->entries.count = cache->uploaded = 0;
    for (size_t i = 0; i < count; i++) {
        cached_texture entry = cache->entries.items[i];
        if (slot_revision(scene, entry.source) > revision) {
            gpu_textures_release(cache->table, entry.index, index_count(entry.reading));
            continue;
        }
        entry.next = *head_of(cache, entry.source);
        cache->entries.items[cache->entries.count++] = entry;
        *head_of(cache, entry.source) = (uint32_t)cache->entries.count;
        cache->uploaded += i < uploaded;
    }
}

void texture_cache_free(texture_cache *cache)
{
    for (size_t i = 0; i < cache->owners.count; i++)
        free(cache->owners.items[i].items);
    free(cache->owners.items);
    free(cache->entries.items);
}
