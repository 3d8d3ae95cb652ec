// Decides which pixels the first sample settles, checks that a later sample agrees, or puts together a sample's light.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#include "geometry/screen.glsl"

#include "geometry/settled.glsl"
#include "render/layout.h"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;
layout(constant_id = 0) const uint STEP = SETTLE_SURVEY;

PARAMETERS(settle_parameters);
READ_ARRAY(2, uvec2, visibility);
UPDATE_ARRAY(3, pixel_record, records);
UPDATE_ARRAY(5, uint64_t, radiance);

// The second difference of a settled pixel's light, in about the steps of an 8-bit picture.
const float MOST_BEND = 5.0 / 255;
const float ROUGHNESS_PIXELS = 0.75; // by which a surface may leave its plane within a pixel
const uint TIE_BITS = 15;            // of a key, which tell most materials and instances apart

vec4 light_of(uint index)
{
    return unpack_radiance(unpackUint2x32(radiance[index]));
}

// Returns its record's depths. The invocations that call it together share one atomic.
uint64_t list_pixel(uvec2 pixel, uint since)
{
    const uint row = UNSETTLED_GROUPS_ACROSS * SCREEN_GROUP_SIDE * SCREEN_GROUP_SIDE;
    Unsettled list = Unsettled(parameters.unsettled);
    uvec4 callers = subgroupBallot(true);
    uint first = 0;
    if (subgroupElect())
        first = atomicAdd(list.head.count, subgroupBallotBitCount(callers));
    uint place = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(callers);
    if (place % row == 0)
        atomicAdd(list.head.groups[1], 1);
    list.items[place].pixel = pixel.y << 16 | pixel.x;
    list.items[place].since = since;
    return place + 1;
}

// `around` is the pixels to the left, the right, above and below. The nearer in depth of each pair lies on the surface.
uint64_t depths_of_surface(uint key, uvec4 around)
{
    uvec4 keys = uvec4(visibility[around.x].y, visibility[around.y].y, visibility[around.z].y, visibility[around.w].y);
    uvec4 steps = max(keys, key) - min(keys, key);
    uint slack = depth_key(clamp_depth(lifted_depth(key_depth(key), ROUGHNESS_PIXELS))) - (key & ~TIE_BITS);
    uint reach = min(min(steps.x, steps.y), 1 << 24) + min(min(steps.z, steps.w), 1 << 24) + slack & ~TIE_BITS;
    return key == 0 ? 0 : packUint2x32(uvec2(key - min(reach, key & ~TIE_BITS), key + reach | TIE_BITS));
}

void survey(uvec2 pixel, uint index)
{
    uint key = visibility[index].y;
    pixel_record record = pixel_record(radiance[index], 0);
    if (key != 0 || record.radiance != 0) {
        uvec4 around = index + uvec4(pixel.x > 0 ? -1 : 0, pixel.x + 1 < view.width, pixel.y > 0 ? -view.width : 0,
                                     pixel.y + 1 < view.height ? view.width : 0);
        vec4 own = unpack_radiance(unpackUint2x32(record.radiance));
        vec4 left = light_of(around.x), right = light_of(around.y), up = light_of(around.z), down = light_of(around.w);
        vec4 bend = max(abs(left + right - 2 * own), abs(up + down - 2 * own));
        if (all(lessThanEqual(bend, 2 * MOST_BEND * vec4(max(sqrt(own.rgb), own.rgb) + MOST_BEND, 0.5)))) {
            own -= ((right - left) * view.jitter.x + (down - up) * view.jitter.y) / 2;
            record = pixel_record(packUint2x32(pack_radiance(own)), depths_of_surface(key, around));
        } else {
            record.depths = list_pixel(pixel, 1);
        }
    }
    records[index] = record;
}

void check(uvec2 pixel, uint index)
{
    uint64_t depths = records[index].depths;
    uvec2 range = unpackUint2x32(depths);
    uint key = visibility[index].y;
    if (place_in_list(depths) == NO_INDEX && (key < range.x || key > range.y || ((key ^ range.x) & TIE_BITS) != 0))
        records[index].depths = list_pixel(pixel, view.sample_index);
}

void spread(uint index)
{
    pixel_record record = records[index];
    uint place = place_in_list(record.depths);
    if (place != NO_INDEX)
        record.radiance = later_radiance(parameters.unsettled, place, view.sample_index, record.radiance);
    radiance[index] = record.radiance;
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!needs_work(pixel))
        return;
    if (STEP == SETTLE_SURVEY)
        survey(pixel, pixel_index(pixel));
    else if (STEP == SETTLE_CHECK)
        check(pixel, pixel_index(pixel));
    else
        spread(pixel_index(pixel));
}
