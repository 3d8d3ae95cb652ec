// Skins and morph targets, from glTF to every level of a pack.
#include "import/bounds.h"
#include "import/deformable.h"
#include "support/cut.h"
#include "support/gltf_writer.h"
#include "support/shapes.h"
#include "support/test.h"

#define SCALARS(writer, ...) add_scalars(writer, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}))
#define CLIP(node, path, output)                                                                                       \
    "'animations':[{'samplers':[{'input':1,'output':" output "}],'channels':[{'sampler':0,'target':{'node':" node      \
    ",'path':'" path "'}}]}]"

static void add_scalars(gltf_writer *writer, const float *values, size_t size)
{
    char members[96];
    snprintf(members, sizeof members, "'componentType':5126,'type':'SCALAR','count':%zu", size / sizeof *values);
    writer_accessor(writer, values, size, members);
}

static box bounds_of(const model *source)
{
    myr_error error;
    box bounds;
    assert_ok(model_bounds(source, 1, &bounds, &error));
    return bounds;
}

// The corner on x follows joint 0, that on y joint 1 by its second set, and that on z both.
static gltf_writer skinned_triangle(void)
{
    gltf_writer writer = writer_triangle();
    SCALARS(&writer, 0, 1, 2);
    writer_accessor(&writer, (uint8_t[]){0, 9, 9, 9, 1, 0, 0, 0, 0, 1, 0, 0}, 12,
                    "'componentType':5121,'count':3,'type':'VEC4'");
    WRITER_FLOATS(&writer, 4, 1, 0, 0, 0, 0, 0, 0, 0, 1, 3, 0, 0);
    WRITER_FLOATS(&writer, 4, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0);
    writer_set(&writer, ONE_MESH("'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3,'JOINTS_1':2,'WEIGHTS_1':4}"));
    writer_set(&writer, "'nodes':[{'mesh':0,'skin':0,'scale':[9,9,9]},{'translation':[10,0,0],'children':[2]},"
                        "{'translation':[0,4,0]},{'mesh':0,'skin':1}]," CLIP("2", "translation", "0"));
    return writer;
}

static void a_moving_skin_keeps_its_bind_pose_and_is_shared(void **state)
{
    (void)state;
    myr_error error;
    gltf_writer writer = skinned_triangle();
    model source = writer_load(&writer, "'skins':[{'joints':[1,2]},{'joints':[1,2,1]}]");
    pack *opened;
    assert_ok(opened = pack_from_model(&source, "skin", NULL, &error));
    const animation *motion = &opened->motion;
    assert_true(opened->mesh_count == 1 && motion->deformer_count == 2 && motion->deformers[1].joint_count == 3);
    assert_true(motion->joints[0].node == NO_INDEX && motion->joints[1].node == 0 && !opened->placements->attachment);
    assert_true(motion->deformables->influence_sets == 2 && motion->deformables->joint_count == 2);
    assert_vector(transform_point(&opened->placements->transform, (dvec3){1, 0, 0}), 11, 0, 0);
    assert_vector(opened->bounds.min, 10, 0, 0);
    assert_vector(opened->bounds.max, 11, 5, 1);
    assert_vector(dvec3_from(motion->boxes[1].center), 0, 0.5, 0.5);
    decoded_pack decoded = decode_pack(opened);
    triangle_list triangles = select_cut(&decoded, (cut_desc){0});
    for (int i = 0; i < 3; i++) {
        cut_corner corner = triangles.items->corners[i];
        const vertex_influences *row = motion->influences + 2 * corner.source_vertex;
        assert_int_equal(influence_joint(row, 0), corner.position.x == 0);
        assert_float_equal(influence_weight(row, 0), corner.position.z == 1 ? 0.75 : 1, 1e-4);
    }
    free(triangles.items);
    decoded_pack_free(&decoded);
}

static void a_joint_outside_the_skin_is_refused(void **state)
{
    (void)state;
    myr_error error;
    model result;
    gltf_writer writer = skinned_triangle();
    writer_set(&writer, "'skins':[{'joints':[1,2]},{'joints':[2]}]");
    assert_fails(writer_import(&writer, &result, &error), MYR_ERROR_FORMAT, "joint 1 is not among the skin's 1");
}

static void driven_weights_keep_their_targets_and_others_are_baked(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    SCALARS(&writer, 0, 1);
    SCALARS(&writer, 0, 0, 1, 0.5F);
    WRITER_FLOATS(&writer, 3, 0, 0, 0, 0, 0, 0, 0, 0, -1);
    WRITER_FLOATS(&writer, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0);
    model source = writer_load(
        &writer, "'meshes':[{'weights':[0,0.25],'primitives':[{'attributes':{'POSITION':0},'mode':0,'targets':[{},"
                 "{'POSITION':3}]},{'attributes':{'POSITION':0},'targets':[{'POSITION':3},{'POSITION':4}]}]}],"
                 "'nodes':[{'mesh':0},{'mesh':0,'weights':[0,0.5]}]," CLIP("1", "weights", "2"));
    animation motion = model_animation(&source);
    assert_true(animation_is_sound(&motion) && source.meshes.count == 4 && motion.deformer_count == 2);
    assert_true(motion.tracks->weight_count == 2 && motion.weights[motion.tracks->node + 1] == 0.5F);
    assert_true(motion.deformers[0].placement == 1 && motion.deformers[1].placement == 3);
    assert_true(!source.meshes.items[0].source_vertices && source.meshes.items[3].kind == MESH_POINTS);
    assert_vector(corner_position(&source, 0, 0), 2, 0, 0);
    assert_vector(corner_position(&source, 1, 0), 1, 0, 0);
    assert_vector(bounds_of(&source).max, 3, 1, 1);
    // The first target lays the flat-shaded triangle in the plane z = 0.
    const mesh *bent = &source.meshes.items[1];
    vec3 turned = vec3_add(bent->normals[0], delta_normal(motion.deltas[bent->source_vertices[0]]));
    assert_true(vec3_length(vec3_sub(turned, (vec3){0, 0, 1})) < 0.005F);
    model_free(&source);
}

