#include "presenter.h"

#include "settings.h"
#include "surface.h"

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
static const VkSemaphoreCreateInfo plain_semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};

static bool succeeded(VkResult result, const char *action, myr_error *error)
{
    return result >= 0 || FAIL(error, MYR_ERROR_DEVICE, "cannot %s: Vulkan error %d", action, result);
}

static uint32_t clamp(uint32_t value, uint32_t low, uint32_t high)
{
    return value < low ? low : value > high ? high : value;
}

// Pictures and the interface's colours are sRGB already, so the format must not encode them again.
static bool choose_format(presenter *screen, myr_error *error)
{
    VkPhysicalDevice physical = screen->vulkan.physical_device;
    VkSurfaceFormatKHR formats[256];
    uint32_t count = sizeof formats / sizeof formats[0];
    VkBool32 presents = VK_FALSE;
    vkGetPhysicalDeviceSurfaceSupportKHR(physical, screen->vulkan.queue_family, screen->surface, &presents);
    if (!presents || vkGetPhysicalDeviceSurfaceFormatsKHR(physical, screen->surface, &count, formats) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        screen->format = formats[i];
        if (formats[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM || formats[i].format == VK_FORMAT_R8G8B8A8_UNORM ||
             formats[i].format == VK_FORMAT_A2R10G10B10_UNORM_PACK32 ||
             formats[i].format == VK_FORMAT_A2B10G10R10_UNORM_PACK32))
            return true;
    }
    return FAIL(error, MYR_ERROR_DEVICE, "%s cannot draw on this display: choose another with --device, such as cpu",
                myr_device_get_info(screen->device)->name);
}

static VkResult create_commands(presenter *screen)
{
    VkDevice device = screen->vulkan.device;
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = screen->vulkan.queue_family};
    VkResult result = vkCreateCommandPool(device, &pool, NULL, &screen->pool);
    const VkCommandBufferAllocateInfo list = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = screen->pool, .commandBufferCount = 1};
    if (result == VK_SUCCESS)
        result = vkAllocateCommandBuffers(device, &list, &screen->commands);
    if (result == VK_SUCCESS)
        result =
            vkCreateFence(device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &screen->finished);
    return result == VK_SUCCESS ? vkCreateSemaphore(device, &plain_semaphore, NULL, &screen->acquired) : result;
}

bool presenter_open(presenter *screen, GLFWwindow *window, const char *device_name, myr_error *error)
{
    const char *const for_instance[] = {VK_KHR_SURFACE_EXTENSION_NAME, surface_extension()};
    const char *const for_device[] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
    screen->device = myr_vulkan_create_device(&(myr_device_desc){.name = device_name},
                                              &(myr_vulkan_extensions){for_instance, for_device, 2, 1}, error);
    if (!screen->device)
        return false;
    mention_cpu_driver(screen->device, device_name);
    screen->vulkan = myr_vulkan_get_handles(screen->device);
    if (!succeeded(create_surface(screen->vulkan.instance, window, &screen->surface), "draw in the window", error) ||
        !choose_format(screen, error) || !succeeded(create_commands(screen), "create a command list", error))
        return false;
    ui_open(window, &screen->vulkan, screen->format.format);
    screen->has_ui = true;
    return true;
}

static void destroy_swapchain(presenter *screen)
{
    for (uint32_t i = 0; i < screen->image_count; i++) {
        vkDestroyImageView(screen->vulkan.device, screen->views[i], NULL);
        vkDestroySemaphore(screen->vulkan.device, screen->drawn[i], NULL);
        screen->views[i] = NULL;
        screen->drawn[i] = NULL;
    }
    vkDestroySwapchainKHR(screen->vulkan.device, screen->swapchain, NULL);
    screen->image_count = 0;
    screen->swapchain = NULL;
}

static void destroy_picture(presenter *screen)
{
    myr_vulkan_destroy_target(screen->target);
    vkDestroyImage(screen->vulkan.device, screen->picture, NULL);
    vkFreeMemory(screen->vulkan.device, screen->picture_memory, NULL);
    screen->target = NULL;
    screen->picture = NULL;
    screen->picture_memory = NULL;
}

