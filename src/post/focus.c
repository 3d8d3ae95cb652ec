#include "post/focus.h"

#include "shaders.h"

static const double sensor_height = 0.024; // metres

// An orthographic camera has the lens that would frame the same at the focus.
thin_lens describe_lens(const myr_frame_desc *desc)
{
    const myr_effects_desc *effects = &desc->effects;
    if (effects->f_number == 0)
        return (thin_lens){0};
    const myr_camera *camera = &desc->camera;
    double focus = effects->focus_distance, sensor = sensor_height / effects->unit_metres;
    double height_at_one =
        camera->ortho_height > 0 ? camera->ortho_height / focus : 2 * tan(camera->fov * RADIANS_PER_DEGREE / 2);
    double focal_length = sensor / height_at_one;
    // No lens focuses within its focal length.
    double diameter = focal_length * focal_length / (effects->f_number * MAX(focus - focal_length, focal_length / 10));
    double share = MIN(diameter / sensor / effects->max_blur, 1e6);
    return (thin_lens){(float)share, (float)(-share * focus)};
}

// All but the addresses.
static focus_parameters plan_levels(const myr_frame_desc *desc)
{
    const float kernel_radii[] = {[MYR_QUALITY_HIGH] = 6, [MYR_QUALITY_MEDIUM] = 5, [MYR_QUALITY_LOW] = 4};
    plane half = plane_halved((plane){0, desc->width, desc->height}, 0);
    focus_parameters plan = {
        .reaches = {0, DIVIDE_UP(half.width, POST_GROUP_WIDTH), DIVIDE_UP(half.height, POST_GROUP_HEIGHT)},
        .max_radius = (float)MAX(desc->effects.max_blur * desc->height / 2, 1e-3),
        .kernel_radius = kernel_radii[desc->quality] * (desc->temporal ? 1 : 1.5F),
        .level_count = 1};
    while (ldexp(plan.kernel_radius, (int)plan.level_count) < plan.max_radius)
        plan.level_count++;
    return plan;
}

bool focus_hold(post_buffers *buffers, myr_device *device, const myr_frame_desc *desc, bool blurs, myr_error *error)
{
    focus_parameters plan = blurs ? plan_levels(desc) : (focus_parameters){0};
    plane whole = blurs ? (plane){0, desc->width, desc->height} : (plane){0}, half = plane_halved(whole, 0);
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++)
        if (!post_hold(buffers, device, POST_LAYERS + layer, plane_bytes(half) + chain_bytes(half, plan.level_count),
                       error))
            return false;
    // Details that are not history can be replaced where they are.
    return post_hold(buffers, device, POST_REACHES, chain_bytes(plan.reaches, plan.level_count), error) &&
           post_hold(buffers, device, POST_FOCUSED_DETAILS, desc->temporal ? plane_bytes(whole) : 0, error);
}

static void declare_blur(const post_buffers *buffers, graph *frame, const held_picture *source,
                         focus_parameters parameters)
{
    const graph_resource *layers = buffers->resources + POST_LAYERS;
    plane half = plane_halved(source->planes.light, 0);
    graph_pass pass = {.uses = {[1] = READS(source->light),
                                READS(source->details),
                                WRITES(layers[LAYER_NEAR]),
                                WRITES(layers[LAYER_FAR]),
                                WRITES(layers[LAYER_BEHIND]),
                                WRITES(buffers->resources[POST_REACHES])},
                       PARAMETERS(parameters)};
    for (; parameters.level <= parameters.level_count; parameters.level++) {
        bool splits = parameters.level < parameters.level_count;
        plane written = plane_level(half, splits ? parameters.level : 0);
        pass.name = splits ? "focus, split" : "focus, blur";
        pass.kernel = splits ? (gpu_kernel){&shader_focus_split_comp, NULL, {parameters.level == 0}}
                             : (gpu_kernel){&shader_focus_blur_comp};
        pass.groups[0] = DIVIDE_UP(written.width, POST_GROUP_WIDTH);
        pass.groups[1] = DIVIDE_UP(written.height, POST_GROUP_HEIGHT);
        graph_add(frame, &pass);
    }
}

held_picture declare_focus(const post_buffers *buffers, graph *frame, const myr_frame_desc *desc,
                           const held_picture *source, bool shows_radii)
{
    held_picture target = post_picture(buffers, desc->temporal ? POST_FOCUSED_DETAILS : POST_DETAILS, desc);
    const graph_resource *layers = buffers->resources + POST_LAYERS;
    focus_parameters parameters = plan_levels(desc);
    parameters.source = source->planes;
    parameters.target = target.planes;
    parameters.reaches.address = post_address(buffers, POST_REACHES);
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++)
        parameters.layers[layer] = post_address(buffers, POST_LAYERS + layer);
    frame->stage = "depth of field";
    if (!shows_radii)
        declare_blur(buffers, frame, source, parameters);
    graph_add(frame, &(graph_pass){"focus, merge",
                                   .uses = {[1] = READS(source->details),
                                            READS(layers[LAYER_NEAR]),
                                            READS(layers[LAYER_FAR]),
                                            READS(layers[LAYER_BEHIND]),
                                            WRITES(target.light),
                                            WRITES(target.details)},
                                   PARAMETERS(parameters), .kernel = {&shader_focus_merge_comp, NULL, {shows_radii}},
                                   POST_GROUPS(source->planes.light)});
    return target;
}
