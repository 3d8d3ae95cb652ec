// A scene with its renderer, and measures of the pictures that it makes.
#pragma once

#include "import/model.h"
#include "myriad/render.h"
#include "scene/generate/noise.h"

typedef struct stage {
    myr_scene *scene;
    myr_renderer *renderer;
    // One sample, a transparent background and the normal view, unless the test changes them.
    myr_frame_desc frame;
    myr_image picture; // the last one drawn
} stage;

// `path` may be NULL for an empty scene, and `geometry_memory` 0 for the default.
stage stage_open(myr_device *device, const char *path, uint32_t width, uint32_t height, uint64_t geometry_memory);
// Another renderer of the same scene and frame. Close it first, with stage_close_renderer.
stage stage_share(myr_device *device, const stage *original, uint64_t geometry_memory);
void stage_close_renderer(stage *set);
void stage_close(stage *set);

// White, with the mesh's normals and colours.
myr_model stage_add_mesh(stage *set, const mesh *shape, bool double_sided);
// Takes the colour and finish from `surface`.
myr_model stage_add_surface(stage *set, const mesh *shape, myr_mesh_desc surface);
// Takes over the mesh.
myr_model stage_add_material(stage *set, mesh shape, material surface);
myr_instance stage_place(stage *set, myr_model placed, myr_transform transform);
void stage_look(stage *set, dvec3 eye, dvec3 target, double fov);
// Makes the picture linear radiance under light that is the same from all around.
void stage_furnace(stage *set, double radiance);
const myr_frame_stats *stage_draw(stage *set);

myr_transform moved_and_scaled(dvec3 position, double scale);

const uint8_t *pixel_at(const myr_image *picture, uint32_t x, uint32_t y);
double linear_at(const myr_image *picture, uint32_t x, uint32_t y, int channel);
size_t covered_pixels(const myr_image *picture);
// Pixels in which a channel differs by more than `tolerance`.
size_t differing_pixels(const myr_image *a, const myr_image *b, int tolerance);
