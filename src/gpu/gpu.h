// The thin layer over the graphics API: buffers, textures, kernels and timers.
//
// Every shader sees the same layout. Set 0 has a uniform buffer at binding 0 and storage buffers from binding 1; set 1
// has the texture table (textures.glsl); push constants carry a pass's few parameters.
#pragma once

#include "base/error.h"
#include "gpu/shader.h"
#include "myriad/device.h"

enum { GPU_MAX_BINDINGS = 16, GPU_MAX_CONSTANTS = 12, GPU_MAX_PARAMETER_BYTES = 128, GPU_MAX_TEXTURES = 32768 };
enum { GPU_MAX_UNIFORM_BYTES = 1 << 16 };

typedef struct gpu_traits {
    bool is_cpu;
    // A compute card or the CPU driver, whose hardware rasteriser is slower than its shaders.
    bool weak_rasterizer;
    uint64_t max_bound_bytes; // of a buffer that is bound; one that is reached by address may be larger
} gpu_traits;

const gpu_traits *gpu_get_traits(const myr_device *device);

// Bytes held by buffers and textures.
uint64_t gpu_memory_in_use(const myr_device *device);

// How many of each the device has been asked for since it was opened.
typedef struct gpu_counts {
    uint64_t allocations; // of buffers and textures
    uint64_t pipelines;
    uint64_t refusals; // allocations that it had no memory for
} gpu_counts;

gpu_counts gpu_get_counts(const myr_device *device);

typedef enum gpu_memory {
    GPU_MEMORY_DEVICE,
    GPU_MEMORY_HOST, // mapped, cached and coherent: for staging and reading back
} gpu_memory;

typedef struct gpu_buffer {
    uint64_t size;
    uint64_t address; // for shaders
    void *mapped;     // host memory only
} gpu_buffer;

// Contents start undefined. `purpose` names the buffer in an error. Destroy a buffer only after waiting for its work.
gpu_buffer *gpu_buffer_create(myr_device *device, uint64_t size, gpu_memory memory, const char *purpose,
                              myr_error *error);
void gpu_buffer_destroy(myr_device *device, gpu_buffer *buffer);

// Replaces `*buffer`, contents lost, unless it already has `size` bytes or more.
bool gpu_buffer_reserve(myr_device *device, gpu_buffer **buffer, uint64_t size, gpu_memory memory, const char *purpose,
                        myr_error *error);

// A list of work. Begin, record, submit, wait. A failure while recording is kept and reported by the submit.
typedef struct gpu_commands gpu_commands;

gpu_commands *gpu_commands_create(myr_device *device, myr_error *error);
// Waits for work that is still running.
void gpu_commands_destroy(gpu_commands *commands);
// Drops anything that was recorded but not submitted. Follows all work that was submitted earlier.
void gpu_begin(gpu_commands *commands);
bool gpu_submit(gpu_commands *commands, myr_error *error);
// Afterwards, host memory shows what the work wrote. Fails only if the device is lost.
bool gpu_wait(gpu_commands *commands, myr_error *error);

// Makes everything recorded so far finish, and be visible, before what follows.
void gpu_barrier(gpu_commands *commands);

enum { GPU_WORK_COMPUTE = 1, GPU_WORK_DRAW = 2, GPU_WORK_TRANSFER = 4, GPU_WORK_INDIRECT = 8 };

// A cheaper barrier, for when the kinds of work since the last barrier and up to the next are known.
void gpu_barrier_between(gpu_commands *commands, uint32_t work_before, uint32_t work_after);

// Offsets and sizes are multiples of 4.
void gpu_fill(gpu_commands *commands, gpu_buffer *target, uint64_t offset, uint64_t size, uint32_t word);
void gpu_copy(gpu_commands *commands, gpu_buffer *target, uint64_t target_offset, gpu_buffer *source,
              uint64_t source_offset, uint64_t size);
// Takes a copy of `data`. Past a few megabytes in one list, it submits what is recorded and waits.
void gpu_write(gpu_commands *commands, gpu_buffer *target, uint64_t offset, const void *data, uint64_t size);

// Mipmapped textures that shaders pick by index, with every sampler of base/sampler.h.
typedef struct gpu_textures gpu_textures;

gpu_textures *gpu_textures_create(myr_device *device, myr_error *error);
void gpu_textures_destroy(gpu_textures *textures);

typedef enum gpu_format { GPU_FORMAT_LINEAR, GPU_FORMAT_SRGB, GPU_FORMAT_HALF } gpu_format; // all have four channels

typedef struct gpu_image {
    uint32_t width, height;
    gpu_format format;
    const void *pixels;
} gpu_image;

// Replaces the texture at `*index`, or for NO_INDEX adds one and sets the index. No work may be using the table.
bool gpu_textures_put(gpu_textures *textures, gpu_commands *commands, const gpu_image *image, uint32_t *index,
                      myr_error *error);

// A picture of half floats, to which the hardware adds what a fragment shader puts out.
typedef struct gpu_canvas gpu_canvas;

// Replaces `*canvas` unless it is large enough. Destroy it also after a failure.
bool gpu_canvas_reserve(myr_device *device, gpu_canvas **canvas, uint32_t width, uint32_t height, myr_error *error);
void gpu_canvas_destroy(myr_device *device, gpu_canvas *canvas);

enum { GPU_CANVAS_BINDING = GPU_MAX_BINDINGS - 1 };

// A compute shader, or a vertex and a fragment shader. It is compiled on first use and kept.
typedef struct gpu_kernel {
    const gpu_shader *shader, *fragment_shader;
    uint32_t constants[GPU_MAX_CONSTANTS]; // specialisation constants 0, 1, ...
} gpu_kernel;

typedef struct gpu_launch {
    gpu_kernel kernel;
    gpu_buffer *bindings[GPU_MAX_BINDINGS]; // NULL where the shader has none
    const gpu_textures *textures;
    const void *parameters;
    uint32_t parameter_size;
    // The work is `groups`, or else what `indirect` holds: three group counts. A draw is always indirect: the numbers
    // of vertices and instances, and two zeros.
    uint32_t groups[3];
    gpu_buffer *indirect;
    uint64_t indirect_offset;
    // A draw has no attachments: its fragment shader runs for the covered pixels of this area and writes to buffers.
    // Clip space reaches `margin` pixels beyond the area on every side.
    uint32_t width, height, margin;
    // Or else it blends into this, from black, and the area is then copied to the buffer at GPU_CANVAS_BINDING.
    const gpu_canvas *canvas;
} gpu_launch;

void gpu_run(gpu_commands *commands, const gpu_launch *launch);

// Brackets launches, barriers, fills and copies that may come again. The description is bytes that differ whenever
// they do. If the first call is false, they were replayed from an earlier list: skip them and the second call.
bool gpu_begin_run(gpu_commands *commands, const void *description, size_t size);
void gpu_end_run(gpu_commands *commands);

// Starts a span of GPU time, which lasts until the next mark or the end of the list. The names must be static.
void gpu_mark(gpu_commands *commands, const char *stage, const char *pass);

typedef struct gpu_span {
    const char *stage, *pass;
    double milliseconds;
} gpu_span;

// The spans of the list that was last waited for.
const gpu_span *gpu_spans(const gpu_commands *commands, uint32_t *count);
