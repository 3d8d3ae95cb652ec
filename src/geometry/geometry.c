#include "geometry/geometry.h"

#include "geometry/streamer.h"

#include <assert.h>

static_assert(DEPTH_VIEWS_AT_ONCE * sizeof(geometry_view) <= GPU_MAX_UNIFORM_BYTES, "the views share a uniform buffer");

enum { LIST_NODES, LIST_CLUSTERS, LIST_VISIBLE, LIST_TRIANGLES, LIST_SETUPS, LIST_BLOCKS, LIST_FRAGMENTS, LIST_COUNT };

enum {
    AMPLE_POOL_BYTES = 1 << 28,
    FEW_CLUSTERS = 64, // take less time to draw than a depth pyramid takes to build
    FIRST_CAPACITY = 1 << 18,
    MOST_VISIBLE_CLUSTERS = 1 << (32 - TRIANGLE_BITS),
    MOST_ITEMS = 1 << 26
};

// The depth that the camera's last sample left.
typedef struct depth_history {
    gpu_buffer *pyramid;
    projection camera;
    uint32_t width, height; // 0 if the pyramid holds nothing
    bool saw_everything;    // that sample culled nothing by depth
} depth_history;

struct geometry {
    myr_device *device;
    scene_store store;
    streamer *stream;
    drawable_scene scene;
    gpu_buffer *summary;
    uint32_t capacities[LIST_COUNT], capacity_limits[LIST_COUNT];
    depth_history history;
    // Of the sample that was last declared.
    uint32_t features, missing_pages;
    bool interactive;
};

geometry *geometry_create(myr_device *device, uint64_t page_budget, myr_error *error)
{
    static const size_t item_bytes[LIST_COUNT] = {
        sizeof(uvec2), sizeof(cluster_candidate), sizeof(visible_cluster), sizeof(uint32_t), sizeof(triangle_setup),
        sizeof(uvec2), sizeof(listed_fragment)};
    geometry *stage;
    if (!ALLOCATE(stage, 1, error))
        return NULL;
    stage->device = stage->store.device = device;
    for (int list = 0; list < LIST_COUNT; list++) {
        uint64_t most = list == LIST_VISIBLE ? MOST_VISIBLE_CLUSTERS : MOST_ITEMS;
        stage->capacities[list] = FIRST_CAPACITY;
        stage->capacity_limits[list] = (uint32_t)MIN(gpu_get_traits(device)->max_bound_bytes / item_bytes[list], most);
    }
    if ((stage->stream = streamer_create(device, page_budget, error)))
        return stage;
    geometry_destroy(stage);
    return NULL;
}

void geometry_destroy(geometry *stage)
{
    if (!stage)
        return;
    streamer_destroy(stage->stream);
    store_free(&stage->store);
    gpu_buffer_destroy(stage->device, stage->history.pyramid);
    gpu_buffer_destroy(stage->device, stage->summary);
    free(stage);
}

void geometry_limit_lists(geometry *stage, uint32_t items)
{
    for (int list = 0; list < LIST_COUNT; list++) {
        stage->capacity_limits[list] = MIN(stage->capacity_limits[list], items);
        stage->capacities[list] = MIN(stage->capacities[list], DIVIDE_UP(items, 16));
    }
}

bool geometry_begin_frame(geometry *stage, const drawable_scene *scene, gpu_commands *commands, myr_error *error)
{
    stage->scene = *scene;
    return store_update(&stage->store, scene, commands, error);
}

const scene_store *geometry_store(const geometry *stage)
{
    return &stage->store;
}

void geometry_release_pages(geometry *stage)
{
    streamer_new_epoch(stage->stream);
}

// Returns the pyramid's size in bytes.
static uint64_t lay_out_pyramid(geometry_view *view)
{
    uint32_t texels = 0;
    for (uint32_t level = 0; level < PYRAMID_LEVELS; level++) {
        view->pyramid_offsets[level] = texels;
        texels += DIVIDE_UP(view->width, 2U << level) * DIVIDE_UP(view->height, 2U << level);
    }
    return (uint64_t)texels * sizeof(uint32_t);
}

