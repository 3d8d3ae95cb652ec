#include "scene/outline.h"

#include "pack/cut.h"

enum { MAX_SLOTS = 1024, MAX_PAGE_READS = 16 };

#define TOLERANCE 0.01 // the error of the level of detail that is measured, as a share of its mesh's diagonal

void outline_clear(outline *sides)
{
    for (int i = 0; i < OUTLINE_SIDES; i++)
        sides->reaches[i] = -INFINITY;
}

void outline_include(outline *sides, dvec3 point, double radius)
{
    for (int i = 0; i < OUTLINE_SIDES; i++) {
        double reach = dvec3_dot(dvec3_sub(point, sides->center), sides->directions[i]);
        sides->reaches[i] = fmax(sides->reaches[i], reach + radius * dvec3_length(sides->directions[i]));
    }
}

void outline_include_box(outline *sides, const myr_transform *transform, box bounds)
{
    for (int i = 0; i < 8; i++) {
        dvec3 corner = {(i & 1 ? bounds.max : bounds.min).x, (i & 2 ? bounds.max : bounds.min).y,
                        (i & 4 ? bounds.max : bounds.min).z};
        outline_include(sides, transform_point(transform, corner), 0);
    }
}

typedef struct survey {
    outline sides;
    const pack *source;
    myr_transform transform;
    double margin; // in the world's units
    bool has_margins;
    cut_walker walker;
} survey;

static bool include_cluster(void *context, const cluster *member, myr_error *error)
{
    (void)error;
    survey *walk = context;
    const vec3 *positions = cluster_positions(member);
    for (uint32_t i = 0; i < CLUSTER_VERTICES(member->counts); i++)
        outline_include(&walk->sides, transform_point(&walk->transform, dvec3_from(positions[i])), walk->margin);
    return true;
}

static void include_hull(survey *walk, uint32_t mesh_index)
{
    size_t count = walk->source->hull_count / walk->source->mesh_count;
    const float_box *first = walk->source->hull + mesh_index * count;
    for (const float_box *column = first; column < first + count; column++)
        outline_include_box(&walk->sides, &walk->transform, (box){dvec3_from(column->min), dvec3_from(column->max)});
}

// A skin lies within its joints' boxes, which fit it better than one box does.
static void include_pose(survey *walk, const troupe *cast, const mesh_pose *pose, uint32_t mesh_index)
{
    const animation *tables = &walk->source->motion;
    if (!(pose->kinds & FEATURE_SKINS) || pose->weight_count > 0) {
        outline_include_box(&walk->sides, &walk->transform, box_around(pose->center, pose->extent));
        return;
    }
    const deformation_box *held = tables->boxes + find_deformable(tables, mesh_index)->first_box;
    for (size_t i = 0; i < pose->joint_count; i++) {
        const vec4 *rows = cast->rows.items + pose->first_row + 3 * i;
        myr_transform joint = transform_from_rows(rows, (dvec3){rows[0].w, rows[1].w, rows[2].w});
        joint = transform_multiply(&walk->transform, &joint);
        if (held[i].extent.x >= 0)
            outline_include_box(&walk->sides, &joint, box_around(held[i].center, held[i].extent));
    }
}

static void include_slot(survey *walk, const myr_scene *scene, size_t slot)
{
    const instance_set *set = &scene->instances;
    const mesh_instance *placed = &set->slots.items[slot];
    size_t owner = 0;
    while (placed->mesh_index - scene->slots.items[owner].first_mesh >= scene->packs.items[owner]->mesh_count)
        owner++;
    walk->source = scene->packs.items[owner];
    walk->transform = slot_transform(set, slot, dvec3_add(set->origin, slot_translation(set, slot)));
    box bounds = set->mesh_bounds.items[placed->mesh_index];
    double tolerance = TOLERANCE * box_diagonal(bounds);
    walk->margin = walk->has_margins ? tolerance * placed->max_scale : 0;
    uint32_t mesh_index = placed->mesh_index - scene->slots.items[owner].first_mesh;
    myr_error ignored; // the renderer reports a damaged page
    const mesh_pose *pose = slot_pose(set, slot);
    if (pose && pose->kinds & FEATURES_FROM_TABLES)
        include_pose(walk, &set->cast, pose, mesh_index);
    else if (walk->source->hull_count >= walk->source->mesh_count && set->used_slots == walk->source->placement_count)
        include_hull(walk, mesh_index);
    else if (!walk_cut(&walk->walker, walk->source, mesh_index, tolerance, &ignored))
        outline_include_box(&walk->sides, &walk->transform, bounds);
}

static bool may_widen(const outline *sides, box bounds)
{
    outline wider = *sides;
    outline_include_box(&wider, &IDENTITY_TRANSFORM, bounds);
    for (int i = 0; i < OUTLINE_SIDES; i++)
        if (wider.reaches[i] > sides->reaches[i])
            return true;
    return false;
}

static void tighten(outline *sides, const myr_scene *scene, bool has_margins)
{
    const instance_set *set = &scene->instances;
    survey walk = {.sides = *sides, .has_margins = has_margins, .walker = {include_cluster, &walk, MAX_PAGE_READS}};
    // The outline of something that moves would shake the camera.
    if (set->used_slots > MAX_SLOTS || scene->is_posed)
        return;
    outline_clear(&walk.sides);
    for (size_t slot = 0; slot < set->used_slots; slot++)
        if (set->slots.items[slot].mesh_index != NO_INDEX &&
            (has_margins || may_widen(&walk.sides, box_in_world(set, slot_bounds(set, slot)))))
            include_slot(&walk, scene, slot);
    for (int i = 0; i < OUTLINE_SIDES; i++)
        if (isfinite(walk.sides.reaches[i]))
            sides->reaches[i] = fmin(sides->reaches[i], walk.sides.reaches[i]);
    cut_walker_free(&walk.walker);
}

void outline_tighten(outline *sides, const myr_scene *scene)
{
    tighten(sides, scene, true);
}

double outline_lowest(const myr_scene *scene, box bounds)
{
    // The scene's own box has no room for sway, and no margin around its motion.
    if (!scene->bounds_are_stale && !box_is_empty(scene->bounds))
        bounds.min.y = CLAMP(scene->bounds.min.y, bounds.min.y, bounds.max.y);
    outline sides = {bounds.min, .directions[0].y = -1};
    tighten(&sides, scene, false);
    double gap = -sides.reaches[0];
    // A smaller gap may be the coarse level's, and the box right.
    return bounds.min.y + (gap > TOLERANCE * box_diagonal(bounds) ? gap : 0);
}
