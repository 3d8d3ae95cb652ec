// What the files of the WebGPU back end share.
#pragma once

#include "base/memory.h"
#include "gpu/webgpu/webgpu.h"

#include <emscripten/promise.h>
#include <webgpu/webgpu.h>

typedef struct compiled_kernel {
    gpu_kernel kernel;
    WGPUComputePipeline pipeline;
    WGPUBindGroupLayout layout;
} compiled_kernel;

struct myr_device {
    WGPUDevice handle;
    WGPUQueue queue;
    myr_device_info info;
    gpu_traits traits;
    uint64_t memory_in_use;
    ARRAY(compiled_kernel) kernels;
    WGPUSwapChain canvas; // NULL until a picture is presented
    uint32_t canvas_width, canvas_height;
};

// A host buffer has no handle: it is the module's own memory.
typedef struct webgpu_buffer {
    gpu_buffer visible;
    WGPUBuffer handle;
} webgpu_buffer;

static inline WGPUBuffer handle_of(const gpu_buffer *buffer)
{
    return ((const webgpu_buffer *)buffer)->handle;
}

// A copy to the host that the next wait completes.
typedef struct pending_read {
    WGPUBuffer staging;
    void *target;
    size_t size;
} pending_read;

enum { UPLOAD_BYTES = 1 << 18, UPLOAD_ALIGNMENT = 256 };

struct gpu_commands {
    myr_device *device;
    WGPUCommandEncoder encoder; // NULL while nothing is recorded
    // Parameters and small writes, which reach `upload` just before the work that reads them.
    uint8_t upload_bytes[UPLOAD_BYTES];
    uint32_t upload_size;
    gpu_buffer *upload;
    ARRAY(pending_read) reads;
    myr_error failure;
};

// The encoder to record to.
WGPUCommandEncoder recording(gpu_commands *commands);
// Copies at most UPLOAD_BYTES and returns their offset in `upload`. It may submit, so take the encoder afterwards.
uint32_t stage_upload(gpu_commands *commands, const void *data, size_t size);

// Suspends until a callback settles the promise, then destroys it.
static inline bool await_success(em_promise_t promise)
{
    bool fulfilled = emscripten_promise_await(promise).result == EM_PROMISE_FULFILL;
    emscripten_promise_destroy(promise);
    return fulfilled;
}

static inline void settle(void *promise, bool success)
{
    emscripten_promise_resolve(promise, success ? EM_PROMISE_FULFILL : EM_PROMISE_REJECT, NULL);
}
