// The placed meshes of a scene, kept in cells of near neighbours that are brought up to date lazily.
#pragma once

#include "scene/changes.h"
#include "scene/troupe.h"

// What the host keeps beside each slot.
typedef struct slot_extra {
    vec3 remainder; // what rounding took from the translation, so that the origin can move without loss
    uint32_t part;  // NO_INDEX in a free slot
} slot_extra;

// A lasting name for a placed mesh, whose slot changes with each sort. An instance is a chain of parts.
typedef struct part {
    uint32_t slot;
    uint32_t next; // in its instance, or among the free parts; NO_INDEX ends the chain
    uint32_t generation;
    uint32_t model_id; // set in the first part of an instance only
} part;

typedef struct cell_state {
    float sorted_girth; // its size after the last sort
    bool dirty, loose;
    scene_change restless[RESTLESS_KINDS]; // around its slots of each kind
} cell_state;

typedef struct instance_set {
    ARRAY(box) mesh_bounds; // by mesh_instance.mesh_index
    ARRAY(part) parts;
    uint32_t free_part;
    // These two have a whole number of cells, of which `used_slots` have been handed out.
    ARRAY(mesh_instance) slots;
    ARRAY(slot_extra) extras;
    ARRAY(instance_cell) cells;
    ARRAY(cell_state) states;
    ARRAY(uint64_t) cell_revisions;
    ARRAY(uint32_t) dirty_cells;
    size_t used_slots, live_count, loose_count, changes_since_sort;
    size_t drawn_slots;               // later ones were added since the last update, so no renderer has seen them
    uint64_t revision, cell_revision; // the second is the highest of `cell_revisions`
    uint64_t measured_revision;       // the `cell_revision` at the last instances_forget_past
    bool is_stirred;                  // something other than a cell has changed since the last update
    troupe cast;
    change_log changes;
    change_list pending; // since the last update
    size_t pending_notes;
    dvec3 origin;
    box bounds; // around the cells, in world coordinates
} instance_set;

// Past this many changes in one update, it is the cells that tell where they were.
enum { MAX_PENDING_NOTES = 512 };

#define EMPTY_INSTANCE_SET ((instance_set){.free_part = NO_INDEX, .revision = 1, .bounds = EMPTY_BOX})
#define FREE_SLOT ((mesh_instance){.mesh_index = NO_INDEX})

void instances_free(instance_set *set);

// Makes room, so that the next `count` calls of instances_append cannot fail.
bool instances_reserve(instance_set *set, size_t count, myr_error *error);

// Returns a new part, which draws nothing until it is placed.
uint32_t instances_append(instance_set *set, uint32_t next_part);
void instances_place(instance_set *set, uint32_t part_index, uint32_t mesh_index, const myr_transform *transform);
void instances_remove(instance_set *set, uint32_t part_index);

// Call before a part moves or changes its role, so that renderers can tell where it was. Failure changes nothing.
bool instances_remember(instance_set *set, uint32_t part_index, myr_error *error);

// Call before and after the pose of a part changes.
void instances_touch(instance_set *set, uint32_t part_index);

// Gives the part the role of a shared actor.
void instances_cast(instance_set *set, uint32_t part_index, uint32_t shared_actor);

// Gives the part a role of its own.
bool instances_set_role(instance_set *set, uint32_t part_index, actor role, myr_error *error);
void instances_set_opacity(instance_set *set, uint32_t part_index, double opacity);

// The revision that the next update will have, which this makes sure of.
uint64_t instances_stir(instance_set *set);

// Notes that all slots of this kind have changed.
void instances_stir_restless(instance_set *set, restlessness kind);

// Refits the cells that changed, and sorts again once enough changes have paid for it.
bool instances_update(instance_set *set, uint32_t threads, myr_error *error);

// The same, but every slot keeps its place.
bool instances_update_in_place(instance_set *set, uint32_t threads, myr_error *error);

// Follows an update. The bounds and the restless boxes no longer hold where things have been.
void instances_forget_past(instance_set *set);

// The exact box around the meshes' boxes, in world coordinates. Visits every slot.
box instances_measure(const instance_set *set);

// These two take the turn and scale of the rows or slot, and this translation.
myr_transform transform_from_rows(const vec4 rows[3], dvec3 translation);
myr_transform slot_transform(const instance_set *set, size_t slot, dvec3 translation);
actor slot_role(const instance_set *set, size_t slot);
// NULL if it has none.
const mesh_pose *slot_pose(const instance_set *set, size_t slot);
// Relative to the origin, and in any wind; empty for a slot that draws nothing.
box slot_bounds(const instance_set *set, size_t slot);
box box_in_world(const instance_set *set, box from_origin);
dvec3 slot_translation(const instance_set *set, size_t slot);
void slot_set_translation(instance_set *set, size_t slot, dvec3 translation);
// Sets the number of cells. New ones are empty, and need room reserved.
void instances_resize(instance_set *set, size_t cell_count);

// Regroups the slots into tight cells and picks the origin. The cells are left to be refitted.
bool instances_sort(instance_set *set, uint32_t threads, myr_error *error);
