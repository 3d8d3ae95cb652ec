// A triangle that is too large for one invocation, or needs clipping, as both ways of drawing it see it.
layout(binding = 4) restrict readonly buffer TriangleList
{
    uint triangle_list[];
};

// From this ratio of a corner's distance to the plane's, snapping could carry the corner over the plane's horizon.
const float VAST = 2e4;

struct placed_triangle {
    mat3x4 clip;
    snapped_vertex snapped[3];
    bvec3 keeps_snap;
    bool crosses_near, clockwise;
    // Its true plane's depth, as a function of (x, y, 1) in subpixels from the picture's centre; zero if it is edge-on.
    // Snapping a far corner tilts a triangle by a great deal where it passes the eye.
    vec3 depth_plane;
};

placed_triangle place_triangle(visible_cluster owner, uint triangle)
{
    uvec3 vertices = triangle_corners(owner, triangle);
    affine to_eye = cluster_to_eye(owner);
    mat3 corners = corner_positions(owner, vertices);
    placed_triangle t;
    [[unroll]] for (int i = 0; i < 3; i++) {
        corners[i] = transform_point(to_eye, corners[i]);
        t.clip[i] = project_point(view.now, corners[i]);
        t.snapped[i] = snap(t.clip[i]);
    }
    bool perspective = view.orthographic == 0;
    vec3 distances = view.forward * corners,
         normal = cross(unit(corners[1] - corners[0]), unit(corners[2] - corners[0]));
    float offset = dot(normal, corners[0]), along = dot(normal, view.forward), lens = view.focal_length * SUBPIXELS;
    vec2 across = normal * mat2x3(view.now.rows[0].xyz, view.now.rows[1].xyz) / lens / lens;
    t.crosses_near = perspective && min(distances.x, min(distances.y, distances.z)) < view.near;
    t.clockwise = (perspective ? offset : along) > 0;
    t.depth_plane = vec3(0);
    if (perspective && abs(offset) > 0)
        t.depth_plane = vec3(across, along) * (view.near / offset);
    if (!perspective && abs(along) > 0)
        t.depth_plane =
            vec3(-across, offset) * (dot(view.now.rows[2].xyz, view.forward) / along) + vec3(0, 0, view.now.rows[2].w);
    [[unroll]] for (int i = 0; i < 3; i++)
        t.keeps_snap[i] = t.snapped[i].position.x != UNSNAPPED &&
                          (!t.crosses_near || t.clip[i].w * length(normal) < VAST * abs(offset));
    return t;
}
