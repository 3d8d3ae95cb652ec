// A cube of instances that fills the view of a moving camera, timed up to the finished visibility buffer.
#include "bench.h"

#include "json_output.h"

#include <math.h>

enum { TIMED_FRAMES = 120, SMALL_TIMED_FRAMES = 4 };

static const double degrees_per_frame = 0.25, spacing_in_sizes = 1.25;

typedef struct grid_spec {
    const char *variant, *picture, *model;
    int counts[3];
    int framed_count; // the side of the cube that the camera faces from outside; a larger grid has the same front
    uint32_t width, height;
    bool with_baselines, from_inside;
} grid_spec;

typedef struct grid_bench {
    bench_run *run;
    myr_scene *scene;
    myr_renderer *renderer;
    myr_frame_desc frame;
    int frame_count;
} grid_bench;

static bool fill_grid(myr_scene *scene, myr_model model, const int counts[3], double spacing, double front,
                      myr_error *error)
{
    const double up[3] = {0, 1, 0};
    for (int index = 0; index < counts[0] * counts[1] * counts[2]; index++) {
        int cell[3] = {index % counts[0], index / counts[0] % counts[1], index / counts[0] / counts[1]};
        double position[3];
        for (int axis = 0; axis < 2; axis++)
            position[axis] = (cell[axis] - (counts[axis] - 1) / 2.0) * spacing;
        position[2] = front - cell[2] * spacing;
        // Turned every way, so that they do not hide each other in neat rows.
        myr_transform transform = myr_transform_make(position, up, index * 137.5, 1);
        if (!myr_scene_add_instance(scene, model, &transform, error).id)
            return false;
    }
    return true;
}

static bool open_grid(grid_bench *bench, const char *path, const grid_spec *spec, myr_error *error)
{
    if (!(bench->scene = myr_scene_create(&bench->run->load, error)))
        return false;
    myr_model model = myr_scene_load_model(bench->scene, path, error);
    if (!model.id)
        return false;
    myr_info info = myr_model_info(bench->scene, model);
    double size = 0;
    for (int axis = 0; axis < 3; axis++)
        size = fmax(size, info.bounds_max[axis] - info.bounds_min[axis]);
    double middle_height = (info.bounds_min[1] + info.bounds_max[1]) / 2;
    double spacing = size * spacing_in_sizes, side = spacing * spec->framed_count;
    bench->frame.camera = (myr_camera){.eye = {0.3 * side, 0.2 * side, side}, .up = {0, 1, 0}, .fov = 45};
    if (spec->from_inside) // in the gap between two layers, which is where it can see farthest
        bench->frame.camera =
            (myr_camera){.eye = {0.1 * side, spec->counts[1] % 2 * spacing / 2 + middle_height, 0.3 * side},
                         .target = {0, -0.05 * side, 0},
                         .up = {0, 1, 0},
                         .fov = 45};
    return fill_grid(bench->scene, model, spec->counts, spacing, (side - spacing) / 2, error) &&
           (bench->renderer = myr_renderer_create(bench->run->device, bench->scene, NULL, error));
}

static const myr_frame_stats *draw(const grid_bench *bench, myr_frame_desc frame, int number, myr_error *error)
{
    frame.camera = myr_camera_orbit(frame.camera, number * degrees_per_frame);
    frame.samples = 1;
    frame.show = "normal"; // the lit picture would draw the scene again for its shadows
    return myr_render(bench->renderer, &frame, NULL, error) ? myr_renderer_stats(bench->renderer) : NULL;
}

