// Recording, submitting and timing work.
#include "base/jobs.h"
#include "base/maths.h"
#include "gpu/replay.h"

#include <sched.h>
#include <string.h>

enum { MAX_SPANS = 1023, TIMERS_PER_RESET = 64, INLINE_WRITE_BYTES = 8192, WAIT_TRIES = 8 };

#define AWAKE_SECONDS 0.008

struct gpu_commands {
    myr_device *device;
    VkCommandPool pool;
    VkCommandBuffer list;
    VkCommandBuffer handle; // that is being recorded: the list, or a run to keep
    kept_runs kept;
    kept_run *run_in_progress;
    VkFence fence;
    bool running;
    bool is_lost;      // its work never finished, so every later wait fails too
    myr_error failure; // the first one since gpu_begin

    gpu_buffer *staging;
    uint64_t staged_bytes;

    VkDescriptorSet bound_textures[2]; // by VkPipelineBindPoint

    VkQueryPool timestamps;
    gpu_span spans[MAX_SPANS];
    uint32_t span_count;
};

gpu_commands *gpu_commands_create(myr_device *device, myr_error *error)
{
    gpu_commands *commands;
    if (!ALLOCATE(commands, 1, error))
        return NULL;
    commands->device = device;
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = device->queue_family};
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkQueryPoolCreateInfo timestamps = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                              .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                              .queryCount = MAX_SPANS + 1};
    VkResult result = vkCreateCommandPool(device->handle, &pool, NULL, &commands->pool);
    const VkCommandBufferAllocateInfo list = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = commands->pool,
                                              .commandBufferCount = 1};
    if (result == VK_SUCCESS)
        result = vkAllocateCommandBuffers(device->handle, &list, &commands->list);
    if (result == VK_SUCCESS)
        result = vkCreateFence(device->handle, &fence, NULL, &commands->fence);
    if (result == VK_SUCCESS)
        result = vkCreateQueryPool(device->handle, &timestamps, NULL, &commands->timestamps);
    if (vulkan_ok(result, "create a command list", error))
        return commands;
    gpu_commands_destroy(commands);
    return NULL;
}

// A core that sleeps through a frame wakes late and slow, and then takes three times as long over the next one. So a
// short wait stays awake, giving way to any other thread. The CPU driver needs the core itself.
static void stay_awake(const gpu_commands *commands)
{
    double end = clock_seconds() + AWAKE_SECONDS;
    while (vkGetFenceStatus(commands->device->handle, commands->fence) == VK_NOT_READY && clock_seconds() < end)
        sched_yield();
}

// A wait may run out of memory, with the work going on. If that lasts, nothing is known of the device any more.
static bool finish_running(gpu_commands *commands, myr_error *error)
{
    if (commands->running && !commands->device->traits.is_cpu)
        stay_awake(commands);
    for (int tries = 1; commands->running; tries++) {
        VkResult result = vkWaitForFences(commands->device->handle, 1, &commands->fence, VK_TRUE, UINT64_MAX);
        commands->is_lost = result == VK_ERROR_DEVICE_LOST || (result != VK_SUCCESS && tries == WAIT_TRIES);
        commands->running = result != VK_SUCCESS && !commands->is_lost;
    }
    return !commands->is_lost || vulkan_ok(VK_ERROR_DEVICE_LOST, "finish GPU work", error);
}

void gpu_commands_destroy(gpu_commands *commands)
{
    if (!commands)
        return;
    VkDevice device = commands->device->handle;
    finish_running(commands, &commands->failure);
    kept_runs_free(&commands->kept, commands->device);
    gpu_buffer_destroy(commands->device, commands->staging);
    vkDestroyQueryPool(device, commands->timestamps, NULL);
    vkDestroyFence(device, commands->fence, NULL);
    vkDestroyCommandPool(device, commands->pool, NULL);
    free(commands);
}

VkCommandBuffer command_handle(const gpu_commands *commands)
{
    return commands->failure.status == MYR_OK ? commands->handle : NULL;
}

static void record_barrier(const gpu_commands *commands, VkMemoryBarrier2 barrier)
{
    barrier.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2;
    const VkDependencyInfo dependency = {
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &barrier};
    if (command_handle(commands))
        vkCmdPipelineBarrier2(commands->handle, &dependency);
}

