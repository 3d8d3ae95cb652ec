// Drawing a scene.
#pragma once

#include "myriad/device.h"
#include "myriad/effects.h"
#include "myriad/image.h"
#include "myriad/scene.h"

typedef struct myr_renderer myr_renderer;

typedef struct myr_renderer_desc {
    // Bytes of GPU memory for streamed geometry. 0 picks a share of the device's memory.
    uint64_t geometry_memory;
    myr_observer observer;
} myr_renderer_desc;

// `device` and `scene` must outlive the renderer, which follows changes to the scene. `desc` may be NULL.
MYR_API myr_renderer *myr_renderer_create(myr_device *device, myr_scene *scene, const myr_renderer_desc *desc,
                                          myr_error *error);
MYR_API void myr_renderer_destroy(myr_renderer *renderer);

typedef enum myr_tonemap { MYR_TONEMAP_NEUTRAL, MYR_TONEMAP_ACES, MYR_TONEMAP_REINHARD, MYR_TONEMAP_NONE } myr_tonemap;

// Which rasteriser draws a triangle. The picture is the same; the choice is for measurements.
typedef enum myr_raster { MYR_RASTER_AUTO, MYR_RASTER_HARDWARE } myr_raster;

// How much work goes into shadows, occlusion, clouds, fog and depth of field.
typedef enum myr_quality { MYR_QUALITY_HIGH, MYR_QUALITY_MEDIUM, MYR_QUALITY_LOW } myr_quality;

enum { MYR_MAX_IMAGE_SIDE = 16384, MYR_MAX_SAMPLES = 1024 };

typedef struct myr_frame_desc {
    uint32_t width, height;
    myr_camera camera;
    float lod_error;  // largest geometric error in pixels; 0 draws the source triangles
    uint32_t samples; // per pixel, for antialiasing; 0 picks a number to suit the device
    const char *show; // a name from myr_view_name
    bool transparent; // no background; alpha is coverage
    myr_tonemap tonemap;
    float exposure; // in stops
    // Draw with the detail that is in memory and ask for the rest, instead of waiting for it.
    bool interactive;
    bool occlusion_culling;
    myr_raster raster;
    bool time_passes; // fill myr_frame_stats.passes, which slows a frame slightly
    myr_quality quality;
    myr_effects_desc effects;
    // Antialiasing and noisy light accumulate over this frame and the last ones, at one sample each. It has no effect
    // if `samples` is above 1.
    bool temporal;
    bool cut;               // the frame owes nothing to those before it
    double elapsed_seconds; // since the last frame, for automatic exposure and focus; 0 adapts them at once
    // Temporal frames may be drawn smaller and scaled up.
    float resolution_scale;    // from 0.25 to 1, along each side; 0 is 1
    float target_milliseconds; // above 0, the scale falls as far as half of that to keep the GPU's time within this
} myr_frame_desc;

// 1920x1080, an error of 1 pixel, the final picture. The camera is left for the caller.
MYR_API myr_frame_desc myr_frame_default_desc(void);

// Sets the tone curve, exposure, quality and effects to those of the scene's file, if it has any. Its LUT and overlay
// live as long as the scene.
MYR_API void myr_scene_apply_effects(const myr_scene *scene, myr_frame_desc *frame);

// The names that `show` takes, from index 0; NULL past the last.
MYR_API const char *myr_view_name(uint32_t index);

// Draws a frame and waits for it. Release `image` with myr_image_free; NULL draws without reading the picture back.
MYR_API bool myr_render(myr_renderer *renderer, const myr_frame_desc *frame, myr_image *image, myr_error *error);

// Times are totals over the frame's samples. Counts are those of one sample.
typedef struct myr_frame_stats {
    double gpu_milliseconds;
    double geometry_milliseconds; // from the first cull to the finished visibility buffer
    double cpu_milliseconds;      // preparing and submitting, without waits
    uint32_t samples, tiles;
    uint32_t shadow_maps;                    // drawn; the rest were kept from earlier frames
    uint64_t instances, clusters, triangles; // drawn
    uint64_t late_clusters;                  // of `clusters`, those that the second occlusion pass found
    uint64_t hardware_triangles;             // of `triangles`, those sent to the hardware rasteriser
    uint32_t pages, resident_pages;
    uint32_t missing_pages;   // wanted but not yet in memory; 0 unless the frame was interactive
    uint64_t gpu_memory;      // bytes, all that the device holds
    uint64_t geometry_memory; // bytes of the page pool
    uint32_t pass_count;
    myr_pass_time passes[MYR_MAX_PASSES];
} myr_frame_stats;

// Figures of the last frame, valid until the next.
MYR_API const myr_frame_stats *myr_renderer_stats(const myr_renderer *renderer);
