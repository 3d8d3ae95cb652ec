// Points and lines. Each is a strip of spans along one axis of the screen, which one invocation draws.

const float SMALLEST_POINT_RADIUS = 0.71; // pixels; such a disc always holds a sample
// Times view.thin_scale. A shadow map's texels are often finer than the picture's pixels.
const int LARGEST_POINT_RADIUS = HAS(FEATURE_DEPTH_ONLY) ? 64 : 24;

// In pixels from the picture's centre, so that every tile sees the same. A point has both ends in one place.
struct stroke {
    vec2 from, to;
    vec2 depths; // at the ends
    float radius;
};

vec4 thin_vertex(affine to_eye, vec3 position)
{
    vec4 clip = project_point(view.now, transform_point(to_eye, position));
    return vec4(clip.xy / SUBPIXELS, clip.zw);
}

// Cuts off what is before the near plane or well outside the picture. False if nothing is left.
bool clip_line(inout vec4 a, inout vec4 b, float margin)
{
    vec2 reach = vec2(view.picture_width, view.picture_height) / 2 + margin;
    bool kept = true;
    for (int side = 0; side < 5; side++) {
        float turn = side % 2 * 2 - 1;
        vec4 plane = side == 4 ? vec4(0, 0, -1, 1) : side < 2 ? vec4(turn, 0, 0, reach.x) : vec4(0, turn, 0, reach.y);
        float from = dot(plane, a), to = dot(plane, b);
        kept = kept && max(from, to) >= 0;
        // Starting from the end that stays keeps the precision where it is seen.
        if (from < 0)
            a = b + (a - b) * (to / (to - from));
        else if (to < 0)
            b = a + (b - a) * (from / (from - to));
    }
    return kept && min(a.w, b.w) > 0;
}

float point_radius(visible_cluster owner, float distance)
{
    float pixels = owner.point_radius * view.focal_length / distance;
    return owner.point_radius > 0 ? clamp(pixels, SMALLEST_POINT_RADIUS, LARGEST_POINT_RADIUS * view.thin_scale)
                                  : PLAIN_POINT_RADIUS * view.thin_scale;
}

void draw_stroke(visible_cluster owner, uint triangle_id, stroke drawn, bool is_point)
{
    // Overflow can leave a place that is not a number, whose spans would be the whole tile.
    if (!all(lessThan(abs(vec4(drawn.from, drawn.to)), vec4(1e9))))
        return;
    // From here on x is the axis along which it is longer, and rises.
    bool steep = abs(drawn.to.y - drawn.from.y) > abs(drawn.to.x - drawn.from.x);
    vec2 origin = sample_position(ivec2(0)) / SUBPIXELS, last = vec2(view.width, view.height) - 1;
    if (steep)
        drawn.from = drawn.from.yx, drawn.to = drawn.to.yx, origin = origin.yx, last = last.yx;
    if (drawn.from.x > drawn.to.x)
        drawn = stroke(drawn.to, drawn.from, drawn.depths.yx, drawn.radius);
    float run = max(drawn.to.x - drawn.from.x, 1e-6), slope = (drawn.to.y - drawn.from.y) / run;
    // Whole pixels are taken off after rounding, which then does not depend on the tile.
    vec2 whole = floor(origin), part = origin - whole;
    float right = min(ceil(drawn.to.x + drawn.radius - part.x) - whole.x - 1, last.x);
    for (float x = max(ceil(drawn.from.x - drawn.radius - part.x) - whole.x, 0.0); x <= right; x++) {
        float along = x + origin.x - drawn.from.x, middle = drawn.from.y + slope * along;
        float spare = max(drawn.radius * drawn.radius - along * along, 0.0);
        float reach = is_point ? sqrt(spare) : drawn.radius * sqrt(1 + slope * slope);
        float depth = mix(drawn.depths.x, drawn.depths.y, clamp(along / run, 0.0, 1.0));
        float bottom = min(ceil(middle + reach - part.y) - whole.y - 1, last.y);
        for (float y = max(ceil(middle - reach - part.y) - whole.y, 0.0); y <= bottom; y++) {
            // Discs bulge, so that where they overlap the nearest centre wins. As casters they stand back instead, or
            // they would shade their neighbours on the same surface.
            float across = y + origin.y - middle, bulge = is_point ? (spare - across * across) / drawn.radius : 0;
            float lift = HAS(FEATURE_DEPTH_ONLY) ? -3 * drawn.radius : bulge + THIN_LIFT * view.thin_scale;
            // A view that lists everything traces rays, in which a lifted point would come through the floor under it.
            lift = HAS(FEATURE_FRAGMENTS) && view.lists_every_fragment != 0 ? 0 : lift;
            write_fragment(owner, triangle_id, steep ? ivec2(y, x) : ivec2(x, y),
                           clamp_depth(lifted_depth(depth, lift)), false);
        }
    }
}

void draw_thin(visible_cluster owner, affine to_eye, uint triangle_id)
{
    mat3 corners = corner_positions(owner, triangle_corners(owner, triangle_id % CLUSTER_MAX_TRIANGLES));
    vec4 a = thin_vertex(to_eye, corners[0]), b = thin_vertex(to_eye, corners[1]);
    bool is_point = (owner.flags & VISIBLE_POINTS) != 0;
    float radius = is_point ? point_radius(owner, a.w) : view.thin_scale / 2;
    if (is_point ? a.z <= a.w : clip_line(a, b, radius + 2))
        draw_stroke(owner, triangle_id, stroke(a.xy / a.w, b.xy / b.w, vec2(a.z / a.w, b.z / b.w), radius), is_point);
}
