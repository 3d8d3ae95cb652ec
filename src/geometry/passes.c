#include "geometry/passes.h"

#include "shaders.h"

// With up to this many cells, testing all their instances is quicker than a pass that tests the cells.
enum { FEW_CELLS = 1024 };

typedef struct pass_builder {
    graph *frame;
    const pass_inputs *in;
    geometry_targets targets;
    graph_resource culling_view, pyramid, deferred_slots, page_marks, page_reports;
    graph_resource first_nodes[2], clusters[2]; // by phase; the early phase defers into the late phase's
    graph_resource unused;                      // stands in for a list that a pass will not touch
} pass_builder;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it joins string literals
#define NAME(b, phase, name) ((b)->in->depth_maps ? name ", shadows" : (phase) == PHASE_LATE ? name ", late" : name)

static bool has(const pass_builder *b, uint32_t feature)
{
    return (b->in->features & feature) != 0;
}

// How the compute rasteriser divides its work on a kind of device.
typedef struct raster_tuning {
    uint32_t lanes;              // invocations per cluster or block
    uint32_t max_side, max_area; // pixels, from which a triangle is large
    uint32_t sharers;            // invocations per triangle of more rows than this
} raster_tuning;

static raster_tuning tuning_for(const pass_builder *b)
{
    raster_tuning tuning = {64, has(b, FEATURE_HARDWARE) ? 24 : COMPUTE_MAX_SIDE, 384, 2};
    if (has(b, FEATURE_CPU))
        tuning = (raster_tuning){8, 64, 1024, 4};
    else if (has(b, FEATURE_DEPTH_ONLY)) // its coarser triangles are larger, and long ones would hold up a workgroup
        tuning = (raster_tuning){128, COMPUTE_MAX_SIDE, 96, 2};
    if (b->in->hardware_only)
        tuning.max_side = 0;
    return tuning;
}

// Last frame's depth leaves few hidden clusters. Any other leaves many, because it has gaps.
static bool sorts_clusters(const pass_builder *b, uint32_t phase)
{
    return b->in->occlusion_culling && (phase == PHASE_LATE || !b->in->has_history);
}

static uint64_t queue_offset(uint32_t phase, uint32_t kind)
{
    return offsetof(geometry_counters, queues) + QUEUE(phase, kind) * sizeof(work_queue);
}

static graph_resource node_list(const pass_builder *b)
{
    return graph_buffer(b->frame, "the list of nodes", (uint64_t)b->in->view->node_capacity * sizeof(uvec2));
}

static void declare_resources(pass_builder *b)
{
    graph *frame = b->frame;
    const pass_inputs *in = b->in;
    const geometry_view *view = in->view;
    b->targets = (geometry_targets){
        .view = graph_buffer(frame, "the view", in->view_count * sizeof *view),
        graph_buffer(frame, "counters", sizeof(geometry_counters)),
        graph_buffer(frame, "the list of visible clusters", (uint64_t)view->visible_capacity * sizeof(visible_cluster)),
        in->depth_maps
            ? graph_import(frame, "shadow maps", in->depth_maps, in->depth_maps->size)
            : graph_buffer(frame, "the visibility buffer", (uint64_t)view->width * view->height * sizeof(uint64_t)),
    };
    if (in->features & FEATURE_FRAGMENTS) {
        b->targets.fragment_heads =
            graph_buffer(frame, "fragment heads", (uint64_t)view->width * view->height * sizeof(uint32_t));
        b->targets.fragments =
            graph_buffer(frame, "the list of fragments", (uint64_t)view->fragment_capacity * sizeof(listed_fragment));
    }
    b->culling_view = in->culling_view ? graph_buffer(frame, "the culling view", sizeof *view) : b->targets.view;
    // Depth views have none, but their shaders name it.
    b->pyramid =
        in->pyramid ? graph_import(frame, "the depth pyramid", in->pyramid, in->pyramid->size) : b->targets.view;
    b->page_reports = graph_buffer(frame, "page reports", (uint64_t)in->page_count * sizeof(page_report));
    b->page_marks = graph_buffer(frame, "page marks", (uint64_t)in->page_count * sizeof(uint32_t));
    b->unused = graph_buffer(frame, "nothing", 0);
    b->deferred_slots = in->has_history
                            ? graph_buffer(frame, "deferred instances", (uint64_t)view->cell_count * sizeof(uvec2))
                            : b->unused;
    for (uint32_t phase = 0; phase < 2; phase++) {
        bool used = phase == PHASE_EARLY || in->has_history;
        b->first_nodes[phase] = used ? node_list(b) : b->unused;
        b->clusters[phase] = used ? graph_buffer(frame, "the list of clusters",
                                                 (uint64_t)view->cluster_capacity * sizeof(cluster_candidate))
                                  : b->unused;
    }
}

