// Depth of field.
#pragma once

#include "post/buffers.h"

// Holds the buffers that the frame needs for it, or with `blurs` false frees them.
bool focus_hold(post_buffers *buffers, myr_device *device, const myr_frame_desc *desc, bool blurs, myr_error *error);

// The frame's focus distance must be known.
thin_lens describe_lens(const myr_frame_desc *desc);

// With `shows_radii`, the result is a map of the circles of confusion.
held_picture declare_focus(const post_buffers *buffers, graph *frame, const myr_frame_desc *desc,
                           const held_picture *source, bool shows_radii);
