// A workgroup lists the items of one bin, then tests those against the depths of each of its tiles.
//
// The depth slices are those of Harada, "A 2.5D Culling for Forward+", 2012.
#version 460
#include "light/binning_items.glsl"

const uint THREADS = 256, TILES_ACROSS = 1 << BIN_SHIFT, TILES = TILES_ACROSS * TILES_ACROSS, LANES = THREADS / TILES;
const uint MOST_WORDS = MAX_BINNED_ITEMS / 32, ITEMS_PER_TURN = 8;

layout(local_size_x = THREADS) in;
layout(constant_id = 0) const bool HAS_STRIPS = false;

READ_ARRAY(3, uint, strips);
READ_ARRAY(4, float, distances);
WRITE_ARRAY(5, uint, bins);

shared uint bin_items[MOST_WORDS];
shared uint summaries[TILES + 1][BIN_SUMMARY_WORDS(MOST_WORDS)]; // the last are the bin's
shared uint nearest[TILES], farthest[TILES], occupied[TILES], counts[TILES];

// The rays of a square of pixels, between two distances.
struct beam {
    vec3 origin, direction; // the middle ray, which goes one unit of distance for each of `direction`
    float spread;           // pixels from it to a corner
    vec2 range;
};

beam beam_through(uvec2 square, uint shift, vec2 range)
{
    vec2 middle = (vec2(square) + 0.5) * (1 << shift) - 0.5;
    return beam(position_at(middle, 0), view.orthographic != 0 ? view.forward : position_at(middle, 1),
                sqrt(0.5) * (1 << shift), range);
}

// Narrows the beam to the distances at which it may touch the item.
bool touches(beam rays, bounded_item item, out vec2 span)
{
    span = rays.range;
    if (item.radius >= UNBOUNDED)
        return true;
    vec4 ball = tight_ball(item);
    float depth = dot(ball.xyz, view.forward), stretch = dot(rays.direction, rays.direction);
    span = vec2(max(span.x, depth - ball.w), min(span.y, depth + ball.w));
    float width = rays.spread * pixel_size(span.y), closest = dot(ball.xyz - rays.origin, rays.direction) / stretch;
    vec3 aside = ball.xyz - rays.origin - rays.direction * closest;
    float room = (ball.w + width) * (ball.w + width) - dot(aside, aside), half_chord = sqrt(max(room, 0.0) / stretch);
    span = vec2(max(span.x, closest - half_chord), min(span.y, closest + half_chord));
    if (!(room > 0 && span.x <= span.y && item.radius > 0))
        return false;
    // The cone against a ball around what is left of the beam.
    vec3 middle = rays.origin + rays.direction * (0.5 * (span.x + span.y)) - item.center;
    float outside = item.cosine * length(cross(middle, item.axis)) -
                    sqrt(max(1 - item.cosine * item.cosine, 0.0)) * dot(middle, item.axis);
    return item.cosine < 0 || outside <= 0.5 * (span.y - span.x) * sqrt(stretch) + width;
}

void find_bin_items(bin_grid grid)
{
    uvec2 bin = gl_WorkGroupID.xy;
    beam rays = beam_through(bin, grid.shift + BIN_SHIFT, vec2(0, NO_SURFACE));
    for (uint first = gl_LocalInvocationIndex * ITEMS_PER_TURN; first < parameters.count;
         first += THREADS * ITEMS_PER_TURN) {
        uint word = first / 32, left = existing_items(32 * word) & (1u << ITEMS_PER_TURN) - 1 << first % 32;
        if (HAS_STRIPS)
            left &= strips[bin.x * grid.item_words + word] & strips[(grid.bins.x + bin.y) * grid.item_words + word];
        uint found = 0;
        while (left != 0) {
            uint bit = take_bit(left);
            vec2 span;
            found |= uint(touches(rays, load_item(32 * word + bit), span)) << bit;
        }
        if (found != 0)
            atomicOr(bin_items[word], found);
    }
}

// A tile's lanes take its pixels in turn.
float tile_distance(bin_grid grid, uvec2 tile, uint number)
{
    uvec2 pixel = (tile << grid.shift) + uvec2(number & (1 << grid.shift) - 1, number >> grid.shift);
    return distances[pixel_index(min(pixel, uvec2(view.width, view.height) - 1))];
}

void find_range(bin_grid grid, uvec2 tile, uint slot, uint lane)
{
    vec2 range = vec2(NO_SURFACE, 0);
    for (uint number = lane; number < 1 << 2 * grid.shift; number += LANES) {
        float distance = tile_distance(grid, tile, number);
        range = distance < NO_SURFACE ? vec2(min(range.x, distance), max(range.y, distance)) : range;
    }
    atomicMin(nearest[slot], floatBitsToUint(abs(range.x)));
    atomicMax(farthest[slot], floatBitsToUint(abs(range.y)));
}

