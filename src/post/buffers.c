#include "post/buffers.h"

static const char *const names[POST_BUFFER_COUNT] = {
    [POST_SUMS] = "sums of samples",
    [POST_DETAIL_SUMS] = "sums of details",
    [POST_LIGHT] = "antialiased light",
    [POST_DETAILS] = "true light",
    [POST_MEANS] = "pixel means",
    [POST_SLOPES] = "pixel slopes",
    [POST_TRACKS] = "pixel tracks",
    [POST_PAST_DETAILS] = "past true light",
    [POST_PAST_MEANS] = "past pixel means",
    [POST_PAST_SLOPES] = "past pixel slopes",
    [POST_PAST_TRACKS] = "past pixel tracks",
    [POST_SPARE] = "the spare history",
    [POST_LAYERS + LAYER_NEAR] = "the near layer",
    [POST_LAYERS + LAYER_FAR] = "the far layer",
    [POST_LAYERS + LAYER_BEHIND] = "the hidden layer",
    [POST_REACHES] = "tiles of blur",
    [POST_FOCUSED_DETAILS] = "focused true light",
    [POST_BLOOM] = "the bloom chain",
    [POST_LUT] = "the grading LUT",
    [POST_NOISE] = "blue noise",
    [POST_OVERLAY] = "the overlay",
    [POST_METER] = "the light meter",
};

static const char *name_of(int which)
{
    return names[which > POST_SPARE && which < POST_LAYERS ? POST_SPARE : which];
}

bool post_hold(post_buffers *buffers, myr_device *device, post_buffer which, uint64_t size, myr_error *error)
{
    if (size)
        return gpu_buffer_reserve(device, &buffers->held[which], size,
                                  which == POST_METER ? GPU_MEMORY_HOST : GPU_MEMORY_DEVICE, name_of(which), error);
    gpu_buffer_destroy(device, buffers->held[which]);
    buffers->held[which] = NULL;
    return true;
}

void post_release(post_buffers *buffers, myr_device *device)
{
    for (int which = 0; which < POST_BUFFER_COUNT; which++)
        gpu_buffer_destroy(device, buffers->held[which]);
    *buffers = (post_buffers){0};
}

void post_import(post_buffers *buffers, graph *frame)
{
    for (int which = 0; which < POST_BUFFER_COUNT; which++) {
        gpu_buffer *buffer = buffers->held[which];
        buffers->resources[which] = buffer ? graph_import(frame, name_of(which), buffer, buffer->size) : 0;
    }
}

uint64_t post_address(const post_buffers *buffers, post_buffer which)
{
    return buffers->held[which] ? buffers->held[which]->address : 0;
}

held_picture post_picture(const post_buffers *buffers, post_buffer details, const myr_frame_desc *desc)
{
    return (held_picture){
        {{post_address(buffers, POST_LIGHT), desc->width, desc->height}, post_address(buffers, details)},
        buffers->resources[POST_LIGHT],
        buffers->resources[details]};
}
