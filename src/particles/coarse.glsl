// The three coarsest levels of an emitter's texture, held by each invocation. For the CPU driver, filtering these by
// hand takes a fraction of the time of its sampler, and small sprites need no others.
vec3 coarse_texels[16 + 4 + 1];

uint first_coarse_texel(uint side)
{
    return (side * side - 1) / 3;
}

void load_coarse_levels()
{
    sprite whole;
    whole.image = emitter.image;
    [[unroll]] for (uint side = 1; side <= 4; side *= 2) {
        whole.filtering = packHalf2x16(vec2(log2(emitter.frame_side / side), 0));
        [[unroll]] for (uint i = 0; i < side * side; i++)
            coarse_texels[first_coarse_texel(side) + i] =
                sample_frame(whole, 0, (vec2(i % side, i / side) + 0.5) / side).rgb;
    }
}

// 0 for the coarsest level, and 1 more for each finer one.
float fineness_of(sprite it)
{
    return log2(emitter.frame_side) - unpackHalf2x16(it.filtering).x;
}

vec3 filter_coarse_levels(float fineness, vec2 uv)
{
    vec3 weights = max(1 - abs(max(fineness, 0.0) - vec3(0, 1, 2)), 0.0), sum = coarse_texels[0] * weights[0];
    [[unroll]] for (uint side = 2; side <= 4; side *= 2) {
        vec2 place = clamp(uv * side - 0.5, 0.0, side - 1.0);
        [[unroll]] for (uint y = 0; y < side; y++) {
            vec3 row = vec3(0);
            [[unroll]] for (uint x = 0; x < side; x++)
                row += coarse_texels[first_coarse_texel(side) + y * side + x] * max(1 - abs(place.x - x), 0.0);
            sum += row * (max(1 - abs(place.y - y), 0.0) * weights[side / 2]);
        }
    }
    return sum;
}
