#include "pack/connected.h"

#include <string.h>

static uint32_t find_label(uint16_t *labels, uint32_t vertex)
{
    while (labels[vertex] != vertex)
        vertex = labels[vertex] = labels[labels[vertex]];
    return vertex;
}

uint32_t label_parts(const patch *source, part_table *table)
{
    uint16_t *labels = table->labels;
    uint32_t count = 0;
    for (uint32_t v = 0; v < source->vertex_count; v++)
        labels[v] = (uint16_t)source->first_wedge[v];
    for (uint32_t t = 0; t < source->triangle_count; t++) {
        const uint32_t *corners = source->indices + 3 * t;
        uint32_t a = find_label(labels, corners[0]), b = find_label(labels, corners[1]);
        uint32_t c = find_label(labels, corners[2]);
        labels[a] = labels[b] = labels[c] = (uint16_t)MIN(a, MIN(b, c));
    }
    for (uint32_t v = 0; v < source->vertex_count; v++) {
        labels[v] = (uint16_t)find_label(labels, v);
        count += labels[v] == v;
    }
    return count;
}

void measure_parts(const patch *source, float grid_step, part_table *table)
{
    memset(table->parts, 0, source->vertex_count * sizeof *table->parts);
    table->area = 0;
    for (uint32_t t = 0; t < source->triangle_count; t++) {
        part *owner = &table->parts[table->labels[source->indices[3 * t]]];
        float area = patch_triangle_area(source, t, grid_step) + 1e-6F;
        owner->area += area;
        owner->triangle_count++;
        vec3 offset = vec3_sub(patch_triangle_center(source, t), owner->center);
        owner->center = vec3_add(owner->center, vec3_scale(offset, area / owner->area));
        table->area += area;
    }
    for (uint32_t v = 0; v < source->vertex_count; v++) {
        part *owner = &table->parts[table->labels[v]];
        float distance = vec3_length(vec3_sub(source->vertices[v].position, owner->center));
        owner->radius = MAX(owner->radius, distance);
        owner->held |= source->flags[source->first_wedge[v]] != 0;
        if (source->first_wedge[v] == v)
            owner->position_count++;
    }
}
