// The fields of the public descriptions, against which both the API and the scene file are checked.
#pragma once

#include "scene/fields.h"

// Each is of the struct with its name, such as myr_lamp_desc.
extern const field lamp_fields[], occlusion_fields[], sky_fields[], fog_fields[], wind_fields[], sway_fields[];
extern const field material_fields[], texture_map_fields[], layer_fields[], decal_fields[];
extern const field emitter_fields[], burst_fields[], attractor_fields[], vortex_fields[], collider_fields[];

// Only the numbers of myr_effects_desc.
extern const field effect_numbers[];

// Of an array with a pointer for each myr_texture_use, in that order.
extern const field texture_use_fields[];

// One of the lists in myr_emitter_desc: of structs, or if it has no table of a curve's keys.
typedef struct emitter_list {
    const char *name;
    size_t count_offset, items_offset, item_size;
    const field *table;
    const void *defaults;
    double least_value;
} emitter_list;

// They end with one that has no name.
extern const emitter_list emitter_lists[];

field curve_key_field(const emitter_list *list);
