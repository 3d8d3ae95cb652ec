// Compiling and running compute shaders.
#include "gpu/webgpu/backend.h"

#include <stdio.h>

static const webgpu_source *source_of(const gpu_kernel *kernel)
{
    return (const webgpu_source *)kernel->shader->words;
}

static compiled_kernel compile(WGPUDevice device, const gpu_kernel *kernel)
{
    const WGPUShaderModuleWGSLDescriptor text = {{.sType = WGPUSType_ShaderModuleWGSLDescriptor},
                                                 source_of(kernel)->wgsl};
    WGPUShaderModule module =
        wgpuDeviceCreateShaderModule(device, &(WGPUShaderModuleDescriptor){&text.chain, kernel->shader->name});
    char keys[GPU_MAX_CONSTANTS][4];
    WGPUConstantEntry constants[GPU_MAX_CONSTANTS];
    size_t count = 0;
    for (int id = 0; id < GPU_MAX_CONSTANTS; id++) {
        snprintf(keys[id], sizeof keys[id], "%d", id);
        if (source_of(kernel)->constants >> id & 1)
            constants[count++] = (WGPUConstantEntry){.key = keys[id], .value = kernel->constants[id]};
    }
    const WGPUComputePipelineDescriptor desc = {
        .label = kernel->shader->name,
        .compute = {.module = module, .entryPoint = "main", .constantCount = count, .constants = constants}};
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &desc);
    wgpuShaderModuleRelease(module);
    return (compiled_kernel){*kernel, pipeline, wgpuComputePipelineGetBindGroupLayout(pipeline, 0)};
}

static const compiled_kernel *find_kernel(myr_device *device, const gpu_kernel *kernel, myr_error *error)
{
    for (size_t i = 0; i < device->kernels.count; i++) {
        const compiled_kernel *known = &device->kernels.items[i];
        if (known->kernel.shader == kernel->shader &&
            memcmp(known->kernel.constants, kernel->constants, sizeof kernel->constants) == 0)
            return known;
    }
    if (!ARRAY_PUSH(device->kernels, compile(device->handle, kernel), error))
        return NULL;
    return &device->kernels.items[device->kernels.count - 1];
}

static WGPUBindGroup bind(gpu_commands *commands, const gpu_launch *launch, WGPUBindGroupLayout layout)
{
    uint32_t declared = source_of(&launch->kernel)->bindings;
    WGPUBindGroupEntry entries[GPU_MAX_BINDINGS + 1];
    size_t count = 0;
    for (uint32_t binding = 0; binding < GPU_MAX_BINDINGS; binding++) {
        const gpu_buffer *buffer = launch->bindings[binding];
        if (buffer && declared >> binding & 1)
            entries[count++] =
                (WGPUBindGroupEntry){.binding = binding, .buffer = handle_of(buffer), .size = buffer->size};
    }
    if (declared >> WEBGPU_PARAMETER_BINDING & 1)
        entries[count++] =
            (WGPUBindGroupEntry){.binding = WEBGPU_PARAMETER_BINDING,
                                 .buffer = handle_of(commands->upload),
                                 .offset = stage_upload(commands, launch->parameters, launch->parameter_size),
                                 .size = GPU_MAX_PARAMETER_BYTES};
    const WGPUBindGroupDescriptor desc = {.layout = layout, .entryCount = count, .entries = entries};
    return wgpuDeviceCreateBindGroup(commands->device->handle, &desc);
}

void gpu_run(gpu_commands *commands, const gpu_launch *launch)
{
    if (launch->kernel.fragment_shader || launch->textures) {
        error_set(&commands->failure, MYR_ERROR_UNSUPPORTED, "the WebGPU back end has no draws or textures");
        return;
    }
    const compiled_kernel *compiled = find_kernel(commands->device, &launch->kernel, &commands->failure);
    if (!compiled)
        return;
    WGPUBindGroup group = bind(commands, launch, compiled->layout);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(recording(commands), NULL);
    wgpuComputePassEncoderSetPipeline(pass, compiled->pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    if (launch->indirect)
        wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, handle_of(launch->indirect), launch->indirect_offset);
    else
        wgpuComputePassEncoderDispatchWorkgroups(pass, launch->groups[0], launch->groups[1], launch->groups[2]);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuBindGroupRelease(group);
}
