// What the files that bake have in common.
#pragma once

#include "render/bake.h"
#include "render/bake_layout.h"

// Sums of revisions and hashes, which differ when what they stand for has changed.
typedef struct bake_stamps {
    uint64_t surfaces, lamps, distant;
} bake_stamps;

// A volume or a probe.
typedef struct bake_target {
    light_region source;
    region_layout layout;
    dvec3 origin;
    uint32_t index; // among the volumes or the probes that shaders see
    uint32_t resolution, surfel_count;
    gpu_buffer *surfels, *results;
    // Addresses in `results`.
    volume_arrays arrays;
    uint64_t records, rays;
    radiance_map map;
    bake_stamps stamps; // of what it was baked from; 0 for nothing
    bool has_lamps;
    bool is_exact;       // lit from scratch in one go, so that no earlier frame shows in it
    uint32_t unsettled;  // gradual jobs that its bounces still need
    vec3 sun_irradiance; // that its surfels have a share of
} bake_target;

typedef enum bake_stage {
    STAGE_SCOUT,
    STAGE_TRACE,
    STAGE_FEED,
    STAGE_LAMPS,
    STAGE_SUN,
    STAGE_GLOW,
    STAGE_SHARE,
    STAGE_GATHER,
    STAGE_COUNT
} bake_stage;

// Bringing one target up to date.
typedef struct bake_job {
    bake_target *target; // NULL if there is none under way
    bool traces, finds_lamps, finds_sun, gradual;
    bake_stage stage;
    uint32_t step;
    uint32_t pass, pass_count; // of the stages from STAGE_GLOW on
    uint32_t share_count;      // steps in a sweep over the surfels
    uint32_t caster_count;     // the lamps with shadows come first
} bake_job;

struct baker {
    ARRAY(bake_target) targets; // the volumes and then the probes, each from the largest
    uint32_t volume_count;
    uint64_t revision; // of the scene's regions, when the targets were made
    box bounds;        // of the scene then
    bake_job job;
    uint32_t next_target, resting_frames, easing_frames;
    bool has_warned;
    bool is_scripted, volumes_are_ahead; // the second, of the probes that they light
    bake_script script;
    uint64_t first_distant; // the stamp of the first light, in a sequence
    bake_values values;     // of the job
    ARRAY(bake_lamp) lamps;
    gpu_buffer *lamp_list, *depths, *glows[2], *cells;
    // Of the frame in progress.
    frame_context *context;
    const drawable_scene *scene;
    const lighting *lights;
    bool interactive;
};

// Sizes every target anew, and drops what was baked.
bool make_targets(baker *state, myr_error *error);
void free_targets(baker *state, myr_device *device);

// Fills in the volumes and the probes, as seen from a point.
void describe_targets(const baker *state, dvec3 eye, ambient_values *values);

// Adds a pass that sees `state->values`, after a barrier. It has an invocation for each item from `first` to `end`,
// unless it has groups of its own.
void add_bake_pass(baker *state, graph_pass pass, uint32_t first, uint32_t end);
// The same for one of the job's shares of so many items.
void add_shared_pass(baker *state, graph_pass pass, uint32_t share, uint32_t count);

// From the target to a little beyond the farthest surface.
double scene_reach(const baker *state);

// Draws the maps that open_to_maps reads, looking along a unit vector.
bool draw_bake_maps(baker *state, dvec3 forward, myr_error *error);
// Draws maps of one size, which lie one after another.
bool draw_bake_depths(baker *state, const depth_view *views, uint32_t count, myr_error *error);

myr_camera cube_camera(dvec3 eye, uint32_t face);

// Each stage has a number of steps for a job, which may be 0, and takes one.
typedef uint32_t step_counter(const baker *state);
typedef bool step_taker(baker *state, uint32_t step, myr_error *error);
step_counter count_scout_steps, count_trace_steps, count_lamp_steps;
step_taker take_scout_step, take_trace_step, take_lamp_step;

// Lists the lamps that may light the job's surfels.
bool gather_lamps(baker *state, myr_error *error);

// Takes a job with its target and its four flags set.
bool begin_job(baker *state, bake_job job, myr_error *error);
// Its passes may be left in the graph. The last step clears the job's target.
bool take_step(baker *state, myr_error *error);
double job_progress(const baker *state);

// Moves what frames see of some volumes towards their newest light, by a share up to 1. It follows some job's step.
void show_volumes(baker *state, uint32_t first, uint32_t count, float pace);
