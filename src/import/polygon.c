// Ear clipping (Meisters, "Polygons have ears", 1975). Cutting an ear changes only its neighbours, so only they are
// tried again, and a tree of boxes over runs of the outline finds the vertices that might lie inside one.
#include "import/polygon.h"

enum { LEAF_NODES = 8, MAX_POLYGON_VERTICES = 1 << 20 };

// Steps through the tree, before a polygon counts as too tangled.
enum { STEPS_PER_VERTEX = 4000, MAX_STEPS = 1 << 27 };

typedef struct clipper {
    polygon *shape;
    polygon_node *nodes;
    size_t count, leaf_count;
    int64_t steps_left;
    const polygon_node *a, *b, *c; // the ear being tried
    polygon_box ear_box;
} clipper;

// Positive if the point is to the left of the line from `a` to `b`.
static inline double side(const polygon_node *a, const polygon_node *b, double x, double y)
{
    return (b->x - a->x) * (y - a->y) - (b->y - a->y) * (x - a->x);
}

static double bend(const polygon_node *nodes, uint32_t index)
{
    const polygon_node *next = &nodes[nodes[index].next];
    return side(&nodes[nodes[index].previous], &nodes[index], next->x, next->y);
}

// Drops the axis that the polygon faces most, so that the outline runs anticlockwise. True if it is convex.
static bool flatten(polygon *target, const vec3 *positions)
{
    const uint32_t *vertices = target->vertices.items;
    uint32_t count = (uint32_t)target->vertices.count;
    dvec3 first = dvec3_from(positions[vertices[0]]), normal = {0}, from = {0};
    for (uint32_t i = 1; i < count; i++) {
        dvec3 to = dvec3_sub(dvec3_from(positions[vertices[i]]), first);
        normal = dvec3_add(normal, dvec3_cross(from, to));
        from = to;
    }
    double facing[3], point[3];
    dvec3_store(facing, normal);
    int axis = fabs(facing[1]) > fabs(facing[0]);
    axis = fabs(facing[2]) > fabs(facing[axis]) ? 2 : axis;
    int across = (axis + (facing[axis] < 0 ? 2 : 1)) % 3, up = 3 - axis - across;
    for (uint32_t i = 0; i < count; i++) {
        dvec3_store(point, dvec3_from(positions[vertices[i]]));
        target->nodes.items[i] =
            (polygon_node){point[across], point[up], i ? i - 1 : count - 1, i + 1 < count ? i + 1 : 0, i, false};
    }
    bool convex = true;
    for (uint32_t i = 0; i < count; i++) {
        target->nodes.items[i].blocks = bend(target->nodes.items, i) <= 0;
        convex &= !target->nodes.items[i].blocks;
    }
    return convex;
}

static polygon_box join_boxes(polygon_box a, polygon_box b)
{
    return (polygon_box){MIN(a.min_x, b.min_x), MIN(a.min_y, b.min_y), MAX(a.max_x, b.max_x), MAX(a.max_y, b.max_y)};
}

static polygon_box box_of(const polygon_node *node)
{
    return (polygon_box){node->x, node->y, node->x, node->y};
}

static void bound_leaf(const clipper *work, size_t leaf)
{
    polygon_box bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = leaf * LEAF_NODES; i < MIN((leaf + 1) * LEAF_NODES, work->count); i++)
        if (work->nodes[i].blocks)
            bounds = join_boxes(bounds, box_of(&work->nodes[i]));
    work->shape->boxes.items[work->leaf_count + leaf] = bounds;
}

static void bound_branch(const clipper *work, size_t branch)
{
    polygon_box *boxes = work->shape->boxes.items;
    boxes[branch] = join_boxes(boxes[2 * branch], boxes[2 * branch + 1]);
}

static void set_blocks(const clipper *work, uint32_t index, bool blocks)
{
    if (work->nodes[index].blocks == blocks)
        return;
    work->nodes[index].blocks = blocks;
    bound_leaf(work, index / LEAF_NODES);
    for (size_t branch = (work->leaf_count + index / LEAF_NODES) / 2; branch > 0; branch /= 2)
        bound_branch(work, branch);
}

static bool is_right_of(const polygon_box *bounds, const polygon_node *a, const polygon_node *b)
{
    return side(a, b, b->y > a->y ? bounds->min_x : bounds->max_x, b->x > a->x ? bounds->max_y : bounds->min_y) < 0;
}

static bool misses_ear(const clipper *work, const polygon_box *bounds)
{
    return bounds->min_x > work->ear_box.max_x || bounds->max_x < work->ear_box.min_x ||
           bounds->min_y > work->ear_box.max_y || bounds->max_y < work->ear_box.min_y ||
           is_right_of(bounds, work->c, work->a) || is_right_of(bounds, work->a, work->b) ||
           is_right_of(bounds, work->b, work->c);
}

static bool coincide(const polygon_node *a, const polygon_node *b)
{
    return a->x == b->x && a->y == b->y;
}

