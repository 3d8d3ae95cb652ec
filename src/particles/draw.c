#include "particles/draw.h"

#include "compute/dispatch.h"
#include "compute/tile_bins.h"
#include "shaders.h"

enum { FIRST_SPARE_SPRITES = 4096, FIRST_PAIRS = 1 << 16, MOST_PAIRS = 1 << 27, SAMPLES_KEEPING_TILES = 120 };
enum { FEW_SPRITES = 256, FEW_CPU_SPRITES = 16 };
enum { SEGMENT_BYTES = sizeof(vec4) * TILE_BIN_SIDE * TILE_BIN_SIDE };

void particles_free(particle_state *state, myr_device *device)
{
    emitters_free(&state->emitters, device);
    gpu_buffer *buffers[] = {state->sprites,     state->report,     state->fine_plane,
                             state->carry_plane, state->kept_layer, state->last_light};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_destroy(device, buffers[i]);
    gpu_canvas_destroy(device, state->canvas);
    *state = (particle_state){0};
}

static bool hold_last_light(particle_state *state, frame_context *context, const myr_frame_desc *desc, myr_error *error)
{
    uint64_t size = desc->temporal ? sizeof(uint32_t) * desc->width * desc->height : 0;
    if (size == 0 || (state->last_light && state->last_light->size >= size))
        return true;
    if (!gpu_buffer_reserve(context->device, &state->last_light, size, GPU_MEMORY_DEVICE, "the last sprites", error))
        return false;
    gpu_fill(context->commands, state->last_light, 0, state->last_light->size, 0);
    return true;
}

bool particles_update(particle_state *state, const lighting *lights, const sky_state *sky, frame_context *context,
                      const drawable_scene *scene, const myr_frame_desc *desc, myr_error *error)
{
    if (scene->particles->emitters.count == 0) {
        particles_free(state, context->device);
        return true;
    }
    state->spare_sprites = MAX(state->spare_sprites, FIRST_SPARE_SPRITES);
    state->pair_capacity = MAX(state->pair_capacity, FIRST_PAIRS);
    particle_setting setting = {(sky->features & (SKY_ATMOSPHERE | SKY_FOG)) != 0, lights->lamps.count};
    return gpu_buffer_reserve(context->device, &state->report, TOTAL_WORDS * sizeof(uint32_t), GPU_MEMORY_HOST,
                              "counts of sprites", error) &&
           hold_last_light(state, context, desc, error) &&
           emitters_update(&state->emitters, context, scene, desc, setting, error);
}

// One sample's passes.
typedef struct drawing {
    particle_state *state;
    const lighting *lights;
    const sky_state *sky;
    screen *on;
    uint32_t features; // of all emitters
    uint32_t layer;    // LAYER_
    graph_resource fine_plane, carry_plane, totals, boxes, keys, starts, segments;
} drawing;

#define FOR_EMITTERS(run, state)                                                                                       \
    for (running_emitter *run = (state)->emitters.running.items; /* NOLINT(*-macro-parentheses) */                     \
         (run) < (state)->emitters.running.items + (state)->emitters.running.count; (run)++)

static graph_resource declare_plane(const drawing *work, const char *name, gpu_buffer **plane, uint64_t pixel_bytes,
                                    myr_error *error)
{
    tile area = work->on->request->area;
    uint64_t size = 4 * pixel_bytes * DIVIDE_UP(area.width, 2) * DIVIDE_UP(area.height, 2);
    bool is_empty = work->state->planes_are_empty && *plane && (*plane)->size >= size;
    if (!gpu_buffer_reserve(work->on->context->device, plane, size, GPU_MEMORY_DEVICE, name, error))
        return 0;
    graph_resource whole = import_whole(work->on->frame, name, *plane);
    if (!is_empty)
        graph_add(work->on->frame, &(graph_pass){"clear particle light", GRAPH_CLEAR, {WRITES(whole)}});
    return whole;
}

static bool declare_planes(drawing *work, myr_error *error)
{
    particle_state *state = work->state;
    work->fine_plane = declare_plane(work, "particle light", &state->fine_plane, sizeof(uint64_t), error);
    work->carry_plane = declare_plane(work, "carries of particle light", &state->carry_plane, sizeof(vec4), error);
    work->layer |= LAYER_HAS_PLANES;
    state->has_planes = true;
    state->planes_are_empty = false;
    return work->fine_plane && work->carry_plane;
}

static uint64_t most_list_items(const myr_device *device)
{
    return MIN(gpu_get_traits(device)->max_bound_bytes / sizeof(uvec2), MOST_PAIRS);
}

// So many cost less to test against every tile than to bin.
static uint32_t few_sprites(const myr_device *device)
{
    return gpu_get_traits(device)->is_cpu ? FEW_CPU_SPRITES : FEW_SPRITES;
}

