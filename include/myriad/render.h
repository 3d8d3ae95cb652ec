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
    // If set, this camera picks the levels of detail and culls to its frustum, so that `camera` can look at what it
    // keeps. There is then no occlusion culling.
    const myr_camera *culling_camera;
} myr_frame_desc;

// 1920x1080, an error of 1 pixel, the final picture. The camera is left for the caller.
MYR_API myr_frame_desc myr_frame_default_desc(void);

// Sets the tone curve, exposure, quality and effects to those of the scene's file, if it has any. Its LUT and overlay
// live as long as the scene.
MYR_API void myr_scene_apply_effects(const myr_scene *scene, myr_frame_desc *frame);

// The default frame at this size, with the scene's own effects and its camera at the start.
MYR_API myr_frame_desc myr_scene_frame(const myr_scene *scene, uint32_t width, uint32_t height);

// The names that `show` takes, from index 0; NULL past the last.
MYR_API const char *myr_view_name(uint32_t index);

// Draws a frame and waits for it. Release `image` with myr_image_free; NULL draws without reading the picture back.
MYR_API bool myr_render(myr_renderer *renderer, const myr_frame_desc *frame, myr_image *image, myr_error *error);

typedef struct myr_pick {
    bool hit;
    double position[3];
} myr_pick;

// Finds the surface at (x, y), in pixels from the frame's top left corner, or else the nearest within three pixels. It
// leaves the last frame's statistics and temporal history as they are.
MYR_API bool myr_renderer_pick(myr_renderer *renderer, const myr_frame_desc *frame, double x, double y, myr_pick *pick,
                               myr_error *error);

// Memory that takes a frame's picture while the next frame is drawn. With several, drawing, reading back and encoding
// all overlap, and no pixel is copied by the host.
typedef struct myr_readback myr_readback;

typedef enum myr_pixel_format {
    MYR_PIXELS_SRGB, // as in myr_image
    // Four half floats: linear radiance times the exposure, and alpha, by which it is already multiplied.
    MYR_PIXELS_LINEAR,
} myr_pixel_format;

// It has room for a picture of this size, which may be 0 by 0, and grows for a larger one.
MYR_API myr_readback *myr_readback_create(myr_device *device, myr_pixel_format format, uint32_t width, uint32_t height,
                                          myr_error *error);
MYR_API void myr_readback_destroy(myr_readback *readback);

// As myr_render, but returns while the picture is still on its way to `readback`.
MYR_API bool myr_render_into(myr_renderer *renderer, const myr_frame_desc *frame, myr_readback *readback,
                             myr_error *error);

// These two wait for the picture, and may be called on one thread while another draws with the device.

// Rows from the top, valid until the readback is next drawn into.
MYR_API const void *myr_readback_pixels(myr_readback *readback, myr_error *error);
// Writes sRGB pixels as myr_image_write does, and linear ones as OpenEXR, on `threads`; 0 uses every core.
MYR_API bool myr_readback_write(myr_readback *readback, const char *path, uint32_t threads, myr_error *error);

// A film, whose frame N is the same on one device, byte for byte, whichever frames were drawn before it or by other
// processes. To that end a frame is reached through some of those before it, which are drawn unseen. A rising run of
// frames does that only at its start, and least if that is a multiple of MYR_SEQUENCE_BLOCK.
typedef struct myr_sequence myr_sequence;

enum { MYR_SEQUENCE_BLOCK = 16 };

typedef struct myr_sequence_desc {
    // Its camera, `interactive`, `cut`, `elapsed_seconds` and `target_milliseconds` are ignored. What it points to must
    // outlive the sequence.
    myr_frame_desc frame;
    double fps; // frame N shows the time N / fps
    // Puts the scene as it is at a time, and gives the camera. It is called for any times in any order, and what it
    // does must depend on the time alone. It must not add or remove anything, or change emitters. NULL calls
    // myr_scene_set_time and myr_scene_camera.
    bool (*pose)(void *user, double seconds, myr_camera *camera, myr_error *error);
    void *user;
} myr_sequence_desc;

// `renderer` must outlive the sequence, and nothing but `pose` may change the scene meanwhile. If the renderer is put
// to another use in between, the next frame loads the scene onto the device again.
MYR_API myr_sequence *myr_sequence_create(myr_renderer *renderer, const myr_sequence_desc *desc, myr_error *error);
MYR_API void myr_sequence_destroy(myr_sequence *sequence);

// As myr_render_into. The scene is left at the frame's time.
MYR_API bool myr_sequence_render(myr_sequence *sequence, uint32_t number, myr_readback *readback, myr_error *error);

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
    uint32_t allocations, pipelines;    // created on the device during the frame; 0 in a steady one
    uint32_t drawn_width, drawn_height; // before it was scaled up
    uint32_t temporal_frames;           // in its history, with this one;      0 if it was not temporal
    double exposure;                    // stops, with the automatic part
    double focus_distance;              // 0 with no depth of field
    double particle_milliseconds;       // stepping and drawing them
} myr_frame_stats;

// Figures of the last frame, valid until the next.
MYR_API const myr_frame_stats *myr_renderer_stats(const myr_renderer *renderer);

enum { MYR_MAX_TARGETS = 192, MYR_USE_READ = 1, MYR_USE_WRITE = 2 };

// The buffers of one name. Names live as long as the program.
typedef struct myr_frame_target {
    const char *name;
    uint64_t bytes;    // of the largest
    bool is_transient; // it shares its memory with others, and does not outlast the frame
} myr_frame_target;

// The passes of one name.
typedef struct myr_frame_pass {
    const char *name, *stage;
    double milliseconds;
    uint32_t runs;
    uint64_t bytes;                // of the targets that it uses
    uint8_t uses[MYR_MAX_TARGETS]; // 0, MYR_USE_READ, or MYR_USE_WRITE, which may also read
} myr_frame_pass;

// The frame graph, with passes in the order in which they run.
typedef struct myr_frame_anatomy {
    uint32_t pass_count, target_count;
    myr_frame_pass passes[MYR_MAX_PASSES];
    myr_frame_target targets[MYR_MAX_TARGETS];
    uint64_t transient_bytes, unshared_bytes; // what transient targets hold, and would if none shared memory
} myr_frame_anatomy;

// Of the last frame, valid until the next. It is empty unless that frame had `time_passes`.
MYR_API const myr_frame_anatomy *myr_renderer_anatomy(const myr_renderer *renderer);
