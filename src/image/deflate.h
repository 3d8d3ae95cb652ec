// Quick compression with ISA-L, for pictures that would otherwise take longer to write than to draw.
#pragma once

#include <isa-l/igzip_lib.h>
#include <stddef.h>

typedef struct deflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
} deflater;

// Returns a stream that is ready for isal_deflate_stateless, once the caller has said how it ends.
static inline struct isal_zstream *deflater_start(deflater *work, uint8_t *input, size_t size, uint8_t *output,
                                                  size_t room)
{
    struct isal_zstream *stream = &work->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 2;
    stream->level_buf = work->tables;
    stream->level_buf_size = sizeof work->tables;
    stream->next_in = input;
    stream->avail_in = (uint32_t)size;
    stream->next_out = output;
    stream->avail_out = (uint32_t)room;
    return stream;
}
