#include "pack/images.h"

#include "base/jobs.h"
#include "image/decode.h"
#include "image/pixels.h"
#include "myriad/material.h"

#include <libdeflate.h>

enum {
    EXACT_PIXELS = 128 * 128,    // smaller images are often palettes, and cost little as they are
    EXACT_MASK_PIXELS = 32 * 32, // only blocks have the levels that keep a mask's coverage
    MAX_COPIES = 8,              // of an image; past them, masks with other cutoffs share one
    BATCH_PIXELS = 64 << 20,
    RED = 1,
    GREEN = 2,
    BLUE = 4,
    ALPHA = 8,
    ALL_CHANNELS = 15,
};

// A colour keeps its alpha, which an edit of the material may bring into use.
static const struct {
    block_format format;
    uint32_t channels;
} slot_needs[TEXTURE_SLOT_COUNT] = {
    [TEXTURE_BASE_COLOR] = {BLOCKS_COLOR, ALL_CHANNELS},
    [TEXTURE_EMISSIVE] = {BLOCKS_COLOR, RED | GREEN | BLUE},
    [TEXTURE_METALLIC_ROUGHNESS] = {BLOCKS_DATA, GREEN | BLUE},
    [TEXTURE_NORMAL] = {BLOCKS_NORMAL, ALL_CHANNELS},
    [TEXTURE_OCCLUSION] = {BLOCKS_DATA, RED},
    [TEXTURE_SPECULAR] = {BLOCKS_DATA, ALPHA},
    [TEXTURE_SPECULAR_COLOR] = {BLOCKS_COLOR, ALL_CHANNELS},
    [TEXTURE_CLEARCOAT] = {BLOCKS_DATA, RED},
    [TEXTURE_CLEARCOAT_ROUGHNESS] = {BLOCKS_DATA, GREEN},
    [TEXTURE_CLEARCOAT_NORMAL] = {BLOCKS_NORMAL, ALL_CHANNELS},
    [TEXTURE_SHEEN_COLOR] = {BLOCKS_COLOR, RED | GREEN | BLUE},
    [TEXTURE_SHEEN_ROUGHNESS] = {BLOCKS_DATA, ALPHA},
    [TEXTURE_TRANSMISSION] = {BLOCKS_DATA, RED},
    [TEXTURE_THICKNESS] = {BLOCKS_DATA, GREEN},
};

static bool blame_image(const model *source, uint32_t index, myr_error *error)
{
    const char *path = source->images.items[index].path;
    return path ? FAIL_IN(error, "%s", path) : FAIL_IN(error, "image %u", index);
}

static bool count_pixels(const model *source, uint32_t index, size_t *pixels, myr_error *error)
{
    const model_image *image = &source->images.items[index];
    uint32_t width, height;
    if (!image_measure((bytes){image->data, image->size}, &width, &height, error))
        return blame_image(source, index, error);
    *pixels = (size_t)width * height;
    return true;
}

static image_job wanted_job(const material *surface, int slot, size_t pixels)
{
    const texture_slot *texture = &surface->textures[slot];
    block_desc blocks = {.format = slot_needs[slot].format,
                         .unused_channels = ALL_CHANNELS - slot_needs[slot].channels};
    if (slot == TEXTURE_BASE_COLOR) {
        blocks.transparent = surface->flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND);
        float cutoff = surface->alpha_cutoff / surface->base_color.w;
        blocks.alpha_cutoff = surface->flags & MATERIAL_ALPHA_MASK && cutoff > 0 && cutoff <= 1 ? cutoff : 0;
    }
    bool is_exact = texture->sampler_index & SAMPLER_NEAREST ||
                    pixels <= (blocks.alpha_cutoff > 0 ? EXACT_MASK_PIXELS : EXACT_PIXELS);
    return (image_job){.source = texture->image_index,
                       .next = NO_INDEX,
                       .form = is_exact ? IMAGE_PIXELS : IMAGE_BLOCKS,
                       .blocks = blocks};
}

