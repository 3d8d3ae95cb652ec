// "particles".
#pragma once

#include "scene/file/scene_file.h"

extern const object_kind emitter_kind, burst_kind, attractor_kind, vortex_kind, collider_kind, life_world_kind;

// The first only checks an emitter. The second adds it, once the models are loaded.
entry_reader read_emitter, place_emitter;
