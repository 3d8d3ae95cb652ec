#include "geometry/screen.h"

#include "shaders.h"

static const char *const view_names[] = {
    [SHOW_FINAL] = "final",
    [SHOW_ALBEDO] = "albedo",
    [SHOW_NORMAL] = "normal",
    [SHOW_DEPTH] = "depth",
    [SHOW_INSTANCES] = "instances",
    [SHOW_CLUSTERS] = "clusters",
    [SHOW_TRIANGLES] = "triangles",
    [SHOW_LOD] = "lod",
    [SHOW_METALLIC] = "metallic",
    [SHOW_ROUGHNESS] = "roughness",
    [SHOW_EMISSION] = "emission",
    [SHOW_MOTION] = "motion",
    [SHOW_MATERIAL_TILES] = "material-tiles",
    [SHOW_DECALS] = "decals",
    [SHOW_OCCLUSION] = "occlusion",
    [SHOW_LAMPS] = "lamps",
    [SHOW_SHADOW] = "shadow",
    [SHOW_CASCADES] = "cascades",
    [SHOW_IRRADIANCE] = "irradiance",
    [SHOW_REFLECTIONS] = "reflections",
    [SHOW_LAYERS] = "layers",
    [SHOW_SKY] = "sky",
    [SHOW_CLOUDS] = "clouds",
    [SHOW_FOG] = "fog",
    [SHOW_RADIANCE] = "radiance",
    [SHOW_FOCUS] = "focus",
    [SHOW_BLOOM] = "bloom",
    [SHOW_PARTICLES] = "particles",
    [SHOW_PARTICLE_TILES] = "particle-tiles",
};

const char *myr_view_name(uint32_t index)
{
    return index < COUNT_OF(view_names) ? view_names[index] : NULL;
}

uint32_t find_view(const char *name)
{
    for (uint32_t index = 0; index < COUNT_OF(view_names); index++)
        if (!name || strcmp(name, view_names[index]) == 0)
            return index;
    return NO_INDEX;
}

graph_resource screen_buffer(const screen *on, const char *name, uint32_t shift, size_t item_bytes)
{
    tile area = on->request->area;
    return graph_buffer(on->frame, name,
                        item_bytes * DIVIDE_UP(area.width, 1U << shift) * DIVIDE_UP(area.height, 1U << shift));
}

void show_buffer(screen *on, graph_resource source, shown_buffer format)
{
    on->shown = screen_buffer(on, "the view", 0, sizeof(uvec2));
    graph_add(on->frame,
              &(graph_pass){"show", .uses = {SCREEN_USES(on), READS(source), READS(on->distances), WRITES(on->shown)},
                            PARAMETERS(format), .kernel.shader = &shader_show_buffer_comp, SCREEN_GROUPS(on, 0)});
}
