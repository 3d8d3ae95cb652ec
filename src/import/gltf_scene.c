// The node tree: what is placed where, in which pose, and the cameras.
#include "import/gltf_accessor.h"

typedef struct scene_node {
    myr_transform world;
    uint32_t parent;
    attachment hold; // to the nearest moving node, which may be itself; its `node` is NO_INDEX if there is none
    bool in_scene, hidden, driven;
} scene_node;

typedef struct scene_walk {
    gltf *document;
    scene_node *nodes;
    uint32_t *order;        // parents before children
    uint32_t *plain_shapes; // for each mesh in its own pose, its shape plus one
} scene_walk;

static const double identity_parts[NODE_PROPERTY_COUNT][4] = {[NODE_ROTATION] = {0, 0, 0, 1}, [NODE_SCALE] = {1, 1, 1}};

static myr_transform from_columns(const double matrix[16])
{
    myr_transform transform;
    for (int i = 0; i < 12; i++)
        transform.rows[i % 3][i / 3] = matrix[i / 3 * 4 + i % 3];
    return transform;
}

static bool get_local_transform(const json_t *json, myr_transform *local, double parts[NODE_PROPERTY_COUNT][4],
                                myr_error *error)
{
    double matrix[16] = {0};
    memcpy(parts, identity_parts, sizeof identity_parts);
    if (!gltf_get_numbers(json, "matrix", 16, matrix, error) ||
        !gltf_get_numbers(json, "translation", 3, parts[NODE_TRANSLATION], error) ||
        !gltf_get_numbers(json, "rotation", 4, parts[NODE_ROTATION], error) ||
        !gltf_get_numbers(json, "scale", 3, parts[NODE_SCALE], error))
        return false;
    *local = json_object_get(json, "matrix") ? from_columns(matrix) : compose_node(parts);
    return true;
}

static bool link_children(scene_walk *walk, uint32_t parent, myr_error *error)
{
    gltf_list nodes = walk->document->nodes;
    const json_t *children;
    if (!gltf_get_array(gltf_item(nodes, parent), "children", &children, error))
        return false;
    for (size_t i = 0; i < json_array_size(children); i++) {
        uint32_t child;
        if (!gltf_as_index(json_array_get(children, i), "children", nodes.count, &child, error))
            return false;
        if (walk->nodes[child].parent != NO_INDEX)
            return MALFORMED(error, "its child nodes[%u] already has a parent", child);
        walk->nodes[child].parent = parent;
    }
    return true;
}

// Breadth first, so depth costs no stack. With one parent each, the nodes that no root leads to hang on a cycle.
static bool order_nodes(scene_walk *walk, myr_error *error)
{
    gltf_list nodes = walk->document->nodes;
    for (uint32_t i = 0; i < nodes.count; i++)
        walk->nodes[i].parent = NO_INDEX;
    for (uint32_t i = 0; i < nodes.count; i++)
        if (!link_children(walk, i, error))
            return FAIL_IN(error, "nodes[%u]", i);
    uint32_t count = 0;
    for (uint32_t i = 0; i < nodes.count; i++)
        if (walk->nodes[i].parent == NO_INDEX)
            walk->order[count++] = i;
    for (uint32_t next = 0; next < count; next++) {
        const json_t *children = json_object_get(gltf_item(nodes, walk->order[next]), "children");
        for (size_t i = 0; i < json_array_size(children); i++)
            walk->order[count++] = (uint32_t)json_number_value(json_array_get(children, i));
    }
    if (count == nodes.count)
        return true;
    uint32_t looped = 0;
    for (uint32_t i = 0; i < count; i++)
        walk->nodes[walk->order[i]].parent = NO_INDEX;
    while (walk->nodes[looped].parent == NO_INDEX)
        looped++;
    return MALFORMED(error, "nodes[%u]: its ancestors form a cycle", looped);
}

// A file with no scene shows all its nodes.
static bool mark_scene_roots(scene_walk *walk, myr_error *error)
{
    const gltf *document = walk->document;
    uint32_t scene, root;
    const json_t *roots;
    if (!gltf_get_index(document->root, "scene", document->scenes.count, &scene, error))
        return false;
    scene = scene == NO_INDEX ? 0 : scene;
    for (uint32_t i = 0; i < document->nodes.count; i++)
        walk->nodes[i].in_scene = document->scenes.count == 0;
    if (!gltf_get_array(gltf_item(document->scenes, scene), "nodes", &roots, error))
        return FAIL_IN(error, "scenes[%u]", scene);
    for (size_t i = 0; i < json_array_size(roots); i++) {
        if (!gltf_as_index(json_array_get(roots, i), "nodes", document->nodes.count, &root, error))
            return FAIL_IN(error, "scenes[%u]", scene);
        walk->nodes[root].in_scene = true;
    }
    return true;
}

