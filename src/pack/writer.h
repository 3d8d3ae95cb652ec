// Writing a pack from front to back: pages as they fill, then the tables.
#pragma once

#include "pack/format.h"
#include "pack/level.h"

// Where the bytes go: to `file`, or with none to `memory`, which the caller frees.
typedef struct pack_sink {
    output_file *file;
    ARRAY(uint8_t) memory;
} pack_sink;

typedef struct pack_writer pack_writer;

pack_writer *writer_create(pack_sink *sink, myr_error *error);
void writer_destroy(pack_writer *writer);

// Call it once. Images take time to encode, unless they stay as files.
bool writer_add_images(pack_writer *writer, const model *source, bool as_files, uint32_t threads, myr_error *error);

// Groups are numbered in the order that they are added, with those of a mesh together.
uint32_t writer_group_count(const pack_writer *writer);
bool writer_add_groups(pack_writer *writer, const group_list *groups, myr_error *error);

bool writer_finish(pack_writer *writer, const model *source, uint32_t threads, bytes stamp, myr_error *error);