static bool can_share(const image_job *a, const image_job *b, bool with_any_cutoff)
{
    return a->form == b->form &&
           (a->form != IMAGE_BLOCKS ||
            (a->blocks.format == b->blocks.format && a->blocks.transparent == b->blocks.transparent &&
             (with_any_cutoff || a->blocks.alpha_cutoff == b->blocks.alpha_cutoff)));
}

static bool find_job(image_plan *plan, const image_job *wanted, uint32_t *index, myr_error *error)
{
    if (!ARRAY_RESERVE(plan->jobs, plan->jobs.count + 1, error))
        return false;
    uint32_t *link = &plan->first_jobs[wanted->source];
    for (uint32_t copies = 1; *link != NO_INDEX && !can_share(&plan->jobs.items[*link], wanted, copies >= MAX_COPIES);
         copies++)
        link = &plan->jobs.items[*link].next;
    if (*link == NO_INDEX) {
        *link = (uint32_t)plan->jobs.count++;
        plan->jobs.items[*link] = *wanted;
    }
    plan->jobs.items[*link].blocks.unused_channels &= wanted->blocks.unused_channels;
    *index = *link;
    return true;
}

static bool plan_material(image_plan *plan, material *surface, const size_t *pixel_counts, bool as_files,
                          myr_error *error)
{
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        uint32_t *image = &surface->textures[slot].image_index;
        if (*image == NO_INDEX)
            continue;
        image_job wanted = wanted_job(surface, slot, pixel_counts[*image]);
        wanted.form = as_files ? IMAGE_FILE : wanted.form;
        if (!find_job(plan, &wanted, image, error))
            return false;
    }
    return true;
}

bool image_plan_create(const model *source, bool as_files, image_plan *plan, myr_error *error)
{
    *plan = (image_plan){.source = source};
    size_t *pixel_counts = NULL;
    bool done = ALLOCATE(plan->materials, source->materials.count, error) &&
                ALLOCATE(plan->first_jobs, source->images.count, error) &&
                ALLOCATE(pixel_counts, source->images.count, error);
    for (uint32_t i = 0; done && i < source->images.count; i++) {
        plan->first_jobs[i] = NO_INDEX;
        done = count_pixels(source, i, &pixel_counts[i], error);
    }
    for (size_t m = 0; done && m < source->materials.count; m++) {
        plan->materials[m] = source->materials.items[m];
        done = plan_material(plan, &plan->materials[m], pixel_counts, as_files, error);
    }
    free(pixel_counts);
    return done;
}

void image_plan_free(image_plan *plan)
{
    for (size_t i = 0; i < plan->jobs.count; i++)
        free(plan->jobs.items[i].data);
    free(plan->jobs.items);
    free(plan->materials);
    free(plan->first_jobs);
}

static bool copy_data(image_job *job, const void *data, size_t size, myr_error *error)
{
    if (!ALLOCATE(job->data, size, error))
        return false;
    memcpy(job->data, data, job->size = size);
    return true;
}

// Inflating takes time at every opening, so it must save a quarter.
static bool deflate_if_it_pays(image_job *job, myr_error *error)
{
    size_t room = job->size - job->size / 4;
    uint8_t *deflated;
    if (!ALLOCATE_BIG(deflated, room, error))
        return false;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t size = compressor ? libdeflate_deflate_compress(compressor, job->data, job->size, deflated, room) : 0;
    libdeflate_free_compressor(compressor);
    job->record.is_deflated = size > 0;
    free(size > 0 ? job->data : deflated);
    if (size > 0) {
        job->data = deflated;
        job->size = size;
    }
    return compressor || FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}

static bool encode_job(image_job *job, const myr_image *image, uint32_t threads, myr_error *error)
{
    job->record = (file_image){.form = job->form, .width = image->width, .height = image->height};
    if (job->form == IMAGE_PIXELS)
        return copy_data(job, image->pixels, 4 * pixel_count(image), error) && deflate_if_it_pays(job, error);
    block_desc blocks = job->blocks;
    blocks.threads = threads;
    blocks.format = blocks.unused_channels == ALL_CHANNELS - RED ? BLOCKS_RED : blocks.format;
    job->record.block_format = blocks.format;
    job->size = blocks_size(blocks.format, image->width, image->height);
    return ALLOCATE_BIG(job->data, job->size, error) && blocks_encode(image, &blocks, job->data, error) &&
           deflate_if_it_pays(job, error);
}

