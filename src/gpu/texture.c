// The table of textures and samplers.
#include "base/maths.h"
#include "base/runs.h"
#include "base/sampler.h"
#include "base/shared.h"
#include "gpu/backend.h"
#include "gpu/texture_levels.h"

struct gpu_textures {
    myr_device *device;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkSampler samplers[SAMPLER_COUNT];
    ARRAY(device_image) images;
    run_pool indices;
};

VkDescriptorSet texture_set(const gpu_textures *textures)
{
    return textures->set;
}

static void write_descriptor(const gpu_textures *textures, uint32_t index, VkSampler sampler, VkImageView view)
{
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = textures->set,
        .dstBinding = sampler ? 0 : 1,
        .dstArrayElement = index,
        .descriptorCount = 1,
        .descriptorType = sampler ? VK_DESCRIPTOR_TYPE_SAMPLER : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        .pImageInfo = &(VkDescriptorImageInfo){sampler, view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}};
    vkUpdateDescriptorSets(textures->device->handle, 1, &write, 0, NULL);
}

static VkResult create_sampler(gpu_textures *textures, uint32_t index)
{
    static const VkSamplerAddressMode modes[4] = {[WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                  [WRAP_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                  [WRAP_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
    const myr_device *device = textures->device;
    bool nearest = index & SAMPLER_NEAREST;
    // The CPU driver takes the direction of anisotropy from neighbouring invocations, which here shade other triangles.
    const VkSamplerCreateInfo create = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                        .magFilter = nearest ? VK_FILTER_NEAREST : VK_FILTER_LINEAR,
                                        .minFilter = VK_FILTER_LINEAR,
                                        .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                        .addressModeU = modes[index & 3],
                                        .addressModeV = modes[index >> SAMPLER_WRAP_V_SHIFT & 3],
                                        .anisotropyEnable = !nearest && !device->traits.is_cpu,
                                        .maxAnisotropy = device->properties.limits.maxSamplerAnisotropy,
                                        .maxLod = VK_LOD_CLAMP_NONE};
    VkResult result = vkCreateSampler(device->handle, &create, NULL, &textures->samplers[index]);
    if (result == VK_SUCCESS)
        write_descriptor(textures, index, textures->samplers[index], NULL);
    return result;
}

gpu_textures *gpu_textures_create(myr_device *device, myr_error *error)
{
    gpu_textures *textures;
    if ((device->owns_cpu_driver && !check_cpu_driver_folder(0, error)) || !ALLOCATE(textures, 1, error))
        return NULL;
    textures->device = device;
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_SAMPLER, SAMPLER_COUNT},
                                          {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, GPU_MAX_TEXTURES}};
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                             .maxSets = 1,
                                             .poolSizeCount = COUNT_OF(sizes),
                                             .pPoolSizes = sizes};
    VkResult result = vkCreateDescriptorPool(device->handle, &pool, NULL, &textures->pool);
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, textures->pool, 1,
                                             &device->texture_layout};
    if (result == VK_SUCCESS)
        result = vkAllocateDescriptorSets(device->handle, &set, &textures->set);
    for (uint32_t index = 0; index < SAMPLER_COUNT && result == VK_SUCCESS; index++)
        result = create_sampler(textures, index);
    if (vulkan_ok(result, "create the texture table", error))
        return textures;
    gpu_textures_destroy(textures);
    return NULL;
}

void gpu_textures_destroy(gpu_textures *textures)
{
    if (!textures)
        return;
    myr_device *device = textures->device;
    vkDestroyDescriptorPool(device->handle, textures->pool, NULL);
    for (size_t i = 0; i < textures->images.count; i++)
        image_destroy(device, &textures->images.items[i]);
    for (uint32_t index = 0; index < SAMPLER_COUNT; index++)
        vkDestroySampler(device->handle, textures->samplers[index], NULL);
    free(textures->images.items);
    run_pool_free(&textures->indices);
    free(textures);
}

static const struct {
    VkFormat format;
    uint32_t block_side, block_bytes;
} formats[] = {[GPU_FORMAT_LINEAR] = {VK_FORMAT_R8G8B8A8_UNORM, 1, 4},
               [GPU_FORMAT_SRGB] = {VK_FORMAT_R8G8B8A8_SRGB, 1, 4},
               [GPU_FORMAT_HALF] = {VK_FORMAT_R16G16B16A16_SFLOAT, 1, 8},
               [GPU_FORMAT_BC7_SRGB] = {VK_FORMAT_BC7_SRGB_BLOCK, 4, 16},
               [GPU_FORMAT_BC7] = {VK_FORMAT_BC7_UNORM_BLOCK, 4, 16},
               [GPU_FORMAT_BC5] = {VK_FORMAT_BC5_UNORM_BLOCK, 4, 16},
               [GPU_FORMAT_BC4] = {VK_FORMAT_BC4_UNORM_BLOCK, 4, 8}};

// The CPU driver decodes a block anew for each texel that it reads.
bool gpu_prefers_blocks(const myr_device *device)
{
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(device->physical, &features);
    return features.textureCompressionBC && !device->info.is_cpu;
}

static VkOffset3D level_corner(const gpu_image *image, uint32_t level)
{
    return (VkOffset3D){(int32_t)MAX(image->width >> level, 1), (int32_t)MAX(image->height >> level, 1), 1};
}

