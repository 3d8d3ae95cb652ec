// Looking up reflection probes, with the parallax of Lagarde and Zanuttini, "Local Image-based Lighting with
// Parallax-corrected Cubemaps", 2012. Include volume.glsl first.

// The outer side of a room's wall is near its probe, but must not show the room.
float probe_share(baked_probe probe, vec3 position, vec3 face)
{
    vec3 local = into_box(probe.bounds, position + face * (probe.bounds.blend / 8));
    float outside = (probe.flags & PROBE_SPHERE) != 0 ? length(local) - probe.bounds.half_size.x
                                                      : distance_outside(probe.bounds, local);
    float averted = clamp(4 * dot(face, unit(position - probe.bounds.center)), 0.0, 1.0);
    return region_share(probe.bounds, outside) * (1 - averted * clamp(outside * 8 / probe.bounds.blend, 0.0, 1.0));
}

// How far a ray goes before it leaves the probe's region.
float distance_to_wall(baked_probe probe, vec3 position, vec3 direction)
{
    vec3 local = into_box(probe.bounds, position), heading = turn_back(probe.bounds.turn, direction);
    vec3 half_size = probe.bounds.half_size;
    if ((probe.flags & PROBE_SPHERE) != 0) {
        float along = dot(local, heading);
        return max(sqrt(max(along * along - dot(local, local) + half_size.x * half_size.x, 0.0)) - along, 0.0);
    }
    vec3 room = max(half_size - mix(local, -local, lessThan(heading, vec3(0))), 1e-6 * half_size);
    room /= max(abs(heading), 1e-12);
    return min(room.x, min(room.y, room.z));
}

// The probes' light times the share that they decide, and that share.
vec4 read_probes(vec3 position, vec3 face, vec3 direction, float roughness)
{
    vec4 found = vec4(0);
    if ((AMBIENT & AMBIENT_PROBES) == 0)
        return found;
    for (uint index = 0; index < lights.ambient.probe_count && found.a < 1; index++) {
        baked_probe probe = lights.ambient.probes[index];
        float share = probe_share(probe, position, face);
        if (share > 0) {
            vec3 seen = direction;
            float blur = roughness;
            if ((probe.flags & PROBE_DISTANT) == 0) {
                float reach = distance_to_wall(probe, position, direction);
                seen = position + direction * reach - probe.bounds.center - probe.offset;
                // A lobe covers less of a wall that is near.
                blur *= mix(sqrt(min(reach / max(length(seen), 1e-30), 1.0)), 1, roughness);
            }
            found += vec4(sample_roughness(probe.map, seen, blur), 1) * (share * (1 - found.a));
        }
    }
    return found;
}
