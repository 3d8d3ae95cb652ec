#include "gpu/replay.h"

void kept_runs_free(kept_runs *kept, myr_device *device)
{
    vkDestroyCommandPool(device->handle, kept->pool, NULL);
    for (size_t i = 0; i < KEPT_RUNS; i++)
        free(kept->runs[i].description.items);
}

static bool begin_run(kept_runs *kept, kept_run *run, myr_device *device, myr_error *error)
{
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = device->queue_family};
    VkResult result = kept->pool ? VK_SUCCESS : vkCreateCommandPool(device->handle, &pool, NULL, &kept->pool);
    const VkCommandBufferAllocateInfo list = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = kept->pool,
                                              .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                              .commandBufferCount = 1};
    if (result == VK_SUCCESS && !run->handle)
        result = vkAllocateCommandBuffers(device->handle, &list, &run->handle);
    const VkCommandBufferInheritanceInfo nothing = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .pInheritanceInfo = &nothing};
    if (result == VK_SUCCESS)
        result = vkBeginCommandBuffer(run->handle, &begin);
    return vulkan_ok(result, "record GPU work", error);
}

kept_run *kept_run_find(kept_runs *kept, myr_device *device, const void *description, size_t size, myr_error *error)
{
    uint64_t allocations = gpu_get_counts(device).allocations;
    kept_run *oldest = kept->runs;
    for (kept_run *run = kept->runs; run < kept->runs + KEPT_RUNS; run++) {
        if (run->description.count == size && run->allocations == allocations &&
            memcmp(run->description.items, description, size) == 0) {
            // A list may hold it only once.
            bool is_free = run->last_list < kept->list;
            run->last_list = kept->list;
            return is_free && (run->recorded || begin_run(kept, run, device, error)) ? run : NULL;
        }
        oldest = run->last_list < oldest->last_list ? run : oldest;
    }
    if (oldest->last_list == kept->list)
        return NULL;
    oldest->description.count = 0;
    oldest->allocations = allocations;
    oldest->last_list = kept->list;
    oldest->recorded = false;
    (void)ARRAY_APPEND(oldest->description, (const uint8_t *)description, size, error);
    return NULL;
}
