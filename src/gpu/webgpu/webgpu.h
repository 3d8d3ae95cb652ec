// The WebGPU back end of gpu.h, for Emscripten. It has what Particle Life needs: storage buffers and compute kernels,
// but no textures, draws, addresses or timers.
//
// Creating a device buffer and waiting for a copy to the host suspend the caller, so the program needs Asyncify. Any
// other gpu_wait returns at once, since the queue keeps its order and keeps destroyed buffers alive. The page hears of
// the device's errors from the browser.
#pragma once

#include "gpu/gpu.h"

// Where a shader finds the uniform buffer that stands in for its push constants.
#define WEBGPU_PARAMETER_BINDING GPU_MAX_BINDINGS

// What the `words` of a gpu_shader point to.
typedef struct webgpu_source {
    uint32_t bindings, constants; // a bit for each that the shader declares
    const char *wgsl;
} webgpu_source;

// Takes the module's `preinitializedWebGPUDevice`. Release it with myr_device_destroy.
myr_device *webgpu_device_open(const myr_device_info *info, uint64_t max_bound_bytes, myr_error *error);

// A picture's width must be a multiple of this, for it to be copied to a canvas.
enum { WEBGPU_WIDTH_STEP = 64 };

// Shows RGBA bytes on the canvas that the CSS selector finds, which takes their size. A device has one canvas.
bool webgpu_present(gpu_commands *commands, const char *selector, gpu_buffer *picture, uint32_t width, uint32_t height,
                    myr_error *error);
