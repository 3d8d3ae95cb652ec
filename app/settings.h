// Groups of options that several commands share, and what they turn into.
#pragma once

#include "myriad/myriad.h"
#include "options.h"

// Over a myr_load_desc.
extern const option load_options[];

typedef struct device_settings {
    const char *name;
    uint32_t memory_mib;
} device_settings;

extern const option device_options[];

// Says so when no device was named and the CPU driver stands in.
void mention_cpu_driver(const myr_device *device, const char *name);
// Does that too.
myr_device *open_device(const device_settings *settings, myr_error *error);

typedef struct picture_settings {
    uint32_t size[2];
    uint32_t background, tonemap, show, samples;
    double exposure, lod_error;
    bool no_occlusion;
} picture_settings;

// Those that suit any picture, and those of scenes.
extern const option display_options[], picture_options[];

// NULL past the last.
const char *tonemap_name(uint32_t index);

picture_settings default_picture_settings(void);

// The camera, the tone curve and the exposure are left for the caller.
myr_frame_desc describe_frame(const picture_settings *settings);

// Zero is the default.
typedef struct camera_settings {
    optional_vector eye, target, up;
    double fov, turntable_seconds;
} camera_settings;

extern const option camera_options[];

// What is wrong with the settings, or NULL.
const char *camera_settings_fault(const camera_settings *settings);

// `camera` with what the settings override. A new eye looks at `centre`, unless it has a target.
myr_camera adjust_camera(const camera_settings *settings, myr_camera camera, const double centre[3], double seconds);

// The scene's camera at `seconds`, with what the settings override.
myr_camera choose_camera(const camera_settings *settings, const myr_scene *scene, double aspect, double seconds);
