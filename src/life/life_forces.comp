#version 460
// Forces and movement. Each species is searched only as far as it acts on this particle, and each row of cells only
// along the chord of that circle, so most of what is read is in range and the pair's constants stay in registers.
#extension GL_EXT_control_flow_attributes : require
#include "life/sorted.glsl"

#include "compute/dispatch.glsl"

layout(local_size_x = LIFE_FORCE_THREADS) in;
// Neighbouring threads that share one particle's search, taking turns at its quads.
layout(constant_id = 1) const uint LANES = 1;

layout(binding = 6) readonly buffer Pairs
{
    life_pair pairs[];
};
layout(binding = 7) readonly buffer Quads
{
    vec4 quads[];
};

// Loops run to MAX_BATCH, so that they are unrolled before the constants are known, as WGSL needs.
const uint MAX_BATCH = 4, BATCH = HAS(LIFE_THIN_ROWS) ? MAX_BATCH : 3; // rows

// Four positions or offsets.
struct quad {
    vec4 x, y, z;
};

vec3 position;
life_pair pair;
uint lane;
vec4 sum_x, sum_y, sum_z;

// Force over distance, scaled. A particle at the same place gets a finite value, which its offset of 0 cancels.
vec4 force_over_distance(vec4 x, vec4 y, vec4 z)
{
    vec4 squared = fma(x, x, fma(y, y, DEEP ? fma(z, z, vec4(1e-30)) : vec4(1e-30)));
    vec4 inverse = inversesqrt(squared);
    vec4 push = clamp(inverse * pair.push.x - pair.push.y, 0, 1);
    vec4 pull = HAS(LIFE_TENT) ? clamp(1 - abs(squared * inverse * pair.pull.x - pair.pull.y), 0, 1) * inverse
                               : clamp(inverse * pair.pull.x - pair.pull.y, 0, 1);
    vec4 force = pull * pair.sign - push;
    return HAS(LIFE_CUT) ? mix(vec4(0), force, lessThan(squared, vec4(pair.radius * pair.radius))) : force;
}

// 1 where the nearest copy of a coordinate is the one that lies 2 * shift away, else 0.
vec4 is_nearest(vec4 offset, float shift, float half_size)
{
    vec4 nearest_shift = mix(vec4(0), -sign(offset) * half_size, greaterThan(abs(offset), vec4(half_size)));
    return vec4(equal(nearest_shift, vec4(shift)));
}

quad load_quad(uint index)
{
    uint first = index * (DEEP ? 3 : 2);
    return quad(quads[first], quads[first + 1], DEEP ? quads[first + 2] : vec4(0));
}

// Across a looping border, both particles move by half the world towards the middle, which rounds neither. In a small
// world, a copy that is not the nearest gets no offset, and so exerts no force.
quad offsets_to(quad others, bool shifted, vec3 shift)
{
    precise vec4 x = shifted ? (others.x + shift.x) - (position.x - shift.x) : others.x - position.x;
    precise vec4 y = shifted ? (others.y + shift.y) - (position.y - shift.y) : others.y - position.y;
    precise vec4 z = shifted ? (others.z + shift.z) - (position.z - shift.z) : others.z - position.z;
    if (!HAS(LIFE_SMALL_WORLD))
        return quad(x, y, z);
    vec4 nearest = is_nearest(others.x - position.x, shift.x, now.grid.half_size.x) *
                   is_nearest(others.y - position.y, shift.y, now.grid.half_size.y) *
                   is_nearest(others.z - position.z, shift.z, now.grid.half_size.z);
    return quad(x * nearest, y * nearest, z * nearest);
}

void add_forces(quad offsets)
{
    vec4 force = force_over_distance(offsets.x, offsets.y, offsets.z);
    sum_x += force * offsets.x;
    sum_y += force * offsets.y;
    if (DEEP)
        sum_z += force * offsets.z;
}

// The quads of several rows as one list.
struct quad_list {
    uint ends[MAX_BATCH];  // of each row's part
    uint skips[MAX_BATCH]; // from a place in that part to its quad
};

// Past the end of the list, it gives a quad that is of no use, but within the buffer.
quad load_listed(quad_list list, uint at)
{
    uint skip = list.skips[0];
    [[unroll]] for (uint i = 1; i < MAX_BATCH; i++)
        skip = i < BATCH && at >= list.ends[i - 1] ? list.skips[i] : skip;
    return load_quad(at + skip);
}

