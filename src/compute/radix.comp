#version 460
// One digit of a radix sort, for one block of items: counts each digit, or once those are scanned, moves the items.
#include "compute/dispatch.glsl"
#include "gpu/buffers.glsl"

layout(local_size_x = GROUP_THREADS) in;
layout(constant_id = 0) const bool MOVES = false;
layout(push_constant) uniform Parameters
{
    uint count_word, capacity, blocks, shift;
};
READ_ARRAY(1, uint, totals);
READ_ARRAY(2, uvec2, items);
UPDATE_ARRAY(3, uint, places); // by digit, then block
WRITE_ARRAY(4, uvec2, sorted);

const uint WORDS = GROUP_THREADS / 32;
shared uint next_places[GROUP_THREADS];
// For each digit, a bit for each thread whose item has it in this round.
shared uint holders[WORDS][GROUP_THREADS];

uint digit_of(uvec2 item)
{
    return item.x >> shift & GROUP_THREADS - 1;
}

void count_digits(uint first, uint end)
{
    uint thread = gl_LocalInvocationIndex;
    next_places[thread] = 0;
    barrier();
    for (uint index = first + thread; index < end; index += GROUP_THREADS)
        atomicAdd(next_places[digit_of(items[index])], 1);
    barrier();
    places[thread * blocks + group_index()] = next_places[thread];
}

void move_items(uint first, uint end)
{
    uint thread = gl_LocalInvocationIndex, place = places[thread * blocks + group_index()];
    for (; first < end; first += GROUP_THREADS) {
        bool has_item = first + thread < end;
        uvec2 item = items[min(first + thread, end - 1)];
        uint digit = digit_of(item), before = 0;
        for (uint word = 0; word < WORDS; word++)
            holders[word][thread] = 0;
        next_places[thread] = place;
        barrier();
        if (has_item)
            atomicOr(holders[thread / 32][digit], 1u << thread % 32);
        barrier();
        for (uint word = 0; word < WORDS; word++) {
            uint earlier = word < thread / 32 ? ~0u : word == thread / 32 ? (1u << thread % 32) - 1 : 0;
            before += bitCount(holders[word][digit] & earlier);
            place += bitCount(holders[word][thread]);
        }
        if (has_item)
            sorted[next_places[digit] + before] = item;
        barrier();
    }
}

void main()
{
    if (group_index() >= blocks)
        return;
    uint first = group_index() * RADIX_BLOCK, end = min(first + RADIX_BLOCK, min(totals[count_word], capacity));
    if (MOVES)
        move_items(first, end);
    else
        count_digits(first, end);
}
