// Bouncing off planes, balls and the scene.

// `gap` is negative: how far its step has taken it into the surface.
void bounce(inout particle it, vec3 normal, float gap)
{
    float approach = max(-dot(it.velocity, normal), 0.0),
          kept = emitter.own.dies_on_collision != 0 ? 0 : emitter.bounce;
    vec3 sliding = it.velocity + normal * approach;
    float braking = emitter.friction * (1 + emitter.bounce) * approach;
    it.velocity = sliding * max(1 - braking / max(length(sliding), 1e-20), 0.0) + normal * (approach * emitter.bounce);
    it.position -= normal * (gap * (approach > 0 ? 1 + kept : 1));
    it.tag |= (it.tag & TAG_HAS_HIT) == 0 ? TAG_HAS_HIT | TAG_FIRST_HIT_NOW : 0;
}

// A ball is met where the step enters it, so that nothing passes through.
float gap_to_collider(stored_collider collider, vec3 from, vec3 to, out vec3 normal)
{
    vec3 apart = from - collider.position, way = unit(to - from);
    float ahead = -dot(apart, way), outside = dot(apart, apart) - collider.radius * collider.radius;
    float chord = ahead * ahead - outside, entry = ahead - sqrt(max(chord, 0.0));
    bool enters = collider.radius > 0 && outside > 0 && ahead > 0 && chord > 0 && entry < distance(from, to);
    clearance(collider, enters ? from + way * entry : to, normal);
    return dot(to - collider.position, normal) - collider.radius;
}

// In texels from the map's near plane, and far off where there is nothing.
float map_depth(uint map, ivec2 texel)
{
    uvec2 inside = clamp(texel, 0, int(COLLISION_MAP_SIDE) - 1);
    float value = uintBitsToFloat(
        WORD_AT(emitter.collision_maps, (map * COLLISION_MAP_SIDE + inside.y) * COLLISION_MAP_SIDE + inside.x));
    return value > 0 ? (1 - value) * COLLISION_MAP_SIDE : 1e6;
}

// The lesser of the slopes to either side, which is that of the texel's own surface at an edge.
float map_slope(uint map, ivec2 texel, ivec2 step, float depth)
{
    float before = depth - map_depth(map, texel - step), after = map_depth(map, texel + step) - depth;
    return abs(before) < abs(after) ? before : after;
}

// The scene is known from six sides. Each map offers the plane that it has under the particle, if it sees that well.
float gap_to_map(uint map, vec3 from, vec3 to, out vec3 normal)
{
    const float STEEPEST = 1.2, SKIN = 0.125, SUNK = 0.375; // texels
    vec3 forward = vec3(equal(uvec3(map / 2), uvec3(0, 1, 2))), up = forward.zxy;
    forward *= map % 2 == 0 ? 1 : -1;
    mat3 axes = mat3(cross(forward, up), -up, forward);
    float texels_per_unit = COLLISION_MAP_SIDE / (2 * emitter.maps_reach);
    vec3 place = (to - emitter.maps_center) * axes * texels_per_unit + COLLISION_MAP_SIDE / 2;
    vec3 travel = (to - from) * axes * texels_per_unit;
    ivec2 texel = ivec2(floor(clamp(place.xy, -1.0, float(COLLISION_MAP_SIDE))));
    float depth = map_depth(map, texel);
    normal = -forward;
    if (any(greaterThanEqual(uvec2(texel), uvec2(COLLISION_MAP_SIDE))) || abs(place.z - depth) > 2 * length(travel) + 2)
        return 0;
    vec2 slope = vec2(map_slope(map, texel, ivec2(1, 0), depth), map_slope(map, texel, ivec2(0, 1), depth));
    vec3 facing = normalize(vec3(slope, -1));
    float gap = dot(place - vec3(texel + 0.5, depth), facing), gap_before = gap - dot(travel, facing);
    // A surface has two sides. Texels disagree a little, so what has only just sunk in counts as outside.
    float side = gap_before > (dot(travel, facing) <= 0 ? -SUNK : 0) ? 1 : -1;
    normal = axes * facing * side;
    return max(abs(slope.x), abs(slope.y)) > STEEPEST || dot(travel, facing) * side >= 0
               ? 0
               : (gap * side - (side > 0 ? SKIN : SKIN + SUNK)) / texels_per_unit;
}

void collide(inout particle it, vec3 from)
{
    vec3 normal;
    for (uint i = 0; i < emitter.collider_count + (WITH(PARTICLES_SCENE_DEPTH) ? 6 : 0); i++) {
        float gap = WITH(PARTICLES_SCENE_DEPTH) && i >= emitter.collider_count
                        ? gap_to_map((i - emitter.collider_count) % 6, from, it.position, normal)
                        : gap_to_collider(emitter.colliders[i % EMITTER_ITEMS], from, it.position, normal);
        if (gap < 0)
            bounce(it, normal, gap);
    }
}
