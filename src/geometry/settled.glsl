// The list of unsettled pixels. Include screen.glsl first.
#ifndef MYRIAD_GEOMETRY_SETTLED_GLSL
#define MYRIAD_GEOMETRY_SETTLED_GLSL
#include "geometry/settled_layout.h"

layout(buffer_reference, scalar, buffer_reference_align = 8) restrict buffer Unsettled
{
    unsettled_head head;
    unsettled_pixel items[];
};

// In a pass over the list.
uint unsettled_item()
{
    return (gl_WorkGroupID.y * UNSETTLED_GROUPS_ACROSS + gl_WorkGroupID.x) * (SCREEN_GROUP_SIDE * SCREEN_GROUP_SIDE) +
           gl_LocalInvocationIndex;
}

// Past the end of the list, the pixel is outside the tile.
uvec2 unsettled_pixel_of(uint64_t list)
{
    uint word = ~0u;
    if (unsettled_item() < Unsettled(list).head.count)
        word = Unsettled(list).items[unsettled_item()].pixel;
    return uvec2(word & 0xffff, word >> 16);
}

// NO_INDEX while it is settled.
uint place_in_list(uint64_t depths)
{
    uvec2 words = unpackUint2x32(depths);
    return words.y == 0 ? words.x - 1 : NO_INDEX;
}

// Of a sample after the first, for the pixel at `place` whose record has the radiance `first`.
uint64_t later_radiance(uint64_t list, uint place, uint sample_index, uint64_t first)
{
    if (sample_index >= Unsettled(list).items[place].since)
        first = Unsettled(list).items[place].radiance[sample_index - 1];
    return first;
}

#endif
