#include "geometry/passes.h"

#include "shaders.h"

// With up to this many cells, testing all their instances is quicker than a pass that tests the cells.
enum { FEW_CELLS = 1024 };

typedef struct pass_builder {
    graph *frame;
    const pass_inputs *in;
    geometry_targets targets;
    graph_resource pyramid, deferred_slots, page_marks, page_reports;
    graph_resource first_nodes[2], clusters[2]; // by phase; the early phase defers into the late phase's
    graph_resource unused;                      // stands in for a list that a pass will not touch
} pass_builder;

// How the compute rasteriser divides its work on a kind of device.
typedef struct raster_tuning {
    uint32_t lanes;    // invocations per cluster
    uint32_t max_side; // pixels, above which a triangle goes to the hardware
    uint32_t sharers;  // invocations per triangle of more rows than this
} raster_tuning;

static raster_tuning tuning_for(const gpu_traits *traits)
{
    if (traits->is_cpu)
        return (raster_tuning){8, 64, 4};
    return (raster_tuning){64, traits->weak_rasterizer ? COMPUTE_MAX_SIDE : 24, 2};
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
        .view = graph_buffer(frame, "the view", sizeof *view),
        graph_buffer(frame, "counters", sizeof(geometry_counters)),
        graph_buffer(frame, "the list of visible clusters", (uint64_t)view->visible_capacity * sizeof(visible_cluster)),
        graph_buffer(frame, "the visibility buffer", (uint64_t)view->width * view->height * sizeof(uint64_t)),
    };
    if (in->features & FEATURE_FRAGMENTS) {
        b->targets.fragment_heads =
            graph_buffer(frame, "fragment heads", (uint64_t)view->width * view->height * sizeof(uint32_t));
        b->targets.fragments =
            graph_buffer(frame, "the list of fragments", (uint64_t)view->fragment_capacity * sizeof(listed_fragment));
    }
    b->pyramid = graph_import(frame, "the depth pyramid", in->pyramid, in->pyramid->size);
    b->page_reports = graph_buffer(frame, "page reports", (uint64_t)in->page_count * sizeof(page_report));
    b->page_marks = graph_buffer(frame, "page marks", (uint64_t)in->page_count * sizeof(uint32_t));
    b->deferred_slots = graph_buffer(frame, "deferred instances", (uint64_t)view->cell_count * sizeof(uvec2));
    b->unused = graph_buffer(frame, "nothing", 0);
    for (uint32_t phase = 0; phase < 2; phase++) {
        bool used = phase == PHASE_EARLY || in->has_history;
        b->first_nodes[phase] = used ? node_list(b) : b->unused;
        b->clusters[phase] = used ? graph_buffer(frame, "the list of clusters",
                                                 (uint64_t)view->cluster_capacity * sizeof(cluster_candidate))
                                  : b->unused;
    }
}

static void declare_setup(const pass_builder *b)
{
    geometry_counters counters = {0};
    for (uint32_t queue = 0; queue < COUNT_OF(counters.queues); queue++) {
        counters.queues[queue].arguments[1] = 1;
        counters.queues[queue].arguments[2] = queue % QUEUES_PER_PHASE != QUEUE_TRIANGLES;
    }
    graph_add(b->frame, &(graph_pass){"clear", GRAPH_STORE, {WRITES(b->targets.view)}, PARAMETERS(*b->in->view)});
    graph_add(b->frame, &(graph_pass){"clear", GRAPH_STORE, {WRITES(b->targets.counters)}, PARAMETERS(counters)});
    graph_add(b->frame, &(graph_pass){"clear", GRAPH_CLEAR, .uses = {WRITES(b->deferred_slots)}});
    if (b->in->view->report_pages)
        graph_add(b->frame, &(graph_pass){"clear", GRAPH_CLEAR, .uses = {WRITES(b->page_marks)}});
}

