// Encodes and writes pictures on other threads while the next ones are drawn.
#pragma once

#include "myriad/render.h"
#include "video.h"

#include <limits.h>
#include <pthread.h>

typedef struct writer_pool writer_pool;

typedef struct writer {
    const writer_pool *pool;
    pthread_t thread;
    bool running, failed;
    myr_image image;        // or, with no pixels,
    myr_readback *readback; // which it keeps for its next turn
    char path[PATH_MAX];
    myr_error error;
} writer;

enum { MAX_WRITERS = 34 };

// Zero is a pool that is not open. The writers take turns.
struct writer_pool {
    writer writers[MAX_WRITERS];
    uint32_t count, size[2];
    myr_pixel_format format;
    video_writer *video;
    size_t started;
};

// With a `video`, the pictures go to that, in order.
void writers_open(writer_pool *pool, const uint32_t size[2], myr_pixel_format format, video_writer *video);

// These wait until the next writer is free. The error may be that of an earlier picture.
bool writers_make_room(writer_pool *pool, myr_error *error);
myr_readback *writers_lend(writer_pool *pool, myr_device *device, myr_error *error);

// Follows one of those. Takes over `image`; if that has no pixels, writes the readback that was lent.
void writers_start(writer_pool *pool, myr_image image, const char *path);

// Waits for every picture. Call it also after a failure, and before destroying the device.
bool writers_close(writer_pool *pool, myr_error *error);
