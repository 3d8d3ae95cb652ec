// The CPU driver makes a kernel's machine code on its queue's one thread, at the first launch. Devices of our own, one
// for each core, launch new kernels with no work first, which leaves their code in the driver's cache on disk.
#include "base/jobs.h"
#include "base/maths.h"
#include "gpu/backend.h"

enum { MOST_HELPERS = 8 };

// Of binaries that could be compiled beside the largest. Fewer take less time than opening the devices.
enum { LEAST_BYTES = 50000 };

typedef struct helper {
    myr_device *device;
    gpu_commands *commands;
    gpu_textures *textures;
    gpu_buffer *buffer; // for every binding
} helper;

typedef struct workshop {
    const new_kernel *kernels;
    helper helpers[MOST_HELPERS];
} workshop;

static bool open_helper(helper *own, myr_error *error)
{
    return (own->device = myr_device_create(&(myr_device_desc){.name = "cpu"}, error)) &&
           (own->commands = gpu_commands_create(own->device, error)) &&
           (own->textures = gpu_textures_create(own->device, error)) &&
           (own->buffer = gpu_buffer_create(own->device, 0, GPU_MEMORY_DEVICE, "nothing", error));
}

// This also waits until the driver has written its cache.
static void close_helper(const helper *own)
{
    gpu_commands_destroy(own->commands);
    gpu_textures_destroy(own->textures);
    gpu_buffer_destroy(own->device, own->buffer);
    myr_device_destroy(own->device);
}

static bool launch_empty(void *context, size_t index, uint32_t worker, myr_error *error)
{
    workshop *work = context;
    helper *own = &work->helpers[worker];
    if (!own->device && !open_helper(own, error))
        return false;
    const uint8_t zeros[GPU_MAX_PARAMETER_BYTES] = {0};
    gpu_launch launch = {work->kernels[index].kernel, .textures = own->textures, zeros, sizeof zeros};
    for (int binding = 0; binding < GPU_MAX_BINDINGS; binding++)
        launch.bindings[binding] = own->buffer;
    gpu_begin(own->commands);
    gpu_run(own->commands, &launch);
    return gpu_submit(own->commands, error) && gpu_wait(own->commands, error);
}

static int largest_first(const void *left, const void *right)
{
    const new_kernel *a = left, *b = right;
    return (a->size < b->size) - (a->size > b->size);
}

// A failure costs only time.
void compile_ahead(myr_device *device)
{
    size_t count = device->new_kernels.count;
    device->new_kernels.count = 0;
    if (count < 2 || thread_count(0) < 2)
        return;
    qsort(device->new_kernels.items, count, sizeof(new_kernel), largest_first);
    size_t beside_largest = 0;
    for (size_t i = 1; i < count; i++)
        beside_largest += device->new_kernels.items[i].size;
    if (beside_largest < LEAST_BYTES)
        return;
    myr_error ignored;
    workshop work = {device->new_kernels.items};
    parallel_for(MIN(thread_count(0), (uint32_t)MOST_HELPERS), count, launch_empty, &work, &ignored);
    for (int i = 0; i < MOST_HELPERS; i++)
        close_helper(&work.helpers[i]);
}