// Fills in what every culling pass has in common. `queue` is the kind that feeds it, or NO_INDEX.
static void add_cull_pass(const pass_builder *b, cull_parameters parameters, uint32_t queue, graph_pass pass)
{
    pass.uses[0] = (graph_use)READS(b->targets.view);
    pass.uses[1] = (graph_use)WRITES(b->targets.counters);
    pass.uses[2] = (graph_use)READS(b->pyramid);
    pass.kernel.constants[FEATURES_CONSTANT] = b->in->features;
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
    uint32_t cell_count = b->in->view->cell_count;
    graph_resource cells = graph_buffer(b->frame, "the list of cells", (uint64_t)cell_count * sizeof(uint32_t));
    graph_resource nodes = b->first_nodes[phase];
    bool list_cells = cell_count > FEW_CELLS;
    if (list_cells)
        add_cull_pass(b, parameters, NO_INDEX,
                      (graph_pass){early ? "cull cells" : "cull cells, late",
                                   .uses = {[3] = WRITES(b->deferred_slots), WRITES(cells)},
                                   .kernel.shader = &shader_cull_cells_comp,
                                   .groups = {DIVIDE_UP(cell_count, CULL_GROUP_SIZE)}});
    add_cull_pass(
        b, parameters, list_cells ? QUEUE_CELLS : NO_INDEX,
        (graph_pass){
            early ? "cull instances" : "cull instances, late",
            .uses = {[3] = WRITES(b->deferred_slots), READS(list_cells ? cells : b->deferred_slots), WRITES(nodes)},
            .kernel = {&shader_cull_instances_comp, NULL, {[1] = list_cells}},
            .groups = {DIVIDE_UP(cell_count, CELLS_PER_GROUP)}});
    // Here it overlaps that pass, which leaves most of the GPU idle.
    if (early)
        graph_add(b->frame, &(graph_pass){"clear", GRAPH_CLEAR, .uses = {WRITES(b->targets.visibility)}});
    if (early && b->targets.fragments)
        graph_add(b->frame, &(graph_pass){"clear", GRAPH_CLEAR, .uses = {WRITES(b->targets.fragment_heads)}});
    for (; parameters.depth < b->in->hierarchy_depth; parameters.depth++) {
        graph_resource children = node_list(b);
        add_cull_pass(b, parameters, QUEUE_NODES + parameters.depth,
                      (graph_pass){early ? "cull nodes" : "cull nodes, late",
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
                  (graph_pass){early ? "cull clusters" : "cull clusters, late",
                               .uses = {[3] = READS(b->clusters[phase]),
                                        WRITES(early ? b->clusters[PHASE_LATE] : b->unused),
                                        WRITES(b->targets.visible_clusters),
                                        WRITES(footprints),
                                        WRITES(b->page_marks),
                                        WRITES(b->page_reports)},
                               .kernel.shader = &shader_cull_clusters_comp});
    if (!parameters.sorts)
        return footprints;
    add_cull_pass(b, parameters, QUEUE_VISIBLE,
                  (graph_pass){early ? "sort clusters" : "sort clusters, late",
                               .uses = {[3] = READS(footprints), WRITES(sorted)},
                               .kernel.shader = &shader_sort_clusters_comp});
    return sorted;
}

static void declare_rasterizers(const pass_builder *b, uint32_t phase, graph_resource sorted)
{
    const pass_inputs *in = b->in;
    const geometry_targets *to = &b->targets;
    bool early = phase == PHASE_EARLY;
    raster_tuning tuning = tuning_for(in->traits);
    cull_parameters parameters = {.phase = phase, .sorts = sorts_clusters(b, phase)};
    graph_resource triangles =
        graph_buffer(b->frame, "the list of large triangles", (uint64_t)in->view->triangle_capacity * sizeof(uint32_t));
    graph_resource heads = to->fragments ? to->fragment_heads : b->unused;
    graph_resource fragments = to->fragments ? to->fragments : b->unused;
    graph_add(b->frame,
              &(graph_pass){early ? "compute raster" : "compute raster, late",
                            .uses = {READS(to->view), WRITES(to->counters), READS(to->visible_clusters),
                                     WRITES(to->visibility), WRITES(triangles), READS(sorted), WRITES(heads),
                                     WRITES(fragments)},
                            PARAMETERS(parameters),
                            .kernel = {&shader_raster_comp,
                                       NULL,
                                       {[2] = tuning.lanes,
                                        in->hardware_only ? 0 : tuning.max_side,
                                        tuning.sharers,
                                        [FEATURES_CONSTANT] = in->features}},
                            .textures = in->textures, .indirect = to->counters,
                            .indirect_offset = queue_offset(phase, parameters.sorts ? QUEUE_SORTED : QUEUE_VISIBLE)});
    graph_add(b->frame,
              &(graph_pass){early ? "hardware raster" : "hardware raster, late",
                            .uses = {READS(to->view), WRITES(to->counters), READS(to->visible_clusters),
                                     WRITES(to->visibility), READS(triangles), [6] = WRITES(heads), WRITES(fragments)},
                            .kernel = {&shader_raster_vert, &shader_raster_frag, {[FEATURES_CONSTANT] = in->features}},
                            .textures = in->textures, .indirect = to->counters,
                            .indirect_offset = queue_offset(phase, QUEUE_TRIANGLES), .width = in->view->width,
                            .height = in->view->height, .margin = RASTER_MARGIN});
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
    graph_add(
        b->frame,
        &(graph_pass){"publish", .uses = {[1] = READS(b->targets.counters), READS(b->page_reports), WRITES(summary)},
                      .kernel.shader = &shader_publish_comp, .groups = {b->in->page_count / CULL_GROUP_SIZE + 1}});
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
    if (inputs->occlusion_culling)
        declare_pyramid(&b);
    declare_summary(&b);
    return b.targets;
}
