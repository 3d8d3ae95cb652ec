#include "import/animation.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

myr_transform compose_node(double parts[NODE_PROPERTY_COUNT][4])
{
    const double *rotation = parts[NODE_ROTATION];
    double length = hypot(dvec3_length(dvec3_load(rotation)), rotation[3]), unit[4];
    for (int i = 0; i < 4; i++)
        unit[i] = length == 0 ? 0 : rotation[i] / length;
    return transform_compose(dvec3_load(parts[NODE_TRANSLATION]), unit, dvec3_load(parts[NODE_SCALE]));
}

static bool track_is_sound(const animation *source, const animation_track *track)
{
    double numbers = track->key_count * (1 + (double)values_per_key(track) * track_size(track));
    bool has_target = track->property == TRACK_WEIGHTS
                          ? (uint64_t)track->node + track->weight_count <= source->weight_count
                          : track->property < NODE_PROPERTY_COUNT && track->node < source->node_count;
    return has_target && track->clip < source->clip_count && track->interpolation < INTERPOLATION_COUNT &&
           track->key_count > 0 && track->first_number + numbers <= source->number_count;
}

static bool deformable_is_sound(const animation *source, const deformable_mesh *shape)
{
    return shape->vertex_count > 0 && shape->influence_sets <= MAX_INFLUENCE_SETS &&
           (shape->influence_sets > 0) == (shape->joint_count > 0) &&
           shape->first_influence + (uint64_t)shape->influence_sets * shape->vertex_count <= source->influence_count &&
           shape->first_delta + (uint64_t)shape->target_count * shape->vertex_count <= source->delta_count &&
           (uint64_t)shape->first_box + shape->joint_count + shape->target_count <= source->box_count &&
           (shape->frames_per_second == 0 || (isnormal(shape->frames_per_second) && shape->frames_per_second > 0 &&
                                              shape->target_count > 0 && shape->joint_count == 0));
}

static bool deformation_is_sound(const animation *source)
{
    bool sound = true;
    for (uint32_t i = 0; i < source->deformer_count; i++) {
        const deformer *placed = &source->deformers[i];
        sound &= (i == 0 || placed[-1].placement < placed->placement) &&
                 (uint64_t)placed->first_joint + placed->joint_count <= source->joint_count;
    }
    for (uint32_t i = 0; i < source->joint_count; i++)
        sound &= (source->joints[i].node == NO_INDEX || source->joints[i].node < source->node_count) &&
                 transform_is_finite(&source->joints[i].transform);
    for (uint32_t i = 0; i < source->weight_count; i++)
        sound &= isfinite(source->weights[i]) != 0;
    for (uint32_t i = 0; i < source->deformable_count; i++)
        sound &= (i == 0 || source->deformables[i - 1].mesh_index < source->deformables[i].mesh_index) &&
                 deformable_is_sound(source, &source->deformables[i]);
    for (uint32_t i = 0; i < source->box_count; i++)
        sound &= isfinite(dvec3_length(dvec3_from(source->boxes[i].center)) +
                          dvec3_length(dvec3_from(source->boxes[i].extent))) != 0;
    return sound;
}

static bool node_is_sound(const moving_node *node, uint32_t index)
{
    bool sound = (node->parent == NO_INDEX || node->parent < index) && transform_is_finite(&node->before);
    for (int i = 0; i < 4 * NODE_PROPERTY_COUNT; i++)
        sound &= isfinite(node->rest[i / 4][i % 4]) != 0;
    return sound;
}

bool animation_is_sound(const animation *source)
{
    bool sound = deformation_is_sound(source);
    for (uint32_t i = 0; i < source->node_count; i++)
        sound &= node_is_sound(&source->nodes[i], i);
    for (uint32_t i = 0; i < source->attachment_count; i++)
        sound &=
            source->attachments[i].node < source->node_count && transform_is_finite(&source->attachments[i].transform);
    for (uint32_t i = 0; i < source->clip_count; i++)
        sound &= isfinite(source->clips[i].seconds) && source->clips[i].seconds >= 0;
    for (uint32_t i = 0; i < source->track_count; i++)
        sound &= track_is_sound(source, &source->tracks[i]);
    for (uint32_t i = 0; i < source->number_count; i++)
        sound &= isfinite(source->numbers[i]) != 0;
    return sound;
}

static int compare_mesh_indices(const void *index, const void *shape)
{
    uint32_t wanted = *(const uint32_t *)index, found = ((const deformable_mesh *)shape)->mesh_index;
    return (wanted > found) - (wanted < found);
}

const deformable_mesh *find_deformable(const animation *source, uint32_t mesh_index)
{
    return source->deformable_count == 0 ? NULL
                                         : bsearch(&mesh_index, source->deformables, source->deformable_count,
                                                   sizeof *source->deformables, compare_mesh_indices);
}

bool deformer_fits(const animation *source, const deformer *placed, const deformable_mesh *shape)
{
    return shape && shape->frames_per_second == 0 && shape->target_count <= MAX_MORPH_TARGETS &&
           (placed->joint_count == 0 || (shape->joint_count > 0 && placed->joint_count >= shape->joint_count)) &&
           (uint64_t)placed->first_weight + shape->target_count <= source->weight_count;
}

static uint32_t delta_steps(float change)
{
    return (uint32_t)lrintf(fminf(fmaxf(change / DELTA_NORMAL_STEP, -511), 511)) & 0x3ff;
}