static void clear(const pass_builder *b, graph_resource resource)
{
    graph_add(b->frame, &(graph_pass){NAME(b, PHASE_EARLY, "clear"), GRAPH_CLEAR, .uses = {WRITES(resource)}});
}

static void clear_targets(const pass_builder *b)
{
    if (b->targets.fragments)
        clear(b, b->targets.fragment_heads);
    if (!has(b, FEATURE_DEPTH_ONLY)) {
        clear(b, b->targets.visibility);
        return;
    }
    uint32_t regions = 0;
    for (const geometry_view *view = b->in->view; view < b->in->view + b->in->view_count; view++)
        regions = MAX(regions, DIVIDE_UP(view->picture_width, 1U << view->region_shift));
    graph_add(b->frame,
              &(graph_pass){NAME(b, PHASE_EARLY, "clear"),
                            .uses = {READS(b->targets.view), WRITES(b->targets.visibility)},
                            .kernel = {&shader_clear_regions_comp, NULL, {[FEATURES_CONSTANT] = FEATURE_DEPTH_ONLY}},
                            .groups = {regions, regions, b->in->view_count}});
}

static void declare_setup(const pass_builder *b)
{
    geometry_counters counters = {0};
    for (uint32_t queue = 0; queue < COUNT_OF(counters.queues); queue++) {
        counters.queues[queue].arguments[1] = 1;
        counters.queues[queue].arguments[2] = queue % QUEUES_PER_PHASE != QUEUE_TRIANGLES || !has(b, FEATURE_HARDWARE);
    }
    graph_add(b->frame, &(graph_pass){NAME(b, PHASE_EARLY, "clear"),
                                      GRAPH_STORE,
                                      {WRITES(b->targets.view)},
                                      b->in->view,
                                      b->in->view_count * (uint32_t)sizeof(geometry_view)});
    graph_add(
        b->frame,
        &(graph_pass){NAME(b, PHASE_EARLY, "clear"), GRAPH_STORE, {WRITES(b->targets.counters)}, PARAMETERS(counters)});
    if (b->in->culling_view)
        graph_add(b->frame,
                  &(graph_pass){"clear", GRAPH_STORE, {WRITES(b->culling_view)}, PARAMETERS(*b->in->culling_view)});
    if (b->in->has_history)
        clear(b, b->deferred_slots);
    if (b->in->view->report_pages)
        clear(b, b->page_marks);
}

// Fills in what every culling pass has in common. `queue` is the kind that feeds it, or NO_INDEX.
static void add_cull_pass(const pass_builder *b, cull_parameters parameters, uint32_t queue, graph_pass pass)
{
    pass.uses[0] = (graph_use)READS(b->culling_view);
    pass.uses[1] = (graph_use)WRITES(b->targets.counters);
    pass.uses[2] = (graph_use)READS(b->pyramid);
    pass.kernel.constants[FEATURES_CONSTANT] = b->in->features & CULLING_FEATURES;
    pass.parameters = &parameters;
    pass.parameter_size = sizeof parameters;
    if (queue != NO_INDEX) {
        pass.indirect = b->targets.counters;
        pass.indirect_offset = queue_offset(parameters.phase, queue);
    }
    graph_add(b->frame, &pass);
}

