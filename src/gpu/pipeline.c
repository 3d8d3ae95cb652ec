// Compiling kernels, and the cache on disk that makes it quick the next time.
#include "base/sampler.h"
#include "gpu/code_cache.h"

enum { WHOLE_CACHE }; // as a key of the code cache

// A driver's cache keeps the pipelines of every earlier release, and each start reads it whole. Past this it begins
// anew.
enum { MOST_CACHE_BYTES = CODE_CACHE_LIMIT_BYTES / 4 };

static const VkShaderStageFlags all_stages =
    VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

static bool create_layouts(myr_device *device, myr_error *error)
{
    VkDescriptorSetLayoutBinding buffers[GPU_MAX_BINDINGS];
    for (uint32_t i = 0; i < GPU_MAX_BINDINGS; i++)
        buffers[i] = (VkDescriptorSetLayoutBinding){
            i, i ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, all_stages, NULL};
    const VkDescriptorSetLayoutCreateInfo buffer_set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
                                                        VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                                        GPU_MAX_BINDINGS, buffers};

    const VkDescriptorSetLayoutBinding textures[] = {
        {0, VK_DESCRIPTOR_TYPE_SAMPLER, SAMPLER_COUNT, all_stages, NULL},
        {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, GPU_MAX_TEXTURES, all_stages, NULL}};
    const VkDescriptorBindingFlags flags[] = {0, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                                     VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT};
    const VkDescriptorSetLayoutBindingFlagsCreateInfo texture_flags = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, COUNT_OF(flags), flags};
    const VkDescriptorSetLayoutCreateInfo table_set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &texture_flags,
        VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, COUNT_OF(textures), textures};

    const char *action = "create the shader layout";
    if (!vulkan_ok(vkCreateDescriptorSetLayout(device->handle, &buffer_set, NULL, &device->buffer_layout), action,
                   error) ||
        !vulkan_ok(vkCreateDescriptorSetLayout(device->handle, &table_set, NULL, &device->texture_layout), action,
                   error))
        return false;
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){device->buffer_layout, device->texture_layout},
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &PARAMETER_RANGE};
    return vulkan_ok(vkCreatePipelineLayout(device->handle, &layout, NULL, &device->pipeline_layout), action, error);
}

bool pipelines_open(myr_device *device, myr_error *error)
{
    bytes file, data = code_cache_read(device, WHOLE_CACHE, &file);
    if (data.size > MOST_CACHE_BYTES)
        data = (bytes){0};
    device->cached_bytes = data.size;
    const VkPipelineCacheCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, .initialDataSize = data.size, .pInitialData = data.data};
    VkResult result = vkCreatePipelineCache(device->handle, &create, NULL, &device->pipeline_cache);
    file_unmap(&file);
    return vulkan_ok(result, "create the pipeline cache", error) && create_layouts(device, error);
}

static void save_cache(const myr_device *device)
{
    myr_error ignored;
    size_t size = 0;
    uint8_t *data = NULL;
    if (vkGetPipelineCacheData(device->handle, device->pipeline_cache, &size, NULL) == VK_SUCCESS &&
        size > device->cached_bytes && ALLOCATE(data, size, &ignored) &&
        vkGetPipelineCacheData(device->handle, device->pipeline_cache, &size, data) == VK_SUCCESS)
        code_cache_write(device, WHOLE_CACHE, (bytes){data, size});
    free(data);
}

void pipelines_close(myr_device *device)
{
    if (device->kernels.count && !device->owns_cpu_driver)
        save_cache(device);
    for (size_t i = 0; i < device->kernels.count; i++) {
        vkDestroyPipeline(device->handle, device->kernels.items[i].pipeline, NULL);
        shader_object_destroy(device, device->kernels.items[i].object);
    }
    free(device->kernels.items);
    free(device->new_kernels.items);
    vkDestroyPipelineCache(device->handle, device->pipeline_cache, NULL);
    vkDestroyPipelineLayout(device->handle, device->pipeline_layout, NULL);
    vkDestroyDescriptorSetLayout(device->handle, device->buffer_layout, NULL);
    vkDestroyDescriptorSetLayout(device->handle, device->texture_layout, NULL);
}