vertex_delta make_vertex_delta(vec3 position, vec3 normal)
{
    return (vertex_delta){position, delta_steps(normal.x) | delta_steps(normal.y) << 10 | delta_steps(normal.z) << 20};
}

static float delta_change(uint32_t steps)
{
    return (float)((int)(steps & 0x1ff) - (int)(steps & 0x200)) * DELTA_NORMAL_STEP;
}

vec3 delta_normal(vertex_delta delta)
{
    return (vec3){delta_change(delta.normal), delta_change(delta.normal >> 10), delta_change(delta.normal >> 20)};
}

static bool is_chosen(const animation *source, uint32_t clip, uint32_t choice)
{
    return choice == CLIPS_THAT_PLAY ? source->clips[clip].plays : clip == choice;
}

double animation_seconds(const animation *source, uint32_t clip)
{
    double longest = 0;
    for (uint32_t i = 0; i < source->clip_count; i++)
        longest = is_chosen(source, i, clip) ? MAX(longest, source->clips[i].seconds) : longest;
    return longest;
}

// The last key at or before the time, else the first.
static uint32_t find_key(const float *times, uint32_t count, double seconds)
{
    uint32_t low = 0;
    for (uint32_t high = count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(times[middle] <= seconds ? &low : &high) = middle;
    }
    return low;
}

// The weights of two rotations that go at an even pace, the short way round.
static void slerp_weights(const float from[4], const float to[4], double share, double weights[2])
{
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)from[i] * to[i];
    double angle = acos(MIN(fabs(cosine), 1));
    if (angle > 1e-4) {
        weights[0] = sin((1 - share) * angle) / sin(angle);
        weights[1] = sin(share * angle) / sin(angle);
    }
    weights[1] = copysign(weights[1], cosine);
}

// A moment between two keys, as the weights of their values and of the tangents between them.
typedef struct key_blend {
    const float *from, *to;
    size_t size;
    bool is_cubic;
    double weights[2], tangent_weights[2];
} key_blend;

static key_blend blend_keys(const animation_track *track, const float *times, double seconds, double slack)
{
    uint32_t key = find_key(times, track->key_count, seconds + slack), next = MIN(key + 1, track->key_count - 1);
    size_t size = track_size(track), stride = size * values_per_key(track);
    bool cubic = track->interpolation == INTERPOLATE_CUBIC;
    const float *values = times + track->key_count + (cubic ? size : 0);
    double span = (double)times[next] - times[key];
    double t = span > 0 && track->interpolation != INTERPOLATE_STEP ? CLAMP((seconds - times[key]) / span, 0, 1) : 0;
    double share = cubic ? t * t * (3 - 2 * t) : t, bulge = span * t * (1 - t);
    key_blend blend = {values + key * stride, values + next * stride,       size, cubic,
                       {1 - share, share},    {bulge * (1 - t), -bulge * t}};
    if (!cubic && track->property == NODE_ROTATION)
        slerp_weights(blend.from, blend.to, t, blend.weights);
    return blend;
}

static double blended_value(const key_blend *blend, size_t i)
{
    double value = blend->weights[0] * blend->from[i] + blend->weights[1] * blend->to[i];
    if (blend->is_cubic)
        value += blend->tangent_weights[0] * blend->from[blend->size + i] +
                 blend->tangent_weights[1] * (blend->to - blend->size)[i];
    return value;
}

// A lap's end shows its last pose, not the first of the next, so that a clip that plays once finishes.
static double time_in_lap(double seconds, float lap, double slack)
{
    bool is_outside = seconds - slack > lap || seconds + slack < 0;
    return lap > 0 && is_outside ? seconds - lap * (ceil((seconds - slack) / lap) - 1) : seconds;
}

static void play_track(const animation *source, const animation_track *track, double seconds, node_pose *poses,
                       float *weights)
{
    // Stored times are rounded, so a key that was set on a frame may lie just to either side of it.
    double slack = 1e-6 + 2 * FLT_EPSILON * fabs(seconds);
    key_blend blend = blend_keys(track, source->numbers + track->first_number,
                                 time_in_lap(seconds, source->clips[track->clip].seconds, slack), slack);
    for (size_t i = 0; i < blend.size; i++)
        if (track->property == TRACK_WEIGHTS)
            weights[track->node + i] = (float)blended_value(&blend, i);
        else
            poses[track->node].values[track->property][i] = blended_value(&blend, i);
}

void animation_pose(const animation *source, uint32_t clip, double seconds, node_pose *poses, float *weights)
{
    for (uint32_t i = 0; i < source->node_count; i++)
        memcpy(poses[i].values, source->nodes[i].rest, sizeof poses[i].values);
    for (uint32_t i = 0; i < source->weight_count; i++)
        weights[i] = source->weights[i];
    for (uint32_t i = 0; i < source->track_count; i++)
        if (is_chosen(source, source->tracks[i].clip, clip))
            play_track(source, &source->tracks[i], seconds, poses, weights);
    for (uint32_t i = 0; i < source->node_count; i++) {
        const moving_node *node = &source->nodes[i];
        node_pose *pose = &poses[i];
        myr_transform own = compose_node(pose->values);
        pose->transform = transform_multiply(&node->before, &own);
        if (node->parent != NO_INDEX)
            pose->transform = transform_multiply(&poses[node->parent].transform, &pose->transform);
    }
}

myr_transform attachment_pose(const attachment *hold, const node_pose *poses)
{
    return hold->node == NO_INDEX ? hold->transform
                                  : transform_multiply(&poses[hold->node].transform, &hold->transform);
}
