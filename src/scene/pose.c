#include "scene/pose.h"

#include "base/inverse.h"
#include "import/bounds.h"

#include <float.h>

// Of a mesh that bends as far as it is wide: the error of a coarse level that spans it, as a share of its radius.
#define FULL_FLEX 0.06

// The longest that feel_wind in motion.glsl makes `tip`, and the two flutters together, per unit asked for.
#define TIP_REACH 1.25
#define FLUTTER_REACH 2

bool check_transform(const myr_transform *transform, myr_error *error)
{
    for (int i = 0; transform && i < 12; i++) {
        double value = transform->rows[i / 4][i % 4];
        if (!isfinite(value))
            return FAIL(error, MYR_ERROR_ARGUMENT, "the transform holds a number that is not finite");
        if (fabs(value) > MAX_TRANSFORM_VALUE)
            return FAIL(error, MYR_ERROR_LIMIT, "the transform holds a number past the limit of 1e15");
    }
    return true;
}

// A placement with the tables of its mesh.
typedef struct subject {
    const pose_inputs *in;
    const deformable_mesh *shape; // NULL if it is rigid
    const deformer *bent;
    const deformation_box *joint_boxes, *target_boxes;
    uint32_t joint_count;
    box stored, morphs; // around its clusters, and around what its targets or frames add to them
} subject;

static box table_box(deformation_box stored)
{
    bool is_empty = stored.extent.x < 0 || stored.extent.y < 0 || stored.extent.z < 0;
    return is_empty ? EMPTY_BOX : box_around(stored.center, stored.extent);
}

static box measure_morphs(const subject *it)
{
    box sum = {0};
    for (uint32_t i = 0; i < it->shape->target_count; i++) {
        box target = table_box(it->target_boxes[i]);
        double weight = it->bent ? it->in->weights[it->bent->first_weight + i] : 1;
        dvec3 one_end = dvec3_scale(target.min, weight), other_end = dvec3_scale(target.max, weight);
        if (!box_is_empty(target))
            sum = it->bent ? box_sum(sum, box_include((box){one_end, one_end}, other_end)) : box_union(sum, target);
    }
    return sum;
}

static subject find_subject(const pose_inputs *in, uint32_t index, const deformer *bent)
{
    const animation *tables = &in->source->motion;
    uint32_t mesh_index = in->source->placements[index].mesh;
    const pack_mesh *stored = &in->source->meshes[mesh_index];
    subject it = {in, find_deformable(tables, mesh_index), bent, .stored = box_around(stored->center, stored->extent)};
    if (!it.shape || (!bent && it.shape->frames_per_second == 0))
        return (subject){in, .stored = it.stored};
    it.joint_count = bent && bent->joint_count > 0 ? it.shape->joint_count : 0;
    it.joint_boxes = tables->boxes + it.shape->first_box;
    it.target_boxes = it.joint_boxes + it.shape->joint_count;
    it.morphs = measure_morphs(&it);
    return it;
}

size_t pose_row_count(const pack *source, const deformer *bent)
{
    const deformable_mesh *shape = find_deformable(&source->motion, source->placements[bent->placement].mesh);
    return 3 * (size_t)shape->joint_count + shape->target_count;
}

static myr_transform joint_pose(const subject *it, uint32_t joint)
{
    return attachment_pose(&it->in->source->motion.joints[it->bent->first_joint + joint], it->in->nodes);
}

// Dividing the joints by one that is squashed, or far smaller than the rest, would lose their precision.
static myr_transform steady_carrier(myr_transform joint, double largest_scale)
{
    double least = 1e-3 * largest_scale * largest_scale * largest_scale;
    if (fabs(transform_determinant(&joint)) > least && largest_scale > 1 / MAX_TRANSFORM_VALUE)
        return joint;
    return transform_compose(transform_point(&joint, (dvec3){0}), (double[]){0, 0, 0, 1},
                             (dvec3){largest_scale, largest_scale, largest_scale});
}