static void follow_all_work(const gpu_commands *commands, VkPipelineStageFlags2 stages, VkAccessFlags2 access)
{
    record_barrier(commands, (VkMemoryBarrier2){.srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                                .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                                .dstStageMask = stages,
                                                .dstAccessMask = access});
}

void gpu_barrier(gpu_commands *commands)
{
    follow_all_work(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                    VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT);
}

void change_image_layout(VkCommandBuffer handle, VkImage image, uint32_t levels, VkImageLayout from, VkImageLayout to)
{
    const VkImageMemoryBarrier2 barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                           .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                           .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                           .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                           .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
                                           .oldLayout = from,
                                           .newLayout = to,
                                           .image = image,
                                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, 1}};
    if (handle)
        vkCmdPipelineBarrier2(handle, &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                          .imageMemoryBarrierCount = 1,
                                                          .pImageMemoryBarriers = &barrier});
}

void gpu_barrier_between(gpu_commands *commands, uint32_t work_before, uint32_t work_after)
{
    const VkAccessFlags2 shader_reads = VK_ACCESS_2_SHADER_STORAGE_READ_BIT | VK_ACCESS_2_UNIFORM_READ_BIT;
    const struct {
        uint32_t work;
        VkPipelineStageFlags2 stages;
        VkAccessFlags2 reads, writes;
    } kinds[] = {
        {GPU_WORK_COMPUTE, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, shader_reads, VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT},
        {GPU_WORK_DRAW, VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT, shader_reads,
         VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT},
        {GPU_WORK_TRANSFER, VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT,
         VK_ACCESS_2_TRANSFER_WRITE_BIT},
        {GPU_WORK_INDIRECT, VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT, VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT, 0},
    };
    VkMemoryBarrier2 barrier = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (work_before & kinds[i].work) {
            barrier.srcStageMask |= kinds[i].stages;
            barrier.srcAccessMask |= kinds[i].writes;
        }
        if (work_after & kinds[i].work) {
            barrier.dstStageMask |= kinds[i].stages;
            barrier.dstAccessMask |= kinds[i].reads | kinds[i].writes;
        }
    }
    record_barrier(commands, barrier);
}

static void start_recording(gpu_commands *commands)
{
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    myr_error *error = &commands->failure;
    commands->staged_bytes = 0;
    commands->handle = commands->list;
    commands->kept.list++;
    memset(commands->bound_textures, 0, sizeof commands->bound_textures);
    if (finish_running(commands, error) &&
        vulkan_ok(vkResetCommandPool(commands->device->handle, commands->pool, 0), "record GPU work", error) &&
        vulkan_ok(vkBeginCommandBuffer(commands->handle, &begin), "record GPU work", error))
        gpu_barrier(commands);
}

static bool submit_recording(gpu_commands *commands)
{
    compile_ahead(commands->device);
    follow_all_work(commands, VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT);
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands->handle};
    myr_error *error = &commands->failure;
    commands->running =
        command_handle(commands) && vulkan_ok(vkEndCommandBuffer(commands->handle), "record GPU work", error) &&
        vulkan_ok(vkResetFences(commands->device->handle, 1, &commands->fence), "submit GPU work", error) &&
        vulkan_ok(vkQueueSubmit(commands->device->queue, 1, &submit, commands->fence), "submit GPU work", error);
    return commands->running;
}

void gpu_begin(gpu_commands *commands)
{
    commands->failure.status = MYR_OK;
    commands->span_count = 0;
    start_recording(commands);
}

static void write_timestamp(const gpu_commands *commands)
{
    if (commands->span_count % TIMERS_PER_RESET == 0)
        vkCmdResetQueryPool(commands->handle, commands->timestamps, commands->span_count, TIMERS_PER_RESET);
    vkCmdWriteTimestamp2(commands->handle, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, commands->timestamps,
                         commands->span_count);
}

void gpu_mark(gpu_commands *commands, const char *stage, const char *pass)
{
    // Past the limit, time goes to the last span.
    if (!command_handle(commands) || commands->span_count == MAX_SPANS)
        return;
    write_timestamp(commands);
    // The CPU driver takes a timestamp in the background, and would start the next pass first.
    if (commands->device->traits.is_cpu)
        gpu_barrier(commands);
    commands->spans[commands->span_count++] = (gpu_span){stage, pass, 0};
}