// `moving` has the node's rest pose, and `local` is that as a transform.
static bool find_hold(scene_walk *walk, scene_node *node, moving_node moving, const myr_transform *local,
                      myr_error *error)
{
    model *result = walk->document->result;
    attachment above =
        node->parent == NO_INDEX ? (attachment){IDENTITY_TRANSFORM, NO_INDEX} : walk->nodes[node->parent].hold;
    if (!node->driven) {
        node->hold = (attachment){transform_multiply(&above.transform, local), above.node};
        return true;
    }
    moving.before = above.transform;
    moving.parent = above.node;
    node->hold = (attachment){IDENTITY_TRANSFORM, (uint32_t)result->moving_nodes.count};
    return ARRAY_PUSH(result->moving_nodes, moving, error);
}

static bool inherit(scene_walk *walk, uint32_t index, myr_error *error)
{
    const json_t *json = gltf_item(walk->document->nodes, index);
    scene_node *node = &walk->nodes[index];
    moving_node moving = {0};
    if (!get_local_transform(json, &node->world, moving.rest, error) ||
        !find_hold(walk, node, moving, &node->world, error))
        return false;
    node->hidden = json_is_false(json_object_get(gltf_extension(json, "KHR_node_visibility"), "visible"));
    if (node->parent != NO_INDEX) {
        const scene_node *parent = &walk->nodes[node->parent];
        node->world = transform_multiply(&parent->world, &node->world);
        node->in_scene |= parent->in_scene;
        node->hidden |= parent->hidden;
    }
    return transform_is_finite(&node->world) || MALFORMED(error, "its transform is not finite");
}

static bool add_camera(model *result, const json_t *json, const myr_transform *world, myr_error *error)
{
    bool orthographic = gltf_text_is(json, "type", "orthographic");
    const json_t *lens = json_object_get(json, orthographic ? "orthographic" : "perspective");
    const char *extent_key = orthographic ? "ymag" : "yfov";
    float extent = 0, near = 0;
    if (!gltf_get_float(lens, extent_key, &extent, error) || !gltf_get_float(lens, "znear", &near, error))
        return false;
    if (orthographic ? extent == 0 : extent <= 0 || extent >= M_PI)
        return MALFORMED(error, "%s is missing or out of range", extent_key);
    dvec3 eye = transform_point(world, (dvec3){0});
    dvec3 forward = dvec3_normalize(transform_direction(world, (dvec3){0, 0, -1}));
    dvec3 up = dvec3_normalize(transform_direction(world, (dvec3){0, 1, 0}));
    if (dvec3_length(dvec3_cross(forward, up)) == 0)
        return model_add_warning(result, error, "a camera that is scaled to nothing is left out");
    myr_camera camera = {.fov = orthographic ? 45 : extent / RADIANS_PER_DEGREE,
                         .ortho_height = orthographic ? 2 * fabs(extent) : 0,
                         .near = MAX(near, 0)};
    dvec3_store(camera.eye, eye);
    dvec3_store(camera.target, dvec3_add(eye, forward));
    dvec3_store(camera.up, up);
    return ARRAY_PUSH(result->cameras, camera, error);
}

// Whether the joints differ by more than the rounding of their float matrices.
static bool joints_differ(const skin_pose *pose, double skeleton_size)
{
    const double tolerance = 1e-5;
    double scale = transform_max_scale(&pose->joints[0]);
    for (uint32_t joint = 1; joint < pose->joint_count; joint++)
        for (int i = 0; i < 12; i++)
            if (fabs(pose->joints[joint].rows[i / 4][i % 4] - pose->joints[0].rows[i / 4][i % 4]) >
                tolerance * (i % 4 == 3 ? skeleton_size : scale))
                return true;
    return false;
}

// A skin that bends nothing only places its mesh, which can then be shared. One that bends is baked around its first
// joint, so that floats keep their precision far from the origin.
static void settle_pose(skin_pose *pose, box skeleton, dvec3 first_joint)
{
    pose->bends = joints_differ(pose, dvec3_length(box_size(skeleton)));
    pose->placement = pose->joints[0];
    if (!pose->bends)
        return;
    const double no_turn[4] = {0, 0, 0, 1};
    myr_transform inward = transform_compose(dvec3_scale(first_joint, -1), no_turn, (dvec3){1, 1, 1});
    pose->placement = transform_compose(first_joint, no_turn, (dvec3){1, 1, 1});
    for (uint32_t i = 0; i < pose->joint_count; i++)
        pose->joints[i] = transform_multiply(&inward, &pose->joints[i]);
}

