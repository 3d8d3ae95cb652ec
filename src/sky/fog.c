// After Wronski, "Volumetric Fog: Unified Compute Shader Based Solution to Atmospheric Scattering", 2014.
#include "sky/fog.h"

#include "shaders.h"
#include "sky/clouds.h"

static const struct {
    uint32_t rows, slices, taps;
} grids[] = {[MYR_QUALITY_HIGH] = {135, 64, 2}, [MYR_QUALITY_MEDIUM] = {108, 48, 1}, [MYR_QUALITY_LOW] = {68, 32, 1}};

// Slices grow with distance. They are laid over the scene's bounds in a way that does not change as the camera turns.
static void place_slices(fog_values *fog, const myr_fog_desc *source, const myr_camera *camera, box bounds)
{
    dvec3 eye = dvec3_load(camera->eye);
    double start = 0, far = 1 / source->density, gap = 0;
    if (!box_is_empty(bounds)) {
        dvec3 below = dvec3_sub(bounds.min, eye), above = dvec3_sub(eye, bounds.max);
        far = dvec3_length(dvec3_min(below, above));
        gap = dvec3_length(dvec3_max(dvec3_max(below, above), (dvec3){0}));
    }
    // An orthographic camera has no place along its rays, so its fog begins with the scene.
    if (camera->ortho_height > 0) {
        camera_depth_range(camera, bounds, &start, &far);
        start = MAX(start, 0);
        gap = far - start;
    }
    double reach = CLAMP(MIN(far - start, 12 / source->density + (source->falloff > 0 ? far : 0)), 1e-12, 1e15);
    reach = source->distance > 0 ? MIN(reach, source->distance) : reach;
    double scale = CLAMP(gap, reach / 200, reach);
    fog->start = (float)start;
    fog->scale = (float)scale;
    fog->growth = (float)(log2(reach / scale + 1) / (fog->slices - 1));
}

fog_values describe_fog(const drawable_scene *scene, const myr_frame_desc *desc)
{
    const myr_fog_desc *source = &scene->sky->fog;
    dvec3 place = dvec3_sub(dvec3_load(desc->camera.eye), dvec3_scale(dvec3_load(source->wind), scene->seconds));
    double period = 4 * source->noise_size, rows = sqrt((double)desc->width * desc->height * 9 / 16);
    fog_values fog = {.color = vec3_from(dvec3_load(source->color)),
                      .noise_offset = place_in_pattern((dvec3){place.x, 2 * place.y, place.z}, period),
                      .density = (float)MAX(source->density, 1e-20),
                      .eye_rise = (float)(desc->camera.eye[1] - source->height),
                      .falloff = (float)source->falloff,
                      .anisotropy = (float)source->anisotropy,
                      .noise = (float)source->noise,
                      .noise_frequency = (float)(1 / period),
                      .sunlight = (float)source->sunlight,
                      .ambient_light = (float)source->ambient_light,
                      .lamplight = (float)source->lamplight,
                      .slices = grids[desc->quality].slices,
                      .cell = MAX((uint32_t)ceil(rows / grids[desc->quality].rows), 4),
                      .taps = grids[desc->quality].taps};
    place_slices(&fog, source, &desc->camera, scene->bounds);
    return fog;
}

graph_resource declare_fog(const fog_values *fog, graph_pass base, const lighting *lights, const screen *on)
{
    // As many as fog_node_count may be.
    tile area = on->request->area;
    uint32_t across = DIVIDE_UP(area.width, fog->cell) + 2, down = DIVIDE_UP(area.height, fog->cell) + 2;
    uint64_t size = (uint64_t)(across + 1) * (down + 1) * fog->slices * sizeof(uvec2);
    graph_resource cells = graph_buffer(on->frame, "fog cells", size), nodes = graph_buffer(on->frame, "fog", size);
    on->frame->stage = "fog";

    // It does not read the clouds, and so runs beside their pass.
    base.uses[CLOUD_MAP_BINDING] = base.uses[SKY_VALUES_BINDING];
    graph_pass light = with_lights(lights, on, base);
    light.name = "light fog";
    light.kernel.shader = &shader_fog_light_comp;
    light.uses[2] = (graph_use)WRITES(cells);
    light.groups[0] = DIVIDE_UP(across + 1, SKY_GROUP_SIDE);
    light.groups[1] = DIVIDE_UP(down + 1, SKY_GROUP_SIDE);
    light.groups[2] = DIVIDE_UP(fog->slices, FOG_SLICES_AT_ONCE);
    graph_add(on->frame, &light);
    graph_add(on->frame, &(graph_pass){"sum fog",
                                       .uses = {SCREEN_USES(on), READS(cells),
                                                [SKY_VALUES_BINDING] = base.uses[SKY_VALUES_BINDING],
                                                [FOG_BINDING] = WRITES(nodes)},
                                       .kernel.shader = &shader_fog_sum_comp,
                                       .groups = {DIVIDE_UP(across, SKY_GROUP_SIDE), DIVIDE_UP(down, SKY_GROUP_SIDE)}});
    return nodes;
}
