// GPUs, and the CPU driver that stands in for one.
#pragma once

#include "myriad/core.h"

typedef struct myr_device myr_device;

typedef struct myr_device_info {
    char name[256];
    char driver[256];
    char uuid[41]; // "GPU-" and its digits, as nvidia-smi has them; empty for the CPU driver
    bool is_cpu;
    uint64_t memory;    // bytes of device-local memory
    char unusable[256]; // why Myriad cannot run on it; empty if it can
} myr_device_info;

enum { MYR_MAX_DEVICES = 32 };

// Lists the devices in the order of their indices, the CPU driver last.
MYR_API bool myr_device_list(myr_device_info devices[MYR_MAX_DEVICES], uint32_t *count, myr_error *error);

typedef struct myr_device_desc {
    // Part of a name, an index, a UUID, or "cpu". NULL picks the best GPU, else the CPU driver.
    const char *name;
    // Bytes of device memory past which allocations fail with MYR_ERROR_MEMORY. 0 is no limit.
    uint64_t memory_limit;
} myr_device_desc;

// With MYRIAD_VALIDATE set in the environment, Vulkan's validation layer runs and any finding aborts the process.
MYR_API myr_device *myr_device_create(const myr_device_desc *desc, myr_error *error);

// Destroy everything that was created on the device first.
MYR_API void myr_device_destroy(myr_device *device);

MYR_API const myr_device_info *myr_device_get_info(const myr_device *device);

typedef struct myr_pass_time {
    const char *name;    // lives as long as the program
    double milliseconds; // on the device
} myr_pass_time;

enum { MYR_MAX_PASSES = 128 };
