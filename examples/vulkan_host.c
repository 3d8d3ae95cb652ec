// A program with its own Vulkan instance, device, queue and image, which Myriad draws in: vulkan_host INPUT OUTPUT.png
// A game would go on to sample the image, or blit it to its window. This one copies it out and saves it.
#include <myriad/vulkan.h>

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 960, HEIGHT = 540 };

static myr_error error;

static void check(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void check_vulkan(VkResult result, const char *action)
{
    if (result >= VK_SUCCESS)
        return;
    fprintf(stderr, "cannot %s: Vulkan error %d\n", action, result);
    exit(EXIT_FAILURE);
}

static myr_vulkan_handles open_vulkan(void)
{
    myr_vulkan_handles host = {0};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    check_vulkan(vkCreateInstance(&instance, NULL, &host.instance), "find a driver");

    VkPhysicalDevice candidates[MYR_MAX_DEVICES];
    uint32_t count = MYR_MAX_DEVICES;
    check_vulkan(vkEnumeratePhysicalDevices(host.instance, &count, candidates), "list the devices");
    error = (myr_error){MYR_ERROR_DEVICE, "there is no Vulkan device"};
    for (uint32_t i = 0; i < count && !host.physical_device; i++)
        if (myr_vulkan_check_device(candidates[i], &host.queue_family, &error))
            host.physical_device = candidates[i];
    check(host.physical_device);

    // Myriad adds its features to the host's, and needs one extension.
    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v12};
    myr_vulkan_require_features(&features.features, &v12, &v13);
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = host.queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = (float[]){1}};
    const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .pNext = &features,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = 1,
                                       .ppEnabledExtensionNames = (const char *[]){MYR_VULKAN_DEVICE_EXTENSION}};
    check_vulkan(vkCreateDevice(host.physical_device, &device, NULL, &host.device), "open the device");
    vkGetDeviceQueue(host.device, host.queue_family, 0, &host.queue);
    return host;
}

static VkDeviceMemory allocate(const myr_vulkan_handles *host, VkMemoryRequirements needs, VkMemoryPropertyFlags kind)
{
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(host->physical_device, &offered);
    uint32_t type = 0; // Vulkan promises that there is one
    while (!(needs.memoryTypeBits >> type & 1) || (offered.memoryTypes[type].propertyFlags & kind) != kind)
        type++;
    const VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    VkDeviceMemory memory;
    check_vulkan(vkAllocateMemory(host->device, &request, NULL, &memory), "allocate memory");
    return memory;
}

static myr_vulkan_image create_image(const myr_vulkan_handles *host, VkDeviceMemory *memory)
{
    // Myriad leaves it in the layout that the host will use it in.
    myr_vulkan_image canvas = {NULL, VK_FORMAT_R8G8B8A8_SRGB, WIDTH, HEIGHT, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    const VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = canvas.format,
                                     .extent = {WIDTH, HEIGHT, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    check_vulkan(vkCreateImage(host->device, &image, NULL, &canvas.image), "create an image");
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(host->device, canvas.image, &needs);
    *memory = allocate(host, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check_vulkan(vkBindImageMemory(host->device, canvas.image, *memory, 0), "bind the image");
    return canvas;
}

// The host's own commands. They follow Myriad's on the queue, and need no barrier to see its picture.
static void copy_image(const myr_vulkan_handles *host, const myr_vulkan_image *canvas, VkBuffer buffer)
{
    VkCommandPool pool;
    const VkCommandPoolCreateInfo create = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, host->queue_family};
    check_vulkan(vkCreateCommandPool(host->device, &create, NULL, &pool), "create a pool");
    VkCommandBuffer commands;
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                             .commandBufferCount = 1};
    check_vulkan(vkAllocateCommandBuffers(host->device, &one, &commands), "allocate commands");

    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {WIDTH, HEIGHT, 1}};
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                                     VK_ACCESS_HOST_READ_BIT};
    check_vulkan(vkBeginCommandBuffer(commands, &begin), "begin the commands");
    vkCmdCopyImageToBuffer(commands, canvas->image, canvas->layout, buffer, 1, &all);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL,
                         0, NULL);
    check_vulkan(vkEndCommandBuffer(commands), "end the commands");

    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check_vulkan(vkQueueSubmit(host->queue, 1, &submit, NULL), "submit");
    check_vulkan(vkQueueWaitIdle(host->queue), "wait for the queue");
    vkDestroyCommandPool(host->device, pool, NULL);
}

static void save_image(const myr_vulkan_handles *host, const myr_vulkan_image *canvas, const char *path)
{
    VkBuffer buffer;
    const VkBufferCreateInfo create = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = WIDTH * HEIGHT * 4,
                                       .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check_vulkan(vkCreateBuffer(host->device, &create, NULL, &buffer), "create a buffer");
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(host->device, buffer, &needs);
    VkDeviceMemory memory =
        allocate(host, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check_vulkan(vkBindBufferMemory(host->device, buffer, memory, 0), "bind the buffer");

    void *pixels;
    copy_image(host, canvas, buffer);
    check_vulkan(vkMapMemory(host->device, memory, 0, VK_WHOLE_SIZE, 0, &pixels), "map the buffer");
    check(myr_image_write(&(myr_image){WIDTH, HEIGHT, pixels}, path, &error));
    vkDestroyBuffer(host->device, buffer, NULL);
    vkFreeMemory(host->device, memory, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: vulkan_host INPUT OUTPUT.png\n", stderr);
        return 2;
    }
    VkDeviceMemory memory;
    const myr_vulkan_handles host = open_vulkan();
    const myr_vulkan_image canvas = create_image(&host, &memory);

    // Myriad borrows the device and the image.
    myr_device *device = myr_vulkan_adopt_device(NULL, &host, &error);
    check(device);
    myr_vulkan_target *target = myr_vulkan_create_target(device, &canvas, &error);
    check(target);
    myr_scene *scene = myr_scene_open(argv[1], NULL, &error);
    check(scene);
    myr_renderer *renderer = myr_renderer_create(device, scene, NULL, &error);
    check(renderer);

    // Once a frame.
    myr_frame_desc frame = myr_scene_frame(scene, WIDTH, HEIGHT);
    check(myr_vulkan_render(renderer, &frame, target, &error));
    save_image(&host, &canvas, argv[2]);

    myr_renderer_destroy(renderer);
    myr_scene_destroy(scene);
    myr_vulkan_destroy_target(target);
    myr_device_destroy(device);
    vkDestroyImage(host.device, canvas.image, NULL);
    vkFreeMemory(host.device, memory, NULL);
    vkDestroyDevice(host.device, NULL);
    vkDestroyInstance(host.instance, NULL);
}
