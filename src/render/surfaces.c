#include "render/surfaces.h"

#include "geometry/materials.h"
#include "render/layout.h"
#include "shaders.h"

static vec4 row_from(dvec3 axis, double scale, dvec3 offset)
{
    return scaled_row(axis, scale, dvec3_dot(axis, offset) * scale);
}

static surface_parameters describe_surfaces(const screen *on, const myr_camera *previous)
{
    camera_axes axes = camera_get_axes(previous);
    dvec3 travel = dvec3_sub(dvec3_load(on->request->camera.eye), dvec3_load(previous->eye));
    bool orthographic = previous->ortho_height > 0;
    double focal_length = on->request->picture_height /
                          (orthographic ? previous->ortho_height : 2 * tan(previous->fov * RADIANS_PER_DEGREE / 2));
    vec4 distance = row_from(axes.forward, 1, travel);
    return (surface_parameters){unsettled_address(on),
                                {row_from(axes.right, focal_length, travel), row_from(axes.up, -focal_length, travel),
                                 orthographic ? (vec4){0, 0, 0, 1} : distance, distance},
                                exp2f(on->desc->exposure)};
}

static void declare_classifier(const screen *on, graph_resource queues, graph_resource tiles)
{
    tile area = on->request->area;
    tile_queue empty[CLASS_COUNT];
    for (uint32_t class = 0; class < CLASS_COUNT; class++)
        empty[class] = (tile_queue){{DIVIDE_UP(area.width, SCREEN_GROUP_SIDE), 0, 1}};
    graph_add(on->frame, &(graph_pass){"classify", GRAPH_STORE, {WRITES(queues)}, PARAMETERS(empty)});
    graph_add(on->frame, &(graph_pass){"classify",
                                       .uses = {SCREEN_USES(on), READS(on->geometry.visible_clusters),
                                                READS(on->geometry.visibility), WRITES(queues), WRITES(tiles)},
                                       .kernel.shader = &shader_classify_comp,
                                       .groups = {DIVIDE_UP(area.width, SCREEN_GROUP_SIDE * TILES_PER_CLASSIFIER),
                                                  DIVIDE_UP(area.height, SCREEN_GROUP_SIDE)}});
}

void declare_surfaces(screen *on, const myr_camera *previous)
{
    const scene_store *store = geometry_store(on->context->geometry);
    uint32_t classes = material_classes(store);
    // With one class there is nothing to tell apart, and the background can go with it.
    bool classifies = (classes & (classes - 1)) != 0;
    on->frame->stage = "surfaces";
    graph_resource queues = on->geometry.counters, tiles = queues, unused = graph_buffer(on->frame, "nothing", 0);
    graph_resource indirect = 0;
    if (unsettled_address(on)) { // listed pixels are in no tiles, so the highest class takes them all
        classes = 1U << (31 - __builtin_clz(MAX(classes, 1)));
        indirect = on->settled.list;
    } else if (classifies) {
        classes |= 1U << CLASS_PLAIN;
        indirect = queues = graph_buffer(on->frame, "counts of material tiles", CLASS_COUNT * sizeof(tile_queue));
        tiles = screen_buffer(on, "material tiles", 3, CLASS_COUNT * sizeof(uint32_t));
        declare_classifier(on, queues, tiles);
    }
    if (!on->distances)
        on->distances = screen_buffer(on, "distances", 0, sizeof(float));
    on->surfaces = screen_buffer(on, "the G-buffer", 0, sizeof(vec4));
    on->coatings = classes >> CLASS_EXTENDED ? screen_buffer(on, "coatings", 0, sizeof(vec4)) : 0;
    on->motion = on->wants_motion ? screen_buffer(on, "motion vectors", 0, sizeof(uvec2)) : 0;
    surface_parameters parameters = describe_surfaces(on, previous);
    for (uint32_t class = 0; class < CLASS_COUNT; class++)
        if (MAX(classes, 1) >> class & 1)
            graph_add(
                on->frame,
                &(graph_pass){
                    "G-buffer",
                    .uses = {SCREEN_USES(on), READS(on->geometry.visible_clusters), READS(on->geometry.visibility),
                             READS(queues), READS(tiles), WRITES(on->distances), WRITES(on->surfaces),
                             WRITES(on->coatings ? on->coatings : unused), WRITES(on->motion ? on->motion : unused)},
                    PARAMETERS(parameters),
                    .kernel = {&shader_surfaces_comp,
                               NULL,
                               {class, classifies, on->wants_motion,
                                [FEATURES_CONSTANT] = on->geometry.features | material_features(store)}},
                    .textures = store->textures, SCREEN_GROUPS(on, 0), .indirect = indirect,
                    .indirect_offset = unsettled_address(on) ? 0 : class * sizeof(tile_queue)});
}

void declare_surface_view(screen *on)
{
    if (on->show == SHOW_FINAL || on->show > SHOW_MATERIAL_TILES)
        return;
    double nearest, farthest;
    myr_info info = on->show == SHOW_DEPTH ? myr_scene_info(on->scene->source) : (myr_info){0};
    camera_depth_range(&on->desc->camera, (box){dvec3_load(info.bounds_min), dvec3_load(info.bounds_max)}, &nearest,
                       &farthest);
    show_parameters parameters = {(float)MAX(nearest, 0), (float)MAX(farthest, nearest * 1.001)};
    on->shown = screen_buffer(on, "the view", 0, sizeof(uvec2));
    graph_add(on->frame,
              &(graph_pass){"show",
                            .uses = {SCREEN_USES(on), READS(on->geometry.visible_clusters),
                                     READS(on->geometry.visibility), READS(on->distances), READS(on->surfaces),
                                     READS(on->motion ? on->motion : on->distances), WRITES(on->shown)},
                            PARAMETERS(parameters), .kernel = {&shader_show_surfaces_comp, NULL, {on->show}},
                            SCREEN_GROUPS(on, 0)});
}
