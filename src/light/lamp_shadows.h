// Lamps' shadow maps: drawn for the faces that light the picture, and kept while nothing that they see has changed.
#pragma once

#include "geometry/tiles.h"
#include "light/lamp_faces.h"
#include "light/lamp_pool.h"

// The first casters are the lamps of models, in their order, and the rest the scene's `caster_ids`.
enum { FIRST_OWN_CASTER = MYR_MAX_SHADOWED_MODEL_LAMPS, MAX_LAMP_CASTERS = FIRST_OWN_CASTER + MYR_MAX_SHADOWED_LAMPS };

// Zero is ready for use.
typedef struct lamp_shadows {
    gpu_buffer *records; // a lamp_shadow for each caster; NULL while there are none
    lamp_pool pool;
    struct lamp_caster *casters;
    uint32_t caster_end; // those from here on have never been used
    ARRAY(struct face_job) jobs;
    ARRAY(depth_view) views;
    uint64_t revision; // of the scene, up to which maps have been marked stale
    uint64_t frame_count;
} lamp_shadows;

bool lamp_shadows_update(lamp_shadows *shadows, frame_context *context, const drawable_scene *scene,
                         const myr_frame_desc *desc, myr_error *error);
void lamp_shadows_free(lamp_shadows *shadows, myr_device *device);
