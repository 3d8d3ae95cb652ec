// Reading a visible cluster's triangles and vertices, and placing them on the screen.
layout(binding = 2, scalar) restrict readonly buffer VisibleList
{
    visible_cluster visible_list[];
};

uvec3 unpack_corners(uint word)
{
    return uvec3(word, word >> 8, word >> 16) & 0xffu;
}

uvec3 triangle_corners(visible_cluster owner, uint triangle)
{
    return unpack_corners(Words(owner.data).items[triangle]);
}

vec3 vertex_position(visible_cluster owner, uint vertex)
{
    return Positions(owner.data + 4 * CLUSTER_TRIANGLES(owner.counts)).items[vertex];
}

vec3 vertex_normal(visible_cluster owner, uint vertex)
{
    uint word = Words(owner.data).items[CLUSTER_TRIANGLES(owner.counts) + 3 * CLUSTER_VERTICES(owner.counts) + vertex];
    return unfold_direction(unpackSnorm2x16(word));
}

affine cluster_to_eye(visible_cluster owner)
{
    return relative_to_eye(instance_transform(owner.instance_index), view.now);
}

// The position of a vertex that is nearer than the near plane or far off screen, and so needs clipping.
const int UNSNAPPED = -(1 << 30);

struct snapped_vertex {
    ivec2 position; // subpixels from the tile's first sample point
    float depth;
};

// Both rasterisers use these positions, which makes them watertight against each other.
snapped_vertex snap(vec4 clip)
{
    precise vec3 on_screen = clip.xyz * (1 / clip.w);
    bool in_range = clip.z <= clip.w && all(lessThan(abs(on_screen.xy), vec2(1 << 28)));
    ivec2 position = ivec2(roundEven(on_screen.xy)) + ivec2(view.now.offset_x, view.now.offset_y);
    return snapped_vertex(in_range ? position : ivec2(UNSNAPPED), clamp_depth(on_screen.z));
}
