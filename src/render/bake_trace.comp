// Keeps what a view shows as surfels: a face of a probe, or each node's nearest fragments either way along its pixel.
#version 460
#include "geometry/screen.glsl"

#include "geometry/cluster.glsl"
#include "render/evaluate.glsl"

#include "render/bake.glsl"

layout(constant_id = 0) const uint CLASS = CLASS_EXTENDED;

READ_ARRAY(3, uvec2, visibility);
READ_ARRAY(5, uint, fragment_heads);
READ_ARRAY(6, listed_fragment, fragments);

const uint MOST_PANES = 16; // that a ray goes through

// The depth and triangle of the nearest fragment beyond `from`; the distances are times `way`.
uvec2 next_fragment(uint index, float from, float way)
{
    uvec2 nearest = uvec2(0);
    for (uint item = fragment_heads[index]; item != 0;) {
        listed_fragment fragment = fragments[item - 1];
        bool is_nearer = nearest.y == 0 || fragment.depth > nearest.y == way > 0;
        if (fragment.depth == nearest.y)
            is_nearer = wins_tie(fragment.triangle_id, nearest.x);
        if (key_distance(fragment.depth) * way > from && is_nearer)
            nearest = uvec2(fragment.triangle_id, fragment.depth);
        item = fragment.next;
    }
    return nearest;
}

uint side_flags(surface_point point, vec3 ray)
{
    mat3 shape = linear_part(point.to_eye) / INSTANCE(point.owner.instance_index).max_scale;
    vec3 face = cross(unit(shape * (point.positions[1] - point.positions[0])),
                      unit(shape * (point.positions[2] - point.positions[0])));
    if (dot(face, ray) * determinant(shape) <= 0)
        return SURFEL_SHOWN;
    return SURFEL_BACK | ((MATERIAL(point.owner.material_index).flags & MATERIAL_DOUBLE_SIDED) != 0 ? SURFEL_SHOWN : 0);
}

surfel describe(surface it, vec3 position, vec3 normal, uint flags)
{
    // A glossy reflection is taken to scatter as well.
    vec3 albedo = mix(it.reflectance + it.color * (1 - it.reflectance), it.color, it.metallic);
    return surfel(position, pack_direction(normal, 15) | flags, it.unlit ? 0 : pack_color(albedo, 8),
                  pack_shared_exponent(it.unlit ? it.color : it.emission), 0, FED_BY_SKY);
}

void main()
{
    uint item;
    if (!take_item(item) || is_spoiled())
        return;
    bool of_volume = lights.volume != NO_INDEX;
    ivec2 pixel = ivec2(item % lights.resolution, item / lights.resolution) - ivec2(view.left, view.top);
    float way = 1, from = 0;
    if (of_volume) {
        vec3 origin = node_position(item % lights.node_count) - lights.eye;
        pixel = ivec2(floor(pixel_at(origin) + 0.5));
        way = item < lights.node_count ? 1 : -1;
        from = dot(origin, view.forward) * way;
    }
    if (!needs_work(uvec2(pixel)))
        return;
    vec3 ray = ray_through(vec2(pixel)) * way;
    surfel found = surfel(ray, 0, 0, 0, 0, FED_BY_SKY);
    // Glass stops its share of the rays.
    float stops_at = (hash(item + hash(lights.turn)) >> 8) / float(1 << 24), passed = 1;
    for (uint pane = 0; pane < MOST_PANES && found.normal == 0; pane++) {
        uint index = pixel_index(uvec2(pixel));
        uvec2 seen = of_volume ? next_fragment(index, from, way) : visibility[index];
        if (seen.y == 0)
            break;
        surface_point point = locate(visible_list[seen.x >> TRIANGLE_BITS], seen.x % CLUSTER_MAX_TRIANGLES, pixel);
        translucency through;
        surface it = evaluate_surface(point, -ray, CLASS, through);
        from = key_distance(seen.y) * way;
        passed *= 1 - through.alpha * (1 - through.transmission * (1 - it.metallic) * luminance(it.color));
        if (!of_volume || passed <= stops_at)
            found = describe(it, position_at(vec2(pixel), from * way) + lights.eye, of_volume ? it.face : it.normal,
                             side_flags(point, ray));
    }
    surfels[lights.turn * lights.end + item] = found;
}