static bool pose_joints(const scene_walk *walk, const json_t *joints, const accessor *inverse_binds, skin_pose *pose,
                        myr_error *error)
{
    pose->joint_count = (uint32_t)json_array_size(joints);
    if (pose->joint_count == 0)
        return MALFORMED(error, "joints is missing or empty");
    if (inverse_binds->data && inverse_binds->count < pose->joint_count)
        return MALFORMED(error, "inverseBindMatrices has fewer items than joints");
    if (!ALLOCATE(pose->joints, pose->joint_count, error))
        return false;
    box skeleton = EMPTY_BOX;
    dvec3 first_joint = {0};
    for (uint32_t i = 0, node; i < pose->joint_count; i++) {
        if (!gltf_as_index(json_array_get(joints, i), "joints", walk->document->nodes.count, &node, error))
            return false;
        double matrix[16];
        for (size_t j = 0; j < 16; j++)
            matrix[j] = inverse_binds->data ? accessor_float(inverse_binds, i, j) : (float)(j % 5 == 0);
        myr_transform inverse_bind = from_columns(matrix);
        pose->joints[i] = transform_multiply(&walk->nodes[node].world, &inverse_bind);
        if (!transform_is_finite(&pose->joints[i]))
            return MALFORMED(error, "inverseBindMatrices[%u] is not finite", i);
        dvec3 position = transform_point(&walk->nodes[node].world, (dvec3){0});
        skeleton = box_include(skeleton, position);
        first_joint = i == 0 ? position : first_joint;
    }
    settle_pose(pose, skeleton, first_joint);
    return true;
}

static bool pose_skin(scene_walk *walk, uint32_t skin, myr_error *error)
{
    if (walk->document->poses[skin].joints)
        return true;
    const json_t *json = gltf_item(walk->document->skins, skin);
    accessor inverse_binds;
    bool posed =
        accessor_open(walk->document, json, "inverseBindMatrices", (accessor_shape){16, 16, 0}, &inverse_binds,
                      error) &&
        pose_joints(walk, json_object_get(json, "joints"), &inverse_binds, &walk->document->poses[skin], error);
    free(inverse_binds.owned);
    return posed || FAIL_IN(error, "skins[%u]", skin);
}

// `weights` overrides the mesh's own, and `pose` is NULL or bends.
static bool find_shape(scene_walk *walk, uint32_t mesh_index, const json_t *weights, const skin_pose *pose,
                       uint32_t *index, myr_error *error)
{
    gltf *document = walk->document;
    const json_t *own_weights = json_object_get(gltf_item(document->meshes, mesh_index), "weights");
    bool plain = !pose && (!weights || json_equal(weights, own_weights));
    if (plain && walk->plain_shapes[mesh_index]) {
        *index = walk->plain_shapes[mesh_index] - 1;
        return true;
    }
    gltf_shape shape = {.mesh = mesh_index, .weights = weights ? weights : own_weights, .pose = pose};
    for (size_t i = 0; i < json_array_size(shape.weights); i++)
        if (!json_is_number(json_array_get(shape.weights, i)))
            return MALFORMED(error, "the weights of meshes[%u] must be numbers", mesh_index);
    *index = (uint32_t)document->shapes.count;
    if (plain)
        walk->plain_shapes[mesh_index] = *index + 1;
    return ARRAY_PUSH(document->shapes, shape, error);
}

// Scaling to nothing is how exporters hide things, unless they are to grow.
static bool place(model *result, placement placed, attachment hold, myr_error *error)
{
    if (hold.node == NO_INDEX)
        return transform_max_scale(&placed.transform) == 0 || ARRAY_PUSH(result->placements, placed, error);
    placed.attachment = (uint32_t)result->attachments.count + 1;
    return ARRAY_PUSH(result->attachments, hold, error) && ARRAY_PUSH(result->placements, placed, error);
}

static myr_transform instance_transform(const accessor attributes[NODE_PROPERTY_COUNT], size_t instance)
{
    double parts[NODE_PROPERTY_COUNT][4];
    memcpy(parts, identity_parts, sizeof parts);
    for (int kind = 0; kind < NODE_PROPERTY_COUNT; kind++)
        for (size_t i = 0; i < attributes[kind].components; i++)
            parts[kind][i] = accessor_float(&attributes[kind], instance, i);
    return compose_node(parts);
}

