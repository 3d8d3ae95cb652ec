// What accelerates a particle.

// The curl of a vector of value noise (Bridson and others, "Curl-Noise for Procedural Fluid Flow", 2007).
vec3 noise_curl(vec3 place)
{
    uvec3 cell = uvec3(ivec3(floor(place)));
    vec3 within = fract(place), weight = within * within * (3 - 2 * within), slope = 6 * within * (1 - within);
    vec3 curl = vec3(0);
    [[unroll]] for (uint i = 0; i < 8; i++) {
        uvec3 corner = uvec3(i, i >> 1, i >> 2) & 1, node = (cell + corner) % NOISE_PERIOD;
        uint bits = hash(node.x | node.y << 8 | node.z << 16);
        vec3 weights = mix(1 - weight, weight, bvec3(corner)), slopes = mix(-slope, slope, bvec3(corner));
        curl += cross(slopes * weights.yzx * weights.zxy, vec3(uvec3(bits, bits >> 10, bits >> 20) & 1023) / 511.5 - 1);
    }
    return curl;
}

// Two octaves that drift apart, so the eddies change. Turning the second hides the lattice.
vec3 turbulence(vec3 position)
{
    const mat3 TURN = mat3(0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);
    vec3 place = position * emitter.noise_frequency, sum = vec3(0);
    for (int octave = 0; octave < 2; octave++) {
        sum = TURN * sum + noise_curl(place - vec3(0, parameters.noise_time, 0)) * (octave == 0 ? 0.7 : 0.45);
        place = TURN * place * 2.1;
    }
    return sum * TURN * emitter.noise;
}

vec3 attraction(vec3 position)
{
    vec3 sum = vec3(0);
    for (uint i = 0; i < emitter.attractor_count; i++) {
        stored_attractor source = emitter.attractors[i];
        vec3 apart = source.position - position;
        float pull = abs(source.strength) / max(dot(apart, apart) + source.softening_squared, 1e-12);
        sum += unit(apart) * (max(pull, source.least) * (source.strength < 0 ? -1 : 1));
    }
    return sum;
}

vec3 other_forces(vec3 position)
{
    vec3 sum = emitter.gravity;
    for (uint i = 0; i < emitter.vortex_count; i++) {
        stored_vortex source = emitter.vortices[i];
        vec3 apart = (position - source.position) * source.inverse_radius;
        apart -= source.axis * dot(apart, source.axis);
        sum += (cross(source.axis, apart) * source.strength - apart * source.pull) * (2 / (1 + dot(apart, apart)));
    }
    return WITH(PARTICLES_NOISE) ? sum + turbulence(position) : sum;
}