uint slices_between(vec2 span, vec2 range)
{
    uvec2 ends = uvec2(clamp((span - range.x) * (32 / (range.y - range.x)), 0.0, 31.0));
    return (2u << ends.y) - (1u << ends.x);
}

// With some slack, so that a distance that was worked out again from a position still finds its slice.
void find_slices(bin_grid grid, uvec2 tile, uint slot, uint lane, vec2 range)
{
    vec2 slack = vec2(-1, 1) * (range.y - range.x) / 256;
    uint slices = 0;
    for (uint number = lane; number < 1 << 2 * grid.shift; number += LANES) {
        float distance = tile_distance(grid, tile, number);
        slices |= distance < NO_SURFACE ? slices_between(distance + slack, range) : 0;
    }
    atomicOr(occupied[slot], slices);
}

void store_word(bin_grid grid, uint record, uint slot, uint word, uint found)
{
    if (found == 0)
        return;
    bins[record + BIN_HEADER_WORDS + BIN_SUMMARY_WORDS(grid.item_words) + word] = found;
    atomicOr(summaries[slot][word / 32], 1u << word % 32);
}

void find_tile_items(bin_grid grid, uvec2 tile, uint slot, uint lane, vec2 range)
{
    beam rays = beam_through(tile, grid.shift, range);
    uint slices = occupied[slot], count = 0;
    for (uint word = lane; word < grid.item_words; word += LANES) {
        uint found = 0;
        for (uint left = bin_items[word]; left != 0;) {
            uint bit = take_bit(left);
            vec2 span;
            if (touches(rays, load_item(32 * word + bit), span) && (slices_between(span, range) & slices) != 0)
                found |= 1u << bit;
        }
        store_word(grid, tile_record(grid, tile), slot, word, found);
        count += bitCount(found);
    }
    atomicAdd(counts[slot], count);
}

void store_summaries(bin_grid grid, uint record, uint slot, uint lane)
{
    for (uint word = lane; word < BIN_SUMMARY_WORDS(grid.item_words); word += LANES)
        bins[record + BIN_HEADER_WORDS + word] = summaries[slot][word];
}

void store_header(uint record, uint slot, vec2 range)
{
    bins[record + BIN_ITEM_COUNT] = counts[slot];
    bins[record + BIN_NEAREST] = floatBitsToUint(range.x);
    bins[record + BIN_SLICES_PER_UNIT] = floatBitsToUint(32 / (range.y - range.x));
    bins[record + BIN_OCCUPIED] = occupied[slot];
    bins[record + BIN_SHAPE] = parameters.shape;
}

void main()
{
    if (is_spoiled())
        return;
    bin_grid grid = grid_of_shape(parameters.shape);
    uint thread = gl_LocalInvocationIndex, slot = thread / LANES, lane = thread % LANES;
    uvec2 tile = gl_WorkGroupID.xy * TILES_ACROSS + uvec2(slot % TILES_ACROSS, slot / TILES_ACROSS);
    bool exists = all(lessThan(tile, grid.tiles));
    for (uint word = thread; word < grid.item_words; word += THREADS)
        bin_items[word] = 0;
    for (uint word = lane; word < BIN_SUMMARY_WORDS(grid.item_words); word += LANES)
        summaries[slot][word] = summaries[TILES][word] = 0;
    nearest[slot] = floatBitsToUint(NO_SURFACE);
    farthest[slot] = occupied[slot] = counts[slot] = 0;
    barrier();

    find_bin_items(grid);
    if (exists)
        find_range(grid, tile, slot, lane);
    barrier();

    vec2 range = uintBitsToFloat(uvec2(nearest[slot], farthest[slot]));
    bool has_surface = range.x < NO_SURFACE;
    range += vec2(-1, 1) * (pixel_size(range.y) + range.y * 1e-4);
    if (has_surface)
        find_slices(grid, tile, slot, lane, range);
    for (uint word = thread; word < grid.item_words; word += THREADS)
        store_word(grid, bin_record(grid, gl_WorkGroupID.xy), TILES, word, bin_items[word]);
    barrier();

    if (has_surface)
        find_tile_items(grid, tile, slot, lane, range);
    barrier();

    if (exists)
        store_summaries(grid, tile_record(grid, tile), slot, lane);
    if (exists && lane == 0)
        store_header(tile_record(grid, tile), slot, range);
    if (slot == 0)
        store_summaries(grid, bin_record(grid, gl_WorkGroupID.xy), TILES, lane);
}