// Returns the footprints of the visible clusters from near to far, or an empty buffer in a phase that does not sort.
static graph_resource declare_culling(const pass_builder *b, uint32_t phase)
{
    bool early = phase == PHASE_EARLY;
    cull_parameters parameters = {
        .phase = phase, .test_occlusion = b->in->has_history, .sorts = sorts_clusters(b, phase)};
    uint32_t cell_count = b->in->view->cell_count, view_count = b->in->view_count;
    graph_resource cells =
        graph_buffer(b->frame, "the list of cells", (uint64_t)b->in->view->cell_capacity * sizeof(uint32_t));
    graph_resource nodes = b->first_nodes[phase];
    bool list_cells = (uint64_t)cell_count * view_count > FEW_CELLS;
    if (list_cells)
        add_cull_pass(b, parameters, NO_INDEX,
                      (graph_pass){NAME(b, phase, "cull cells"),
                                   .uses = {[3] = WRITES(b->deferred_slots), WRITES(cells)},
                                   .kernel.shader = &shader_cull_cells_comp,
                                   .groups = {DIVIDE_UP(cell_count, CULL_GROUP_SIZE), 1, view_count}});
    add_cull_pass(
        b, parameters, list_cells ? QUEUE_CELLS : NO_INDEX,
        (graph_pass){
            NAME(b, phase, "cull instances"),
            .uses = {[3] = WRITES(b->deferred_slots), READS(list_cells ? cells : b->deferred_slots), WRITES(nodes)},
            .kernel = {&shader_cull_instances_comp, NULL, {[1] = list_cells}},
            .groups = {DIVIDE_UP(cell_count, CELLS_PER_GROUP), 1, view_count}});
    // Here it overlaps that pass, which leaves most of the GPU idle.
    if (early)
        clear_targets(b);
    for (; parameters.depth < b->in->hierarchy_depth; parameters.depth++) {
        graph_resource children = node_list(b);
        add_cull_pass(b, parameters, QUEUE_NODES + parameters.depth,
                      (graph_pass){NAME(b, phase, "cull nodes"),
                                   .uses = {[3] = READS(nodes),
                                            WRITES(children),
                                            WRITES(early ? b->first_nodes[PHASE_LATE] : b->unused),
                                            WRITES(b->clusters[phase]),
                                            WRITES(b->page_marks),
                                            WRITES(b->page_reports)},
                                   .kernel.shader = &shader_cull_nodes_comp});
        nodes = children;
    }
    uint64_t footprint_bytes = (uint64_t)parameters.sorts * b->in->view->visible_capacity * sizeof(cluster_footprint);
    graph_resource footprints = graph_buffer(b->frame, "cluster footprints", footprint_bytes);
    graph_resource sorted = graph_buffer(b->frame, "sorted footprints", footprint_bytes);
    add_cull_pass(b, parameters, QUEUE_CLUSTERS,
                  (graph_pass){NAME(b, phase, "cull clusters"),
                               .uses = {[3] = READS(b->clusters[phase]),
                                        WRITES(early ? b->clusters[PHASE_LATE] : b->unused),
                                        WRITES(b->targets.visible_clusters),
                                        WRITES(footprints),
                                        WRITES(b->page_marks),
                                        WRITES(b->page_reports),
                                        WRITES(b->in->depth_maps ? b->targets.visibility : 0)},
                               .kernel.shader = &shader_cull_clusters_comp});
    if (!parameters.sorts)
        return footprints;
    add_cull_pass(b, parameters, QUEUE_VISIBLE,
                  (graph_pass){NAME(b, phase, "sort clusters"), .uses = {[3] = READS(footprints), WRITES(sorted)},
                               .kernel.shader = &shader_sort_clusters_comp});
    return sorted;
}

// Fills in what every pass that may draw has in common.
static void add_raster_pass(const pass_builder *b, uint32_t phase, uint32_t queue, graph_pass pass)
{
    const geometry_targets *to = &b->targets;
    cull_parameters parameters = {.phase = phase, .sorts = sorts_clusters(b, phase)};
    pass.uses[0] = (graph_use)READS(to->view);
    pass.uses[1] = (graph_use)WRITES(to->counters);
    pass.uses[2] = (graph_use)READS(to->visible_clusters);
    if (!pass.uses[3].resource)
        pass.uses[3] = (graph_use)WRITES(to->visibility);
    pass.uses[6] = (graph_use)WRITES(to->fragments ? to->fragment_heads : b->unused);
    pass.uses[7] = (graph_use)WRITES(to->fragments ? to->fragments : b->unused);
    pass.kernel.constants[FEATURES_CONSTANT] |= b->in->features & CULLING_FEATURES;
    pass.textures = b->in->textures;
    pass.parameters = &parameters;
    pass.parameter_size = sizeof parameters;
    pass.indirect = to->counters;
    pass.indirect_offset = queue_offset(phase, queue);
    graph_add(b->frame, &pass);
}

