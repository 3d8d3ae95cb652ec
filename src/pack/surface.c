#include "pack/surface.h"

#include <float.h>

static void load_points(surface *target, const patch *source)
{
    vec3 low = source->vertices[0].position, high = low;
    for (uint32_t v = 0; v < source->vertex_count; v++) {
        low = vec3_min(low, source->vertices[v].position);
        high = vec3_max(high, source->vertices[v].position);
    }
    vec3 size = vec3_sub(high, low);
    target->origin = low;
    target->scale = 1 / MAX(MAX(size.x, size.y), MAX(size.z, FLT_MIN));
    for (uint32_t v = 0; v < source->vertex_count; v++)
        target->points[v] = surface_point(target, source->vertices[v].position);
}

void surface_load(surface *target, const patch *source)
{
    target->vertex_count = source->vertex_count;
    target->triangle_count = source->triangle_count;
    target->alive_count = 0;
    load_points(target, source);
    memset(target->first_corner, 0xff, source->vertex_count * sizeof *target->first_corner);
    memset(target->on_border, 0, source->vertex_count);
    for (uint32_t t = 0; t < source->triangle_count; t++) {
        uint16_t *positions = target->positions + 4 * t;
        for (uint32_t i = 0; i < 3; i++) {
            target->wedges[4 * t + i] = (uint16_t)source->indices[3 * t + i];
            positions[i] = (uint16_t)source->first_wedge[source->indices[3 * t + i]];
            target->next_corner[4 * t + i] = target->first_corner[positions[i]];
            target->first_corner[positions[i]] = (uint16_t)(4 * t + i);
        }
        target->alive[t] = positions[0] != positions[1] && positions[1] != positions[2] && positions[2] != positions[0];
        target->alive_count += target->alive[t];
    }
}

void surface_collapse(surface *changed, const fan *around, uint32_t target)
{
    uint16_t first = changed->first_corner[target];
    uint32_t lost = 0;
    for (const blade *at = around->blades; at < around->blades + around->count; at++) {
        bool stays = (at->next != target) & (at->prior != target);
        changed->alive[at->corner / 4] = stays;
        changed->positions[at->corner] = (uint16_t)target;
        changed->next_corner[at->corner] = first;
        first = stays ? at->corner : first;
        lost += !stays;
    }
    changed->alive_count -= lost;
    changed->first_corner[target] = first;
    changed->first_corner[around->hub] = NO_LINK;
    changed->on_border[target] |= changed->on_border[around->hub];
}