static int list_of_large_triangles(const geometry *stage)
{
    return stage->features & FEATURE_HARDWARE ? LIST_TRIANGLES : LIST_SETUPS;
}

// An item of a list needs this many bits for its instance, and has the rest for its view.
static uint32_t view_shift(const geometry *stage)
{
    uint32_t shift = VISIBLE_VIEW_SHIFT;
    while (shift < 31 && (uint64_t)stage->scene.cell_count * CELL_INSTANCES > 1U << shift)
        shift++;
    return shift;
}

uint32_t geometry_most_depth_views(const geometry *stage)
{
    return 1U << (32 - view_shift(stage));
}

static void attach_scene(const geometry *stage, geometry_view *view)
{
    streamer_state pool = streamer_get_state(stage->stream);
    view->cell_count = stage->scene.cell_count;
    // Which pages are in use matters only for eviction, and noting them takes the host longer than anything else.
    view->report_pages = pool.resident_pages == pool.pages                                 ? REPORT_NO_PAGES
                         : pool.bytes < pool.budget / 2 && pool.budget >= AMPLE_POOL_BYTES ? REPORT_MISSING_PAGES
                                                                                           : REPORT_ALL_PAGES;
    view->missing_pages_spoil_frame = !stage->interactive;
    view->cell_capacity = stage->features & FEATURE_DEPTH_ONLY ? stage->capacities[LIST_NODES] : view->cell_count;
    view->node_capacity = stage->capacities[LIST_NODES];
    view->cluster_capacity = stage->capacities[LIST_CLUSTERS];
    view->visible_capacity = stage->capacities[LIST_VISIBLE];
    view->triangle_capacity = stage->capacities[list_of_large_triangles(stage)];
    view->block_capacity = stage->capacities[LIST_BLOCKS];
    view->fragment_capacity = stage->capacities[LIST_FRAGMENTS];
    view->thin_margin = stage->store.has_thin ? view->thin_scale : 0;
    view->view_shift = view_shift(stage);
    view->instances = stage->store.instances->address;
    view->cells = stage->store.cells->address;
    view->meshes = stage->store.meshes->address;
    view->nodes = stage->store.nodes->address;
    view->materials = stage->store.materials->address;
    view->page_table = pool.page_table;
    view->motion = stage->store.motion.shared;
}

// Records page uploads, and gives the inputs that do not depend on the kind of view. `features` are those that do.
static bool begin_sample(geometry *stage, bool interactive, uint32_t features, gpu_commands *commands,
                         pass_inputs *inputs, myr_error *error)
{
    const gpu_traits *traits = gpu_get_traits(stage->device);
    stage->interactive = interactive;
    stage->features = features | stage->store.motion.features | (traits->is_cpu ? FEATURE_CPU : 0) |
                      (stage->store.has_alpha ? FEATURE_ALPHA : 0) | (stage->store.has_thin ? FEATURE_THIN : 0);
    if (!streamer_update(stage->stream, &stage->scene, !interactive, commands, error))
        return false;
    uint32_t pages = streamer_get_state(stage->stream).pages;
    if (!gpu_buffer_reserve(stage->device, &stage->summary,
                            sizeof(geometry_summary) + (uint64_t)pages * sizeof(page_report), GPU_MEMORY_HOST,
                            "page reports", error))
        return false;
    *inputs = (pass_inputs){.view_count = 1,
                            .textures = stage->store.textures,
                            .summary = stage->summary,
                            .page_count = pages,
                            .hierarchy_depth = MAX(stage->store.depth, 1),
                            .features = stage->features};
    return true;
}

static uint64_t offered(const geometry *stage, uint32_t phase, uint32_t kind)
{
    geometry_summary *summary = stage->summary->mapped;
    return summary->offered[QUEUE(phase, kind)];
}

static uint64_t offered_in_all(const geometry *stage, uint32_t kind)
{
    return offered(stage, PHASE_EARLY, kind) + offered(stage, PHASE_LATE, kind);
}

