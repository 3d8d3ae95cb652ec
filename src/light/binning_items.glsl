// The items that the binning passes test.
#include "light/binning_grid.glsl"

PARAMETERS(binning_parameters);
READ_ARRAY(2, vec4, items);

bounded_item load_item(uint index)
{
    vec4 ball = items[index * parameters.stride], cone = items[index * parameters.stride + 1];
    return bounded_item(ball.xyz, ball.w, cone.xyz, cone.w);
}

// The centre and radius of the smallest ball around it.
vec4 tight_ball(bounded_item item)
{
    float cosine = max(item.cosine, 0.0);
    vec2 shares = cosine * cosine > 0.5 ? vec2(0.5 / cosine) : vec2(cosine, sqrt(1 - cosine * cosine));
    return vec4(item.center + item.axis * (item.radius * shares.x), item.radius * shares.y);
}

// Bits for the items that exist, of the 32 from `first`.
uint existing_items(uint first)
{
    return first + 32 <= parameters.count ? ~0u : (1u << parameters.count - min(first, parameters.count)) - 1;
}
