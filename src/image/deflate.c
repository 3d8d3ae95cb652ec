#include "image/deflate.h"

#include <stdbool.h>

// When ISA-L 2.32's main loop starts with no history, it hashes a stale register that holds the stream's address, and
// files differ from run to run. A first block this short bypasses that loop and leaves it a history.
enum { PRIMER_BYTES = 16 };

static bool deflate_next(struct isal_zstream *stream, size_t size, bool is_last)
{
    stream->avail_in = (uint32_t)size;
    stream->end_of_stream = is_last;
    stream->flush = is_last ? NO_FLUSH : SYNC_FLUSH;
    return isal_deflate(stream) == COMP_OK && stream->avail_in == 0 &&
           stream->internal_state.state == (is_last ? ZSTATE_END : ZSTATE_NEW_HDR);
}

size_t deflate_bytes(deflater *work, uint8_t *input, size_t size, deflate_form form, uint8_t *output, size_t room)
{
    struct isal_zstream *stream = &work->stream;
    isal_deflate_init(stream);
    stream->level = 2;
    stream->level_buf = work->tables;
    stream->level_buf_size = sizeof work->tables;
    stream->gzip_flag = form == DEFLATE_ZLIB ? IGZIP_ZLIB : IGZIP_DEFLATE;
    stream->next_in = input;
    stream->next_out = output;
    stream->avail_out = (uint32_t)room;
    size_t primer = size > PRIMER_BYTES ? PRIMER_BYTES : 0;
    bool fits = (primer == 0 || deflate_next(stream, primer, false)) &&
                deflate_next(stream, size - primer, form != DEFLATE_PART);
    return fits ? stream->total_out : 0;
}
