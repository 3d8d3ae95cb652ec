// Moves the light that frames see towards the newest, for a row of workgroups for each volume.
#version 460
#include "render/bake.glsl"

ADDRESSED_ARRAY(Terms, , vec4, 16);

const uint OWN_BIT = 1u << 13;

uint neighbor(uvec3 counts, uvec3 place, uint bit)
{
    place = min(max(place + node_place(uvec3(3), bit), 1) - 1, counts - 1);
    return (place.z * counts.y + place.y) * counts.x + place.x;
}

// A dead node takes the mean of the neighbours that no wall hides it from, or else the darkest, which cannot leak. This
// has a bit for each of the 27 nodes around it.
uint find_stand_ins(baked_volume volume, volume_arrays arrays, uint node)
{
    uvec3 counts = grid_counts(volume), place = node_place(counts, node);
    uint seeing = 0, darkest = OWN_BIT;
    float least = 1e38;
    for (uint i = 0; i < 27; i++) {
        uint other = neighbor(counts, place, i);
        if ((BakeNodes(arrays.node_list).items[other].reach & NODE_DEAD) != 0)
            continue;
        vec3 apart = (vec3(place) - node_place(counts, other)) * volume.cell / volume.spacing;
        seeing |= uint(depth_within(NodeRecords(volume.records), other, apart) > PLANE_SOFTNESS) << i;
        float light = luminance(unpack_term(WordPairs(arrays.solved).items[other * RECORD_PAIRS]).rgb);
        darkest = light < least ? 1u << i : darkest;
        least = min(least, light);
    }
    return seeing != 0 ? seeing : darkest;
}

// A living node is smoothed with the neighbours that it sees, in opposite pairs so that a gradient stays as it is.
uint with_neighbors(uint reach)
{
    uint sources = OWN_BIT;
    for (uint axis = 0, stride = 1; axis < 3; axis++, stride *= 3, reach >>= 4)
        if ((reach & 3) != 0 && (reach & 12) != 0)
            sources |= OWN_BIT << stride | OWN_BIT >> stride;
    return sources;
}

void main()
{
    uint index = lights.turn + gl_WorkGroupID.y, node = gl_GlobalInvocationID.x;
    volume_arrays arrays = lights.arrays[index];
    uvec3 counts = grid_counts(lights.ambient.volumes[index]);
    if (node >= counts.x * counts.y * counts.z)
        return;
    uint reach = BakeNodes(arrays.node_list).items[node].reach;
    uint sources =
        (reach & NODE_DEAD) != 0 ? find_stand_ins(lights.ambient.volumes[index], arrays, node) : with_neighbors(reach);
    Terms eased = Terms(arrays.eased);
    WordPairs records = WordPairs(lights.ambient.volumes[index].records);
    vec4 sums[HARMONIC_TERMS];
    [[unroll]] for (uint term = 0; term < HARMONIC_TERMS; term++)
        sums[term] = vec4(0);
    for (uint rest = sources; rest != 0; rest &= rest - 1) {
        uint source = neighbor(counts, node_place(counts, node), findLSB(rest));
        [[unroll]] for (uint term = 0; term < HARMONIC_TERMS; term++)
            sums[term] += unpack_term(WordPairs(arrays.solved).items[source * RECORD_PAIRS + term]);
    }
    [[unroll]] for (uint term = 0; term < HARMONIC_TERMS; term++) {
        vec4 shown = sums[term] / bitCount(sources);
        if (lights.pace < 1)
            shown = mix(eased.items[node * HARMONIC_TERMS + term], shown, lights.pace);
        eased.items[node * HARMONIC_TERMS + term] = shown;
        records.items[node * RECORD_PAIRS + term] = pack_term(shown);
    }
}
