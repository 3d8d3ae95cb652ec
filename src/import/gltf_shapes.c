// Placing a node's mesh: its skin, its morph weights and its instances.
#include "import/gltf_accessor.h"

#include <stdio.h>

const double gltf_identity_parts[NODE_PROPERTY_COUNT][4] = {[NODE_ROTATION] = {0, 0, 0, 1}, [NODE_SCALE] = {1, 1, 1}};

myr_transform gltf_matrix(const double columns[16])
{
    myr_transform transform;
    for (int i = 0; i < 12; i++)
        transform.rows[i % 3][i / 3] = columns[i / 3 * 4 + i % 3];
    return transform;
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
    pose->placement = pose->first_joint = pose->joints[0];
    if (!pose->bends)
        return;
    const double no_turn[4] = {0, 0, 0, 1};
    myr_transform inward = transform_compose(dvec3_scale(first_joint, -1), no_turn, (dvec3){1, 1, 1});
    pose->placement = transform_compose(first_joint, no_turn, (dvec3){1, 1, 1});
    for (uint32_t i = 0; i < pose->joint_count; i++)
        pose->joints[i] = transform_multiply(&inward, &pose->joints[i]);
}

static bool pose_joints(const gltf *document, const dom_value *joints, const accessor *inverse_binds, skin_pose *pose,
                        myr_error *error)
{
    pose->joint_count = (uint32_t)dom_count(joints);
    if (pose->joint_count == 0)
        return MALFORMED(error, "joints is missing or empty");
    if (inverse_binds->data && inverse_binds->count < pose->joint_count)
        return MALFORMED(error, "inverseBindMatrices has fewer items than joints");
    if (!ALLOCATE(pose->joints, pose->joint_count, error) || !ALLOCATE(pose->holds, pose->joint_count, error))
        return false;
    box skeleton = EMPTY_BOX;
    dvec3 first_joint = {0};
    for (uint32_t i = 0, node; i < pose->joint_count; i++) {
        if (!gltf_as_index(dom_at(joints, i), "joints", document->nodes.count, &node, error))
            return false;
        double matrix[16];
        for (size_t j = 0; j < 16; j++)
            matrix[j] = inverse_binds->data ? accessor_float(inverse_binds, i, j) : (float)(j % 5 == 0);
        myr_transform inverse_bind = gltf_matrix(matrix);
        pose->joints[i] = transform_multiply(&document->scene_nodes[node].world, &inverse_bind);
        if (!transform_is_finite(&pose->joints[i]))
            return MALFORMED(error, "inverseBindMatrices[%u] is not finite", i);
        const attachment *hold = &document->scene_nodes[node].hold;
        pose->holds[i] = (attachment){transform_multiply(&hold->transform, &inverse_bind), hold->node};
        pose->moves |= hold->node != NO_INDEX;
        dvec3 position = transform_point(&document->scene_nodes[node].world, (dvec3){0});
        skeleton = box_include(skeleton, position);
        first_joint = i == 0 ? position : first_joint;
    }
    settle_pose(pose, skeleton, first_joint);
    return true;
}

static bool pose_skin(gltf *document, uint32_t skin, myr_error *error)
{
    if (document->poses[skin].joints)
        return true;
    const dom_value *json = gltf_item(document->skins, skin);
    accessor inverse_binds;
    bool posed =
        accessor_open(document, json, "inverseBindMatrices", (accessor_shape){16, 16, 0}, &inverse_binds, error) &&
        pose_joints(document, dom_get(json, "joints"), &inverse_binds, &document->poses[skin], error);
    free(inverse_binds.owned);
    return posed || FAIL_IN(error, "skins[%u]", skin);
}

static const dom_value *primitive_of(const dom_value *mesh_json, size_t index)
{
    return dom_at(dom_get(mesh_json, "primitives"), index);
}

uint32_t gltf_target_count(const dom_value *mesh_json)
{
    return (uint32_t)dom_count(dom_get(primitive_of(mesh_json, 0), "targets"));
}

static uint32_t count_influence_sets(const dom_value *mesh_json)
{
    uint32_t sets = 0;
    for (size_t i = 0; sets < MAX_INFLUENCE_SETS && primitive_of(mesh_json, i);) {
        char name[32];
        snprintf(name, sizeof name, "JOINTS_%u", sets);
        if (dom_get(dom_get(primitive_of(mesh_json, i), "attributes"), name))
            sets++;
        else
            i++;
    }
    return sets;
}

static bool same_numbers(const dom_value *a, const dom_value *b)
{
    bool are_same = dom_count(a) == dom_count(b);
    for (size_t i = 0; are_same && i < dom_count(a); i++)
        are_same = dom_at(a, i)->kind == dom_at(b, i)->kind && dom_number(dom_at(a, i)) == dom_number(dom_at(b, i));
    return are_same;
}

