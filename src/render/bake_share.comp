// Shares light between the parallel rays of nodes that see each other, along one axis. Far from a node its own rays lie
// wide apart, and those of its neighbours fill the gaps, in which a window or a patch of sun could be missed.
#version 460
#include "render/bake.glsl"

void main()
{
    uint item;
    if (!take_item(item) || is_dead(item % lights.node_count))
        return;
    uint reach = nodes[item % lights.node_count].reach >> 4 * lights.turn, stride = node_stride(lights.turn);
    glow own = unpack_glow(glows[item]);
    vec4 light = own.light;
    [[unroll]] for (int step = -3; step <= 3; step++)
        if (step != 0 && abs(step) <= min(float((step > 0 ? reach : reach >> 2) & 3), own.radius)) {
            glow other = unpack_glow(glows[item + step * stride]);
            // Both take the same share from each other, so no light is lost or made.
            float radius = max(min(own.radius, other.radius), 1.0);
            light += (other.light - own.light) * (max(radius - abs(step), 0.0) / (radius * radius));
        }
    WordPairs next_glows = WordPairs(lights.next_glows);
    next_glows.items[item] = pack_glow(glow(light, own.radius));
}