static bool declare_targets(drawing *work, myr_error *error)
{
    particle_state *state = work->state;
    screen *on = work->on;
    uint64_t room = state->spare_sprites;
    bool splats = false;
    state->sorted_count = 0;
    FOR_EMITTERS(run, state)
    {
        work->features |= run->features;
        if (run->pass.count == 0 || run->uses_hardware)
            continue;
        state->sorted_count += run->features & PARTICLES_SORTED ? run->pass.count : 0;
        room += run->features & PARTICLES_SORTED ? run->pass.capacity : 0;
        splats |= !(run->features & PARTICLES_SORTED);
    }
    room = MIN(room, MAX(gpu_get_traits(on->context->device)->max_bound_bytes / sizeof(uvec2), state->sorted_count));
    bool is_ordered = state->sorted_count > 0, has_tiles = is_ordered || (splats && state->samples_with_tiles > 0);
    bool is_binned = is_ordered || state->samples_with_bins > 0 || on->show == SHOW_PARTICLE_TILES;
    work->layer |= (has_tiles && is_binned ? LAYER_HAS_BINS : 0) | (is_ordered ? LAYER_IS_ORDERED : 0);
    if (has_tiles && !gpu_buffer_reserve(on->context->device, &state->sprites, room * SPRITE_BYTES, GPU_MEMORY_DEVICE,
                                         "sprites", error))
        return false;
    state->limits.sprites = has_tiles ? state->sprites->address : 0;
    state->limits.sprite_capacity = !has_tiles ? 0 : is_binned ? (uint32_t)room : few_sprites(on->context->device);
    state->limits.pair_capacity = is_binned ? state->pair_capacity : UINT32_MAX;

    const uint32_t totals[TOTAL_WORDS] = {[TOTAL_ITEMS] = state->sorted_count};
    work->totals = graph_buffer(on->frame, "counts of sprites", sizeof totals);
    graph_add(on->frame,
              &(graph_pass){"clear particle light", GRAPH_STORE, {WRITES(work->totals)}, PARAMETERS(totals)});
    if (has_tiles)
        work->boxes = graph_buffer(on->frame, "boxes of sprites", room * sizeof(uvec2));
    if (is_ordered)
        work->keys = graph_buffer(on->frame, "depths of sprites", room * sizeof(uvec2));
    return !splats || declare_planes(work, error);
}

// A buffer that the frame does without is never touched, but something must be bound.
static graph_use use_of(const drawing *work, graph_resource resource, graph_access access)
{
    return resource ? (graph_use){resource, access} : (graph_use)READS(work->on->distances);
}

static void declare_emitter(const drawing *work, running_emitter *run, uint32_t first_sprite)
{
    const screen *on = work->on;
    run->pass.work |= PARTICLES_DRAW;
    run->pass.sprites = work->state->limits.sprites;
    run->pass.sprite_capacity = work->state->limits.sprite_capacity;
    run->pass.first_sprite = first_sprite;
    run->pass.has_keys = work->keys != 0;
    graph_pass pass = emitter_pass(run, on->context, run->pass.work);
    const graph_use uses[] = {SCREEN_USES(on),
                              pass.uses[EMITTER_BINDING],
                              READS(on->distances),
                              READS(on->lights),
                              READS(on->lights),
                              use_of(work, run->features & PARTICLES_SORTED ? 0 : work->fine_plane, GRAPH_WRITE),
                              use_of(work, run->features & PARTICLES_SORTED ? 0 : work->carry_plane, GRAPH_WRITE),
                              WRITES(work->totals),
                              use_of(work, work->boxes, GRAPH_WRITE),
                              use_of(work, work->keys, GRAPH_WRITE)};
    memcpy(pass.uses, uses, sizeof uses);
    if (run->features & (PARTICLES_LIT | PARTICLES_FOGGED))
        pass = with_sky(work->sky, pass);
    if (run->features & PARTICLES_LIT)
        pass = with_lights(work->lights, on, pass);
    graph_add(on->frame, &pass);
    run->pass.work = 0;
}