// Looks up several rows at once and runs through them as one list, so that their loads overlap and neighbouring threads
// wait less for each other. `centre` is in widths of the world along x, and in rows from the first of these along y.
void add_rows(uint first_row, uint row_count, vec2 centre, float radius_squared, bool shifted, vec3 shift)
{
    float row_height = now.grid.cell_size.y * now.grid.cell_size.w, columns = now.grid.columns * 0.9999999;
    quad_list list;
    uint total = 0;
    [[unroll]] for (uint i = 0; i < MAX_BATCH; i++) {
        float gap = max(abs(i + 0.5 - centre.y) - 0.5, 0) * row_height;
        float chord = sqrt(max(radius_squared - gap * gap, 0));
        uint row = first_row + min(i, row_count - 1), first_cell = row * now.grid.columns;
        uint begin = starts[first_cell + uint(clamp(centre.x - chord, 0, 1) * columns)];
        uint end = starts[first_cell + uint(clamp(centre.x + chord, 0, 1) * columns) + 1];
        uint first_quad = (begin + row * LIFE_ROW_PADDING) / 4, end_quad = (end + row * LIFE_ROW_PADDING + 3) / 4;
        list.skips[i] = first_quad - total;
        total += i < BATCH && i < row_count && begin != end ? end_quad - first_quad : 0;
        list.ends[i] = total;
    }
    uint at = lane;
    if (at >= total)
        return;
    quad next = load_listed(list, at);
    do {
        quad offsets = offsets_to(HAS(LIFE_READ_AHEAD) ? next : load_listed(list, at), shifted, shift);
        at += LANES;
        next = load_listed(list, at);
        add_forces(offsets);
    } while (at < total);
}

// Searches the copy of the world that lies `copy` worlds away, from -1 to 1 along each axis.
void add_species(uint species, float radius, bool shifted, vec3 copy)
{
    vec3 cells = vec3(grid_cells()), reach = radius * now.grid.cells_per_unit.xyz;
    vec3 centre = grid_position(position) - copy * cells;
    uvec2 low = uvec2(clamp(centre - reach, vec3(0), cells - 1).yz);
    uvec2 high = uvec2(clamp(centre + reach, vec3(0), cells - 1).yz);
    float per_width = now.grid.cell_size.w;
    uint z = low.y;
    do {
        float gap = DEEP ? max(abs(z + 0.5 - centre.z) - 0.5, 0) * now.grid.cell_size.z : 0;
        float radius_squared = (radius * radius - gap * gap) * per_width * per_width;
        uint y = low.x;
        do {
            add_rows(row_index(species, y, z), high.x - y + 1,
                     vec2(centre.x * now.grid.cell_size.x * per_width, centre.y - y), radius_squared, shifted,
                     copy * now.grid.half_size.xyz);
            y += BATCH;
        } while (y <= high.x);
    } while (DEEP && ++z <= high.y);
}

void add_species_across_borders(uint species, float radius)
{
    vec3 low = -vec3(lessThan(position - radius, -now.grid.half_size.xyz)) * vec3(1, 1, DEEP);
    vec3 high = vec3(greaterThan(position + radius, now.grid.half_size.xyz)) * vec3(1, 1, DEEP);
    vec3 copy = low;
    do {
        if (copy != vec3(0))
            add_species(species, radius, true, copy);
        copy = copy.x < high.x   ? vec3(copy.x + 1, copy.yz)
               : copy.y < high.y ? vec3(low.x, copy.y + 1, copy.z)
                                 : vec3(low.xy, copy.z + 1);
    } while (copy.z <= high.z);
}

// This thread's part of the force on the sorted particle `index`, scaled.
vec3 partial_force(uint index)
{
    position = LOAD_PARTICLE(sorted_motion, index).position;
    sum_x = sum_y = sum_z = vec4(0);
    uint first_pair = (sorted_tags[index] & LIFE_SPECIES_MASK) * now.grid.species_count;
    float longest = 0, margin = now.grid.half_size.w;
    for (uint species = 0; species < now.grid.species_count; species++) {
        pair = pairs[first_pair + species];
        longest = max(longest, pair.radius);
        if (pair.radius > 0)
            add_species(species, pair.radius + margin, false, vec3(0));
    }
    // Few particles need this, and a loop of its own keeps the one above lean.
    vec3 to_borders = now.grid.half_size.xyz - abs(position);
    float to_border = min(min(to_borders.x, to_borders.y), DEEP ? to_borders.z : 1e30);
    if (now.looping != 0 && longest + margin > to_border) {
        for (uint species = 0; species < now.grid.species_count; species++) {
            pair = pairs[first_pair + species];
            if (pair.radius > 0 && pair.radius + margin > to_border)
                add_species_across_borders(species, pair.radius + margin);
        }
    }
    return vec3(dot(sum_x, vec4(1)), dot(sum_y, vec4(1)), dot(sum_z, vec4(1)));
}

shared vec3 partial_forces[LIFE_FORCE_THREADS];

void main()
{
    uint thread = gl_LocalInvocationIndex, index = (group_index() * LIFE_FORCE_THREADS + thread) / LANES;
    lane = thread % LANES;
    vec3 force = index < now.count ? partial_force(index) : vec3(0);
    if (LANES > 1) {
        partial_forces[thread] = force;
        barrier();
    }
    if (index >= now.count || lane != 0)
        return;
    for (uint other = 1; other < LANES; other++)
        force += partial_forces[thread + other];
    finish_step(index, force * (1 / LIFE_FORCE_SCALE));
}