const gpu_span *gpu_spans(const gpu_commands *commands, uint32_t *count)
{
    *count = commands->span_count;
    return commands->spans;
}

bool gpu_submit(gpu_commands *commands, myr_error *error)
{
    if (command_handle(commands) && commands->span_count)
        write_timestamp(commands);
    if (submit_recording(commands))
        return true;
    *error = commands->failure;
    return false;
}

bool gpu_wait(gpu_commands *commands, myr_error *error)
{
    bool timed = commands->running && commands->span_count;
    if (!finish_running(commands, error))
        return false;
    if (!timed)
        return true;
    uint64_t ticks[MAX_SPANS + 1];
    VkResult result =
        vkGetQueryPoolResults(commands->device->handle, commands->timestamps, 0, commands->span_count + 1, sizeof ticks,
                              ticks, sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    // The work is done, and only its times are missing.
    if (result != VK_SUCCESS)
        return result != VK_ERROR_DEVICE_LOST || vulkan_ok(result, "read the GPU timers", error);
    double milliseconds_per_tick = commands->device->properties.limits.timestampPeriod * 1e-6;
    for (uint32_t i = 0; i < commands->span_count; i++)
        commands->spans[i].milliseconds = (double)(MAX(ticks[i + 1], ticks[i]) - ticks[i]) * milliseconds_per_tick;
    return true;
}

static void execute_run(gpu_commands *commands, const kept_run *run)
{
    vkCmdExecuteCommands(commands->list, 1, &run->handle);
    memset(commands->bound_textures, 0, sizeof commands->bound_textures);
}

bool gpu_begin_run(gpu_commands *commands, const void *description, size_t size)
{
    kept_run *run = command_handle(commands)
                        ? kept_run_find(&commands->kept, commands->device, description, size, &commands->failure)
                        : NULL;
    if (run && run->recorded) {
        execute_run(commands, run);
        return false;
    }
    if ((commands->run_in_progress = run)) {
        commands->handle = run->handle;
        memset(commands->bound_textures, 0, sizeof commands->bound_textures);
    }
    return true;
}

void gpu_end_run(gpu_commands *commands)
{
    kept_run *run = commands->run_in_progress;
    if (!run)
        return;
    commands->handle = commands->list;
    VkResult result = vkEndCommandBuffer(run->handle);
    run->recorded = command_handle(commands) && vulkan_ok(result, "record GPU work", &commands->failure);
    if (run->recorded)
        execute_run(commands, run);
}

void gpu_fill(gpu_commands *commands, gpu_buffer *target, uint64_t offset, uint64_t size, uint32_t word)
{
    if (command_handle(commands) && size)
        vkCmdFillBuffer(commands->handle, buffer_handle(target), offset, size, word);
}

void gpu_copy(gpu_commands *commands, gpu_buffer *target, uint64_t target_offset, gpu_buffer *source,
              uint64_t source_offset, uint64_t size)
{
    if (command_handle(commands) && size)
        vkCmdCopyBuffer(commands->handle, buffer_handle(source), buffer_handle(target), 1,
                        &(VkBufferCopy){source_offset, target_offset, size});
}

gpu_buffer *stage_data(gpu_commands *commands, const void *data, uint64_t size, uint64_t *offset)
{
    if (commands->staged_bytes + size > STAGING_BYTES && submit_recording(commands))
        start_recording(commands);
    if (!command_handle(commands) || !gpu_buffer_reserve(commands->device, &commands->staging, STAGING_BYTES,
                                                         GPU_MEMORY_HOST, "uploads", &commands->failure))
        return NULL;
    *offset = commands->staged_bytes;
    memcpy((uint8_t *)commands->staging->mapped + *offset, data, size);
    commands->staged_bytes += DIVIDE_UP(size, 16) * 16;
    return commands->staging;
}

void gpu_write(gpu_commands *commands, gpu_buffer *target, uint64_t offset, const void *data, uint64_t size)
{
    if (size && size <= INLINE_WRITE_BYTES) {
        if (command_handle(commands))
            vkCmdUpdateBuffer(commands->handle, buffer_handle(target), offset, size, data);
        return;
    }
    for (uint64_t done = 0; done < size; done += STAGING_BYTES) {
        uint64_t piece = MIN(size - done, (uint64_t)STAGING_BYTES), staged_at = 0;
        gpu_buffer *staging = stage_data(commands, (const uint8_t *)data + done, piece, &staged_at);
        if (staging)
            gpu_copy(commands, target, offset + done, staging, staged_at, piece);
    }
}

static void bind_resources(gpu_commands *commands, VkPipelineBindPoint point, const gpu_launch *launch)
{
    const myr_device *device = commands->device;
    VkDescriptorBufferInfo buffers[GPU_MAX_BINDINGS];
    VkWriteDescriptorSet writes[GPU_MAX_BINDINGS];
    uint32_t count = 0;
    for (uint32_t binding = 0; binding < GPU_MAX_BINDINGS; binding++) {
        const gpu_buffer *buffer = launch->bindings[binding];
        if (!buffer)
            continue;
        uint64_t limit = binding ? device->traits.max_bound_bytes : device->properties.limits.maxUniformBufferRange;
        buffers[count] = (VkDescriptorBufferInfo){buffer_handle(buffer), 0, MIN(buffer->size, limit)};
        writes[count] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                               .dstBinding = binding,
                                               .descriptorCount = 1,
                                               .descriptorType = binding ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                                         : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                               .pBufferInfo = &buffers[count]};
        count++;
    }
    device->push_descriptors(commands->handle, point, device->pipeline_layout, 0, count, writes);
    if (launch->textures && commands->bound_textures[point] != texture_set(launch->textures)) {
        VkDescriptorSet set = commands->bound_textures[point] = texture_set(launch->textures);
        vkCmdBindDescriptorSets(commands->handle, point, device->pipeline_layout, 1, 1, &set, 0, NULL);
    }
    if (launch->parameter_size)
        vkCmdPushConstants(commands->handle, device->pipeline_layout, VK_SHADER_STAGE_ALL, 0, launch->parameter_size,
                           launch->parameters);
}