static bool pose_skin(const subject *it, myr_transform *carrier, box *bounds, myr_error *error)
{
    double largest_scale = 0;
    uint32_t largest = 0;
    for (uint32_t i = 0; i < it->joint_count; i++) {
        myr_transform joint = joint_pose(it, i);
        if (!check_transform(&joint, error))
            return false;
        largest_scale = MAX(largest_scale, transform_max_scale(&joint));
        *bounds = box_union(*bounds, transform_box(&joint, box_sum(table_box(it->joint_boxes[i]), it->morphs)));
        if (it->joint_boxes[i].extent.x >= 0 &&
            (it->joint_boxes[largest].extent.x < 0 ||
             vec3_length(it->joint_boxes[i].extent) > vec3_length(it->joint_boxes[largest].extent)))
            largest = i;
    }
    *carrier = steady_carrier(joint_pose(it, largest), largest_scale);
    return true;
}

bool pose_placement(const pose_inputs *in, uint32_t index, posed_placement *placed, box *bounds, myr_error *error)
{
    const placement *rest = &in->source->placements[index];
    subject it = find_subject(in, index, placed->bent);
    if (!(dvec3_length(it.morphs.min) + dvec3_length(it.morphs.max) < MAX_TRANSFORM_VALUE))
        return FAIL(error, MYR_ERROR_LIMIT, "its morph targets reach past the limit of 1e15");
    if (it.joint_count > 0)
        return pose_skin(&it, &placed->transform, bounds, error);
    myr_transform moved = rest->attachment
                              ? attachment_pose(&in->source->motion.attachments[rest->attachment - 1], in->nodes)
                              : rest->transform;
    if (!check_transform(&moved, error))
        return false;
    placed->transform = moved;
    *bounds = box_union(*bounds, transform_box(&moved, box_sum(it.stored, it.morphs)));
    return true;
}

static void store_rows(vec4 rows[3], const myr_transform *transform)
{
    for (int row = 0; row < 3; row++) {
        const double *from = transform->rows[row];
        rows[row] = (vec4){(float)from[0], (float)from[1], (float)from[2], (float)from[3]};
    }
}

// Where a mesh's vertices are, and how far they have gone.
typedef struct spread {
    box places, shifts;
    double stretch;
} spread;

// A vertex is a weighted mean of where its joints take it, so boxes around those places hold it.
static spread write_joints(const subject *it, const myr_transform *carrier, vec4 *rows)
{
    spread result = {EMPTY_BOX, EMPTY_BOX, 0};
    myr_transform inward = transform_inverse(carrier);
    if (!transform_is_finite(&inward)) // it is scaled to nothing, and not drawn
        inward = (myr_transform){0};
    for (uint32_t i = 0; i < it->joint_count; i++) {
        myr_transform joint = joint_pose(it, i);
        joint = transform_multiply(&inward, &joint);
        store_rows(rows + 3 * (size_t)i, &joint);
        box held = box_sum(table_box(it->joint_boxes[i]), it->morphs);
        if (box_is_empty(held))
            continue;
        result.places = box_union(result.places, transform_box(&joint, held));
        result.stretch = MAX(result.stretch, transform_max_scale(&joint));
        for (int axis = 0; axis < 3; axis++)
            joint.rows[axis][axis] -= 1;
        result.shifts = box_union(result.shifts, box_sum(transform_box(&joint, held), it->morphs));
    }
    return box_is_empty(result.places) ? (spread){it->stored, .stretch = 1} : result;
}

static uint32_t write_weights(const subject *it, vec4 *rows)
{
    uint32_t count = 0;
    for (uint32_t i = 0; it->bent && i < it->shape->target_count; i++) {
        float weight = it->in->weights[it->bent->first_weight + i];
        if (weight != 0)
            rows[count++] = (vec4){.x = (float)i, .y = weight};
    }
    return count;
}

// The margin covers the shaders' rounding.
static void store_box(box bounds, double margin, vec3 *center, vec3 *extent)
{
    box_to_floats(box_widen(bounds, margin), center, extent);
}

