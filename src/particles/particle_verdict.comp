// Tells the host how much room the sprites needed, and spoils the sample if they did not have it.
#version 460
#include "particles/layout.h"

#include "geometry/layout.h"
#include "gpu/buffers.glsl"

layout(local_size_x = 1) in;

PARAMETERS(layer_parameters);
UPDATE_ARRAY(1, geometry_counters, counters);
READ_ARRAY(2, uvec4, totals);
WRITE_ARRAY(3, uvec4, report);

void main()
{
    uvec4 needed = totals[0];
    report[0] = needed;
    if (needed[TOTAL_ITEMS] > parameters.sprite_capacity || needed[TOTAL_PAIRS] > parameters.pair_capacity ||
        needed[TOTAL_PAIRS + 1] != 0)
        counters[0].spoiled = 1;
}