static uint32_t level_count(const gpu_image *image)
{
    return 32 - __builtin_clz(image->width | image->height | 1);
}

static uint64_t bytes_of_rows(const gpu_image *image, uint32_t width, uint32_t rows)
{
    uint64_t side = formats[image->format].block_side;
    return DIVIDE_UP(width, side) * DIVIDE_UP(rows, side) * formats[image->format].block_bytes;
}

static void upload_levels(gpu_commands *commands, VkImage target, const gpu_image *image, uint32_t levels)
{
    const uint8_t *source = image->pixels;
    for (uint32_t level = 0; level < levels; level++) {
        uint32_t width = level_corner(image, level).x, height = level_corner(image, level).y;
        uint32_t rows_per_piece =
            (uint32_t)(STAGING_BYTES / bytes_of_rows(image, width, 1)) * formats[image->format].block_side;
        for (uint32_t row = 0; row < height; row += rows_per_piece) {
            uint32_t rows = MIN(rows_per_piece, height - row);
            VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                                      .imageOffset = {0, (int32_t)row, 0},
                                      .imageExtent = {width, rows, 1}};
            gpu_buffer *staging = stage_data(commands, source, bytes_of_rows(image, width, rows), &copy.bufferOffset);
            if (staging)
                vkCmdCopyBufferToImage(command_handle(commands), buffer_handle(staging), target,
                                       VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
            source += bytes_of_rows(image, width, rows);
        }
    }
}

static void make_mipmaps(gpu_commands *commands, VkImage target, const gpu_image *image, uint32_t first)
{
    for (uint32_t level = MAX(first, 1); level < level_count(image) && command_handle(commands); level++) {
        const VkImageBlit halve = {{VK_IMAGE_ASPECT_COLOR_BIT, level - 1, 0, 1},
                                   {{0}, level_corner(image, level - 1)},
                                   {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                                   {{0}, level_corner(image, level)}};
        gpu_barrier(commands);
        vkCmdBlitImage(command_handle(commands), target, VK_IMAGE_LAYOUT_GENERAL, target, VK_IMAGE_LAYOUT_GENERAL, 1,
                       &halve, VK_FILTER_LINEAR);
    }
}

bool gpu_textures_reserve(gpu_textures *textures, uint32_t count, uint32_t *first, myr_error *error)
{
    if (!ARRAY_RESERVE(textures->images, textures->images.count + count, error))
        return false;
    *first = (uint32_t)run_take(&textures->indices, count);
    memset(textures->images.items + *first, 0, count * sizeof(device_image));
    textures->images.count = textures->indices.length;
    if (*first + count <= GPU_MAX_TEXTURES)
        return true;
    run_give_back(&textures->indices, *first, count);
    return FAIL(error, MYR_ERROR_LIMIT, "a scene can draw at most %d textures, where a normal map counts as two",
                GPU_MAX_TEXTURES);
}

void gpu_textures_release(gpu_textures *textures, uint32_t first, uint32_t count)
{
    for (uint32_t index = first; index < first + count; index++)
        image_destroy(textures->device, &textures->images.items[index]);
    run_give_back(&textures->indices, first, count);
}

static bool create_texture(myr_device *device, const gpu_image *image, device_image *made, myr_error *error)
{
    if (MAX(image->width, image->height) > device->properties.limits.maxImageDimension2D)
        return FAIL(error, MYR_ERROR_LIMIT, "a texture of %ux%u is too large for %s", image->width, image->height,
                    device->info.name);
    const image_shape shape = {"a texture",
                               formats[image->format].format,
                               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                   VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                               image->width,
                               image->height,
                               level_count(image),
                               bytes_of_rows(image, image->width, image->height) * 4 / 3};
    return image_create(device, &shape, made, error);
}

static bool put_texture(gpu_textures *textures, gpu_commands *commands, const gpu_image *image, uint32_t given_levels,
                        uint32_t index, myr_error *error)
{
    device_image made;
    if (!create_texture(textures->device, image, &made, error))
        return false;
    image_destroy(textures->device, &textures->images.items[index]);
    textures->images.items[index] = made;
    write_descriptor(textures, index, NULL, made.view);
    change_image_layout(command_handle(commands), made.handle, level_count(image), VK_IMAGE_LAYOUT_UNDEFINED,
                        VK_IMAGE_LAYOUT_GENERAL);
    upload_levels(commands, made.handle, image, given_levels);
    make_mipmaps(commands, made.handle, image, given_levels);
    change_image_layout(command_handle(commands), made.handle, level_count(image), VK_IMAGE_LAYOUT_GENERAL,
                        VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    return true;
}

bool gpu_textures_put(gpu_textures *textures, gpu_commands *commands, const gpu_image *image, uint32_t *index,
                      myr_error *error)
{
    return (*index != NO_INDEX || gpu_textures_reserve(textures, 1, index, error)) &&
           put_texture(textures, commands, image, 1, *index, error);
}

bool gpu_textures_put_levels(gpu_textures *textures, gpu_commands *commands, const gpu_image *image, uint32_t index,
                             myr_error *error)
{
    return put_texture(textures, commands, image, level_count(image), index, error);
}
