#include "support/passes.h"

#include "support/test.h"

frame_context passes_open(myr_device *device, myr_scene *scene, uint32_t list_limit)
{
    myr_error error;
    frame_context context = {.device = device};
    drawable_scene drawable;
    assert_ok(context.commands = gpu_commands_create(device, &error));
    assert_ok(context.geometry = geometry_create(device, 64 << 20, &error));
    if (list_limit)
        geometry_limit_lists(context.geometry, list_limit);
    gpu_begin(context.commands);
    assert_ok(scene_prepare(scene, &drawable, &error));
    assert_ok(geometry_begin_frame(context.geometry, &drawable, context.commands, &error));
    return context;
}

void passes_close(frame_context *context)
{
    gpu_commands_destroy(context->commands);
    geometry_destroy(context->geometry);
    graph_free(&context->frame, context->device);
}