static void declare_large_triangles(const pass_builder *b, uint32_t phase, graph_resource triangles)
{
    const geometry_view *view = b->in->view;
    uint32_t features = b->in->features & ~FEATURE_THIN;
    if (has(b, FEATURE_HARDWARE)) {
        add_raster_pass(
            b, phase, QUEUE_TRIANGLES,
            (graph_pass){NAME(b, phase, "hardware raster"), .uses = {[4] = READS(triangles)},
                         .kernel = {&shader_raster_vert, &shader_raster_frag, {[FEATURES_CONSTANT] = features}},
                         .width = view->width, .height = view->height, .margin = RASTER_MARGIN});
        return;
    }
    graph_resource setups =
        graph_buffer(b->frame, "edges of large triangles", (uint64_t)view->triangle_capacity * sizeof(triangle_setup));
    graph_resource blocks =
        graph_buffer(b->frame, "the list of blocks", (uint64_t)view->block_capacity * sizeof(uvec2));
    add_raster_pass(b, phase, QUEUE_TRIANGLES,
                    (graph_pass){NAME(b, phase, "bin triangles"),
                                 .uses = {[3] = WRITES(setups), READS(triangles), WRITES(blocks)},
                                 .kernel.shader = &shader_bin_triangles_comp});
    add_raster_pass(
        b, phase, QUEUE_BLOCKS,
        (graph_pass){
            NAME(b, phase, "fill blocks"), .uses = {[4] = READS(setups), READS(blocks)},
            .kernel = {&shader_fill_blocks_comp, NULL, {[2] = tuning_for(b).lanes, [FEATURES_CONSTANT] = features}}});
}

static void declare_rasterizers(const pass_builder *b, uint32_t phase, graph_resource sorted)
{
    raster_tuning tuning = tuning_for(b);
    graph_resource triangles = graph_buffer(b->frame, "the list of large triangles",
                                            (uint64_t)b->in->view->triangle_capacity * sizeof(uint32_t));
    add_raster_pass(b, phase, sorts_clusters(b, phase) ? QUEUE_SORTED : QUEUE_VISIBLE,
                    (graph_pass){NAME(b, phase, "compute raster"), .uses = {[4] = WRITES(triangles), READS(sorted)},
                                 .kernel = {&shader_raster_comp,
                                            NULL,
                                            {[2] = tuning.lanes,
                                             tuning.max_side,
                                             tuning.sharers,
                                             tuning.max_area,
                                             [FEATURES_CONSTANT] = b->in->features}}});
    declare_large_triangles(b, phase, triangles);
}

static void declare_pyramid(const pass_builder *b)
{
    const uint32_t pixels_per_group = 1U << PYRAMID_LEVELS;
    graph_add(b->frame,
              &(graph_pass){"depth pyramid",
                            .uses = {READS(b->targets.view), WRITES(b->pyramid), READS(b->targets.visibility)},
                            .kernel.shader = &shader_pyramid_comp,
                            .groups = {DIVIDE_UP(b->in->view->width, pixels_per_group),
                                       DIVIDE_UP(b->in->view->height, pixels_per_group)}});
}

static void declare_summary(const pass_builder *b)
{
    graph_resource summary = graph_import(b->frame, "summary", b->in->summary, b->in->summary->size);
    graph_add(b->frame,
              &(graph_pass){NAME(b, PHASE_EARLY, "publish"),
                            .uses = {[1] = READS(b->targets.counters), READS(b->page_reports), WRITES(summary)},
                            .kernel.shader = &shader_publish_comp,
                            .groups = {b->in->page_count / CULL_GROUP_SIZE + 1}});
}

geometry_targets declare_geometry_passes(graph *frame, const pass_inputs *inputs)
{
    pass_builder b = {.frame = frame, .in = inputs};
    declare_resources(&b);
    declare_setup(&b);
    declare_rasterizers(&b, PHASE_EARLY, declare_culling(&b, PHASE_EARLY));
    if (inputs->has_history) {
        declare_pyramid(&b);
        declare_rasterizers(&b, PHASE_LATE, declare_culling(&b, PHASE_LATE));
    }
    // Between the samples of one picture, the late phase adds too little to be worth another.
    if (inputs->occlusion_culling && !(inputs->has_history && inputs->view->sample_index > 0))
        declare_pyramid(&b);
    declare_summary(&b);
    b.targets.features = inputs->features;
    return b.targets;
}
