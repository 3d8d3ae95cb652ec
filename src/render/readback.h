// Bringing a picture to the host, a piece at a time.
#pragma once

#include "geometry/camera.h"
#include "graph/graph.h"
#include "myriad/render.h"

enum { MAX_PIECE_PIXELS = 1 << 23 }; // that any device can bind

struct myr_readback {
    myr_device *device;
    gpu_commands *commands;
    myr_pixel_format format;
    uint32_t width, height;
    bool is_whole;      // the last frame was drawn to its end
    uint8_t *elsewhere; // if set, the picture goes there, and `pixels` holds only a piece
    gpu_buffer *piece, *pixels;
    // If set, it records each piece's copy to somewhere on the device, and nothing comes to the host.
    void (*divert)(void *user, gpu_commands *commands, gpu_buffer *piece, tile area);
    void *divert_user;
};

// `elsewhere` may be NULL.
bool readback_begin(myr_readback *readback, uint32_t width, uint32_t height, uint8_t *elsewhere, myr_error *error);

// For passes to write the area's pixels to. 0 on failure.
graph_resource readback_import_piece(myr_readback *readback, graph *frame, tile area, myr_error *error);

// Starts moving the piece, once those passes have finished, to its place in the picture.
bool readback_deliver(myr_readback *readback, tile area, myr_error *error);