static void declare_tiles(drawing *work)
{
    const screen *on = work->on;
    const layer_parameters *limits = &work->state->limits;
    bool is_binned = work->layer & LAYER_HAS_BINS;
    const tile_binning job = {work->totals,
                              work->boxes,
                              work->keys,
                              limits->sprite_capacity,
                              limits->pair_capacity,
                              limits->columns,
                              limits->tile_count / limits->columns};
    tile_bins bins = is_binned ? bin_into_tiles(on->frame, &job) : (tile_bins){work->totals, work->boxes};
    uint32_t segments = limits->tile_count + (is_binned ? DIVIDE_UP(limits->pair_capacity, SEGMENT_PAIRS) : 0);
    work->starts = bins.starts;
    if (work->keys)
        work->segments = graph_buffer(on->frame, "light of tiles", (uint64_t)segments * SEGMENT_BYTES);
    graph_add(
        on->frame,
        &(graph_pass){"draw sprite tiles",
                      .uses = {SCREEN_USES(on), READS(bins.starts), READS(on->distances), READS(bins.pairs),
                               READS(work->boxes), use_of(work, work->fine_plane, GRAPH_WRITE),
                               use_of(work, work->carry_plane, GRAPH_WRITE), use_of(work, work->segments, GRAPH_WRITE)},
                      PARAMETERS(*limits),
                      .kernel = {&shader_particle_tiles_comp,
                                 NULL,
                                 {work->features & SPRITE_FEATURES, work->keys != 0, is_binned}},
                      .textures = geometry_store(on->context->geometry)->textures, GROUPS_FOR(segments, 1)});
}

static void declare_sprites(drawing *work)
{
    particle_state *state = work->state;
    uint32_t first_sprite = 0;
    FOR_EMITTERS(run, state)
    {
        if (run->pass.count > 0 && !run->uses_hardware)
            declare_emitter(work, run, first_sprite);
        first_sprite += run->features & PARTICLES_SORTED ? run->pass.count : 0;
    }
    if (work->boxes)
        declare_tiles(work);
}

static void declare_layer(const drawing *work, graph_resource layer)
{
    screen *on = work->on;
    bool is_shown = on->show == SHOW_PARTICLES || on->show == SHOW_PARTICLE_TILES;
    graph_pass pass = {"particle layer",
                       .uses = {SCREEN_USES(on), use_of(work, work->starts, GRAPH_READ), READS(on->distances),
                                READS(on->lights), READS(on->lights), use_of(work, work->fine_plane, GRAPH_WRITE),
                                use_of(work, work->carry_plane, GRAPH_WRITE), use_of(work, work->segments, GRAPH_READ),
                                WRITES(on->radiance),
                                use_of(work, layer, work->layer & LAYER_IS_RECALLED ? GRAPH_READ : GRAPH_WRITE),
                                use_of(work, work->totals, GRAPH_READ)},
                       PARAMETERS(work->state->limits),
                       .kernel = {&shader_particle_layer_comp, NULL, {work->layer, is_shown ? on->show : SHOW_FINAL}},
                       .textures = geometry_store(on->context->geometry)->textures,
                       SCREEN_GROUPS(on, 0)};
    pass.uses[1].access = work->totals ? GRAPH_WRITE : GRAPH_READ; // it may spoil the sample
    pass = with_sky(work->sky, pass);
    if (!(work->features & SPRITES_IN_AIR))
        pass.kernel.constants[SKY_CONSTANT] = 0;
    graph_add(on->frame, &pass);
}

// The method that the others are measured against. Its picture takes the place of a kept layer.
static bool declare_quads(const drawing *work, running_emitter *run, myr_error *error)
{
    const screen *on = work->on;
    tile area = on->request->area;
    if (!gpu_canvas_reserve(on->context->device, &work->state->canvas, area.width, area.height, error))
        return false;
    const uint32_t arguments[] = {6 * run->pass.count, 1, 0, 0};
    graph_resource indirect = graph_buffer(on->frame, "quads", sizeof arguments);
    graph_resource light = screen_buffer(on, "light of quads", 0, sizeof(uvec2));
    graph_add(on->frame, &(graph_pass){"draw particles", GRAPH_STORE, {WRITES(indirect)}, PARAMETERS(arguments)});
    graph_pass pass = emitter_pass(run, on->context, PARTICLES_DRAW);
    const graph_use uses[] = {SCREEN_USES(on), pass.uses[EMITTER_BINDING], READS(on->distances)};
    memcpy(pass.uses, uses, sizeof uses);
    pass.uses[GPU_CANVAS_BINDING] = (graph_use)WRITES(light);
    pass.kernel = (gpu_kernel){&shader_particle_quad_vert, &shader_particle_quad_frag, {pass.kernel.constants[0]}};
    pass.canvas = work->state->canvas;
    pass.indirect = indirect;
    pass.width = area.width;
    pass.height = area.height;
    graph_add(on->frame, &pass);
    declare_layer(&(drawing){work->state, work->lights, work->sky, work->on, .layer = LAYER_IS_RECALLED}, light);
    return true;
}