void presenter_close(presenter *screen)
{
    if (!screen->device)
        return;
    VkDevice device = screen->vulkan.device;
    vkDeviceWaitIdle(device);
    if (screen->has_ui)
        ui_close();
    destroy_picture(screen);
    destroy_swapchain(screen);
    vkDestroySemaphore(device, screen->acquired, NULL);
    vkDestroyFence(device, screen->finished, NULL);
    vkDestroyCommandPool(device, screen->pool, NULL);
    vkDestroySurfaceKHR(screen->vulkan.instance, screen->surface, NULL);
    myr_device_destroy(screen->device);
}

static VkResult view_images(presenter *screen)
{
    VkDevice device = screen->vulkan.device;
    uint32_t count = MAX_SCREEN_IMAGES;
    VkResult result = vkGetSwapchainImagesKHR(device, screen->swapchain, &count, screen->images);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; screen->image_count = ++i) {
        const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                            .image = screen->images[i],
                                            .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                            .format = screen->format.format,
                                            .subresourceRange = whole_image};
        if ((result = vkCreateImageView(device, &view, NULL, &screen->views[i])) == VK_SUCCESS)
            result = vkCreateSemaphore(device, &plain_semaphore, NULL, &screen->drawn[i]);
    }
    return result == VK_INCOMPLETE ? VK_ERROR_TOO_MANY_OBJECTS : result;
}

static VkResult create_swapchain(presenter *screen)
{
    VkSurfaceCapabilitiesKHR able;
    VkResult result = vkGetPhysicalDeviceSurfaceCapabilitiesKHR(screen->vulkan.physical_device, screen->surface, &able);
    if (result != VK_SUCCESS)
        return result;
    screen->swapchain_size =
        (VkExtent2D){clamp(screen->size.width, able.minImageExtent.width, able.maxImageExtent.width),
                     clamp(screen->size.height, able.minImageExtent.height, able.maxImageExtent.height)};
    const VkSwapchainCreateInfoKHR create = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = screen->surface,
        .minImageCount = able.minImageCount,
        .imageFormat = screen->format.format,
        .imageColorSpace = screen->format.colorSpace,
        .imageExtent = screen->swapchain_size,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = able.currentTransform,
        .compositeAlpha = able.supportedCompositeAlpha & -able.supportedCompositeAlpha, // opaque, if it is there
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE};
    VkSwapchainKHR swapchain;
    result = vkCreateSwapchainKHR(screen->vulkan.device, &create, NULL, &swapchain);
    screen->swapchain = result == VK_SUCCESS ? swapchain : NULL;
    return result == VK_SUCCESS ? view_images(screen) : result;
}

static VkResult create_picture(presenter *screen)
{
    VkDevice device = screen->vulkan.device;
    const VkImageCreateInfo create = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .imageType = VK_IMAGE_TYPE_2D,
                                      .format = VK_FORMAT_R8G8B8A8_UNORM,
                                      .extent = {screen->size.width, screen->size.height, 1},
                                      .mipLevels = 1,
                                      .arrayLayers = 1,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkResult result = vkCreateImage(device, &create, NULL, &screen->picture);
    if (result != VK_SUCCESS)
        return result;
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetImageMemoryRequirements(device, screen->picture, &needs);
    vkGetPhysicalDeviceMemoryProperties(screen->vulkan.physical_device, &memory);
    VkMemoryAllocateInfo allocate = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    for (uint32_t type = memory.memoryTypeCount; type-- > 0;)
        if (needs.memoryTypeBits >> type & 1 &&
            memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
            allocate.memoryTypeIndex = type;
    result = vkAllocateMemory(device, &allocate, NULL, &screen->picture_memory);
    return result == VK_SUCCESS ? vkBindImageMemory(device, screen->picture, screen->picture_memory, 0) : result;
}

bool presenter_fit(presenter *screen, VkExtent2D size, myr_error *error)
{
    bool is_resized = size.width != screen->size.width || size.height != screen->size.height;
    if (!is_resized && !screen->is_outdated)
        return true;
    vkDeviceWaitIdle(screen->vulkan.device);
    screen->size = size;
    destroy_swapchain(screen);
    VkResult result = create_swapchain(screen);
    screen->is_outdated = result == VK_ERROR_OUT_OF_DATE_KHR; // the window changed again meanwhile
    if (!screen->is_outdated && !succeeded(result, "create the window's images", error))
        return false;
    if (!is_resized)
        return true;
    destroy_picture(screen);
    if (!succeeded(create_picture(screen), "create the window's picture", error))
        return false;
    const myr_vulkan_image image = {screen->picture, VK_FORMAT_R8G8B8A8_UNORM, size.width, size.height,
                                    VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    screen->target = myr_vulkan_create_target(screen->device, &image, error);
    return screen->target != NULL;
}

static void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = from,
                                          .newLayout = to,
                                          .image = image,
                                          .subresourceRange = whole_image};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, &barrier);
}