typedef vec3 displacement(vec3 position, size_t vertex, size_t vertex_count);

static decoded_pack morphing_pack(mesh shape, displacement *displace)
{
    myr_error error;
    model source = shape_model(shape);
    vertex_motion motion = {.target_count = 1, .frames_per_second = 1};
    assert_ok(ALLOCATE(motion.deltas, shape.vertex_count, &error));
    for (size_t v = 0; v < shape.vertex_count; v++)
        motion.deltas[v].position = displace(shape.positions[v], v, shape.vertex_count);
    pack *opened;
    assert_ok(model_add_deformable(&source, 0, &motion, &error) &&
              (opened = pack_from_model(&source, "bent", NULL, &error)));
    free(motion.deltas);
    return decode_pack(opened);
}

static triangle_list displaced_cut(const decoded_pack *decoded, float error)
{
    triangle_list cut = select_cut(decoded, (cut_desc){.error = error});
    for (size_t i = 0; i < 3 * cut.count; i++) {
        cut_corner *corner = &cut.items[i / 3].corners[i % 3];
        assert_true(corner->source_vertex < decoded->source->motion.delta_count);
        corner->position = vec3_add(corner->position, decoded->source->motion.deltas[corner->source_vertex].position);
    }
    return cut;
}

static vec3 wave(vec3 position, size_t vertex, size_t vertex_count)
{
    (void)vertex, (void)vertex_count;
    return (vec3){0, 0.3F * sinf(6 * position.x) * cosf(5 * position.z), 0};
}

static void a_flat_sheet_keeps_the_detail_of_its_motion(void **state)
{
    (void)state;
    mesh sheet = shape_terrain(48, 1);
    for (size_t v = 0; v < sheet.vertex_count; v++) {
        sheet.positions[v].y = 0;
        sheet.normals[v] = (vec3){0, 1, 0};
    }
    decoded_pack decoded = morphing_pack(sheet, wave);
    triangle_list full = displaced_cut(&decoded, 0), coarse = displaced_cut(&decoded, 0.05F);
    assert_true(full.count == 2 * 48 * 48 && coarse.count < full.count / 2);
    assert_true(farthest_distance(&coarse, &full, 2) < 2 * 0.05);
    free(full.items);
    free(coarse.items);
    decoded_pack_free(&decoded);
}

static void seams_stay_closed_in_motion_at_every_level(void **state)
{
    (void)state;
    decoded_pack decoded = morphing_pack(shape_seamed(24, 4, 2), wave);
    for (int step = 0; step < 10; step++) {
        triangle_list cut = displaced_cut(&decoded, ldexpf(1, -step));
        assert_int_equal(count_open_edges(&cut), 0);
        free(cut.items);
    }
    decoded_pack_free(&decoded);
}

static vec3 part_halves(vec3 position, size_t vertex, size_t vertex_count)
{
    (void)position;
    return (vec3){vertex < vertex_count / 2 ? -8 : 8, 0, 0};
}

static void surfaces_that_touch_but_move_apart_are_not_joined(void **state)
{
    (void)state;
    mesh ball = shape_seamed(24, 1, 1);
    for (size_t i = 0; i < 3 * (size_t)ball.triangle_count; i++)
        assert_int_equal(ball.indices[i] < ball.vertex_count / 2, ball.indices[i - i % 3] < ball.vertex_count / 2);
    decoded_pack decoded = morphing_pack(ball, part_halves);
    for (int step = 0; step < 10; step++) {
        triangle_list cut = displaced_cut(&decoded, ldexpf(1, -step));
        for (size_t i = 0; i < 3 * cut.count; i++)
            assert_true(cut.items[i / 3].corners[i % 3].position.x * cut.items[i / 3].corners->position.x > 0);
        free(cut.items);
    }
    decoded_pack_free(&decoded);
}

static void the_public_samples_keep_their_motion(void **state)
{
    (void)state;
    myr_error error;
    static const struct {
        const char *path;
        uint32_t joints, targets;
    } samples[] = {{"gltf/Fox/glTF/Fox.gltf", 24, 0},
                   {"gltf/Fox/glTF-Meshopt/Fox.glb", 24, 0},
                   {"gltf/AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf", 0, 2}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        pack *opened;
        assert_ok(opened = pack_load(test_data_path(samples[i].path), &(myr_load_desc){.no_cache = true}, &error));
        assert_int_equal(opened->motion.deformers->joint_count, samples[i].joints);
        assert_int_equal(opened->motion.deformables->target_count, samples[i].targets);
        pack_close(opened);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moving_skin_keeps_its_bind_pose_and_is_shared),
        cmocka_unit_test(a_joint_outside_the_skin_is_refused),
        cmocka_unit_test(driven_weights_keep_their_targets_and_others_are_baked),
        cmocka_unit_test(a_flat_sheet_keeps_the_detail_of_its_motion),
        cmocka_unit_test(seams_stay_closed_in_motion_at_every_level),
        cmocka_unit_test(surfaces_that_touch_but_move_apart_are_not_joined),
        cmocka_unit_test(the_public_samples_keep_their_motion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