typedef struct batch {
    image_plan *plan;
    uint32_t first, threads;
} batch;

static bool encode_source(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const batch *work = context;
    uint32_t source = work->first + (uint32_t)index, first = work->plan->first_jobs[source];
    const model_image *file = &work->plan->source->images.items[source];
    image_job *jobs = work->plan->jobs.items;
    if (first == NO_INDEX || jobs[first].form == IMAGE_FILE)
        return first == NO_INDEX || copy_data(&jobs[first], file->data, file->size, error);
    myr_image image;
    if (!image_decode((bytes){file->data, file->size}, &image, error))
        return blame_image(work->plan->source, source, error);
    bool done = true;
    for (uint32_t j = first; done && j != NO_INDEX; j = jobs[j].next)
        done = encode_job(&jobs[j], &image, work->threads, error);
    myr_image_free(&image);
    return done;
}

bool image_plan_encode(image_plan *plan, uint32_t first, uint32_t threads, uint32_t *end, myr_error *error)
{
    size_t total = 0, largest = 1, pixels;
    for (*end = first; *end < plan->source->images.count; ++*end) {
        if (!count_pixels(plan->source, *end, &pixels, error))
            return false;
        if (*end > first && total + pixels > BATCH_PIXELS)
            break;
        total += pixels;
        largest = MAX(largest, pixels);
    }
    // Decoding an image takes one thread, so all of them start at once and the encoders share what is left.
    batch work = {plan, first,
                  (uint32_t)MIN(DIVIDE_UP(2 * thread_count(threads) * largest, MAX(total, 1)), thread_count(threads))};
    return parallel_for(threads, *end - first, encode_source, &work, error);
}

static size_t full_size(const file_image *record)
{
    return record->form == IMAGE_PIXELS ? (size_t)4 * record->width * record->height
                                        : blocks_size(record->block_format, record->width, record->height);
}

bool stored_image_is_sound(const file_image *record, size_t size)
{
    if (record->form == IMAGE_FILE)
        return true;
    return record->form < IMAGE_FORM_COUNT && record->block_format < BLOCK_FORMAT_COUNT &&
           record->width - 1 < MYR_MAX_TEXTURE_SIDE && record->height - 1 < MYR_MAX_TEXTURE_SIDE &&
           (record->is_deflated ? full_size(record) / MAX_DEFLATE_RATIO <= size : full_size(record) == size);
}

static bool inflate(bytes stored, const pack_pixels *pixels, myr_error *error)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    bool done = libdeflate_deflate_decompress(decompressor, stored.data, stored.size, pixels->data, pixels->size,
                                              NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return done || FAIL(error, MYR_ERROR_FORMAT, "it does not inflate to its size");
}

bool stored_image_read(const file_image *record, bytes stored, pack_pixels *pixels, myr_error *error)
{
    if (record->form == IMAGE_FILE) {
        myr_image image;
        if (!image_decode(stored, &image, error))
            return false;
        *pixels = (pack_pixels){image.width, image.height, NO_INDEX, 1, image.pixels, 4 * pixel_count(&image)};
        return true;
    }
    bool in_blocks = record->form == IMAGE_BLOCKS;
    *pixels = (pack_pixels){.width = record->width,
                            .height = record->height,
                            .format = in_blocks ? record->block_format : NO_INDEX,
                            .level_count = in_blocks ? blocks_level_count(record->width, record->height) : 1,
                            .size = full_size(record)};
    if (!ALLOCATE_BIG(pixels->data, pixels->size, error))
        return false;
    if (!record->is_deflated)
        memcpy(pixels->data, stored.data, stored.size);
    if (!record->is_deflated || inflate(stored, pixels, error))
        return true;
    free(pixels->data);
    pixels->data = NULL;
    return false;
}
