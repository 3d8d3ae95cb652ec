// Settles a volume's nodes from what their rays met. Lengths are in spacings.
#version 460
#include "render/bake.glsl"

layout(constant_id = 0) const uint TASK = MOVE_NODES;

const float CLEARANCE = 0.3, FARTHEST_SHIFT = 0.85;
const float RAY_SLACK = 0.12; // a ray starts at the middle of its node's pixel, up to so far away
const float PLANE_REACH = 1.7, CRAMPED_RANGE = 3;
const vec2 WALL_COSINES = vec2(0.99, 0.7), WALL_AREAS = vec2(0.6, 4); // if it is flat, and if it is rough
const float WIDEST_SOLID = 8;
const uint PLANE_TRIES = 14;

struct hit {
    vec3 position, normal;
    bool exists, is_back, is_culled;
};

hit read_hit(uint node, uint ray, vec3 origin)
{
    uint item = min(ray, lights.ray_count - 1) * lights.node_count + node, word = surfels[item].normal;
    return hit((surfels[item].position - origin) / own_volume.spacing, surfel_normal(word), word != 0,
               (word & SURFEL_BACK) != 0, word != 0 && (word & SURFEL_SHOWN) == 0);
}

// Takes a node out of a solid through its nearest face, or else away from surfaces.
void move(uint node)
{
    vec3 origin = node_position(node), push = vec3(0), escape = vec3(0);
    float nearest_back = 1;
    uint backs = 0;
    for (uint ray = 0; ray < SCOUT_RAYS; ray++) {
        hit met = read_hit(node, ray, origin);
        float height = -dot(met.position, met.normal), range = length(met.position);
        backs += uint(met.is_culled);
        if (met.is_culled && range < nearest_back) {
            nearest_back = range;
            escape = -met.normal * (height + CLEARANCE);
        }
        height += dot(push, met.normal);
        if (met.exists && range < 2 * CLEARANCE && height < CLEARANCE && height > -RAY_SLACK)
            push += met.normal * (CLEARANCE - height);
    }
    vec3 shift = nodes[node].shift / own_volume.spacing + (4 * backs > SCOUT_RAYS ? escape : push);
    if (length(shift) < FARTHEST_SHIFT)
        nodes[node].shift = shift * own_volume.spacing;
}

// Inside a solid, or so near a surface that some of its rays may have begun on the other side.
bool is_buried(uint node)
{
    vec3 origin = node_position(node);
    uint culled = 0, small_backs = 0, parallel = 0;
    bool touches = false;
    vec3 last_normal = vec3(0);
    for (uint ray = 0; ray < lights.ray_count; ray++) {
        hit met = read_hit(node, ray, origin);
        culled += uint(met.is_culled);
        small_backs += uint(met.is_back && length(met.position) < WIDEST_SOLID);
        parallel += uint(ray % 2 == 0 && abs(dot(met.normal, last_normal)) > 0.999);
        last_normal = met.normal;
        touches = touches ||
                  (met.exists && length(met.position) < 2 * RAY_SLACK && -dot(met.position, met.normal) < RAY_SLACK);
    }
    // What is double-sided all round may be a room, but not if it is small and has no flat walls.
    bool in_lump = 4 * small_backs > 3 * lights.ray_count && 16 * parallel < lights.ray_count;
    return touches || in_lump || 4 * culled > lights.ray_count;
}

// Whether much lies in a hit's plane. Leaves, poles and ornaments have the same light on both sides.
bool is_wall(uint node, vec3 origin, hit wall)
{
    vec2 areas = vec2(0);
    uint near_hits = 0;
    for (uint ray = 0; ray < lights.ray_count; ray++) {
        hit met = read_hit(node, ray, origin);
        vec3 apart = met.position - wall.position;
        near_hits += uint(met.exists && length(met.position) < CRAMPED_RANGE);
        if (met.exists && abs(dot(apart, wall.normal)) < 0.1 + 0.1 * min(length(apart), 1.0))
            areas += step(WALL_COSINES, vec2(dot(met.normal, wall.normal))) * dot(met.position, met.position) /
                     max(-dot(unit(met.position), met.normal), 0.25);
    }
    // A node that is shut in must not darken what is around it.
    return any(greaterThan(areas * ray_angle() * ray_angle(), WALL_AREAS)) || 20 * near_hits > 19 * lights.ray_count;
}

