// Picks the one node whose light each of a volume's surfels gets. Over many rays that comes to a full lookup.
#version 460
#include "render/bake.glsl"

#include "render/bake_shadow.glsl"

// Only the target and larger volumes are lit by now.
uint pick_node(vec3 position, vec3 normal, vec3 back, uint seed)
{
    uint picked = NO_INDEX;
    for (uint index = lights.volume; index < lights.ambient.volume_count && picked == NO_INDEX; index++) {
        baked_volume volume = lights.ambient.volumes[index];
        if (distance_outside(volume.bounds, into_box(volume.bounds, position)) < volume.bounds.blend) {
            grid_point point = place_in_grid(
                volume, into_box(volume.bounds, step_back(position, normal, back, own_volume.spacing / 20)));
            float total = 0;
            [[dont_unroll]] for (uint corner = 0; corner < 8; corner++) {
                uint node;
                float weight = corner_weight(volume, point, corner, 0, node);
                if ((BakeNodes(lights.arrays[index].node_list).items[node].reach & NODE_DEAD) != 0)
                    weight = 0;
                total += weight;
                if ((hash(seed * 8 + corner) >> 8) * total < weight * (1 << 24))
                    picked = index << FEEDER_VOLUME_SHIFT | node;
            }
        }
    }
    return picked;
}

void main()
{
    uint item;
    if (!take_item(item) || surfels[item].normal == 0 || is_dead(item % lights.node_count))
        return;
    vec3 position = surfels[item].position, normal = surfel_normal(surfels[item].normal),
         back = to_origin(item, position);
    uint feeder = pick_node(position, normal, back, item);
    // Away from all nodes, what has no roof is lit by the sky, and the rest as the node that saw it.
    if (feeder == NO_INDEX)
        feeder = open_to_maps(position, normal, back) > 0.99
                     ? FED_BY_SKY
                     : lights.volume << FEEDER_VOLUME_SHIFT | item % lights.node_count;
    surfels[item].feeder = feeder;
}
