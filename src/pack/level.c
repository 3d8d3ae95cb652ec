#include "pack/level.h"

#include "base/jobs.h"
#include "pack/cells.h"
#include "pack/codec.h"
#include "pack/grouping.h"
#include "pack/spatial.h"

enum { ROOT_TRIANGLES = 20 };

typedef struct group_result {
    built_group group; // has no code if the group would not simplify
    cluster_list simplified;
} group_result;

typedef struct level_work {
    hierarchy *owner;
    uint32_t *starts;
    group_result *results;
    uint32_t count;
} level_work;

void group_list_free(group_list *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].code);
    free(groups->items);
    *groups = (group_list){0};
}

// Holds the members' spheres and what they were simplified to, which may have grown.
static vec4 group_sphere(build_cluster *const *members, uint32_t count, const cluster_list *simplified)
{
    vec4 spheres[GROUP_CLUSTERS];
    for (uint32_t i = 0; i < count; i++)
        spheres[i] = members[i]->lod_sphere;
    vec4 sphere = enclose_spheres(spheres, count);
    float squared = 0;
    for (size_t i = 0; i < simplified->count; i++)
        for (uint32_t v = 0; v < simplified->items[i]->vertex_count; v++) {
            vec3 offset = vec3_sub(simplified->items[i]->vertices[v].position, sphere_center(sphere));
            squared = MAX(squared, vec3_dot(offset, offset));
        }
    sphere.w = MAX(sphere.w, sqrtf(squared) * 1.0001F);
    return sphere;
}

static bool finish_group(const hierarchy *owner, build_cluster *const *members, uint32_t count, float lod_error,
                         group_result *result, myr_error *error)
{
    built_group *group = &result->group;
    *group = (built_group){.leaf = {.lod_sphere = group_sphere(members, count, &result->simplified),
                                    .lod_error = lod_error,
                                    .count = count},
                           .mesh = owner->mesh,
                           .level = owner->level};
    ARRAY(uint8_t) code = {0};
    group_borders borders;
    borders.count = 0;
    box around = EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        const build_cluster *member = members[i];
        uint8_t encoded[MAX_CLUSTER_CODE];
        size_t size = cluster_encode(member, owner->grid, &borders, encoded);
        if (!ARRAY_APPEND(code, encoded, size, error))
            return false;
        group->code = code.items;
        group->code_size = (uint32_t)code.count;
        group->sources[i] = member->source;
        // A point that is there twice decodes to two vertices.
        uint32_t vertices = owner->grid->kind == MESH_POINTS ? member->triangle_count : member->vertex_count;
        group->decoded_size += (uint32_t)sizeof(cluster) +
                               4 * cluster_data_words(member->triangle_count, vertices, owner->grid->attributes);
        float_box own = EMPTY_FLOAT_BOX;
        for (uint32_t v = 0; v < member->vertex_count; v++)
            own = float_box_include(own, member->vertices[v].position);
        around = box_union(around, grown_box(own, member->point_radius));
    }
    box_to_floats(around, &group->leaf.center, &group->leaf.extent);
    return true;
}

// Appends no clusters if the members will not simplify.
static bool simplify_members(const hierarchy *owner, build_cluster *const *members, uint32_t count, uint32_t worker,
                             cluster_list *made, float *lod_error, myr_error *error)
{
    if (owner->grid->kind != MESH_TRIANGLES)
        return cells_merge(members, count, owner->grid, made, lod_error, error);
    simplifier **tool = &owner->simplifiers[worker];
    if (!*tool && !(*tool = simplifier_create(error)))
        return false;
    const patch *simplified = simplify_clusters(*tool, members, count, owner->grid, lod_error);
    return !simplified || patch_split(simplified, made, error);
}

static bool simplify_group(void *context, size_t index, uint32_t worker, myr_error *error)
{
    const level_work *level = context;
    const hierarchy *owner = level->owner;
    build_cluster **members = owner->clusters.items + level->starts[index];
    uint32_t count = level->starts[index + 1] - level->starts[index];
    group_result *result = &level->results[index];
    float lod_error;
    if (!simplify_members(owner, members, count, worker, &result->simplified, &lod_error, error))
        return false;
    if (result->simplified.count == 0)
        return true;
    if (!finish_group(owner, members, count, lod_error, result, error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        free(members[i]);
        members[i] = NULL;
    }
    return true;
}

static bool make_roots(const level_work *level, myr_error *error)
{
    cluster_list *clusters = &level->owner->clusters;
    for (uint32_t g = 0; g < level->count; g++)
        if (!finish_group(level->owner, clusters->items + level->starts[g], level->starts[g + 1] - level->starts[g],
                          ROOT_ERROR, &level->results[g], error))
            return false;
    cluster_list_free(clusters);
    return true;
}

// Moves the new groups and clusters to the hierarchy. Clusters that did not simplify stay, to meet other neighbours.
static bool collect_results(const level_work *level, myr_error *error)
{
    hierarchy *owner = level->owner;
    size_t kept = 0;
    for (size_t c = 0; c < owner->clusters.count; c++)
        if (owner->clusters.items[c])
            owner->clusters.items[kept++] = owner->clusters.items[c];
    owner->clusters.count = kept;
    for (uint32_t g = 0; g < level->count; g++) {
        group_result *result = &level->results[g];
        if (!result->group.code)
            continue;
        if (!ARRAY_RESERVE(owner->clusters, owner->clusters.count + result->simplified.count, error) ||
            !ARRAY_PUSH(*owner->groups, result->group, error))
            return false;
        for (size_t c = 0; c < result->simplified.count; c++) {
            build_cluster *made = result->simplified.items[c];
            made->lod_sphere = result->group.leaf.lod_sphere;
            made->lod_error = result->group.leaf.lod_error;
            made->source = owner->first_group + (uint32_t)owner->groups->count - 1;
            made->level = owner->level + 1;
            owner->clusters.items[owner->clusters.count++] = made;
        }
        result->group.code = NULL;
        result->simplified.count = 0;
    }
    return true;
}

static bool build_level(level_work *level, bool whole, myr_error *error)
{
    hierarchy *owner = level->owner;
    uint64_t triangles = 0;
    for (size_t c = 0; c < owner->clusters.count; c++)
        triangles += owner->clusters.items[c]->triangle_count;
    bool last = whole && (triangles <= ROOT_TRIANGLES || owner->level == MAX_LEVELS - 1);
    if (!last && !parallel_for(owner->threads, level->count, simplify_group, level, error))
        return false;
    bool stalled = true;
    for (uint32_t g = 0; g < level->count; g++)
        stalled &= !level->results[g].group.code;
    return (!whole || !stalled || make_roots(level, error)) && collect_results(level, error);
}

bool hierarchy_advance(hierarchy *work, bool whole, myr_error *error)
{
    level_work level = {.owner = work};
    bool done = ALLOCATE(level.starts, work->clusters.count + 1, error) &&
                (work->grid->kind == MESH_TRIANGLES
                     ? group_clusters(&work->clusters, work->level, work->threads, level.starts, &level.count, error)
                     : cells_group(&work->clusters, level.starts, &level.count, error)) &&
                ALLOCATE(level.results, level.count, error) && build_level(&level, whole, error);
    for (uint32_t g = 0; level.results && g < level.count; g++) {
        free(level.results[g].group.code);
        cluster_list_free(&level.results[g].simplified);
    }
    free(level.results);
    free(level.starts);
    work->level++;
    return done;
}
