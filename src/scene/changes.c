#include "scene/changes.h"

// Boxes are joined at once if that lengthens the larger by no more than this share of the new one.
#define FREE_GROWTH 0.25

static double girth(box bounds)
{
    dvec3 size = box_size(bounds);
    return size.x + size.y + size.z;
}

void change_list_add(change_list *list, scene_change added)
{
    if (box_is_empty(added.bounds))
        return;
    scene_change *nearest = NULL;
    double least = INFINITY, own = girth(added.bounds);
    for (scene_change *item = list->items; item < list->items + list->count; item++) {
        double growth = girth(box_union(item->bounds, added.bounds)) - MAX(girth(item->bounds), own);
        if (!nearest || growth < least) {
            least = growth;
            nearest = item;
        }
    }
    if (!nearest || (list->count < CHANGE_LIST_BOXES && least > FREE_GROWTH * own))
        list->items[list->count++] = added;
    else
        *nearest = (scene_change){box_union(nearest->bounds, added.bounds), MAX(nearest->travel, added.travel)};
}

void change_log_record(change_log *log, const change_list *list, uint64_t revision)
{
    for (uint32_t i = 0; i < list->count; i++) {
        size_t place = log->written++ % CHANGE_HISTORY_BOXES;
        log->horizon = MAX(log->horizon, log->revisions[place]);
        log->history[place] = list->items[i];
        log->revisions[place] = revision;
    }
}

bool changes_since(const change_log *log, uint64_t revision, scene_changes *found)
{
    found->count = 0;
    if (revision == 0 || revision < log->horizon)
        return false;
    for (size_t i = 0; i < CHANGE_HISTORY_BOXES; i++)
        if (log->revisions[i] > revision)
            found->items[found->count++] = log->history[i];
    for (int kind = 0; kind < RESTLESS_KINDS; kind++)
        for (uint32_t i = 0; log->restless_revisions[kind] > revision && i < log->restless[kind].count; i++)
            found->items[found->count++] = log->restless[kind].items[i];
    return true;
}
