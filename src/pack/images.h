// A model's images as a pack stores them: once for each way that materials read them, and mostly in blocks.
#pragma once

#include "image/blocks.h"
#include "pack/format.h"

// One image of the pack.
typedef struct image_job {
    uint32_t source; // in the model
    uint32_t next;   // the next with the same source, or NO_INDEX
    image_form form;
    block_desc blocks;
    // Filled by image_plan_encode.
    file_image record; // without its span
    uint8_t *data;
    size_t size;
} image_job;

typedef struct image_plan {
    const model *source;
    material *materials; // the model's, with images of the pack
    ARRAY(image_job) jobs;
    uint32_t *first_jobs; // for each of the model's images, or NO_INDEX
} image_plan;

// With `as_files` the images stay as they came, which takes no time. Free `plan` also on failure.
bool image_plan_create(const model *source, bool as_files, image_plan *plan, myr_error *error);
void image_plan_free(image_plan *plan);

// Encodes the jobs of as many of the model's images from `first` on as are worth holding at once, and gives their end.
bool image_plan_encode(image_plan *plan, uint32_t first, uint32_t threads, uint32_t *end, myr_error *error);

// Whether `size` stored bytes can be what the record says.
bool stored_image_is_sound(const file_image *record, size_t size);

bool stored_image_read(const file_image *record, bytes stored, pack_pixels *pixels, myr_error *error);
