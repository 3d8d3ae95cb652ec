// A group's triangles while their edges collapse. Connectivity is between positions, so seams do not hinder it.
#pragma once

#include "base/lanes.h"
#include "pack/patch.h"

// A position with more triangles than this waits for its neighbours to take some away.
enum { MAX_FAN = 256, NO_LINK = 0xffff };

// Positions have the number of their first wedge. Corner c is of triangle c / 4; the fourth of each is unused.
typedef struct surface {
    lanes points[GROUP_VERTICES]; // moved and scaled to about unit size, so that their products stay in range
    vec3 origin;
    float scale;
    uint16_t positions[4 * GROUP_TRIANGLES], wedges[4 * GROUP_TRIANGLES];
    uint16_t first_corner[GROUP_VERTICES], next_corner[4 * GROUP_TRIANGLES]; // a list for each position
    bool alive[GROUP_TRIANGLES];
    bool on_border[GROUP_VERTICES];
    uint32_t vertex_count, triangle_count, alive_count;
} surface;

// One triangle at a fan's hub: its corner there, and the positions that follow it anticlockwise.
typedef struct blade {
    uint16_t corner, next, prior;
} blade;

typedef struct fan {
    uint32_t hub, count;
    blade blades[MAX_FAN];
} fan;

static inline uint32_t corner_after(uint32_t corner)
{
    return (corner & ~3U) | (9 >> 2 * (corner & 3) & 3);
}

static inline uint32_t corner_before(uint32_t corner)
{
    return (corner & ~3U) | (18 >> 2 * (corner & 3) & 3);
}

static inline lanes surface_point(const surface *source, vec3 position)
{
    return lanes_from(vec3_sub(position, source->origin)) * source->scale;
}

static inline vec3 surface_position(const surface *source, lanes point)
{
    point /= source->scale;
    return vec3_add(source->origin, (vec3){point[0], point[1], point[2]});
}

void surface_load(surface *target, const patch *source);

// False if the fan is empty or too large.
bool surface_gather(surface *source, uint32_t hub, fan *found);

// Moves the fan's hub to `target`. The triangles that have both go.
void surface_collapse(surface *changed, const fan *around, uint32_t target);
