// The device, its buffers and its canvas.
#include "base/maths.h"
#include "gpu/webgpu/backend.h"

#include <emscripten/html5_webgpu.h>

myr_device *webgpu_device_open(const myr_device_info *info, uint64_t max_bound_bytes, myr_error *error)
{
    myr_device *device;
    if (!ALLOCATE(device, 1, error))
        return NULL;
    device->handle = emscripten_webgpu_get_device();
    device->queue = wgpuDeviceGetQueue(device->handle);
    device->info = *info;
    device->traits = (gpu_traits){.is_cpu = info->is_cpu, .max_bound_bytes = max_bound_bytes};
    return device;
}

void myr_device_destroy(myr_device *device)
{
    if (!device)
        return;
    for (size_t i = 0; i < device->kernels.count; i++) {
        wgpuBindGroupLayoutRelease(device->kernels.items[i].layout);
        wgpuComputePipelineRelease(device->kernels.items[i].pipeline);
    }
    if (device->canvas)
        wgpuSwapChainRelease(device->canvas);
    wgpuQueueRelease(device->queue);
    wgpuDeviceRelease(device->handle);
    free(device->kernels.items);
    free(device);
}

const myr_device_info *myr_device_get_info(const myr_device *device)
{
    return &device->info;
}

const gpu_traits *gpu_get_traits(const myr_device *device)
{
    return &device->traits;
}

uint64_t gpu_memory_in_use(const myr_device *device)
{
    return device->memory_in_use;
}

static void on_allocated(WGPUErrorType type, const char *message, void *promise)
{
    (void)message;
    settle(promise, type == WGPUErrorType_NoError);
}

static bool allocate_on_device(myr_device *device, webgpu_buffer *buffer, const char *purpose, myr_error *error)
{
    const WGPUBufferDescriptor desc = {.label = purpose,
                                       .size = buffer->visible.size,
                                       .usage = WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform |
                                                WGPUBufferUsage_Indirect | WGPUBufferUsage_CopySrc |
                                                WGPUBufferUsage_CopyDst};
    if (desc.size <= device->traits.max_bound_bytes) {
        em_promise_t allocated = emscripten_promise_create();
        wgpuDevicePushErrorScope(device->handle, WGPUErrorFilter_OutOfMemory);
        buffer->handle = wgpuDeviceCreateBuffer(device->handle, &desc);
        wgpuDevicePopErrorScope(device->handle, on_allocated, allocated);
        if (await_success(allocated))
            return true;
        wgpuBufferRelease(buffer->handle);
    }
    return FAIL(error, MYR_ERROR_MEMORY, "%s is out of memory: %.1f MiB are needed for %s", device->info.name,
                (double)desc.size / (1 << 20), purpose);
}

gpu_buffer *gpu_buffer_create(myr_device *device, uint64_t size, gpu_memory memory, const char *purpose,
                              myr_error *error)
{
    webgpu_buffer *buffer;
    if (!ALLOCATE(buffer, 1, error))
        return NULL;
    size_t vectors = (size_t)CLAMP(DIVIDE_UP(size, sizeof(vec4)), 1, SIZE_MAX);
    buffer->visible.size = (uint64_t)vectors * sizeof(vec4);
    if (memory == GPU_MEMORY_HOST)
        buffer->visible.mapped = allocate(vectors, sizeof(vec4), error);
    if (memory == GPU_MEMORY_HOST ? !buffer->visible.mapped : !allocate_on_device(device, buffer, purpose, error)) {
        free(buffer);
        return NULL;
    }
    device->memory_in_use += buffer->visible.size;
    return &buffer->visible;
}

void gpu_buffer_destroy(myr_device *device, gpu_buffer *buffer)
{
    if (!buffer)
        return;
    if (handle_of(buffer)) {
        wgpuBufferDestroy(handle_of(buffer));
        wgpuBufferRelease(handle_of(buffer));
    }
    device->memory_in_use -= buffer->size;
    free(buffer->mapped);
    free(buffer);
}

static void size_canvas(myr_device *device, const char *selector, uint32_t width, uint32_t height)
{
    if (device->canvas)
        wgpuSwapChainRelease(device->canvas);
    const WGPUSurfaceDescriptorFromCanvasHTMLSelector element = {
        {.sType = WGPUSType_SurfaceDescriptorFromCanvasHTMLSelector}, selector};
    WGPUInstance instance = wgpuCreateInstance(NULL);
    WGPUSurface surface = wgpuInstanceCreateSurface(instance, &(WGPUSurfaceDescriptor){&element.chain});
    device->canvas = wgpuDeviceCreateSwapChain(
        device->handle, surface,
        &(WGPUSwapChainDescriptor){.usage = WGPUTextureUsage_CopyDst | WGPUTextureUsage_RenderAttachment,
                                   .format = WGPUTextureFormat_RGBA8Unorm,
                                   .width = device->canvas_width = width,
                                   .height = device->canvas_height = height,
                                   .presentMode = WGPUPresentMode_Fifo});
    wgpuSurfaceRelease(surface);
    wgpuInstanceRelease(instance);
}

bool webgpu_present(gpu_commands *commands, const char *selector, gpu_buffer *picture, uint32_t width, uint32_t height,
                    myr_error *error)
{
    myr_device *device = commands->device;
    if (width % WEBGPU_WIDTH_STEP != 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "a canvas's width must be a multiple of %d", WEBGPU_WIDTH_STEP);
    if (width != device->canvas_width || height != device->canvas_height)
        size_canvas(device, selector, width, height);
    WGPUTexture texture = wgpuSwapChainGetCurrentTexture(device->canvas);
    gpu_begin(commands);
    wgpuCommandEncoderCopyBufferToTexture(
        recording(commands),
        &(WGPUImageCopyBuffer){.layout = {.bytesPerRow = 4 * width, .rowsPerImage = height},
                               .buffer = handle_of(picture)},
        &(WGPUImageCopyTexture){.texture = texture, .aspect = WGPUTextureAspect_All},
        &(WGPUExtent3D){width, height, 1});
    wgpuTextureRelease(texture);
    return gpu_submit(commands, error);
}
