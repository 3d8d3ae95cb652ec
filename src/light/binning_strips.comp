// Finds the items that touch each column of bins, then each row, so that a bin need test only those in both of its own.
#version 460
#include "light/binning_items.glsl"

layout(local_size_x = STRIP_GROUP_SIZE) in;

WRITE_ARRAY(3, uint, strips);

// Through the rays that are `offset` pixels from the picture's centre along `across`, and facing that way.
vec4 plane_at(vec3 across, float offset)
{
    offset /= view.focal_length;
    return view.orthographic != 0 ? vec4(across, -offset) : vec4(normalize(across - view.forward * offset), 0);
}

void main()
{
    bin_grid grid = grid_of_shape(parameters.shape);
    uint word = gl_GlobalInvocationID.x, strip = gl_WorkGroupID.y;
    if (word >= grid.item_words)
        return;
    bool is_row = strip >= grid.bins.x;
    float side = 1 << grid.shift + BIN_SHIFT;
    float start = from_center(vec2(strip - (is_row ? grid.bins.x : 0)) * side - 0.5)[is_row ? 1 : 0];
    vec3 across = is_row ? -view.up : view.right;
    vec4 low = plane_at(across, start), high = plane_at(across, start + side);
    uint found = 0;
    for (uint left = existing_items(32 * word); left != 0;) {
        uint bit = take_bit(left);
        vec4 ball = tight_ball(load_item(32 * word + bit)), center = vec4(ball.xyz, 1);
        if (max(-dot(low, center), dot(high, center)) < ball.w && dot(ball.xyz, view.forward) > -ball.w)
            found |= 1u << bit;
    }
    strips[strip * grid.item_words + word] = found;
}
