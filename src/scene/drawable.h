// What a renderer sees of a scene.
#pragma once

#include "myriad/animation.h"
#include "pack/pack.h"
#include "scene/changes.h"
#include "scene/decals.h"
#include "scene/effects.h"
#include "scene/lamps.h"
#include "scene/lights.h"
#include "scene/materials.h"
#include "scene/model_lamps.h"
#include "scene/model_slot.h"
#include "scene/particles.h"
#include "scene/probes.h"
#include "scene/sky.h"
#include "scene/troupe.h"

typedef struct drawable_scene {
    const myr_scene *source;   // for myr_scene_info, whose bounds are exact but may take a pass over all instances
    const pack *const *models; // by id - 1; that of a free slot is empty
    const model_slot *model_slots;
    uint32_t model_count;    // of slots, which never falls
    uint64_t asset_revision; // the highest revision of a model's slot or a texture's
    dvec3 origin;
    box bounds;                     // around everything, in world coordinates; may be loose after moves
    const mesh_instance *instances; // cell_count * CELL_INSTANCES slots
    const instance_cell *cells;
    uint32_t cell_count;
    // `revision` rises with every change, from 1. A copy made at revision r needs only the cells, with their slots,
    // whose revision is above r. `cell_count` may fall, and when `origin` changes so does every cell.
    const uint64_t *cell_revisions;
    uint64_t revision;         // also rises when the time, the wind or the viewer changes some instance's look
    uint64_t cell_revision;    // the highest of `cell_revisions`
    const change_log *changes; // for changes_since
    const troupe *cast;
    double seconds; // 0 until the time is set
    myr_wind_desc wind;
    dvec3 viewer;
    // Changes to these do not count in `revision`.
    const model_lamps *model_lamps;
    const scene_lights *lights;
    const scene_lamps *lamps;
    const scene_materials *materials;
    const scene_decals *decals;
    const scene_particles *particles;
    const scene_probes *probes;
    const scene_sky *sky;
    const scene_effects *effects;
} drawable_scene;

// The first slot that was filled or freed after that asset revision, or else the number of slots.
static inline uint32_t first_changed_model(const drawable_scene *scene, uint64_t revision)
{
    uint32_t index = revision == scene->asset_revision ? scene->model_count : 0;
    while (index < scene->model_count && scene->model_slots[index].revision <= revision)
        index++;
    return index;
}

// Sets the place from which fade distances are measured, in shadow maps too.
void scene_set_viewer(myr_scene *scene, dvec3 eye);

// Brings the cells up to date. Costs nothing when the scene is unchanged. Valid until the scene next changes.
bool scene_prepare(myr_scene *scene, drawable_scene *drawable, myr_error *error);
