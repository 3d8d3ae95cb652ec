// The glow around bright light: a weighted mean of seven blurs, each twice as wide as the last.
#pragma once

#include "post/buffers.h"

uint64_t bloom_bytes(uint32_t width, uint32_t height);

// Leaves the glow at the start of POST_BLOOM, at half the picture's size.
void declare_bloom(const post_buffers *buffers, graph *frame, const held_picture *source, double spread);
