// What a renderer sees of a scene.
#pragma once

#include "pack/pack.h"
#include "scene/decals.h"
#include "scene/effects.h"
#include "scene/lamps.h"
#include "scene/layout.h"
#include "scene/lights.h"
#include "scene/materials.h"
#include "scene/probes.h"
#include "scene/sky.h"

typedef struct drawable_scene {
    const pack *const *models; // models are only ever added
    uint32_t model_count;
    dvec3 origin;
    box bounds;                     // around everything, in world coordinates; may be loose after moves
    const mesh_instance *instances; // cell_count * CELL_INSTANCES slots
    const instance_cell *cells;
    uint32_t cell_count;
    // `revision` rises with every change, from 1. A copy made at revision r needs only the cells, with their slots,
    // whose revision is above r. `cell_count` may fall, and when `origin` changes so does every cell.
    const uint64_t *cell_revisions;
    uint64_t revision;
    // Changes to these do not count in `revision`.
    const scene_lights *lights;
    const scene_lamps *lamps;
    const scene_materials *materials;
    const scene_decals *decals;
    const scene_probes *probes;
    const scene_sky *sky;
    const scene_effects *effects;
} drawable_scene;

// Brings the cells up to date. Costs nothing when the scene is unchanged. Valid until the scene next changes.
bool scene_prepare(myr_scene *scene, drawable_scene *drawable, myr_error *error);
