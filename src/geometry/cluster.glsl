// Reading a visible cluster's triangles and vertices, and placing them on the screen.
layout(binding = 2, scalar) restrict readonly buffer VisibleList
{
    visible_cluster visible_list[];
};

// Orders triangles of one depth by what they are, since their places in the visible list vary from run to run.
bool wins_tie(uint triangle_id, uint other_id)
{
    visible_cluster a = visible_list[triangle_id >> TRIANGLE_BITS], b = visible_list[other_id >> TRIANGLE_BITS];
    return a.instance_index != b.instance_index   ? a.instance_index > b.instance_index
           : a.material_index != b.material_index ? a.material_index > b.material_index
           : a.identity != b.identity             ? a.identity > b.identity
           : a.counts != b.counts                 ? a.counts > b.counts
                                                  : triangle_id > other_id;
}

uvec3 unpack_corners(uint word)
{
    return uvec3(word, word >> 8, word >> 16) & 0xffu;
}

uvec3 triangle_corners(visible_cluster owner, uint triangle)
{
    return unpack_corners(Words(owner.data).items[triangle]);
}

vec3 stored_position(visible_cluster owner, uint vertex)
{
    return Positions(owner.data + 4 * CLUSTER_TRIANGLES(owner.counts)).items[vertex];
}

vec3 stored_normal(visible_cluster owner, uint vertex)
{
    uint word = Words(owner.data).items[CLUSTER_TRIANGLES(owner.counts) + 3 * CLUSTER_VERTICES(owner.counts) + vertex];
    return unfold_direction(unpackSnorm2x16(word));
}

uint source_vertex(visible_cluster owner, uint vertex)
{
    uint attributes = CLUSTER_ATTRIBUTES(owner.counts), source = 0;
    uint start =
        4 + 2 * bitCount(attributes & (CLUSTER_HAS_UV0 | CLUSTER_HAS_UV1)) + bitCount(attributes & CLUSTER_HAS_COLOR);
    if (HAS(FEATURES_FROM_TABLES) && (attributes & CLUSTER_HAS_SOURCE) != 0)
        source =
            Words(owner.data).items[CLUSTER_TRIANGLES(owner.counts) + start * CLUSTER_VERTICES(owner.counts) + vertex];
    return source;
}

// The functions below give vertices as they are posed, in the coordinates that the instance's transform acts on.

vec3 posed_position(posing at, visible_cluster owner, uint vertex)
{
    vec3 position = stored_position(owner, vertex), normal = vec3(0);
    if (HAS(FEATURES_THAT_BEND))
        deform(at, source_vertex(owner, vertex), position, normal);
    return position;
}

posing pose_of(visible_cluster owner)
{
    posing at = pose_now(owner.instance_index);
    catch_wind(at, owner.instance_index);
    return at;
}

// Where meshes bend, a loop that stays rolled compiles in a third of the time.
mat3 posed_corners(posing at, visible_cluster owner, uvec3 corners)
{
    mat3 positions =
        mat3(stored_position(owner, corners.x), stored_position(owner, corners.y), stored_position(owner, corners.z));
    if (DOES(at, FEATURES_THAT_BEND)) [[dont_unroll]]
        for (int i = 0; i < 3; i++, corners = corners.yzx) {
            vec3 position = positions[0], normal = vec3(0);
            deform(at, source_vertex(owner, corners.x), position, normal);
            positions = mat3(positions[1], positions[2], position);
        }
    return positions;
}

mat3 corner_positions(visible_cluster owner, uvec3 corners)
{
    return posed_corners(pose_of(owner), owner, corners);
}

mat3 corner_normals(visible_cluster owner, uvec3 corners)
{
    mat3 normals =
        mat3(stored_normal(owner, corners.x), stored_normal(owner, corners.y), stored_normal(owner, corners.z));
    posing at = pose_of(owner);
    if (DOES(at, FEATURES_THAT_BEND)) [[dont_unroll]]
        for (int i = 0; i < 3; i++, corners = corners.yzx) {
            vec3 position = stored_position(owner, corners.x), normal = normals[0];
            deform(at, source_vertex(owner, corners.x), position, normal);
            normals = mat3(normals[1], normals[2], unit(normal));
        }
    return normals;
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