static void describe_bending(const subject *it, const myr_transform *carrier, mesh_pose *pose, vec4 *rows)
{
    const deformable_mesh *shape = it->shape;
    spread moved = it->joint_count > 0 ? write_joints(it, carrier, rows)
                                       : (spread){box_sum(it->stored, it->morphs), it->morphs, 1};
    double margin = 4 * FLT_EPSILON * (dvec3_length(moved.places.min) + dvec3_length(moved.places.max));
    store_box(moved.places, margin, &pose->center, &pose->extent);
    store_box(moved.shifts, margin, &pose->shift_center, &pose->shift_extent);
    double radius = box_diagonal(it->stored) / 2;
    pose->reach = vec3_length(pose->shift_center) + vec3_length(pose->shift_extent);
    pose->stretch = (float)moved.stretch;
    pose->flex = radius > 0 ? (float)(FULL_FLEX * sqrt(MIN(vec3_length(pose->shift_extent) / radius, 1)) / radius) : 0;
    pose->vertex_count = shape->vertex_count;
    pose->influence_sets = shape->influence_sets;
    pose->frame_count = it->bent ? 0 : shape->target_count;
    pose->first_influence = it->in->first_influence + shape->first_influence;
    pose->first_delta = it->in->first_delta + shape->first_delta;
    pose->joint_count = it->joint_count;
    pose->weight_count = it->bent ? write_weights(it, rows + 3 * (size_t)it->joint_count) : 0;
    pose->kinds = !it->bent
                      ? FEATURE_FRAMES
                      : (it->joint_count > 0 ? FEATURE_SKINS : 0) | (shape->target_count > 0 ? FEATURE_MORPHS : 0);
}

static void describe_sway(const pose_inputs *in, const myr_transform *to_model, mesh_pose *pose)
{
    dvec3 base = box_center(in->source->bounds);
    base.y = in->source->bounds.min.y;
    double height = box_size(in->source->bounds).y, shrink = 1 / height;
    myr_transform to_plant =
        transform_compose(dvec3_scale(base, -shrink), (double[]){0, 0, 0, 1}, (dvec3){shrink, shrink, shrink});
    to_plant = transform_multiply(&to_plant, to_model);
    myr_transform to_mesh = transform_inverse(&to_plant);
    myr_error ignored; // what is flat has nothing to bend
    if (!check_transform(&to_plant, &ignored) || !check_transform(&to_mesh, &ignored))
        return;
    double own_height = 1 / transform_max_scale(&to_plant);
    store_rows(pose->to_plant, &to_plant);
    pose->root = vec3_from(transform_point(&to_mesh, (dvec3){0}));
    pose->bend_share = (float)in->sway->bend;
    pose->bend = (float)(in->sway->bend * own_height);
    pose->flutter = (float)(in->sway->flutter * own_height);
    pose->sway_rate = lap_rate(in->sway->frequency);
    pose->sway_reach = (float)(TIP_REACH * pose->bend + FLUTTER_REACH * pose->flutter);
    pose->kinds |= FEATURE_SWAY;
}

void pose_describe(const pose_inputs *in, uint32_t index, const posed_placement *placed, mesh_pose *pose, vec4 *rows)
{
    const pack_mesh *stored = &in->source->meshes[in->source->placements[index].mesh];
    *pose = (mesh_pose){.center = stored->center,
                        .extent = stored->extent,
                        .fade_distance = (float)in->fade_distance,
                        .stretch = 1,
                        .first_row = pose->first_row,
                        .birth = pose->birth};
    subject it = find_subject(in, index, placed->bent);
    if (it.shape)
        describe_bending(&it, &placed->transform, pose, rows + pose->first_row);
    if (in->sway->bend > 0 || in->sway->flutter > 0)
        describe_sway(in, &placed->transform, pose);
    pose->kinds |= pose->fade_distance > 0 ? FEATURE_FADING : 0;
}
