// Growing a buffer, which is the same on every back end.
#include "gpu/gpu.h"

bool gpu_buffer_reserve(myr_device *device, gpu_buffer **buffer, uint64_t size, gpu_memory memory, const char *purpose,
                        myr_error *error)
{
    if (*buffer && (*buffer)->size >= size)
        return true;
    gpu_buffer_destroy(device, *buffer);
    *buffer = gpu_buffer_create(device, size, memory, purpose, error);
    return *buffer != NULL;
}