// The shape's weights, if it has any, override the mesh's own.
static bool find_shape(gltf *document, gltf_shape shape, uint32_t *index, myr_error *error)
{
    const dom_value *own_weights = dom_get(gltf_item(document->meshes, shape.mesh), "weights");
    bool is_shared =
        !shape.pose && (shape.target_count > 0 || !shape.weights || same_numbers(shape.weights, own_weights));
    uint32_t *shared =
        &document->mesh_notes[shape.mesh].shared_shapes[(shape.influence_sets > 0) + 2 * (shape.target_count > 0)];
    if (is_shared && *shared) {
        *index = *shared - 1;
        return true;
    }
    shape.weights = shape.target_count > 0 ? NULL : shape.weights ? shape.weights : own_weights;
    *index = (uint32_t)document->shapes.count;
    if (is_shared)
        *shared = *index + 1;
    return ARRAY_PUSH(document->shapes, shape, error);
}

// `bending` is NULL for a rigid mesh. Scaling to nothing is how exporters hide things, unless they are to grow.
static bool place(model *result, placement placed, attachment hold, const deformer *bending, myr_error *error)
{
    if (hold.node == NO_INDEX && !(bending && bending->joint_count > 0) && transform_max_scale(&placed.transform) == 0)
        return true;
    if (bending) {
        deformer added = *bending;
        added.placement = (uint32_t)result->placements.count;
        if (!ARRAY_PUSH(result->deformers, added, error))
            return false;
    }
    placed.attachment = hold.node == NO_INDEX ? 0 : (uint32_t)result->attachments.count + 1;
    return (!placed.attachment || ARRAY_PUSH(result->attachments, hold, error)) &&
           ARRAY_PUSH(result->placements, placed, error);
}

static myr_transform instance_transform(const accessor attributes[NODE_PROPERTY_COUNT], size_t instance)
{
    double parts[NODE_PROPERTY_COUNT][4];
    memcpy(parts, gltf_identity_parts, sizeof parts);
    for (int kind = 0; kind < NODE_PROPERTY_COUNT; kind++)
        for (size_t i = 0; i < attributes[kind].components; i++)
            parts[kind][i] = accessor_float(&attributes[kind], instance, i);
    return compose_node(parts);
}

static bool place_instances(gltf *document, const dom_value *json, placement base, attachment hold,
                            const deformer *bending, myr_error *error)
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
        placed = transform_is_finite(&instance.transform) ? place(document->result, instance, held, bending, error)
                                                          : MALFORMED(error, "instance %zu is not finite", i);
    }
    for (int kind = 0; kind < NODE_PROPERTY_COUNT; kind++)
        free(attributes[kind].owned);
    return placed || FAIL_IN(error, "EXT_mesh_gpu_instancing");
}

// Keeps the skin for the renderer if its joints or the weights under it move, and otherwise bakes it.
static bool apply_skin(model *result, skin_pose *pose, uint32_t influence_sets, bool is_instanced, gltf_shape *shape,
                       deformer *bending, myr_transform *world, myr_error *error)
{
    bool is_kept = pose->moves || (pose->bends && shape->target_count > 0);
    if (!is_kept || is_instanced) {
        *world = pose->placement;
        shape->pose = pose->bends ? pose : NULL;
        shape->target_count = pose->bends ? 0 : shape->target_count;
        return !is_kept || model_add_warning(result, error, "skins with EXT_mesh_gpu_instancing are not animated");
    }
    if (!pose->first_hold) {
        pose->first_hold = (uint32_t)result->joints.count + 1;
        if (!ARRAY_APPEND(result->joints, pose->holds, pose->joint_count, error))
            return false;
    }
    *world = pose->first_joint;
    shape->influence_sets = influence_sets;
    bending->first_joint = pose->first_hold - 1;
    bending->joint_count = pose->joint_count;
    return true;
}

bool gltf_place_mesh(gltf *document, const dom_value *json, const scene_node *node, uint32_t mesh_index,
                     myr_error *error)
{
    const dom_value *mesh_json = gltf_item(document->meshes, mesh_index);
    const dom_value *instances = dom_get(gltf_extension(json, "EXT_mesh_gpu_instancing"), "attributes");
    gltf_shape shape = {.mesh = mesh_index, .target_count = node->first_weight ? gltf_target_count(mesh_json) : 0};
    deformer bending = {.first_weight = MAX(node->first_weight, 1) - 1};
    placement placed = {.transform = node->world};
    attachment hold = node->hold;
    uint32_t skin;
    if (!gltf_get_index(json, "skin", document->skins.count, &skin, error) ||
        !gltf_get_array(json, "weights", &shape.weights, error))
        return false;
    mesh_notes *notes = &document->mesh_notes[mesh_index];
    if (skin != NO_INDEX && !notes->influence_sets)
        notes->influence_sets = count_influence_sets(mesh_json) + 1;
    uint32_t sets = skin == NO_INDEX ? 0 : notes->influence_sets - 1;
    if (sets > 0) {
        hold.node = NO_INDEX;
        if (!pose_skin(document, skin, error) || !apply_skin(document->result, &document->poses[skin], sets, instances,
                                                             &shape, &bending, &placed.transform, error))
            return false;
    }
    if (transform_max_scale(&placed.transform) == 0 && hold.node == NO_INDEX && bending.joint_count == 0)
        return true;
    if (!find_shape(document, shape, &placed.mesh, error))
        return false;
    const deformer *kept = shape.influence_sets > 0 || shape.target_count > 0 ? &bending : NULL;
    return instances ? place_instances(document, instances, placed, hold, kept, error)
                     : place(document->result, placed, hold, kept, error);
}
