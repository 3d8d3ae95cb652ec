// Whole frames with a moving camera: a landscape with every kind of light, and the showcase along its path.
#include "bench.h"

#include "json_output.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TIMED_FRAMES = 1200, SMALL_TIMED_FRAMES = 3, DECALS = 200, STAIN_SIDE = 256 };

typedef struct lap lap;

struct lap {
    bench_run *run;
    myr_scene *scene;
    myr_renderer *renderer;
    myr_frame_desc frame;
    bool (*advance)(lap *, double share, myr_error *); // sets the scene and the camera, for a share of the lap
};

static const myr_frame_stats *draw(lap *course, double share, myr_image *picture, myr_error *error)
{
    return course->advance(course, share, error) && myr_render(course->renderer, &course->frame, picture, error)
               ? myr_renderer_stats(course->renderer)
               : NULL;
}

// The first lap loads the pages, bakes and sizes the lists; the second is timed. Every frame has all its detail.
static bool time_lap(lap *course, const char *variant, myr_error *error)
{
    double gpu[TIMED_FRAMES], cpu[TIMED_FRAMES], wall[TIMED_FRAMES];
    int count = bench_is_full_size(course->run) ? TIMED_FRAMES : SMALL_TIMED_FRAMES;
    json_int_t created = 0;
    const myr_frame_stats *stats = NULL;
    for (int number = -count; number < count; number++) {
        int place = (number + count) % count;
        double start = now_seconds();
        if (!(stats = draw(course, (double)place / TIMED_FRAMES, NULL, error)))
            return false;
        wall[place] = 1000 * (now_seconds() - start);
        gpu[place] = stats->gpu_milliseconds;
        cpu[place] = stats->cpu_milliseconds;
        created += number > 0 ? stats->allocations + stats->pipelines : 0;
    }
    course->frame.time_passes = true;
    for (int number = count / 2; number < count / 2 + 3; number++)
        if (!(stats = draw(course, (double)number / TIMED_FRAMES, NULL, error)))
            return false;
    course->frame.time_passes = false;
    bench_report(course->run, variant,
                 json_pack("{sf sf sf sf sf sI sI sI sI so}", "gpu_ms", percentile(gpu, count, 0.5), "gpu_p99_ms",
                           percentile(gpu, count, 0.99), "cpu_ms", percentile(cpu, count, 0.5), "frame_ms",
                           percentile(wall, count, 0.5), "frame_p99_ms", percentile(wall, count, 0.99),
                           "allocations_and_pipelines", created, "scene_triangles",
                           (json_int_t)myr_scene_info(course->scene).instanced_triangles, "width",
                           (json_int_t)course->frame.width, "height", (json_int_t)course->frame.height, "one_frame",
                           frame_stats_to_json(stats)));
    return true;
}

// The last of a few frames, so that it has their history.
static bool save_picture(lap *course, myr_error *error)
{
    myr_image picture = {0};
    bool ok = true;
    for (int left = bench_is_full_size(course->run) ? 30 : 1; left > 0 && ok; left--)
        ok = draw(course, 0.5 - (double)left / TIMED_FRAMES, left == 1 ? &picture : NULL, error);
    ok = ok && bench_save_picture(course->run, course->run->name, &picture, error);
    myr_image_free(&picture);
    return ok;
}

static bool open_lap(lap *course, const char *path, myr_error *error)
{
    bench_run *run = course->run;
    if (!(course->scene = myr_scene_open(path, &run->load, error)))
        return false;
    course->frame = myr_frame_default_desc();
    myr_scene_apply_effects(course->scene, &course->frame);
    course->frame.temporal = true;
    course->frame.elapsed_seconds = 1.0 / 60;
    course->frame.width /= bench_is_full_size(run) ? 1 : 4;
    course->frame.height /= bench_is_full_size(run) ? 1 : 4;
    return (course->renderer = myr_renderer_create(run->device, course->scene, NULL, error)) != NULL;
}

static bool close_lap(lap *course, bool ok)
{
    myr_renderer_destroy(course->renderer);
    myr_scene_destroy(course->scene);
    return ok;
}