static bool is_blocked(clipper *work, size_t branch)
{
    work->steps_left--;
    if (misses_ear(work, &work->shape->boxes.items[branch]))
        return false;
    if (branch < work->leaf_count)
        return is_blocked(work, 2 * branch) || is_blocked(work, 2 * branch + 1);
    size_t first = (branch - work->leaf_count) * LEAF_NODES;
    for (size_t i = first; i < MIN(first + LEAF_NODES, work->count); i++) {
        const polygon_node *node = &work->nodes[i];
        polygon_box point = box_of(node);
        if (node->blocks && !misses_ear(work, &point) && !coincide(node, work->a) && !coincide(node, work->b) &&
            !coincide(node, work->c))
            return true;
    }
    return false;
}

static bool is_ear(clipper *work, uint32_t index)
{
    const polygon_node *b = work->b = &work->nodes[index];
    const polygon_node *a = work->a = &work->nodes[b->previous], *c = work->c = &work->nodes[b->next];
    double turn = bend(work->nodes, index);
    // A repeated point or a spike can go at once. A point along a straight edge must stay, or a crack could open.
    if (turn == 0)
        return (b->x - a->x) * (c->x - b->x) + (b->y - a->y) * (c->y - b->y) <= 0;
    work->ear_box = join_boxes(box_of(a), join_boxes(box_of(b), box_of(c)));
    return turn > 0 && !is_blocked(work, 1);
}

static void add_triangle(polygon *target, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t *corners = target->corners.items + target->corners.count;
    corners[0] = a, corners[1] = b, corners[2] = c;
    target->corners.count += 3;
}

// Its neighbours go to the back of the queue, which keeps the triangles from all meeting at one vertex.
static void clip(const clipper *work, uint32_t index)
{
    polygon *shape = work->shape;
    uint32_t neighbours[2] = {work->nodes[index].previous, work->nodes[index].next};
    add_triangle(shape, neighbours[0], index, neighbours[1]);
    work->nodes[neighbours[0]].next = neighbours[1];
    work->nodes[neighbours[1]].previous = neighbours[0];
    set_blocks(work, index, false);
    for (int i = 0; i < 2; i++) {
        set_blocks(work, neighbours[i], bend(work->nodes, neighbours[i]) <= 0);
        work->nodes[neighbours[i]].turn = (uint32_t)shape->queue.count;
        shape->queue.items[shape->queue.count++] = neighbours[i];
    }
}

static bool clip_ears(polygon *target, myr_error *error)
{
    size_t count = target->vertices.count;
    clipper work = {target, target->nodes.items, count, 1,
                    .steps_left = MIN((int64_t)count * STEPS_PER_VERTEX, MAX_STEPS)};
    while (work.leaf_count * LEAF_NODES < count)
        work.leaf_count *= 2;
    if (!ARRAY_RESERVE(target->boxes, 2 * work.leaf_count, error) || !ARRAY_RESERVE(target->queue, 3 * count, error))
        return false;
    for (size_t leaf = 0; leaf < work.leaf_count; leaf++)
        bound_leaf(&work, leaf);
    for (size_t branch = work.leaf_count - 1; branch > 0; branch--)
        bound_branch(&work, branch);
    for (target->queue.count = 0; target->queue.count < count; target->queue.count++)
        target->queue.items[target->queue.count] = (uint32_t)target->queue.count;
    for (size_t turn = 0; target->corners.count < 3 * (count - 2); turn++) {
        uint32_t index = target->queue.items[turn];
        // An outline that crosses itself can run out of ears: then the last in the queue goes regardless.
        if (work.nodes[index].turn == turn && (turn + 1 == target->queue.count || is_ear(&work, index)))
            clip(&work, index);
        if (work.steps_left < 0)
            return FAIL(error, MYR_ERROR_LIMIT, "a polygon of %zu vertices is too tangled to cut into triangles",
                        count);
    }
    return true;
}

bool polygon_triangulate(polygon *target, const vec3 *positions, myr_error *error)
{
    size_t count = target->vertices.count;
    target->corners.count = 0;
    if (count < 3)
        return true;
    if (count > MAX_POLYGON_VERTICES)
        return FAIL(error, MYR_ERROR_LIMIT, "a polygon has %zu vertices, and the limit is %d", count,
                    MAX_POLYGON_VERTICES);
    if (!ARRAY_RESERVE(target->corners, 3 * count, error) || !ARRAY_RESERVE(target->nodes, count, error))
        return false;
    if (count > 3 && !flatten(target, positions))
        return clip_ears(target, error);
    for (uint32_t i = 2; i < count; i++)
        add_triangle(target, 0, i - 1, i);
    return true;
}

void polygon_free(polygon *source)
{
    free(source->vertices.items);
    free(source->corners.items);
    free(source->nodes.items);
    free(source->boxes.items);
    free(source->queue.items);
    *source = (polygon){0};
}
