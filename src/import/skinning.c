#include "import/skinning.h"

#include "import/deformable.h"

void morph_vertex(const animation *tables, const deformable_mesh *shape, size_t row, const float *weights,
                  dvec3 *position, dvec3 *normal)
{
    for (size_t i = 0; i < shape->target_count; i++) {
        vertex_delta delta = tables->deltas[shape->first_delta + i * shape->vertex_count + row];
        *position = dvec3_add(*position, dvec3_scale(dvec3_from(delta.position), weights[i]));
        *normal = dvec3_add(*normal, dvec3_scale(dvec3_from(delta_normal(delta)), weights[i]));
    }
}

myr_transform blend_joints(const animation *tables, const deformable_mesh *shape, size_t row, const deformer *placed,
                           const node_pose *nodes)
{
    const vertex_influences *sets = &tables->influences[shape->first_influence + row * shape->influence_sets];
    const attachment *joints = tables->joints + placed->first_joint;
    double total = 0;
    for (uint32_t i = 0; i < 4 * shape->influence_sets; i++)
        total += influence_weight(sets, i);
    if (total == 0)
        return attachment_pose(&joints[influence_joint(sets, 0)], nodes);
    myr_transform blend = {0};
    for (uint32_t i = 0; i < 4 * shape->influence_sets; i++) {
        double share = influence_weight(sets, i) / total;
        if (share == 0)
            continue;
        myr_transform joint = attachment_pose(&joints[influence_joint(sets, i)], nodes);
        for (int item = 0; item < 12; item++)
            blend.rows[item / 4][item % 4] += share * joint.rows[item / 4][item % 4];
    }
    return blend;
}
