// A group's triangles while their edges collapse. Connectivity is between positions, so seams do not hinder it.
#pragma once

#include "base/wide.h"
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
    uint16_t next_wedge;
} blade;

// That field of eight blades.
#define BLADE_ROWS(blades, field)                                                                                      \
    ((wide_rows){(const uint16_t *)(blades) + offsetof(blade, field) / sizeof(uint16_t),                               \
                 sizeof(blade) / sizeof(uint16_t)})

// Repeats the first blade after the last, so that blades can be read eight at a time.
static inline void pad_blades(blade *blades, uint32_t count)
{
    uint64_t first;
    memcpy(&first, blades, sizeof *blades);
    for (size_t i = 0; i < WIDE_LANES; i++)
        memcpy(blades + count + i, &first, sizeof *blades);
}

typedef struct fan {
    uint32_t hub, count;
    blade blades[MAX_FAN + WIDE_LANES]; // padded
} fan;

static inline uint32_t corner_after(uint32_t corner)
{
    static const uint8_t changes[4] = {1, 3, 2};
    return corner ^ changes[corner % 4];
}

static inline uint32_t corner_before(uint32_t corner)
{
    static const uint8_t changes[4] = {2, 1, 3};
    return corner ^ changes[corner % 4];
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
static inline bool surface_gather(const surface *source, uint32_t hub, fan *found)
{
    uint32_t count = 0;
    for (uint32_t corner = source->first_corner[hub]; corner != NO_LINK; corner = source->next_corner[corner]) {
        if (count == MAX_FAN)
            return false;
        uint32_t after = corner_after(corner);
        found->blades[count] = (blade){(uint16_t)corner, source->positions[after],
                                       source->positions[corner_before(corner)], source->wedges[after]};
        count += source->alive[corner / 4];
    }
    found->hub = hub;
    found->count = count;
    if (count > 0)
        pad_blades(found->blades, count);
    return count > 0;
}

// Moves the fan's hub to `target`. The triangles that have both go.
void surface_collapse(surface *changed, const fan *around, uint32_t target);