// Walls in the space that a node sees, nearest surface first.
void fit_planes(uint node)
{
    bool dead = is_buried(node);
    nodes[node].reach = dead ? NODE_DEAD : 0;
    vec3 origin = node_position(node), shift = nodes[node].shift / own_volume.spacing;
    vec4 planes[NODE_PLANES];
    for (uint i = 0; i < NODE_PLANES; i++)
        planes[i] = vec4(0, 0, 0, 1);
    // A dead node counts for little until all the living are hidden.
    planes[0].w = dead ? PLANE_SOFTNESS / 8 : 1;
    uint count = uint(dead);
    float tried = 0;
    for (uint attempt = 0; attempt < PLANE_TRIES && count < NODE_PLANES && !dead; attempt++) {
        hit nearest = hit(vec3(1e9), vec3(0), false, false, false);
        for (uint ray = 0; ray < lights.ray_count; ray++) {
            hit met = read_hit(node, ray, origin);
            vec3 local = turn_back(own_volume.bounds.turn, met.position + shift);
            float depth = 1, range = length(met.position);
            [[unroll]] for (uint i = 0; i < NODE_PLANES; i++)
                depth = min(depth, dot(planes[i], vec4(local, 1)));
            if (met.exists && depth > 0.1 && range > tried && range < length(nearest.position) &&
                brightest(abs(local) * own_volume.spacing / own_volume.cell) < PLANE_REACH)
                nearest = met;
        }
        if (!nearest.exists)
            break;
        bool kept = is_wall(node, origin, nearest);
        vec4 plane =
            vec4(turn_back(own_volume.bounds.turn, nearest.normal), -dot(nearest.normal, nearest.position + shift));
        [[unroll]] for (uint i = 0; i < NODE_PLANES; i++)
            planes[i] = kept && i == count ? plane : planes[i];
        count += uint(kept);
        tried = kept ? tried : length(nearest.position) + 0.15;
    }
    WordPairs records = WordPairs(own_volume.records);
    records.items[node * RECORD_PAIRS + HARMONIC_TERMS] = uvec2(count, 0);
    [[unroll]] for (uint i = 0; i < NODE_PLANES; i++)
        records.items[node * RECORD_PAIRS + 2 * FIRST_PLANE_ROW + i] =
            uvec2(packHalf2x16(planes[i].xy), packHalf2x16(planes[i].zw));
}

// The next node along an axis, backwards if `way` is odd; past the grid, the node itself.
uint next_node(uint node, uint way)
{
    uvec3 counts = grid_counts(own_volume);
    uint axis = min(way / 2, 2), place = node_place(counts, node)[axis];
    return way % 2 == 0 ? node + node_stride(axis) * uint(place + 1 < counts[axis])
                        : node - node_stride(axis) * uint(place > 0);
}

// Planes reach past the ends of their walls, so this asks the rays that go that way.
void find_open_ways(uint node)
{
    vec3 origin = node_position(node), to_next[6];
    uint open = 0;
    [[unroll]] for (uint way = 0; way < 6; way++) {
        uint next = next_node(node, way);
        to_next[way] = (node_position(next) - origin) / own_volume.spacing;
        open |= uint(next != node && !is_dead(next) && !is_dead(node)) << way;
    }
    float cone = cos(1.5 * ray_angle());
    for (uint ray = 0; ray < lights.ray_count; ray++) {
        hit met = read_hit(node, ray, origin);
        [[unroll]] for (uint way = 0; way < 6; way++)
            if (met.exists && dot(to_next[way] - met.position, met.normal) < 0 &&
                dot(unit(to_next[way]), unit(met.position)) > cone)
                open &= ~(1u << way);
    }
    nodes[node].reach |= open << OPEN_WAYS_SHIFT;
}

bool is_open(uint node, uint way)
{
    return (nodes[node].reach >> OPEN_WAYS_SHIFT + way &
            nodes[next_node(node, way)].reach >> OPEN_WAYS_SHIFT + (way ^ 1) & 1) != 0;
}

void link_neighbors(uint node)
{
    uint reach = 0;
    for (uint way = 0; way < 6; way++)
        for (uint at = node, steps = 0; steps < 3 && is_open(at, way); at = next_node(at, way), steps++)
            reach += 1u << 2 * way;
    nodes[node].reach |= reach;
}

void main()
{
    uint node;
    if (!take_item(node))
        return;
    if (TASK == MOVE_NODES)
        move(node);
    else if (TASK == FIT_PLANES)
        fit_planes(node);
    else if (TASK == FIND_OPEN_WAYS)
        find_open_ways(node);
    else
        link_neighbors(node);
}
