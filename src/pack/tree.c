#include "pack/tree.h"

#include "base/boxes.h"
#include "pack/spatial.h"

#include <string.h>

// A distant instance needs only its coarsest groups, so up to this many hang directly from the top.
enum { TOP_LEAVES = 3 };

typedef struct tree_builder {
    tree_leaf *leaves;
    sort_point *order; // coarsest level first
    node_list *nodes;  // has room for the whole tree
} tree_builder;

// The children of a node: child i holds order[starts[i]] to order[starts[i + 1]].
typedef struct division {
    size_t starts[NODE_MAX_CHILDREN + 1];
    uint32_t count;
} division;

static uint32_t level_at(const tree_builder *work, size_t position)
{
    return work->leaves[work->order[position].index].level;
}

static size_t level_end(const tree_builder *work, size_t start, size_t end)
{
    size_t position = start;
    while (position < end && level_at(work, position) == level_at(work, start))
        position++;
    return position;
}

static void add_child(division *children, size_t end)
{
    children->starts[++children->count] = end;
}

// Adds children of at most `capacity` leaves: each is a compact part of one level, or whole levels that together have
// at most `merge_limit`. False if that takes too many.
static bool divide_by_level(const tree_builder *work, size_t end, size_t capacity, size_t merge_limit,
                            division *children)
{
    for (size_t start = children->starts[children->count]; start < end;) {
        size_t stop = level_end(work, start, end);
        while (stop < end && level_end(work, stop, end) - start <= merge_limit)
            stop = level_end(work, stop, end);
        size_t parts = DIVIDE_UP(stop - start, capacity);
        if (children->count + parts > NODE_MAX_CHILDREN)
            return false;
        divide_points(work->order + start, stop - start, parts);
        for (size_t part = 1; part <= parts; part++)
            add_child(children, start + part_start(stop - start, parts, part));
        start = stop;
    }
    return true;
}

static division divide_leaves(const tree_builder *work, size_t start, size_t end, bool top)
{
    size_t capacity = 1, count = end - start;
    while (top ? (NODE_MAX_CHILDREN - 1) * capacity + 1 < count : NODE_MAX_CHILDREN * capacity < count)
        capacity *= NODE_MAX_CHILDREN;
    division children;
    for (uint32_t singles = top ? (uint32_t)MIN(count, TOP_LEAVES) : 0;; singles--) {
        division first = {.starts = {start}};
        for (uint32_t i = 1; i <= singles; i++)
            add_child(&first, start + i);
        for (size_t merge_limit = 1; merge_limit <= capacity; merge_limit *= 2) {
            children = first;
            if (divide_by_level(work, end, capacity, merge_limit, &children))
                return children;
        }
        children = first;
        if (singles <= 1)
            break;
    }
    // The tree is nearly full. Levels that share a node cost less than another depth would.
    size_t rest = children.starts[children.count], parts = NODE_MAX_CHILDREN - children.count;
    for (size_t part = 1; part <= parts; part++)
        add_child(&children, rest + part_start(end - rest, parts, part));
    return children;
}

static hierarchy_node cover_nodes(const node_list *nodes, uint32_t first, uint32_t count)
{
    hierarchy_node parent = {.page = NO_INDEX, .first = first, .count = count};
    vec4 spheres[NODE_MAX_CHILDREN];
    box bounds = EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        const hierarchy_node *child = &nodes->items[first + i];
        bounds = box_union(bounds, box_around(child->center, child->extent));
        spheres[i] = child->lod_sphere;
        parent.lod_error = MAX(parent.lod_error, child->lod_error);
    }
    parent.lod_sphere = enclose_spheres(spheres, count);
    box_to_floats(bounds, &parent.center, &parent.extent);
    return parent;
}

// Appends the nodes below one that covers these leaves, and returns that one.
static hierarchy_node build_subtree(const tree_builder *work, size_t start, size_t end, uint32_t depth,
                                    uint32_t *deepest)
{
    division children = divide_leaves(work, start, end, depth == 1);
    uint32_t first = (uint32_t)work->nodes->count;
    work->nodes->count += children.count;
    *deepest = MAX(*deepest, depth);
    for (uint32_t i = 0; i < children.count; i++) {
        hierarchy_node *child = &work->nodes->items[first + i];
        if (children.starts[i + 1] - children.starts[i] > 1) {
            *child = build_subtree(work, children.starts[i], children.starts[i + 1], depth + 1, deepest);
            continue;
        }
        tree_leaf *leaf = &work->leaves[work->order[children.starts[i]].index];
        leaf->node_index = first + i;
        *child = leaf->node;
    }
    return cover_nodes(work->nodes, first, children.count);
}

bool tree_build(tree_leaf *leaves, size_t count, node_list *nodes, pack_mesh *described, myr_error *error)
{
    tree_builder work = {.leaves = leaves, .nodes = nodes};
    if (!ARRAY_RESERVE(*nodes, nodes->count + 2 * count, error) || !ALLOCATE(work.order, count, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        work.order[i] = (sort_point){leaves[i].node.center, i, -(float)leaves[i].level};
    sort_points_by_key(work.order, count);
    hierarchy_node top = build_subtree(&work, 0, count, 1, &described->depth);
    described->center = top.center;
    described->extent = top.extent;
    described->first_node = top.first;
    described->node_count = top.count;
    free(work.order);
    return true;
}