static VkResult create_draw_pipeline(const myr_device *device, const VkPipelineShaderStageCreateInfo stages[2],
                                     bool blends, VkPipeline *pipeline)
{
    const VkFormat format = CANVAS_FORMAT;
    const VkPipelineColorBlendAttachmentState adding = {.blendEnable = VK_TRUE,
                                                        .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                        .colorWriteMask = 0xf};
    const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkGraphicsPipelineCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &(VkPipelineRenderingCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                  .colorAttachmentCount = blends,
                                                  .pColorAttachmentFormats = &format},
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){.sType =
                                                          VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                   .attachmentCount = blends,
                                                   .pAttachments = &adding},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                .dynamicStateCount = COUNT_OF(dynamic),
                                                .pDynamicStates = dynamic},
        .layout = device->pipeline_layout};
    return vkCreateGraphicsPipelines(device->handle, device->pipeline_cache, 1, &create, NULL, pipeline);
}

static VkResult compile(myr_device *device, compiled_kernel *compiled)
{
    const gpu_kernel *kernel = &compiled->kernel;
    VkPipeline *pipeline = &compiled->pipeline;
    VkSpecializationMapEntry entries[GPU_MAX_CONSTANTS];
    for (uint32_t i = 0; i < GPU_MAX_CONSTANTS; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    const VkSpecializationInfo constants = {GPU_MAX_CONSTANTS, entries, sizeof kernel->constants, kernel->constants};

    bool draws = kernel->fragment_shader != NULL;
    if (!draws && device->owns_cpu_driver)
        return shader_object_create(device, kernel, &constants, &compiled->object);
    const gpu_shader *shaders[] = {kernel->shader, kernel->fragment_shader};
    const VkShaderStageFlagBits kinds[] = {draws ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_COMPUTE_BIT,
                                           VK_SHADER_STAGE_FRAGMENT_BIT};
    VkPipelineShaderStageCreateInfo stages[2] = {0};
    VkResult result = VK_SUCCESS;
    for (int i = 0; i < 2 && shaders[i] && result == VK_SUCCESS; i++) {
        stages[i] = (VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                      .stage = kinds[i],
                                                      .pName = "main",
                                                      .pSpecializationInfo = &constants};
        const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = shaders[i]->size,
                                               .pCode = shaders[i]->words};
        result = vkCreateShaderModule(device->handle, &code, NULL, &stages[i].module);
    }
    const VkComputePipelineCreateInfo compute = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages[0], .layout = device->pipeline_layout};
    if (result == VK_SUCCESS)
        result = draws ? create_draw_pipeline(device, stages, compiled->blends, pipeline)
                       : vkCreateComputePipelines(device->handle, device->pipeline_cache, 1, &compute, NULL, pipeline);
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(device->handle, stages[i].module, NULL);
    return result;
}

const compiled_kernel *pipeline_for(myr_device *device, const gpu_kernel *kernel, bool blends, myr_error *error)
{
    for (size_t i = 0; i < device->kernels.count; i++)
        if (device->kernels.items[i].kernel.shader == kernel->shader && device->kernels.items[i].blends == blends &&
            memcmp(&device->kernels.items[i].kernel, kernel, sizeof *kernel) == 0)
            return &device->kernels.items[i];
    compiled_kernel compiled = {*kernel, blends};
    if (!ARRAY_RESERVE(device->kernels, device->kernels.count + 1, error))
        return NULL;
    if (!vulkan_ok(compile(device, &compiled), "compile the shader", error)) {
        error_prefix(error, "%s", kernel->shader->name);
        return NULL;
    }
    device->kernels.items[device->kernels.count] = compiled;
    return &device->kernels.items[device->kernels.count++];
}
