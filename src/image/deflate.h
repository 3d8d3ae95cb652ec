// Quick compression with ISA-L, for pictures that would otherwise take longer to write than to draw.
#pragma once

#include <isa-l/igzip_lib.h>
#include <stddef.h>

typedef struct deflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
} deflater;

typedef enum deflate_form {
    DEFLATE_ZLIB,      // a whole stream, with zlib's header and checksum
    DEFLATE_PART,      // bare blocks that end on a byte, so that others can follow
    DEFLATE_LAST_PART, // the same, ending the stream
} deflate_form;

// Room that is always enough: no byte takes over nine bits.
static inline size_t deflate_bound(size_t size)
{
    return size + size / 7 + ISAL_DEF_MAX_HDR_SIZE;
}

// Returns the number of bytes written, or 0 if they do not fit in `room`. Equal inputs give equal bytes.
size_t deflate_bytes(deflater *work, uint8_t *input, size_t size, deflate_form form, uint8_t *output, size_t room);
