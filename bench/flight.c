// A low flight over a landscape many times larger than the page pool, in interactive frames.
#include "bench.h"

#include "json_output.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAP_SECONDS = 10, MOST_FRAMES = 1 << 16, CHECKED_FRAMES = 200, TILE_SIZE = 2000, MOUNTAIN_HEIGHT = 200 };

typedef struct flight {
    int tiles, tile_triangles; // tiles along a side
    myr_frame_desc frame;
    myr_renderer_desc pool;
    myr_device *device;
    myr_scene *scene;
} flight;

static myr_scene *open_landscape(const bench_run *run, const flight *plan, myr_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bench-flight.json", run->picture_folder);
    json_t *land =
        json_pack("{ss si si si si s[ii]}", "generate", "terrain", "triangles", plan->tile_triangles, "size", TILE_SIZE,
                  "height", MOUNTAIN_HEIGHT, "wavelength", 600, "tiles", plan->tiles, plan->tiles);
    json_t *scene = json_pack("{si s{so} s[{ss}]}", "version", 1, "models", "land", land, "instances", "model", "land");
    return write_json(scene, path, error) ? myr_scene_open(path, &run->load, error) : NULL;
}

// One lap of a circle, just above the peaks. The lower half of the view always meets the ground.
static myr_frame_desc frame_at(const flight *plan, double laps)
{
    double middle = (plan->tiles - 1) * TILE_SIZE / 2.0, radius = 0.35 * plan->tiles * TILE_SIZE - 300;
    double angle = 2 * M_PI * laps, x = middle + radius * cos(angle), z = middle + radius * sin(angle);
    double height = 1.25 * MOUNTAIN_HEIGHT;
    myr_frame_desc frame = plan->frame;
    frame.camera = (myr_camera){
        .eye = {x, height, z}, .target = {x - sin(angle), height - 0.4, z + cos(angle)}, .up = {0, 1, 0}, .fov = 60};
    return frame;
}

typedef struct lap_figures {
    double wall[MOST_FRAMES], gpu[MOST_FRAMES], cpu[MOST_FRAMES], triangles[MOST_FRAMES], missing[MOST_FRAMES];
    size_t count;
} lap_figures;

// The camera keeps to the clock, as the loaders must. Frames follow without a pause, since an idle GPU slows down.
static bool fly_lap(const flight *plan, myr_renderer *renderer, lap_figures *lap, myr_error *error)
{
    for (double start = now_seconds(), now; lap->count < MOST_FRAMES && (now = now_seconds()) < start + LAP_SECONDS;) {
        myr_frame_desc frame = frame_at(plan, (now - start) / LAP_SECONDS);
        if (!myr_render(renderer, &frame, NULL, error))
            return false;
        const myr_frame_stats *stats = myr_renderer_stats(renderer);
        lap->wall[lap->count] = 1000 * (now_seconds() - now);
        lap->gpu[lap->count] = stats->gpu_milliseconds;
        lap->cpu[lap->count] = stats->cpu_milliseconds;
        lap->triangles[lap->count] = (double)stats->triangles;
        lap->missing[lap->count++] = stats->missing_pages;
    }
    return true;
}

static json_t *describe_lap(lap_figures *lap, const myr_frame_stats *last)
{
    size_t count = lap->count;
    return json_pack("{sI sf sf sf sf sf sf sI sI sI sI sI}", "frames", (json_int_t)count, "frame_ms",
                     percentile(lap->wall, count, 0.5), "frame_p99_ms", percentile(lap->wall, count, 0.99),
                     "frame_worst_ms", percentile(lap->wall, count, 1), "gpu_ms", percentile(lap->gpu, count, 0.5),
                     "gpu_p99_ms", percentile(lap->gpu, count, 0.99), "cpu_ms", percentile(lap->cpu, count, 0.5),
                     "triangles", (json_int_t)percentile(lap->triangles, count, 0.5), "missing_pages",
                     (json_int_t)percentile(lap->missing, count, 0.5), "resident_pages",
                     (json_int_t)last->resident_pages, "pages", (json_int_t)last->pages, "pool_mib",
                     (json_int_t)(last->geometry_memory >> 20));
}

static bool time_flight(bench_run *run, const flight *plan, json_t *figures, myr_error *error)
{
    lap_figures *lap = calloc(1, sizeof *lap);
    if (!lap)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    myr_renderer *renderer = myr_renderer_create(plan->device, plan->scene, &plan->pool, error);
    myr_frame_desc first = frame_at(plan, 0);
    first.interactive = false;
    myr_image picture = {0};
    bool ok = renderer && myr_render(renderer, &first, &picture, error) &&
              bench_save_picture(run, "flight", &picture, error) && fly_lap(plan, renderer, lap, error);
    if (ok)
        json_object_update_new(figures, describe_lap(lap, myr_renderer_stats(renderer)));
    myr_image_free(&picture);
    myr_renderer_destroy(renderer);
    free(lap);
    return ok;
}

// Flies again from an empty pool and in great leaps, which starves it of pages, and looks for background in the ground.
static bool count_holes(const flight *plan, json_t *figures, myr_error *error)
{
    myr_renderer *renderer = myr_renderer_create(plan->device, plan->scene, &plan->pool, error);
    bool ok = renderer != NULL;
    json_int_t holes = 0;
    for (int number = 0; number < CHECKED_FRAMES && ok; number++) {
        myr_frame_desc frame = frame_at(plan, (double)number / CHECKED_FRAMES);
        frame.transparent = true;
        myr_image picture;
        ok = myr_render(renderer, &frame, &picture, error);
        size_t pixels = (size_t)frame.width * frame.height;
        for (size_t i = pixels / 2; i < pixels && ok; i++)
            holes += picture.pixels[4 * i + 3] == 0;
        myr_image_free(&picture);
    }
    json_object_set_new(figures, "hole_pixels", json_integer(holes));
    myr_renderer_destroy(renderer);
    return ok;
}

bool bench_flight(bench_run *run, myr_error *error)
{
    flight plan = {10, 5000000, myr_frame_default_desc(), {512 << 20}, bench_device(run, error)};
    if (!plan.device)
        return false;
    if (!bench_is_full_size(run)) {
        plan = (flight){3, 500000, plan.frame, {16 << 20}, plan.device};
        plan.frame.width /= 4;
        plan.frame.height /= 4;
    }
    if (run->device_choice.memory_mib)
        plan.pool.geometry_memory = (uint64_t)run->device_choice.memory_mib << 20;
    plan.frame.interactive = true;
    double start = now_seconds();
    if (!(plan.scene = open_landscape(run, &plan, error)))
        return false;
    double open_seconds = now_seconds() - start;
    bool ok = true;
    for (int lit = 0; lit < 2 && ok; lit++) {
        plan.frame.show = lit ? "final" : "normal";
        json_t *figures = json_pack("{sI sf}", "scene_triangles", (json_int_t)myr_scene_info(plan.scene).triangles,
                                    "open_s", open_seconds);
        ok = time_flight(run, &plan, figures, error) && count_holes(&plan, figures, error);
        if (ok)
            bench_report(run, lit ? "in the studio, with shadows and occlusion" : "normals", json_incref(figures));
        json_decref(figures);
    }
    myr_scene_destroy(plan.scene);
    return ok;
}