static void record_picture(const presenter *screen, VkImage image, VkExtent2D drawn, VkExtent2D area)
{
    const VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    VkExtent2D most = screen->swapchain_size;
    // The filter would reach past the last drawn pixels.
    int32_t inset = drawn.width < area.width && drawn.width > 1 && drawn.height > 1;
    const VkImageBlit blit = {
        layer,
        {{0}, {(int32_t)drawn.width - inset, (int32_t)drawn.height - inset, 1}},
        layer,
        {{0}, {(int32_t)clamp(area.width, 1, most.width), (int32_t)clamp(area.height, 1, most.height), 1}}};
    vkCmdBlitImage(screen->commands, screen->picture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, image,
                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &blit, inset ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
}

static VkResult record(const presenter *screen, uint32_t index, VkExtent2D drawn, VkExtent2D area)
{
    VkCommandBuffer commands = screen->commands;
    VkImage image = screen->images[index];
    const VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = screen->views[index],
                                             .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                             .loadOp =
                                                 drawn.width ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .clearValue.color.float32 = {0.063F, 0.067F, 0.078F, 1}};
    const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                       .renderArea.extent = screen->swapchain_size,
                                       .layerCount = 1,
                                       .colorAttachmentCount = 1,
                                       .pColorAttachments = &color};
    VkResult result =
        vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    if (result != VK_SUCCESS)
        return result;
    change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    if (drawn.width)
        record_picture(screen, image, drawn, area);
    change_layout(commands, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, color.imageLayout);
    vkCmdBeginRendering(commands, &rendering);
    ui_end_frame(commands);
    vkCmdEndRendering(commands);
    change_layout(commands, image, color.imageLayout, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    return vkEndCommandBuffer(commands);
}

static VkResult submit_and_present(presenter *screen, uint32_t index)
{
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &screen->acquired,
                                 .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &screen->commands,
                                 .signalSemaphoreCount = 1,
                                 .pSignalSemaphores = &screen->drawn[index]};
    const VkPresentInfoKHR present = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                      .waitSemaphoreCount = 1,
                                      .pWaitSemaphores = &screen->drawn[index],
                                      .swapchainCount = 1,
                                      .pSwapchains = &screen->swapchain,
                                      .pImageIndices = &index};
    VkResult result = vkQueueSubmit(screen->vulkan.queue, 1, &submit, screen->finished);
    screen->is_running = result == VK_SUCCESS;
    return screen->is_running ? vkQueuePresentKHR(screen->vulkan.queue, &present) : result;
}

static bool has_wrong_size(const presenter *screen)
{
    VkSurfaceCapabilitiesKHR able;
    return vkGetPhysicalDeviceSurfaceCapabilitiesKHR(screen->vulkan.physical_device, screen->surface, &able) ==
               VK_SUCCESS &&
           (able.currentExtent.width != screen->swapchain_size.width ||
            able.currentExtent.height != screen->swapchain_size.height);
}

bool presenter_show(presenter *screen, VkExtent2D drawn, VkExtent2D area, myr_error *error)
{
    VkDevice device = screen->vulkan.device;
    if (screen->is_running) {
        vkWaitForFences(device, 1, &screen->finished, VK_TRUE, UINT64_MAX);
        vkResetFences(device, 1, &screen->finished);
        screen->is_running = false;
    }
    uint32_t index = 0;
    VkResult result = screen->is_outdated ? VK_ERROR_OUT_OF_DATE_KHR
                                          : vkAcquireNextImageKHR(device, screen->swapchain, UINT64_MAX,
                                                                  screen->acquired, NULL, &index);
    if (result < 0)
        ui_end_frame(NULL);
    else if ((result = record(screen, index, drawn, area)) == VK_SUCCESS)
        result = submit_and_present(screen, index);
    // A driver may call every swapchain suboptimal, so that alone must not keep an idle window drawing.
    screen->is_outdated = result == VK_ERROR_OUT_OF_DATE_KHR || (result == VK_SUBOPTIMAL_KHR && has_wrong_size(screen));
    return screen->is_outdated || succeeded(result, "show the picture", error);
}