static bool place_instances(gltf *document, const json_t *json, placement base, attachment hold, myr_error *error)
{
    static const char *const names[NODE_PROPERTY_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};
    accessor attributes[NODE_PROPERTY_COUNT] = {0};
    accessor_shape shape = {0};
    bool placed = true;
    for (int kind = 0; placed && kind < NODE_PROPERTY_COUNT; kind++) {
        shape.min_components = shape.max_components = property_size(kind);
        placed = accessor_open(document, json, names[kind], shape, &attributes[kind], error) &&
                 (!attributes[kind].data || attributes[kind].count > 0 || MALFORMED(error, "%s is empty", names[kind]));
        shape.count = MAX(shape.count, attributes[kind].count);
    }
    for (size_t i = 0; placed && i < MAX(shape.count, 1); i++) {
        myr_transform local = instance_transform(attributes, i);
        placement instance = {transform_multiply(&base.transform, &local), base.mesh};
        attachment held = {transform_multiply(&hold.transform, &local), hold.node};
        placed = transform_is_finite(&instance.transform) ? place(document->result, instance, held, error)
                                                          : MALFORMED(error, "instance %zu is not finite", i);
    }
    for (int kind = 0; kind < NODE_PROPERTY_COUNT; kind++)
        free(attributes[kind].owned);
    return placed || FAIL_IN(error, "EXT_mesh_gpu_instancing");
}

static bool has_joints(const json_t *mesh_json)
{
    const json_t *first_primitive = json_array_get(json_object_get(mesh_json, "primitives"), 0);
    return json_object_get(json_object_get(first_primitive, "attributes"), "JOINTS_0") != NULL;
}

static bool place_mesh(scene_walk *walk, const json_t *json, uint32_t mesh_index, myr_transform world, attachment hold,
                       myr_error *error)
{
    gltf *document = walk->document;
    uint32_t skin;
    const json_t *weights;
    if (!gltf_get_index(json, "skin", document->skins.count, &skin, error) ||
        !gltf_get_array(json, "weights", &weights, error))
        return false;
    const skin_pose *pose = NULL;
    if (skin != NO_INDEX && has_joints(gltf_item(document->meshes, mesh_index))) {
        if (!pose_skin(walk, skin, error))
            return false;
        world = document->poses[skin].placement;
        pose = document->poses[skin].bends ? &document->poses[skin] : NULL;
    }
    if (transform_max_scale(&world) == 0 && hold.node == NO_INDEX)
        return true;
    placement placed = {.transform = world};
    if (!find_shape(walk, mesh_index, weights, pose, &placed.mesh, error))
        return false;
    const json_t *instances = json_object_get(gltf_extension(json, "EXT_mesh_gpu_instancing"), "attributes");
    return instances ? place_instances(document, instances, placed, hold, error)
                     : place(document->result, placed, hold, error);
}

static bool place_node(scene_walk *walk, uint32_t index, myr_error *error)
{
    const gltf *document = walk->document;
    const json_t *json = gltf_item(document->nodes, index);
    const scene_node *node = &walk->nodes[index];
    uint32_t camera, mesh_index;
    if (!gltf_get_index(json, "camera", document->cameras.count, &camera, error) ||
        !gltf_get_index(json, "mesh", document->meshes.count, &mesh_index, error))
        return false;
    if (camera != NO_INDEX && !add_camera(document->result, gltf_item(document->cameras, camera), &node->world, error))
        return FAIL_IN(error, "cameras[%u]", camera);
    return node->hidden ||
           (gltf_place_light(walk->document, json, node->world, node->hold, error) &&
            (mesh_index == NO_INDEX || place_mesh(walk, json, mesh_index, node->world, node->hold, error)));
}

static bool place_all(scene_walk *walk, myr_error *error)
{
    const gltf *document = walk->document;
    model *result = document->result;
    for (size_t i = 0; i < result->tracks.count; i++)
        walk->nodes[result->tracks.items[i].node].driven = true;
    for (uint32_t i = 0; i < document->nodes.count; i++)
        if (!inherit(walk, walk->order[i], error))
            return FAIL_IN(error, "nodes[%u]", walk->order[i]);
    for (size_t i = 0; i < result->tracks.count; i++)
        result->tracks.items[i].node = walk->nodes[result->tracks.items[i].node].hold.node;
    for (uint32_t i = 0; i < document->nodes.count; i++)
        if (walk->nodes[i].in_scene && !place_node(walk, i, error))
            return FAIL_IN(error, "nodes[%u]", i);
    // A file with no nodes is a library of meshes, which are shown as they are.
    for (uint32_t i = 0; document->nodes.count == 0 && i < document->meshes.count; i++)
        if (!place_mesh(walk, NULL, i, IDENTITY_TRANSFORM, (attachment){.node = NO_INDEX}, error))
            return false;
    return true;
}

bool gltf_place_scene(gltf *document, myr_error *error)
{
    scene_walk walk = {.document = document};
    bool placed = ALLOCATE(walk.nodes, document->nodes.count, error) &&
                  ALLOCATE(walk.order, document->nodes.count, error) &&
                  ALLOCATE(walk.plain_shapes, document->meshes.count, error) &&
                  ALLOCATE(document->poses, document->skins.count, error) && order_nodes(&walk, error) &&
                  mark_scene_roots(&walk, error) && place_all(&walk, error);
    free(walk.plain_shapes);
    free(walk.order);
    free(walk.nodes);
    return placed;
}