// The lamps stand on the ground in the middle of the land, which the camera circles.
static const char landscape[] =
    "{\"version\": 1, \"models\": {"
    "\"land\": {\"generate\": \"terrain\", \"triangles\": 2000000, \"size\": 1000, \"height\": 50, \"wavelength\": "
    "300},"
    "\"rock\": {\"generate\": \"rock\", \"triangles\": 80000},"
    "\"tree\": {\"generate\": \"tree\", \"triangles\": 40000},"
    "\"lantern\": {\"generate\": \"rock\", \"triangles\": 200},"
    "\"post\": {\"generate\": \"rock\", \"triangles\": 200, \"seed\": 1}},"
    "\"instances\": [{\"model\": \"land\"}], \"scatters\": ["
    "{\"model\": \"rock\", \"count\": 9000, \"on\": \"land\", \"scale\": [1, 6]},"
    "{\"model\": \"tree\", \"count\": 7500, \"on\": \"land\", \"scale\": [0.6, 1.2], \"patch_size\": 40},"
    "{\"model\": \"lantern\", \"count\": 1024, \"on\": \"land\", \"min\": [-200, -100, -200], \"max\": [200, 100, "
    "200]},"
    "{\"model\": \"post\", \"count\": 1024, \"on\": \"land\", \"min\": [-200, -100, -200], \"max\": [200, 100, 200]}],"
    "\"lamps\": ["
    "{\"model\": \"lantern\", \"position\": [0, 2, 0], \"color\": [1, 0.5, 0.15], \"intensity\": 30, \"range\": 12},"
    "{\"model\": \"post\", \"type\": \"spot\", \"position\": [0, 6, 0], \"color\": [0.3, 0.6, 1], \"intensity\": 150,"
    " \"range\": 15}],"
    "\"volumes\": [{}], \"probes\": [{\"min\": [-200, -20, -200], \"max\": [20, 140, 200]},"
    "{\"min\": [-20, -20, -200], \"max\": [200, 140, 200]}],"
    "\"environment\": {\"intensity\": 0.5}, \"sun\": {}}";

static bool add_stains(myr_scene *scene, myr_error *error)
{
    static const int side = STAIN_SIDE;
    uint8_t pixels[STAIN_SIDE * STAIN_SIDE][4];
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            double radius = hypot(x - side / 2.0, y - side / 2.0) / (side / 2.0);
            memcpy(pixels[y * side + x],
                   (uint8_t[]){200, (uint8_t)(120 + 100 * sin(20 * radius)), 60, radius < 1 ? 255 : 0}, 4);
        }
    myr_decal_desc decal = myr_decal_default_desc();
    decal.paint.color_texture = myr_scene_add_texture(scene, &(myr_image){STAIN_SIDE, STAIN_SIDE, pixels[0]}, error);
    bool ok = decal.paint.color_texture.id != 0;
    for (int i = 0; i < DECALS && ok; i++) {
        double radius = 200 * sqrt((i + 0.5) / DECALS), angle = 2.39996 * i;
        decal.transform =
            (myr_transform){{{10, 0, 0, radius * cos(angle)}, {0, 0, 80, 25}, {0, -10, 0, radius * sin(angle)}}};
        ok = myr_scene_add_decal(scene, &decal, error).id != 0;
    }
    return ok;
}

static bool circle(lap *course, double share, myr_error *error)
{
    (void)error;
    const myr_camera start = {.eye = {0, 70, 220}, .target = {0, 15, 0}, .up = {0, 1, 0}, .fov = 50};
    course->frame.camera = myr_camera_orbit(start, 240 * share);
    return true;
}

static bool circle_under_moving_sun(lap *course, double share, myr_error *error)
{
    myr_sun sun = myr_sun_default_desc();
    memcpy(sun.direction, (double[]){cos(2 * share), 0.5 + 0.2 * share, sin(2 * share)}, sizeof sun.direction);
    sun.intensity = 2;
    return circle(course, share, error) && myr_scene_set_sun(course->scene, &sun, error);
}

bool bench_frame(bench_run *run, myr_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bench-frame.json", run->picture_folder);
    lap course = {run, .advance = circle_under_moving_sun};
    if (!bench_device(run, error) || !myr_write_file(path, landscape, strlen(landscape), error) ||
        !open_lap(&course, path, error) || !add_stains(course.scene, error) ||
        !time_lap(&course, "moving sun", error) || !save_picture(&course, error))
        return close_lap(&course, false);
    course.advance = circle;
    return close_lap(&course, time_lap(&course, "standing sun", error));
}

static bool follow_path(lap *course, double share, myr_error *error)
{
    double seconds = share * myr_scene_duration(course->scene);
    course->frame.camera = myr_scene_camera(course->scene, (double)course->frame.width / course->frame.height, seconds);
    return myr_scene_set_time(course->scene, seconds, error);
}

bool bench_valley(bench_run *run, myr_error *error)
{
    lap course = {run, .advance = follow_path};
    if (!bench_device(run, error) || !open_lap(&course, run->scene_path, error) || !time_lap(&course, "1080p", error) ||
        !save_picture(&course, error))
        return close_lap(&course, false);
    course.frame.width *= 2;
    course.frame.height *= 2;
    return close_lap(&course, time_lap(&course, "4K", error));
}
