// The node tree: where each node is, what moves it, and the cameras.
#include "import/gltf.h"

typedef struct scene_walk {
    gltf *document;
    scene_node *nodes;
    uint32_t *order; // parents before children
} scene_walk;

static bool get_local_transform(const dom_value *json, myr_transform *local, double parts[NODE_PROPERTY_COUNT][4],
                                myr_error *error)
{
    double matrix[16] = {0};
    memcpy(parts, gltf_identity_parts, sizeof gltf_identity_parts);
    if (!gltf_get_numbers(json, "matrix", 16, matrix, error) ||
        !gltf_get_numbers(json, "translation", 3, parts[NODE_TRANSLATION], error) ||
        !gltf_get_numbers(json, "rotation", 4, parts[NODE_ROTATION], error) ||
        !gltf_get_numbers(json, "scale", 3, parts[NODE_SCALE], error))
        return false;
    *local = dom_get(json, "matrix") ? gltf_matrix(matrix) : compose_node(parts);
    return true;
}

static bool link_children(scene_walk *walk, uint32_t parent, myr_error *error)
{
    gltf_list nodes = walk->document->nodes;
    const dom_value *children;
    if (!gltf_get_array(gltf_item(nodes, parent), "children", &children, error))
        return false;
    for (size_t i = 0; i < dom_count(children); i++) {
        uint32_t child;
        if (!gltf_as_index(dom_at(children, i), "children", nodes.count, &child, error))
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
        const dom_value *children = dom_get(gltf_item(nodes, walk->order[next]), "children");
        for (size_t i = 0; i < dom_count(children); i++)
            walk->order[count++] = (uint32_t)dom_number(dom_at(children, i));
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
    const dom_value *roots;
    if (!gltf_get_index(document->root, "scene", document->scenes.count, &scene, error))
        return false;
    scene = scene == NO_INDEX ? 0 : scene;
    for (uint32_t i = 0; i < document->nodes.count; i++)
        walk->nodes[i].in_scene = document->scenes.count == 0;
    if (!gltf_get_array(gltf_item(document->scenes, scene), "nodes", &roots, error))
        return FAIL_IN(error, "scenes[%u]", scene);
    for (size_t i = 0; i < dom_count(roots); i++) {
        if (!gltf_as_index(dom_at(roots, i), "nodes", document->nodes.count, &root, error))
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
    const dom_value *json = gltf_item(walk->document->nodes, index);
    scene_node *node = &walk->nodes[index];
    moving_node moving = {0};
    if (!get_local_transform(json, &node->world, moving.rest, error) ||
        !find_hold(walk, node, moving, &node->world, error))
        return false;
    node->hidden = dom_is(dom_get(gltf_extension(json, "KHR_node_visibility"), "visible"), DOM_FALSE);
    if (node->parent != NO_INDEX) {
        const scene_node *parent = &walk->nodes[node->parent];
        node->world = transform_multiply(&parent->world, &node->world);
        node->in_scene |= parent->in_scene;
        node->hidden |= parent->hidden;
    }
    return transform_is_finite(&node->world) || MALFORMED(error, "its transform is not finite");
}

static bool add_camera(model *result, const dom_value *json, const myr_transform *world, myr_error *error)
{
    bool orthographic = gltf_text_is(json, "type", "orthographic");
    const dom_value *lens = dom_get(json, orthographic ? "orthographic" : "perspective");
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

static bool place_node(scene_walk *walk, uint32_t index, myr_error *error)
{
    const gltf *document = walk->document;
    const dom_value *json = gltf_item(document->nodes, index);
    const scene_node *node = &walk->nodes[index];
    uint32_t camera, mesh_index;
    if (!gltf_get_index(json, "camera", document->cameras.count, &camera, error) ||
        !gltf_get_index(json, "mesh", document->meshes.count, &mesh_index, error))
        return false;
    if (camera != NO_INDEX && !add_camera(document->result, gltf_item(document->cameras, camera), &node->world, error))
        return FAIL_IN(error, "cameras[%u]", camera);
    return node->hidden || (gltf_place_light(walk->document, json, node->world, node->hold, error) &&
                            (mesh_index == NO_INDEX || gltf_place_mesh(walk->document, json, node, mesh_index, error)));
}

// Marks the track's node as driven, or gives it weights of its own.
static bool note_track(const scene_walk *walk, const animation_track *track, myr_error *error)
{
    const gltf *document = walk->document;
    model *result = document->result;
    scene_node *node = &walk->nodes[track->node];
    node->driven |= track->property != TRACK_WEIGHTS;
    if (track->property != TRACK_WEIGHTS || node->first_weight)
        return true;
    const dom_value *json = gltf_item(document->nodes, track->node), *weights = dom_get(json, "weights");
    if (!weights)
        weights = dom_get(gltf_item(document->meshes, (size_t)dom_number(dom_get(json, "mesh"))), "weights");
    node->first_weight = (uint32_t)result->weights.count + 1;
    for (size_t i = 0; i < track->weight_count; i++) {
        float weight = (float)dom_number(dom_at(weights, i));
        if (!isfinite(weight))
            return MALFORMED(error, "a weight is not finite");
        if (!ARRAY_PUSH(result->weights, weight, error))
            return false;
    }
    return true;
}

static bool place_all(scene_walk *walk, myr_error *error)
{
    const gltf *document = walk->document;
    model *result = document->result;
    for (size_t i = 0; i < result->tracks.count; i++)
        if (!note_track(walk, &result->tracks.items[i], error))
            return FAIL_IN(error, "nodes[%u]", result->tracks.items[i].node);
    for (uint32_t i = 0; i < document->nodes.count; i++)
        if (!inherit(walk, walk->order[i], error))
            return FAIL_IN(error, "nodes[%u]", walk->order[i]);
    for (size_t i = 0; i < result->tracks.count; i++) {
        animation_track *track = &result->tracks.items[i];
        const scene_node *node = &walk->nodes[track->node];
        track->node = track->property == TRACK_WEIGHTS ? node->first_weight - 1 : node->hold.node;
    }
    for (uint32_t i = 0; i < document->nodes.count; i++)
        if (walk->nodes[i].in_scene && !place_node(walk, i, error))
            return FAIL_IN(error, "nodes[%u]", i);
    // A file with no nodes is a library of meshes, which are shown as they are.
    for (uint32_t i = 0; document->nodes.count == 0 && i < document->meshes.count; i++)
        if (!gltf_place_mesh(walk->document, NULL, &(scene_node){.world = IDENTITY_TRANSFORM, .hold.node = NO_INDEX}, i,
                             error))
            return false;
    return true;
}

bool gltf_place_scene(gltf *document, myr_error *error)
{
    scene_walk walk = {.document = document};
    bool placed = ALLOCATE(document->scene_nodes, document->nodes.count, error) &&
                  (walk.nodes = document->scene_nodes) && ALLOCATE(walk.order, document->nodes.count, error) &&
                  ALLOCATE(document->mesh_notes, document->meshes.count, error) &&
                  ALLOCATE(document->poses, document->skins.count, error) && order_nodes(&walk, error) &&
                  mark_scene_roots(&walk, error) && place_all(&walk, error);
    free(walk.order);
    return placed;
}