static void record_draw(VkCommandBuffer handle, const gpu_launch *launch)
{
    VkRenderingAttachmentInfo target =
        launch->canvas ? canvas_begin(handle, launch->canvas) : (VkRenderingAttachmentInfo){0};
    const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                       .renderArea.extent = {launch->width, launch->height},
                                       .layerCount = 1,
                                       .colorAttachmentCount = launch->canvas != NULL,
                                       .pColorAttachments = &target};
    float margin = (float)launch->margin;
    const VkViewport viewport = {
        -margin, -margin, (float)launch->width + 2 * margin, (float)launch->height + 2 * margin, 0, 1};
    vkCmdBeginRendering(handle, &rendering);
    vkCmdSetViewport(handle, 0, 1, &viewport);
    vkCmdSetScissor(handle, 0, 1, &rendering.renderArea);
    vkCmdDrawIndirect(handle, buffer_handle(launch->indirect), launch->indirect_offset, 1, 0);
    vkCmdEndRendering(handle);
}

void gpu_run(gpu_commands *commands, const gpu_launch *launch)
{
    VkCommandBuffer handle = command_handle(commands);
    const compiled_kernel *compiled =
        handle ? pipeline_for(commands->device, &launch->kernel, launch->canvas, &commands->failure) : NULL;
    if (!compiled)
        return;
    bool draws = launch->kernel.fragment_shader != NULL;
    VkPipelineBindPoint point = draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    if (compiled->object)
        shader_object_bind(commands->device, handle, compiled->object);
    else
        vkCmdBindPipeline(handle, point, compiled->pipeline);
    bind_resources(commands, point, launch);
    if (draws)
        record_draw(handle, launch);
    else if (launch->indirect)
        vkCmdDispatchIndirect(handle, buffer_handle(launch->indirect), launch->indirect_offset);
    else
        vkCmdDispatch(handle, launch->groups[0], launch->groups[1], launch->groups[2]);
    if (launch->canvas)
        canvas_finish(commands, launch);
}