static layer_parameters describe_tile(const particle_state *state, const view_request *request)
{
    tile area = request->area, kept = request->kept;
    uint32_t columns = DIVIDE_UP(area.width, TILE_BIN_SIDE);
    return (layer_parameters){.report = state->report->address,
                              .last_light = state->last_light ? state->last_light->address : 0,
                              .columns = columns,
                              .tile_count = columns * DIVIDE_UP(area.height, TILE_BIN_SIDE),
                              .kept_first = {kept.left - area.left, kept.top - area.top},
                              .kept_size = {kept.width, kept.height}};
}

bool declare_particles(particle_state *state, const lighting *lights, const sky_state *sky, screen *on,
                       myr_error *error)
{
    const view_request *request = on->request;
    if (!state->report && (on->show == SHOW_PARTICLES || on->show == SHOW_PARTICLE_TILES))
        on->radiance = 0;
    if (!state->report) // there are no emitters
        return true;
    memset(state->report->mapped, 0, state->report->size);
    state->has_planes = false;
    state->is_drawn = on->radiance != 0;
    if (!state->is_drawn)
        return true;
    drawing work = {state, lights, sky, on};
    graph_resource layer = 0;
    on->frame->stage = PARTICLE_STAGE;
    state->limits = describe_tile(state, request);
    // Sprites filter themselves, so samples differ only in what surfaces hide of them.
    if (request->sample_count > 1 && on->scene->cell_count == 0 && on->show != SHOW_PARTICLE_TILES) {
        uint64_t size = tile_pixels(request->area) * sizeof(uvec2);
        if (!gpu_buffer_reserve(on->context->device, &state->kept_layer, size, GPU_MEMORY_DEVICE, "sprites", error))
            return false;
        layer = graph_import(on->frame, "layer of sprites", state->kept_layer, size);
        work.layer = request->sample_index > 0 ? LAYER_IS_RECALLED : LAYER_IS_KEPT;
    } else if (on->desc->temporal) {
        layer = on->unrest = screen_buffer(on, "unrest", 0, sizeof(float));
        work.layer = LAYER_IS_TRACKED;
    }
    if (work.layer != LAYER_IS_RECALLED) {
        if (!declare_targets(&work, error))
            return false;
        declare_sprites(&work);
    }
    if (work.layer)
        declare_layer(&work, layer);
    FOR_EMITTERS(run, state)
    {
        if (run->uses_hardware && !declare_quads(&work, run, error))
            return false;
    }
    return true;
}

// Growing before a list is full spares a moving picture the repeat.
static uint32_t grown(uint32_t capacity, uint64_t needed, uint64_t most)
{
    return needed > capacity / 8ULL * 7 ? (uint32_t)MIN(needed + needed / 2, most) : capacity;
}

static geometry_verdict review_lists(particle_state *state, const myr_device *device, myr_error *error)
{
    const uint32_t *totals = state->report ? state->report->mapped : NULL;
    state->samples_with_tiles -= state->samples_with_tiles > 0;
    state->samples_with_bins -= state->samples_with_bins > 0;
    if (!totals || totals[TOTAL_ITEMS] == 0)
        return GEOMETRY_COMPLETE;
    uint64_t pairs = (uint64_t)totals[TOTAL_PAIRS + 1] << 32 | totals[TOTAL_PAIRS], most = most_list_items(device);
    // The segments' light must fit in a bound buffer too.
    uint64_t segments = gpu_get_traits(device)->max_bound_bytes / SEGMENT_BYTES;
    uint64_t most_pairs = MIN(most, (segments - MIN(segments, state->limits.tile_count)) * SEGMENT_PAIRS);
    if (pairs > most_pairs || totals[TOTAL_ITEMS] > MAX(most, state->sorted_count)) {
        error_set(error, MYR_ERROR_LIMIT, "a few pixels lie under more than %llu large or sorted sprites",
                  (unsigned long long)most_pairs);
        return GEOMETRY_TOO_DENSE;
    }
    state->samples_with_tiles = SAMPLES_KEEPING_TILES;
    if (totals[TOTAL_ITEMS] > few_sprites(device) / 4 * 3)
        state->samples_with_bins = SAMPLES_KEEPING_TILES;
    state->spare_sprites = grown(state->spare_sprites, totals[TOTAL_ITEMS] - state->sorted_count, most);
    state->pair_capacity = grown(state->pair_capacity, pairs, MAX(most_pairs, state->pair_capacity));
    if (totals[TOTAL_ITEMS] <= state->limits.sprite_capacity && pairs <= state->limits.pair_capacity)
        return GEOMETRY_COMPLETE;
    return GEOMETRY_REPEAT;
}

geometry_verdict particles_review(particle_state *state, const myr_device *device, myr_error *error)
{
    geometry_verdict verdict = review_lists(state, device, error);
    state->emitters.has_unfinished_steps &= !state->is_drawn;
    state->planes_are_empty |= state->has_planes && verdict == GEOMETRY_COMPLETE;
    return verdict;
}
