#include "pack/cut.h"

static bool fetch_page(cut_walker *walker, const pack *source, uint32_t page, myr_error *error)
{
    if (walker->source == source && walker->page_index == page)
        return true;
    if (walker->reads_left == 0)
        return FAIL(error, MYR_ERROR_LIMIT, "%s: its surface takes too many pages to read", source->name);
    walker->reads_left--;
    walker->source = NULL;
    if ((!walker->page && !ALLOCATE(walker->page, DIVIDE_UP(PAGE_BYTES, sizeof(cluster)), error)) ||
        !pack_read_page(source, page, walker->page, error))
        return false;
    walker->source = source;
    walker->page_index = page;
    return true;
}

static bool walk_group(cut_walker *walker, const pack *source, const hierarchy_node *leaf, double tolerance,
                       myr_error *error)
{
    if (!fetch_page(walker, source, leaf->page, error))
        return false;
    for (const cluster *member = walker->page + leaf->first; member < walker->page + leaf->first + leaf->count;
         member++) {
        bool is_too_coarse =
            member->source_node != NO_INDEX && source->nodes[member->source_node].lod_error > tolerance;
        if (!is_too_coarse && !walker->visit(walker->context, member, error))
            return false;
    }
    return true;
}

// The groups whose error is above the tolerance hold a whole surface that is within it.
static bool walk_nodes(cut_walker *walker, const pack *source, uint32_t first, uint32_t count, double tolerance,
                       myr_error *error)
{
    for (const hierarchy_node *node = source->nodes + first; count > 0; node++, count--)
        if (node->lod_error > tolerance &&
            !(node->page == NO_INDEX ? walk_nodes(walker, source, node->first, node->count, tolerance, error)
                                     : walk_group(walker, source, node, tolerance, error)))
            return false;
    return true;
}

bool walk_cut(cut_walker *walker, const pack *source, uint32_t mesh_index, double tolerance, myr_error *error)
{
    const pack_mesh *tree = &source->meshes[mesh_index];
    return walk_nodes(walker, source, tree->first_node, tree->node_count, tolerance, error);
}

void cut_walker_free(cut_walker *walker)
{
    free(walker->page);
}
