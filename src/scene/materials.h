// Textures and changes to materials, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"
#include "import/material.h"
#include "myriad/material.h"

typedef struct scene_texture {
    myr_image image;
    char *path; // NULL unless it came from a file
    uint32_t generation;
    uint32_t next_free; // an id, or 0
    uint64_t revision;  // the scene's asset revision when a texture was last removed from this slot
} scene_texture;

typedef struct material_edit {
    myr_material_desc desc;
    uint64_t revision;
} material_edit;

// Each array has an item for each of the model's materials, or is NULL.
typedef struct model_materials {
    uint32_t count;
    material_edit **edits;
    uint32_t *shown; // the material that the chosen variant draws in its place
    uint64_t revision, variant_revision;
} model_materials;

// Zero is none.
typedef struct scene_materials {
    ARRAY(scene_texture) textures; // a free slot has no pixels
    uint32_t free_texture;
    ARRAY(model_materials) models; // up to the last that was changed
    uint64_t revision;
} scene_materials;

void scene_materials_free(scene_materials *materials);
void scene_materials_remove_model(scene_materials *materials, myr_model handle);

// What the clusters that name a material are drawn with.
typedef struct drawn_material {
    material surface; // its images mean nothing
    myr_texture textures[TEXTURE_SLOT_COUNT];
    const myr_material_desc *edited; // NULL if it is the pack's own
    bool has_packed_cutout;          // its colour texture and its alpha test are still the pack's
} drawn_material;

struct pack;

void scene_drawn_material(const scene_materials *materials, const struct pack *source, myr_model handle, uint32_t index,
                          drawn_material *drawn);

// The revision at which that last changed, or 0.
uint64_t scene_material_revision(const scene_materials *materials, myr_model handle, uint32_t index);

// Zero passes. `what` names the field in an error.
bool check_texture(const myr_scene *scene, myr_texture texture, const char *what, myr_error *error);
bool check_paint(const myr_scene *scene, const myr_paint *paint, myr_error *error);

// As myr_scene_load_texture, but a path that was loaded before gives the same texture.
myr_texture scene_shared_texture(myr_scene *scene, const char *path, myr_error *error);

static inline bool has_mask_area(const myr_material_desc *desc)
{
    return desc->mask_area[0] != 0 || desc->mask_area[1] != 0 || desc->mask_area[2] != 0 || desc->mask_area[3] != 0;
}

#define SMALLEST_SIZE 1e-9 // of a pattern or a decal
#define WHITE_PAINT ((myr_paint){.color = {1, 1, 1}, .roughness = 1, .normal_scale = 1})
