// The CPU driver's pipeline cache keeps nothing, so it would translate every shader anew in every run. The binaries of
// its shader objects can be kept.
#include "base/sampler.h"
#include "gpu/code_cache.h"

#include <xxhash.h>

#define ENTRY_POINT(device, name) ((PFN_##name)vkGetDeviceProcAddr((device)->handle, #name))

static uint64_t key_of(const gpu_kernel *kernel)
{
    const uint32_t layout[] = {GPU_MAX_BINDINGS, GPU_MAX_PARAMETER_BYTES, GPU_MAX_TEXTURES, SAMPLER_COUNT};
    uint64_t key =
        XXH3_64bits_withSeed(kernel->constants, sizeof kernel->constants, XXH3_64bits(layout, sizeof layout));
    return XXH3_64bits_withSeed(kernel->shader->words, kernel->shader->size, key);
}

static VkResult create_object(const myr_device *device, VkShaderCodeTypeEXT type, bytes code,
                              const VkSpecializationInfo *constants, VkShaderEXT *object)
{
    const VkShaderCreateInfoEXT create = {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                          .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                          .codeType = type,
                                          .codeSize = code.size,
                                          .pCode = code.data,
                                          .pName = "main",
                                          .setLayoutCount = 2,
                                          .pSetLayouts =
                                              (VkDescriptorSetLayout[]){device->buffer_layout, device->texture_layout},
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &PARAMETER_RANGE,
                                          .pSpecializationInfo = constants};
    return ENTRY_POINT(device, vkCreateShadersEXT)(device->handle, 1, &create, NULL, object);
}

// Where nothing can be kept, compiling ahead would be in vain.
static void keep_binary(myr_device *device, const gpu_kernel *kernel, uint64_t key, VkShaderEXT object)
{
    PFN_vkGetShaderBinaryDataEXT get_binary = ENTRY_POINT(device, vkGetShaderBinaryDataEXT);
    myr_error ignored;
    size_t size = 0;
    uint8_t *binary = NULL;
    if (get_binary(device->handle, object, &size, NULL) == VK_SUCCESS && ALLOCATE(binary, size, &ignored) &&
        get_binary(device->handle, object, &size, binary) == VK_SUCCESS &&
        code_cache_write(device, key, (bytes){binary, size}))
        (void)ARRAY_PUSH(device->new_kernels, ((new_kernel){*kernel, size}), &ignored);
    free(binary);
}

VkResult shader_object_create(myr_device *device, const gpu_kernel *kernel, const VkSpecializationInfo *constants,
                              VkShaderEXT *object)
{
    uint64_t key = key_of(kernel);
    bytes file, binary = code_cache_read(device, key, &file);
    bool is_kept =
        binary.size && create_object(device, VK_SHADER_CODE_TYPE_BINARY_EXT, binary, constants, object) == VK_SUCCESS;
    file_unmap(&file);
    if (is_kept) {
        device->cached_bytes += binary.size;
        return VK_SUCCESS;
    }
    bytes source = {(const uint8_t *)kernel->shader->words, kernel->shader->size};
    VkResult result = create_object(device, VK_SHADER_CODE_TYPE_SPIRV_EXT, source, constants, object);
    if (result == VK_SUCCESS)
        keep_binary(device, kernel, key, *object);
    return result;
}

void shader_object_bind(const myr_device *device, VkCommandBuffer handle, VkShaderEXT object)
{
    ENTRY_POINT(device, vkCmdBindShadersEXT)(handle, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT}, &object);
}

void shader_object_destroy(const myr_device *device, VkShaderEXT object)
{
    if (object)
        ENTRY_POINT(device, vkDestroyShaderEXT)(device->handle, object, NULL);
}
