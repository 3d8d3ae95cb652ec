// The fog's grid in a tile, and its density without noise.
//
// Nodes lie at the multiples of the cell's size in the picture, so tiles agree. Light is sampled in columns halfway
// between them, and a node takes the mean of the four around it.
#include "sky/sky_values.glsl"

uvec2 first_fog_node()
{
    return uvec2(view.left, view.top) / sky.fog.cell;
}

uvec2 fog_node_count()
{
    return picture_place(uvec2(view.width, view.height) - 1) / sky.fog.cell + 2 - first_fog_node();
}

// Along the view direction.
float fog_slice_start(float slice)
{
    return sky.fog.start + sky.fog.scale * (exp2(slice * sky.fog.growth) - 1);
}

// The optical depth of a stretch of that length, which starts `height` above the eye. `rise` is its direction's y.
float even_fog_depth(float height, float rise, float size)
{
    if (sky.fog.falloff == 0)
        return sky.fog.density * size;
    float from = height + sky.fog.eye_rise, to = from + rise * size, low = min(from, to), climb = abs(rise) * size;
    float below = low >= 0 ? 0 : climb <= -low ? 1 : -low / climb;
    float thinning = climb * (1 - below) / sky.fog.falloff;
    float mean = thinning < 0.01 ? 1 - thinning / 2 : (1 - exp(-thinning)) / thinning;
    return sky.fog.density * size * (below + (1 - below) * exp(-max(low, 0.0) / sky.fog.falloff) * mean);
}
