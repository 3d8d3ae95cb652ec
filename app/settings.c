#include "settings.h"

#include <string.h>

const option load_options[] = {
    {"--threads", "N", "Threads for reading and building (default: every core)", parse_count,
     .offset = offsetof(myr_load_desc, threads), .min = 1, .max = 256},
    {"--no-cache", NULL, "Build in memory, and neither read nor write the cache", parse_switch,
     .offset = offsetof(myr_load_desc, no_cache)},
    {"--build-memory", "MIB", "Cap on memory for reading and building (default: 4096, at most half of the machine's)",
     parse_count, .offset = offsetof(myr_load_desc, build_memory_mib), .min = 1, .max = 1 << 24},
    {0},
};

const option device_options[] = {
    {"--device", "NAME|INDEX|cpu", "Default: the best GPU, else the CPU driver", parse_text,
     .offset = offsetof(device_settings, name)},
    {"--memory", "MIB", "GPU budget for streamed geometry", parse_count,
     .offset = offsetof(device_settings, memory_mib), .min = 1, .max = 1 << 20},
    {0},
};

void mention_cpu_driver(const myr_device *device, const char *name)
{
    if (device && !name && myr_device_get_info(device)->is_cpu)
        say("no usable GPU, so drawing on the CPU driver ('myriad devices' says why)");
}

myr_device *open_device(const device_settings *settings, myr_error *error)
{
    myr_device *device = myr_device_create(&(myr_device_desc){.name = settings->name}, error);
    mention_cpu_driver(device, settings->name);
    return device;
}

enum { BACKGROUND_SKY, BACKGROUND_TRANSPARENT };

static const char *background_name(uint32_t index)
{
    return (const char *[]){[BACKGROUND_SKY] = "sky", [BACKGROUND_TRANSPARENT] = "transparent", NULL}[index];
}

const char *tonemap_name(uint32_t index)
{
    return (const char *[]){[MYR_TONEMAP_NEUTRAL] = "neutral",
                            [MYR_TONEMAP_ACES] = "aces",
                            [MYR_TONEMAP_REINHARD] = "reinhard",
                            [MYR_TONEMAP_NONE] = "none",
                            NULL}[index];
}

#define PICTURE(field) .offset = offsetof(picture_settings, field)

const option display_options[] = {
    {"--size", "WxH", "Pixels (default 1920x1080)", parse_size, PICTURE(size), .min = 1, .max = MYR_MAX_IMAGE_SIDE},
    {"--tonemap", "NAME", "Display transform", parse_choice, PICTURE(tonemap), .choice = tonemap_name},
    {"--exposure", "EV", "Brightness in stops (default 0)", parse_number, PICTURE(exposure), .min = -40, .max = 40},
    {0},
};

const option picture_options[] = {
    {"--background", "NAME", "What is behind the scene", parse_choice, PICTURE(background), .choice = background_name},
    {"--lod-error", "PX", "Largest geometric error on screen (default 1); 0 draws the source triangles", parse_number,
     PICTURE(lod_error), .max = 10000},
    {"--show", "NAME", "What to draw", parse_choice, PICTURE(show), .choice = myr_view_name},
    {"--samples", "N", "Samples per pixel (default: to suit the device)", parse_count, PICTURE(samples), .min = 1,
     .max = MYR_MAX_SAMPLES},
    {"--no-occlusion", NULL, "Turn off occlusion culling", parse_switch, PICTURE(no_occlusion)},
    {0},
};

picture_settings default_picture_settings(void)
{
    myr_frame_desc frame = myr_frame_default_desc();
    return (picture_settings){.size = {frame.width, frame.height},
                              .tonemap = frame.tonemap,
                              .samples = frame.samples,
                              .exposure = frame.exposure,
                              .lod_error = frame.lod_error};
}

myr_frame_desc describe_frame(const picture_settings *settings)
{
    myr_frame_desc frame = myr_frame_default_desc();
    frame.width = settings->size[0];
    frame.height = settings->size[1];
    frame.transparent = settings->background == BACKGROUND_TRANSPARENT;
    frame.lod_error = (float)settings->lod_error;
    frame.show = myr_view_name(settings->show);
    frame.samples = settings->samples;
    frame.occlusion_culling = !settings->no_occlusion;
    return frame;
}

#define CAMERA(field) .offset = offsetof(camera_settings, field)

const option camera_options[] = {
    {"--eye", "X,Y,Z", "Where the camera is (default: the file's, else one that frames it)", parse_vector, CAMERA(eye)},
    {"--target", "X,Y,Z", "What it looks at", parse_vector, CAMERA(target)},
    {"--up", "X,Y,Z", "Which way is up (default 0,1,0)", parse_vector, CAMERA(up)},
    {"--fov", "DEG", "Vertical field of view", parse_number, CAMERA(fov), .min = 0.001, .max = 179},
    {"--turntable", "SECONDS", "Orbit the target once in this time", parse_number, CAMERA(turntable_seconds),
     .min = 0.001, .max = 86400},
    {0},
};

static bool same_point(const double a[3], const double b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

const char *camera_settings_fault(const camera_settings *settings)
{
    if (settings->eye.given && settings->target.given && same_point(settings->eye.xyz, settings->target.xyz))
        return "--eye and --target are the same point";
    return settings->up.given && same_point(settings->up.xyz, (double[3]){0}) ? "--up has no length" : NULL;
}

static void override_vector(double target[3], const optional_vector *vector)
{
    if (vector->given)
        memcpy(target, vector->xyz, sizeof vector->xyz);
}

myr_camera adjust_camera(const camera_settings *settings, myr_camera camera, const double centre[3], double seconds)
{
    if (settings->eye.given) { // a new camera, which owes nothing to the file's but its field of view
        camera = (myr_camera){.up = {0, 1, 0}, .fov = camera.fov > 0 ? camera.fov : MYR_DEFAULT_FOV};
        memcpy(camera.target, centre, sizeof camera.target);
    }
    override_vector(camera.eye, &settings->eye);
    override_vector(camera.target, &settings->target);
    override_vector(camera.up, &settings->up);
    if (settings->fov > 0) {
        camera.fov = settings->fov;
        camera.ortho_height = 0;
    }
    bool orbits = settings->turntable_seconds > 0;
    return orbits ? myr_camera_orbit(camera, 360 * seconds / settings->turntable_seconds) : camera;
}

myr_camera choose_camera(const camera_settings *settings, const myr_scene *scene, double aspect, double seconds)
{
    bool orbits = settings->turntable_seconds > 0;
    myr_camera camera = orbits ? myr_scene_turntable_camera(scene, aspect) : myr_scene_camera(scene, aspect, seconds);
    myr_info info = myr_scene_info(scene);
    double centre[3];
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = (info.bounds_min[axis] + info.bounds_max[axis]) / 2;
    return adjust_camera(settings, camera, centre, seconds);
}
