#version 460
// The stages of tile_bins.c: counts each item's tiles, makes the pairs, and if their order is free, places them.
#include "compute/dispatch.glsl"
#include "compute/sort_count.glsl"
#include "compute/tile_boxes.glsl"
#include "gpu/buffers.glsl"

layout(local_size_x = GROUP_THREADS) in;
layout(constant_id = 0) const uint STAGE = 0;
layout(constant_id = 1) const bool IS_ORDERED = false;
layout(push_constant) uniform Parameters
{
    uint item_capacity, pair_capacity, columns;
};
READ_ARRAY(3, uint, totals);
READ_ARRAY(4, uvec2, boxes);
READ_ARRAY(5, uvec2, order);
UPDATE_ARRAY(6, uint, offsets);
UPDATE_ARRAY(7, uint, owners);
WRITE_ARRAY(8, uvec2, pairs);

uint item_at(uint rank)
{
    return IS_ORDERED ? order[rank].y : rank;
}

void make_pair(uint pair)
{
    uint rank = 0, count = totals[TOTAL_ITEMS];
    for (uint stride = 1u << findMSB(count); stride > 0; stride /= 2)
        rank += rank + stride < count && offsets[min(rank + stride, count - 1)] <= pair ? stride : 0;
    uint item = item_at(rank), ordinal = pair - offsets[rank];
    uvec4 box = unpack_box(boxes[item]);
    uint across = tiles_under(box).x;
    uvec2 place = (box.xy >> TILE_BIN_SHIFT) + uvec2(ordinal % across, ordinal / across);
    uint tile = place.y * columns + place.x;
    if (IS_ORDERED) {
        atomicAdd(sort_counts[tile], 1);
        pairs[pair] = uvec2(tile, item);
    } else {
        sort_count(pair, tile);
        owners[pair] = item;
    }
}

void main()
{
    uint index = thread_index();
    if (totals[TOTAL_ITEMS] > item_capacity || totals[TOTAL_PAIRS] > pair_capacity || totals[TOTAL_PAIRS + 1] != 0 ||
        index >= totals[STAGE == 0 ? TOTAL_ITEMS : TOTAL_PAIRS])
        return;
    if (STAGE == 0) {
        uvec2 tiles = tiles_under(unpack_box(boxes[item_at(index)]));
        offsets[index] = tiles.x * tiles.y;
    } else if (STAGE == 1) {
        make_pair(index);
    } else {
        uvec2 ticket = sort_tickets[index];
        pairs[sort_counts[ticket.x] + ticket.y] = uvec2(ticket.x, owners[index]);
    }
}
