// Failures on demand. The linker sends the library's and the commands' calls through wrappers, so they need no hooks.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum fault {
    FAULT_NONE,
    FAULT_HOST_MEMORY, // malloc and its kin
    FAULT_GPU_MEMORY,  // buffers, images and their memory
    FAULT_DRIVER,      // the driver runs out of memory in any other call: objects, recording, submits and waits
    FAULT_PIPELINE,    // or while it compiles a shader
    FAULT_LOST_DEVICE, // in a submit or a wait
    FAULT_FULL_DISK,   // in a call that writes, reserves space or names a file
    FAULT_KILL,        // SIGKILL before such a call
} fault;

typedef enum fault_span { ONCE, FROM_THEN_ON } fault_span;

// Lets `calls` of that kind succeed first.
void fault_arm(fault kind, uint32_t calls, fault_span span);

// Returns how many calls of that kind were made. The fault struck if that is more than it let succeed.
uint32_t fault_disarm(void);

// As on a network file system.
void refuse_nameless_files(bool refuses);

// Buffers, images, views, blocks of memory and pools that exist now.
int64_t live_vulkan_objects(void);

// One more than the highest index that has been written in a table of descriptors.
uint32_t descriptors_written(void);
