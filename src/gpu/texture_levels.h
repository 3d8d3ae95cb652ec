// Textures whose mipmap levels are made on the host.
#pragma once

#include "gpu/gpu.h"

// They follow those of gpu_format.
enum { GPU_FORMAT_BC7_SRGB = GPU_FORMAT_HALF + 1, GPU_FORMAT_BC7, GPU_FORMAT_BC5, GPU_FORMAT_BC4 };

// Whether the device has the block formats, and samples them about as fast as plain pixels.
bool gpu_prefers_blocks(const myr_device *device);

// Sets aside `count` neighbouring indices, which no shader may use until they are filled.
bool gpu_textures_reserve(gpu_textures *textures, uint32_t count, uint32_t *first, myr_error *error);
// Frees those textures and their indices. No work may be using the table.
void gpu_textures_release(gpu_textures *textures, uint32_t first, uint32_t count);

// As gpu_textures_put, but the image has all its levels down to 1x1, largest first.
bool gpu_textures_put_levels(gpu_textures *textures, gpu_commands *commands, const gpu_image *image, uint32_t index,
                             myr_error *error);
