#include "pack/validate.h"

static bool within(uint32_t first, uint32_t count, uint32_t total)
{
    return (uint64_t)first + count <= total;
}

static bool pages_are_sound(const pack *source, const hidden_tables *hidden)
{
    uint64_t parents = 0;
    for (uint32_t p = 0; p < source->page_count; p++) {
        const pack_page *page = &source->pages[p];
        const page_code *code = &hidden->codes[p];
        parents += page->parent_count;
        if (page->size == 0 || page->size > PAGE_BYTES || page->size % 16 != 0 ||
            code->cluster_count > page->size / sizeof(cluster) ||
            !within(code->first_cluster, code->cluster_count, hidden->cluster_count) ||
            !within(page->first_parent, page->parent_count, hidden->parent_count) || parents > hidden->parent_count)
            return false;
        for (uint32_t i = 0; i < page->parent_count; i++)
            if (source->page_parents[page->first_parent + i] >= p)
                return false;
    }
    return source->root_page_count <= source->page_count;
}

static bool is_size(vec3 size)
{
    return vec3_is_finite(size) && size.x >= 0 && size.y >= 0 && size.z >= 0;
}

static bool box_is_sound(vec3 center, vec3 extent)
{
    return vec3_is_finite(center) && is_size(extent);
}

static bool node_is_sound(const pack *source, const hidden_tables *hidden, const hierarchy_node *node)
{
    vec4 sphere = node->lod_sphere;
    if (!box_is_sound(node->center, node->extent) ||
        !box_is_sound((vec3){sphere.x, sphere.y, sphere.z}, (vec3){sphere.w, node->lod_error, 0}) ||
        node->lod_error > ROOT_ERROR || node->count == 0)
        return false;
    return node->page == NO_INDEX || (node->page < source->page_count && node->count <= GROUP_MAX_CLUSTERS &&
                                      within(node->first, node->count, hidden->codes[node->page].cluster_count) &&
                                      (node->lod_error < ROOT_ERROR || node->page < source->root_page_count));
}

// Siblings must start at `*next`, where those visited before them end, so no node is reached twice.
static bool siblings_are_sound(const pack *source, const hidden_tables *hidden, uint32_t first, uint32_t count,
                               uint32_t depth_left, uint32_t *next)
{
    if (depth_left == 0 || first != *next || count > NODE_MAX_CHILDREN || !within(first, count, source->node_count))
        return false;
    *next += count;
    for (const hierarchy_node *node = source->nodes + first; node < source->nodes + first + count; node++)
        if (!node_is_sound(source, hidden, node) ||
            (node->page == NO_INDEX &&
             !siblings_are_sound(source, hidden, node->first, node->count, depth_left - 1, next)))
            return false;
    return true;
}

static bool trees_are_sound(const pack *source, const hidden_tables *hidden)
{
    uint32_t next = 0;
    for (const pack_mesh *tree = source->meshes; tree < source->meshes + source->mesh_count; tree++) {
        if (tree->depth > HIERARCHY_MAX_DEPTH || !box_is_sound(tree->center, tree->extent) ||
            tree->first_node > source->node_count)
            return false;
        if (tree->node_count > 0 &&
            !siblings_are_sound(source, hidden, tree->first_node, tree->node_count, tree->depth, &next))
            return false;
    }
    return next == source->node_count;
}

static bool materials_are_sound(const pack *source)
{
    for (uint32_t m = 0; m < source->material_count; m++)
        for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
            const texture_slot *texture = &source->materials[m].textures[slot];
            if ((texture->image_index != NO_INDEX && texture->image_index >= source->image_count) ||
                texture->sampler_index >= SAMPLER_COUNT || texture->uv_set >= UV_SET_COUNT)
                return false;
        }
    return true;
}

static bool bounds_are_sound(const pack *source)
{
    for (uint32_t i = 0; i < source->hull_count; i++)
        if (!is_size(vec3_sub(source->hull[i].max, source->hull[i].min)))
            return false;
    return dvec3_is_finite(source->bounds.min) && dvec3_is_finite(source->bounds.max) && !box_is_empty(source->bounds);
}

static bool placements_are_sound(const pack *source)
{
    for (uint32_t i = 0; i < source->placement_count; i++)
        if (source->placements[i].mesh >= source->mesh_count ||
            source->placements[i].attachment > source->motion.attachment_count ||
            !transform_is_finite(&source->placements[i].transform))
            return false;
    return source->placement_count > 0;
}

static bool cameras_are_sound(const pack *source)
{
    for (uint32_t i = 0; i < source->camera_count; i++) {
        const myr_camera *camera = &source->cameras[i];
        if (!dvec3_is_finite(dvec3_load(camera->eye)) || !dvec3_is_finite(dvec3_load(camera->target)) ||
            !dvec3_is_finite(dvec3_load(camera->up)) ||
            !dvec3_is_finite((dvec3){camera->fov, camera->ortho_height, camera->near}))
            return false;
    }
    return true;
}

static bool swaps_are_sound(const pack *source)
{
    for (uint32_t i = 0; i < source->swap_count; i++) {
        material_swap swap = source->swaps[i];
        if (swap.variant >= source->variant_count || MAX(swap.from, swap.to) >= source->material_count)
            return false;
    }
    return true;
}

static bool lamps_are_sound(const pack *source)
{
    for (uint32_t i = 0; i < source->lamp_count; i++) {
        const model_lamp *lamp = &source->lamps[i];
        if (lamp->shape >= LAMP_SHAPE_COUNT || (lamp->node != NO_INDEX && lamp->node >= source->motion.node_count) ||
            !transform_is_finite(&lamp->transform) || !transform_is_finite(&lamp->held) || !is_size(lamp->color) ||
            !is_size((vec3){lamp->intensity, lamp->range, lamp->inner_angle}) ||
            !(lamp->inner_angle <= lamp->outer_angle && lamp->outer_angle <= (float)M_PI_2))
            return false;
    }
    return true;
}

static bool motion_is_sound(const pack *source)
{
    const animation *motion = &source->motion;
    if (!animation_is_sound(motion))
        return false;
    for (uint32_t i = 0; i < motion->deformer_count; i++) {
        const deformer *placed = &motion->deformers[i];
        if (placed->placement >= source->placement_count ||
            !deformer_fits(motion, placed, find_deformable(motion, source->placements[placed->placement].mesh)))
            return false;
    }
    return motion->deformable_count == 0 ||
           motion->deformables[motion->deformable_count - 1].mesh_index < source->mesh_count;
}

const char *pack_find_fault(const pack *source, const hidden_tables *hidden)
{
    if (!pages_are_sound(source, hidden))
        return "a page's record is out of range";
    if (!trees_are_sound(source, hidden))
        return "a mesh's tree is malformed";
    if (!materials_are_sound(source))
        return "a material's texture is out of range";
    if (!placements_are_sound(source))
        return "a placement is out of range";
    if (!bounds_are_sound(source))
        return "its bounds are malformed";
    if (!swaps_are_sound(source))
        return "a variant is out of range";
    if (!lamps_are_sound(source))
        return "a lamp is out of range";
    if (!motion_is_sound(source))
        return "its animation is malformed";
    return cameras_are_sound(source) ? NULL : "a camera is not finite";
}
