// An image that belongs to the host program.
#pragma once

#include "gpu/gpu.h"
#include "myriad/vulkan.h"

bool gpu_check_host_image(const myr_vulkan_image *image, myr_pixel_format *format, myr_error *error);

// Records a copy of tightly packed rows. The one to the top left corner comes first, and discards the image's contents.
void gpu_copy_to_host_image(gpu_commands *commands, const myr_vulkan_image *image, uint32_t left, uint32_t top,
                            uint32_t width, uint32_t height, gpu_buffer *source);
