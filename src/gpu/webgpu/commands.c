// Recording and submitting, and moving bytes between the host and the device.
#include "base/maths.h"
#include "gpu/webgpu/backend.h"

gpu_commands *gpu_commands_create(myr_device *device, myr_error *error)
{
    gpu_commands *commands;
    if (!ALLOCATE(commands, 1, error))
        return NULL;
    commands->device = device;
    commands->upload = gpu_buffer_create(device, UPLOAD_BYTES, GPU_MEMORY_DEVICE, "uploads", error);
    if (commands->upload)
        return commands;
    free(commands);
    return NULL;
}

void gpu_commands_destroy(gpu_commands *commands)
{
    if (!commands)
        return;
    gpu_begin(commands);
    gpu_buffer_destroy(commands->device, commands->upload);
    free(commands->reads.items);
    free(commands);
}

WGPUCommandEncoder recording(gpu_commands *commands)
{
    if (!commands->encoder)
        commands->encoder = wgpuDeviceCreateCommandEncoder(commands->device->handle, NULL);
    return commands->encoder;
}

static void drop_recording(gpu_commands *commands)
{
    if (commands->encoder)
        wgpuCommandEncoderRelease(commands->encoder);
    commands->encoder = NULL;
    commands->upload_size = 0;
}

static void drop_reads(gpu_commands *commands)
{
    for (size_t i = 0; i < commands->reads.count; i++) {
        wgpuBufferDestroy(commands->reads.items[i].staging);
        wgpuBufferRelease(commands->reads.items[i].staging);
    }
    commands->reads.count = 0;
}

void gpu_begin(gpu_commands *commands)
{
    drop_recording(commands);
    drop_reads(commands);
    commands->failure.status = MYR_OK;
}

static void flush(gpu_commands *commands)
{
    if (!commands->encoder)
        return;
    WGPUQueue queue = commands->device->queue;
    wgpuQueueWriteBuffer(queue, handle_of(commands->upload), 0, commands->upload_bytes, commands->upload_size);
    WGPUCommandBuffer list = wgpuCommandEncoderFinish(commands->encoder, NULL);
    wgpuQueueSubmit(queue, 1, &list);
    wgpuCommandBufferRelease(list);
    drop_recording(commands);
}

bool gpu_submit(gpu_commands *commands, myr_error *error)
{
    if (commands->failure.status != MYR_OK) {
        *error = commands->failure;
        return false;
    }
    flush(commands);
    return true;
}

static void on_mapped(WGPUBufferMapAsyncStatus status, void *promise)
{
    settle(promise, status == WGPUBufferMapAsyncStatus_Success);
}

static bool finish_read(pending_read read, myr_error *error)
{
    em_promise_t mapped = emscripten_promise_create();
    wgpuBufferMapAsync(read.staging, WGPUMapMode_Read, 0, read.size, on_mapped, mapped);
    const void *data = await_success(mapped) ? wgpuBufferGetConstMappedRange(read.staging, 0, read.size) : NULL;
    if (!data)
        return FAIL(error, MYR_ERROR_DEVICE, "cannot read from the device");
    memcpy(read.target, data, read.size);
    wgpuBufferUnmap(read.staging);
    return true;
}

bool gpu_wait(gpu_commands *commands, myr_error *error)
{
    bool ok = true;
    for (size_t i = 0; i < commands->reads.count && ok; i++)
        ok = finish_read(commands->reads.items[i], error);
    drop_reads(commands);
    return ok;
}

uint32_t stage_upload(gpu_commands *commands, const void *data, size_t size)
{
    uint32_t room = (uint32_t)DIVIDE_UP(size, UPLOAD_ALIGNMENT) * UPLOAD_ALIGNMENT;
    if (room > UPLOAD_BYTES - commands->upload_size)
        flush(commands);
    uint32_t offset = commands->upload_size;
    memcpy(commands->upload_bytes + offset, data, size);
    commands->upload_size += room;
    return offset;
}

void gpu_write(gpu_commands *commands, gpu_buffer *target, uint64_t offset, const void *data, uint64_t size)
{
    if (size > UPLOAD_BYTES) {
        flush(commands);
        wgpuQueueWriteBuffer(commands->device->queue, handle_of(target), offset, data, (size_t)size);
        return;
    }
    uint32_t staged = stage_upload(commands, data, (size_t)size);
    gpu_copy(commands, target, offset, commands->upload, staged, size);
}

static void start_read(gpu_commands *commands, void *target, gpu_buffer *source, uint64_t offset, size_t size)
{
    if (!ARRAY_RESERVE(commands->reads, commands->reads.count + 1, &commands->failure))
        return;
    const WGPUBufferDescriptor desc = {.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, .size = size};
    WGPUBuffer staging = wgpuDeviceCreateBuffer(commands->device->handle, &desc);
    commands->reads.items[commands->reads.count++] = (pending_read){staging, target, size};
    wgpuCommandEncoderCopyBufferToBuffer(recording(commands), handle_of(source), offset, staging, 0, size);
}

void gpu_copy(gpu_commands *commands, gpu_buffer *target, uint64_t target_offset, gpu_buffer *source,
              uint64_t source_offset, uint64_t size)
{
    if (source->mapped)
        gpu_write(commands, target, target_offset, (const uint8_t *)source->mapped + source_offset, size);
    else if (target->mapped)
        start_read(commands, (uint8_t *)target->mapped + target_offset, source, source_offset, (size_t)size);
    else
        wgpuCommandEncoderCopyBufferToBuffer(recording(commands), handle_of(source), source_offset, handle_of(target),
                                             target_offset, size);
}

void gpu_fill(gpu_commands *commands, gpu_buffer *target, uint64_t offset, uint64_t size, uint32_t word)
{
    if (word == 0)
        wgpuCommandEncoderClearBuffer(recording(commands), handle_of(target), offset, size);
    else
        error_set(&commands->failure, MYR_ERROR_UNSUPPORTED, "WebGPU fills buffers only with zeros");
}

// The browser places the barriers.
void gpu_barrier(gpu_commands *commands)
{
    (void)commands;
}

void gpu_barrier_between(gpu_commands *commands, uint32_t work_before, uint32_t work_after)
{
    (void)commands, (void)work_before, (void)work_after;
}

// Reading a timer would make every frame wait for the device, so there are no spans.
void gpu_mark(gpu_commands *commands, const char *stage, const char *pass)
{
    (void)commands, (void)stage, (void)pass;
}

const gpu_span *gpu_spans(const gpu_commands *commands, uint32_t *count)
{
    (void)commands;
    *count = 0;
    return NULL;
}

// A WebGPU list can be submitted only once, so a run is always recorded anew.
bool gpu_begin_run(gpu_commands *commands, const void *description, size_t size)
{
    (void)commands, (void)description, (void)size;
    return true;
}

void gpu_end_run(gpu_commands *commands)
{
    (void)commands;
}