// Of the whole picture and its pixels' centres, so that every tile, sample and frame keeps the same clusters.
static geometry_view culling_view(const geometry *stage, view_request request)
{
    request.camera = *request.culling_camera;
    request.area = (tile){0, 0, request.picture_width, request.picture_height};
    request.sample_index = request.frame_number = 0;
    request.sample_count = 1;
    geometry_view view = camera_view(&request, stage->scene.origin, stage->scene.bounds);
    attach_scene(stage, &view);
    return view;
}

bool geometry_declare(geometry *stage, const view_request *request, gpu_commands *commands, graph *frame,
                      geometry_targets *targets, myr_error *error)
{
    bool lists = request->listing == LIST_ALL_FRAGMENTS ||
                 (request->listing == LIST_BLENDED_FRAGMENTS && stage->store.has_blending);
    bool hardware = request->hardware_only || !gpu_get_traits(stage->device)->weak_rasterizer;
    pass_inputs inputs;
    uint32_t features = (lists ? FEATURE_FRAGMENTS : 0) | (hardware ? FEATURE_HARDWARE : 0) |
                        (request->settles_ties ? FEATURE_TIES : 0);
    if (!begin_sample(stage, request->interactive, features, commands, &inputs, error))
        return false;
    geometry_view view = camera_view(request, stage->scene.origin, stage->scene.bounds);
    attach_scene(stage, &view);
    depth_history *history = &stage->history;
    view.before = history->camera;
    if (!gpu_buffer_reserve(stage->device, &history->pyramid, lay_out_pyramid(&view), GPU_MEMORY_DEVICE,
                            "the depth pyramid", error))
        return false;
    inputs.view = &view;
    geometry_view culling;
    if (request->culling_camera) {
        culling = culling_view(stage, *request);
        inputs.culling_view = &culling;
    }
    inputs.pyramid = history->pyramid;
    bool is_simple =
        request->sample_index > 0 && history->saw_everything && offered_in_all(stage, QUEUE_VISIBLE) < FEW_CLUSTERS;
    inputs.occlusion_culling = request->occlusion_culling && !is_simple;
    inputs.has_history = inputs.occlusion_culling && view.width == history->width && view.height == history->height;
    inputs.hardware_only = request->hardware_only;
    *history = (depth_history){history->pyramid, view.now, inputs.occlusion_culling ? view.width : 0, view.height,
                               !inputs.has_history};
    frame->stage = GEOMETRY_STAGE;
    *targets = declare_geometry_passes(frame, &inputs);
    targets->features &= ~FEATURE_TIES; // no later kernel is compiled again for it
    return true;
}

bool geometry_declare_depth(geometry *stage, const depth_batch *batch, gpu_commands *commands, graph *frame,
                            myr_error *error)
{
    pass_inputs inputs;
    if (!begin_sample(stage, batch->interactive, FEATURE_DEPTH_ONLY | (stage->store.has_blending ? FEATURE_GLASS : 0),
                      commands, &inputs, error))
        return false;
    geometry_view views[DEPTH_VIEWS_AT_ONCE];
    for (uint32_t i = 0; i < batch->count; i++) {
        const depth_view *source = &batch->views[i].view;
        tile area = tile_pixels(batch->area) ? batch->area : (tile){0, 0, source->side, source->side};
        views[i] = camera_depth_view(source, area, stage->scene.origin);
        views[i].depth_map = batch->views[i].maps->address + source->offset * sizeof(float);
        attach_scene(stage, &views[i]);
    }
    inputs.view = views;
    inputs.view_count = batch->count;
    // Any other buffers are read only by later runs, which follow all of this one.
    inputs.depth_maps = batch->views->maps;
    frame->stage = SHADOW_STAGE;
    declare_geometry_passes(frame, &inputs);
    return true;
}

