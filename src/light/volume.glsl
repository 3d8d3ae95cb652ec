// Looking up irradiance volumes. Include environment.glsl first.
#include "light/harmonics.glsl"

ARRAY_AT_ADDRESS(NodeRecords, uvec4, 16);

// In spacings. A point is lit as if it stood this far off its surface, and towards whoever sees it.
const float NORMAL_LIFT = 0.2, VIEWER_LIFT = 0.05;
const float PLANE_SOFTNESS = 0.3, RETREAT = 0.7;
const uint RETREATS = 2;

vec3 into_box(baked_box bounds, vec3 position)
{
    return turn_back(bounds.turn, position - bounds.center);
}

float distance_outside(baked_box bounds, vec3 local)
{
    return length(max(abs(local) - bounds.half_size, 0.0));
}

// 1 inside a region, and 0 from its blend distance on.
float region_share(baked_box bounds, float outside)
{
    return 1 - smoothstep(0.0, 1.0, outside / bounds.blend);
}

uvec3 grid_counts(baked_volume volume)
{
    return uvec3(volume.counts[0], volume.counts[1], volume.counts[2]);
}

// A point among the eight nodes around it.
struct grid_point {
    uvec3 first;
    vec3 within; // in cells; beyond 0 to 1 outside the grid
};

grid_point place_in_grid(baked_volume volume, vec3 local)
{
    vec3 place = local / volume.cell + vec3(grid_counts(volume) - 1) / 2;
    uvec3 first = min(uvec3(max(place, 0.0)), grid_counts(volume) - 2);
    return grid_point(first, place - first);
}

// How far a point lies within a node's planes, up to 1; both in spacings. A record without planes is not read.
float depth_within(NodeRecords records, uint node, vec3 from_node)
{
    uint planes = records.items[node * NODE_RECORD_ROWS + FIRST_PLANE_ROW - 1].z;
    float depth = 1;
    [[unroll]] for (uint pair = 0; pair < NODE_PLANES / 2; pair++)
        if (planes > 2 * pair) {
            uvec4 words = records.items[node * NODE_RECORD_ROWS + FIRST_PLANE_ROW + pair];
            depth = min(depth, min(dot(unpack_radiance(words.xy), vec4(from_node, 1)),
                                   dot(unpack_radiance(words.zw), vec4(from_node, 1))));
        }
    return depth;
}

// The weight of one of the eight. `last_resort` keeps that of a hidden node above 0, the more so the less it is hidden.
float corner_weight(baked_volume volume, grid_point point, uint corner, float last_resort, out uint node)
{
    uvec3 step = uvec3(corner, corner >> 1, corner >> 2) & 1, place = point.first + step;
    node = (place.z * volume.counts[1] + place.y) * volume.counts[0] + place.x;
    vec3 from_node = point.within - step, shares = max(1 - abs(clamp(point.within, 0.0, 1.0) - step), 1e-3);
    float depth = depth_within(NodeRecords(volume.records), node, from_node * volume.cell / volume.spacing);
    return shares.x * shares.y * shares.z *
           (smoothstep(0.0, PLANE_SOFTNESS, depth) + last_resort * exp2(16 * clamp(depth, -1.5, 0.0)));
}

void add_node(NodeRecords records, uint node, float weight, harmonics first, harmonics second, inout mat2x4 sums)
{
    mat2x4 light = mat2x4(0);
    [[unroll]] for (uint row = 0; row < FIRST_PLANE_ROW; row++) {
        uvec4 words = records.items[node * NODE_RECORD_ROWS + row];
        [[unroll]] for (uint term = 2 * row; term < min(2 * row + 2, HARMONIC_TERMS); term++)
            light += outerProduct(unpack_term(term == 2 * row ? words.xy : words.zw), vec2(first[term], second[term]));
    }
    sums += light * weight;
}

// A corner of a room may reach into a cell whose nodes are all outside. The way to the viewer is sure to be open, so
// where too little is seen, nodes farther along it make up the rest.
mat2x4 interpolate_nodes(baked_volume volume, vec3 position, vec3 face, vec3 to_viewer, harmonics first,
                         harmonics second)
{
    mat2x4 sums = mat2x4(0);
    float total = 0, scale = 1, enough = 1;
    position = into_box(volume.bounds, position);
    face = turn_back(volume.bounds.turn, face);
    to_viewer = turn_back(volume.bounds.turn, to_viewer);
    // A side of the box that is seen from within may be a floor, and the underside of a ball must not be lifted
    // through.
    vec3 limit = mix(vec3(1e30), max(volume.bounds.half_size - NORMAL_LIFT * volume.spacing, abs(position)),
                     lessThan(position * to_viewer, vec3(0)));
    [[dont_unroll]] for (uint retreat = 0; retreat <= RETREATS && scale > 0; retreat++) {
        vec3 lift = face * NORMAL_LIFT + to_viewer * (VIEWER_LIFT + retreat * RETREAT);
        grid_point point = place_in_grid(volume, clamp(position + lift * volume.spacing, -limit, limit));
        [[dont_unroll]] for (uint corner = 0; corner < 8; corner++) {
            uint node;
            float weight = corner_weight(volume, point, corner, retreat == RETREATS ? 1e-6 : 0, node) * scale;
            if (weight > 0) {
                add_node(NodeRecords(volume.records), node, weight, first, second, sums);
                total += weight;
            }
        }
        enough /= 64;
        scale = enough - total;
    }
    return sums / max(total, 1e-30);
}

// What the volumes hold for two directions, times the share of the light that they decide.
struct volume_light {
    mat2x4 towards;
    float share;
};

volume_light read_volumes(vec3 position, vec3 face, vec3 to_viewer, vec3 first_direction, vec3 second_direction)
{
    volume_light found = volume_light(mat2x4(0), 0);
    if ((AMBIENT & AMBIENT_VOLUMES) == 0)
        return found;
    harmonics first = harmonic_basis(first_direction), second = harmonic_basis(second_direction);
    for (uint index = 0; index < lights.ambient.volume_count && found.share < 1; index++) {
        baked_volume volume = lights.ambient.volumes[index];
        float share = region_share(volume.bounds, distance_outside(volume.bounds, into_box(volume.bounds, position)));
        if (share > 0) {
            mat2x4 sums =
                interpolate_nodes(volume, position, face, to_viewer, first, second) * (share * (1 - found.share));
            found.towards += mat2x4(max(sums[0], 0.0), max(sums[1], 0.0));
            found.share = mix(found.share, 1, share);
        }
    }
    return found;
}