// The first lap loads the pages and sizes the lists; the second is timed. Every frame has all the detail it asks for.
static bool time_variant(const grid_bench *bench, const char *variant, myr_frame_desc frame, myr_error *error)
{
    double geometry[TIMED_FRAMES], whole[TIMED_FRAMES], cpu[TIMED_FRAMES], clusters[TIMED_FRAMES],
        triangles[TIMED_FRAMES];
    const myr_frame_stats *stats = NULL;
    int count = bench->frame_count;
    for (int lap = 0; lap < 2; lap++)
        for (int number = -1; number < count; number++) {
            if (!(stats = draw(bench, frame, number, error)))
                return false;
            if (number < 0)
                continue;
            geometry[number] = stats->geometry_milliseconds;
            whole[number] = stats->gpu_milliseconds;
            cpu[number] = stats->cpu_milliseconds;
            clusters[number] = (double)stats->clusters;
            triangles[number] = (double)stats->triangles;
        }
    frame.time_passes = true;
    for (int number = count; number < count + 2; number++)
        if (!(stats = draw(bench, frame, number, error)))
            return false;
    myr_info info = myr_scene_info(bench->scene);
    bench_report(bench->run, variant,
                 json_pack("{sf sf sf sf sI sI sI sI sI sI so}", "geometry_ms", percentile(geometry, count, 0.5),
                           "geometry_worst_ms", percentile(geometry, count, 1), "shaded_ms",
                           percentile(whole, count, 0.5), "cpu_ms", percentile(cpu, count, 0.5), "clusters",
                           (json_int_t)percentile(clusters, count, 0.5), "triangles",
                           (json_int_t)percentile(triangles, count, 0.5), "scene_instances", (json_int_t)info.instances,
                           "scene_triangles", (json_int_t)info.instanced_triangles, "width", (json_int_t)frame.width,
                           "height", (json_int_t)frame.height, "one_frame", frame_stats_to_json(stats)));
    return true;
}

static bool time_baselines(const grid_bench *bench, myr_error *error)
{
    myr_frame_desc no_lod = bench->frame, no_occlusion = bench->frame, hardware = bench->frame;
    no_lod.lod_error = 0;
    no_occlusion.occlusion_culling = false;
    hardware.raster = MYR_RASTER_HARDWARE;
    return time_variant(bench, "no levels of detail", no_lod, error) &&
           time_variant(bench, "no occlusion culling", no_occlusion, error) &&
           time_variant(bench, "hardware rasteriser only", hardware, error);
}

static bool run_grid(bench_run *run, grid_spec spec, myr_error *error)
{
    char path[PATH_MAX];
    if (!bench_data_path(run, spec.model, path))
        return true;
    if (!bench_device(run, error))
        return false;
    int shrink = bench_is_full_size(run) ? 1 : 4;
    for (int axis = 0; axis < 3; axis++)
        spec.counts[axis] = (spec.counts[axis] + shrink - 1) / shrink;
    spec.framed_count = (spec.framed_count + shrink - 1) / shrink;
    grid_bench bench = {
        .run = run, .frame = myr_frame_default_desc(), .frame_count = shrink == 1 ? TIMED_FRAMES : SMALL_TIMED_FRAMES};
    bench.frame.width = spec.width / shrink;
    bench.frame.height = spec.height / shrink;
    myr_image picture = {0};
    bool ok = open_grid(&bench, path, &spec, error) && time_variant(&bench, spec.variant, bench.frame, error) &&
              myr_render(bench.renderer, &bench.frame, &picture, error) &&
              bench_save_picture(run, spec.picture, &picture, error) &&
              (!spec.with_baselines || time_baselines(&bench, error));
    myr_image_free(&picture);
    myr_renderer_destroy(bench.renderer);
    myr_scene_destroy(bench.scene);
    return ok;
}

bool bench_bunnies(bench_run *run, myr_error *error)
{
    return run_grid(run, (grid_spec){"Myriad", "bunnies", "scans/bunny/bunny.glb", {15, 15, 15}, 15, 2240, 1260, true},
                    error);
}

bool bench_dragons(bench_run *run, myr_error *error)
{
    const char *dragon = "scans/dragon/dragon.ply";
    const grid_spec specs[] = {
        {"from inside", "dragons-inside", dragon, {50, 52, 50}, 50, 2560, 1440, .from_inside = true},
        {"from inside, ten times as many",
         "dragons-inside-10",
         dragon,
         {108, 112, 108},
         50,
         2560,
         1440,
         .from_inside = true},
        {"from outside", "dragons-outside", dragon, {50, 52, 50}, 50, 2560, 1440},
        {"from outside, ten times as many", "dragons-outside-10", dragon, {108, 112, 108}, 50, 2560, 1440},
    };
    for (size_t i = 0; i < sizeof specs / sizeof specs[0]; i++)
        if (!run_grid(run, specs[i], error))
            return false;
    return true;
}