static geometry_verdict grow_lists(geometry *stage, myr_error *error)
{
    const geometry_summary *summary = stage->summary->mapped;
    uint64_t needed[LIST_COUNT] = {[LIST_VISIBLE] = offered_in_all(stage, QUEUE_VISIBLE),
                                   [LIST_FRAGMENTS] = summary->fragments};
    int large = list_of_large_triangles(stage);
    if (stage->features & FEATURE_DEPTH_ONLY)
        needed[LIST_NODES] = offered(stage, PHASE_EARLY, QUEUE_CELLS);
    for (uint32_t phase = 0; phase < 2; phase++) {
        needed[LIST_CLUSTERS] = MAX(needed[LIST_CLUSTERS], offered(stage, phase, QUEUE_CLUSTERS));
        needed[large] = MAX(needed[large], offered(stage, phase, QUEUE_TRIANGLES));
        needed[LIST_BLOCKS] = MAX(needed[LIST_BLOCKS], offered(stage, phase, QUEUE_BLOCKS));
        for (uint32_t depth = 0; depth < HIERARCHY_MAX_DEPTH; depth++)
            needed[LIST_NODES] = MAX(needed[LIST_NODES], offered(stage, phase, QUEUE_NODES + depth));
    }
    geometry_verdict verdict = GEOMETRY_COMPLETE;
    for (int list = 0; list < LIST_COUNT; list++) {
        if (needed[list] > stage->capacity_limits[list]) {
            error_set(error, MYR_ERROR_LIMIT, "a few pixels need more than %u %s", stage->capacity_limits[list],
                      list == LIST_FRAGMENTS ? "blended fragments" : "clusters; allow a larger error");
            return GEOMETRY_TOO_DENSE;
        }
        if (needed[list] > stage->capacities[list])
            verdict = GEOMETRY_REPEAT;
        // Growing before a list is full spares a moving camera the repeat.
        if (needed[list] > stage->capacities[list] / 4 * 3)
            stage->capacities[list] = (uint32_t)MIN(2 * needed[list], stage->capacity_limits[list]);
    }
    return verdict;
}

bool geometry_review(geometry *stage, gpu_commands *commands, geometry_verdict *verdict, myr_error *error)
{
    geometry_summary *summary = stage->summary->mapped;
    *verdict = grow_lists(stage, error);
    if (*verdict != GEOMETRY_COMPLETE)
        return true;
    stage->missing_pages = streamer_note(stage->stream, (page_report *)(summary + 1), summary->reported_pages);
    // Shadow maps come first in a frame, when the pages that the picture uses are not yet known and could be evicted.
    if (stage->interactive)
        return (stage->features & FEATURE_DEPTH_ONLY) || streamer_request(stage->stream, error);

    if (stage->missing_pages == 0)
        return true;

    bool fitted;
    if (!streamer_load_missing(stage->stream, commands, &fitted, error))
        return false;
    *verdict = fitted ? GEOMETRY_REPEAT : GEOMETRY_TOO_DENSE;
    if (!fitted) {
        streamer_economize(stage->stream);
        error_set(error, MYR_ERROR_MEMORY,
                  "a few pixels need more geometry than fits in %.1f MiB; allow more memory or a larger error",
                  (double)streamer_get_state(stage->stream).budget / (1 << 20));
    }
    return true;
}

uint64_t geometry_pool_appetite(const geometry *stage)
{
    return streamer_get_state(stage->stream).appetite;
}

uint32_t geometry_missing_pages(const geometry *stage)
{
    return stage->missing_pages;
}

void geometry_add_stats(const geometry *stage, myr_frame_stats *stats)
{
    geometry_summary *summary = stage->summary->mapped;
    streamer_state pool = streamer_get_state(stage->stream);
    stats->instances += summary->instances;
    stats->triangles += summary->triangles;
    stats->clusters += offered_in_all(stage, QUEUE_VISIBLE);
    stats->late_clusters += offered(stage, PHASE_LATE, QUEUE_VISIBLE);
    stats->hardware_triangles += stage->features & FEATURE_HARDWARE ? offered_in_all(stage, QUEUE_TRIANGLES) : 0;
    stats->missing_pages += stage->missing_pages;
    stats->pages = pool.pages;
    stats->resident_pages = pool.resident_pages;
    stats->geometry_memory = pool.bytes;
}
