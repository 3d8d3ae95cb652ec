#include "support/sheet.h"

#include "support/gltf_writer.h"
#include "support/test.h"

#include <stdio.h>

static dvec3 rest_place(int vertex)
{
    int column = vertex % SHEET_SIDE, row = vertex / SHEET_SIDE;
    return (dvec3){column / 16.0 - 1, row / 16.0, 0};
}

static void put(float numbers[3], dvec3 vector)
{
    vec3 rounded = vec3_from(vector);
    memcpy(numbers, &rounded, sizeof rounded);
}

static void fill_indices(uint32_t *indices)
{
    const uint32_t steps[6] = {0, 1, SHEET_SIDE + 1, 0, SHEET_SIDE + 1, SHEET_SIDE};
    for (uint32_t i = 0; i < 3 * SHEET_TRIANGLES; i++)
        indices[i] = i / 6 / 32 * SHEET_SIDE + i / 6 % 32 + steps[i % 6];
}

static myr_mesh_desc describe_sheet(uint32_t *indices)
{
    myr_mesh_desc desc = myr_mesh_default_desc();
    fill_indices(indices);
    desc.vertex_count = SHEET_VERTICES;
    desc.triangle_count = SHEET_TRIANGLES;
    desc.indices = indices;
    return desc;
}

myr_model sheet_add(myr_scene *scene, const sheet *posed)
{
    myr_error error;
    uint32_t indices[3 * SHEET_TRIANGLES];
    myr_mesh_desc desc = describe_sheet(indices);
    desc.positions = posed->positions[0];
    desc.normals = posed->normals[0];
    myr_model added = myr_scene_add_mesh(scene, &desc, &error);
    assert_ok(added.id);
    return added;
}

static double upper_share(dvec3 place)
{
    return CLAMP(place.y - 0.5, 0, 1);
}

static dvec3 bulge(dvec3 place)
{
    return (dvec3){0.25 * place.x * place.y, 0, 0.5 * (1 - place.x * place.x)};
}

static void add_puppet_vertices(gltf_writer *writer)
{
    static struct {
        sheet rest, target;
        uint8_t joints[SHEET_VERTICES][4];
        float weights[SHEET_VERTICES][4];
        uint32_t indices[3 * SHEET_TRIANGLES];
    } data;
    for (int i = 0; i < SHEET_VERTICES; i++) {
        dvec3 place = rest_place(i);
        put(data.rest.positions[i], place);
        put(data.rest.normals[i], (dvec3){0, 0, 1});
        put(data.target.positions[i], bulge(place));
        put(data.target.normals[i], (dvec3){place.x, 0, 0});
        data.joints[i][1] = 1;
        data.weights[i][1] = (float)upper_share(place);
        data.weights[i][0] = 1 - data.weights[i][1];
    }
    fill_indices(data.indices);
    writer_floats(writer, data.rest.positions[0], 3 * (size_t)SHEET_VERTICES, 3);
    writer_floats(writer, data.rest.normals[0], 3 * (size_t)SHEET_VERTICES, 3);
    writer_floats(writer, data.target.positions[0], 3 * (size_t)SHEET_VERTICES, 3);
    writer_floats(writer, data.target.normals[0], 3 * (size_t)SHEET_VERTICES, 3);
    writer_accessor(writer, data.joints, sizeof data.joints, "'componentType': 5121, 'type': 'VEC4', 'count': 1089");
    writer_floats(writer, data.weights[0], 4 * (size_t)SHEET_VERTICES, 4);
    writer_accessor(writer, data.indices, sizeof data.indices,
                    "'componentType': 5125, 'type': 'SCALAR', 'count': 6144");
}

static void add_scalars(gltf_writer *writer, const float *values, size_t count)
{
    char members[96];
    snprintf(members, sizeof members, "'componentType': 5126, 'type': 'SCALAR', 'count': %zu", count);
    writer_accessor(writer, values, count * sizeof *values, members);
}

const char *sheet_write_puppet(const char *method)
{
    gltf_writer writer = {0};
    add_puppet_vertices(&writer);
    const float binds[32] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1, [16] = 1, [21] = 1, [26] = 1, [29] = -1, [31] = 1};
    writer_accessor(&writer, binds, sizeof binds, "'componentType': 5126, 'type': 'MAT4', 'count': 2");
    add_scalars(&writer, (float[]){0, 2}, 2);
    float z = sinf(0.75F), w = cosf(0.75F);
    if (strcmp(method, "CUBICSPLINE") == 0) {
        writer_floats(&writer, (float[24]){[7] = 1, [18] = z, w}, 24, 4);
        add_scalars(&writer, (float[6]){[4] = 1}, 6);
    } else {
        WRITER_FLOATS(&writer, 4, 0, 0, 0, 1, 0, 0, z, w);
        add_scalars(&writer, (float[]){0, 1}, 2);
    }
    add_scalars(&writer, (float[]){0, 1}, 2);
    WRITER_FLOATS(&writer, 3, 0, 0, 0, 4, 0, 0);
    add_scalars(&writer, (float[]){0, 0}, 2);
    writer_set(&writer, "'meshes': [{'weights': [0.25], 'primitives': [{'indices': 6, 'material': 0,"
                        " 'targets': [{'POSITION': 2, 'NORMAL': 3}],"
                        "'attributes': {'POSITION': 0, 'NORMAL': 1, 'JOINTS_0': 4, 'WEIGHTS_0': 5}}]}],"
                        "'skins': [{'joints': [1, 2], 'inverseBindMatrices': 7}], 'scenes': [{'nodes': [0, 1]}],"
                        "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point'}]}},"
                        "'nodes': [{'mesh': 0, 'skin': 0}, {'children': [2]},"
                        "{'translation': [0, 1, 0], 'rotation': [0, 0, 0.14943813, 0.98877108], 'children': [3]},"
                        "{'translation': [0, 1, 0], 'extensions': {'KHR_lights_punctual': {'light': 0}}}]");
    char json[512];
    snprintf(json, sizeof json,
             "'name': 'bow', 'channels': [{'sampler': 0, 'target': {'node': 2, 'path': 'rotation'}},"
             "{'sampler': 1, 'target': {'node': 0, 'path': 'weights'}}], 'samplers':"
             "[{'input': 8, 'output': 9, 'interpolation': '%s'}, {'input': 8, 'output': 10, 'interpolation': '%s'}]",
             method, method);
    writer_append(&writer, "animations", json);
    myr_mesh_desc plain = myr_mesh_default_desc();
    snprintf(json, sizeof json,
             "'doubleSided': true, 'pbrMetallicRoughness':"
             "{'baseColorFactor': [%f, %f, %f, 1], 'metallicFactor': 0, 'roughnessFactor': %f}",
             plain.color[0], plain.color[1], plain.color[2], plain.roughness);
    writer_append(&writer, "materials", json);
    writer_append(&writer, "animations",
                  "'name': 'slide', 'channels': [{'sampler': 0, 'target': {'node': 1, 'path': 'translation'}},"
                  "{'sampler': 1, 'target': {'node': 0, 'path': 'weights'}}],"
                  "'samplers': [{'input': 11, 'output': 12}, {'input': 11, 'output': 13}]");
    return writer_save(&writer);
}

void sheet_pose_puppet(sheet *posed, double angle, double weight, double slide)
{
    for (int i = 0; i < SHEET_VERTICES; i++) {
        dvec3 rest = rest_place(i), place = dvec3_add(rest, dvec3_scale(bulge(rest), weight));
        // The blend of no turn and this one multiplies x + iy, from the joint, by c + is.
        double share = upper_share(rest), c = 1 - share + share * cos(angle), s = share * sin(angle);
        put(posed->positions[i],
            (dvec3){c * place.x - s * (place.y - 1) + slide, s * place.x + c * (place.y - 1) + 1, place.z});
        double tilt = weight * rest.x;
        put(posed->normals[i], dvec3_normalize((dvec3){c * tilt, s * tilt, c * c + s * s}));
    }
}

static void pose_flag_frame(int vertex, int frame, dvec3 *position, dvec3 *normal)
{
    dvec3 place = rest_place(vertex);
    double height = 0.3 * sin(M_PI * (frame % FLAG_FRAMES) / FLAG_FRAMES), phase = 4 * place.x + frame;
    *position = (dvec3){place.x + height, place.y + height * sin(phase), height * cos(phase)};
    *normal = dvec3_normalize((dvec3){4 * height * sin(phase), 0, 1});
}

void sheet_pose_flag(sheet *posed, double frame)
{
    double share = frame - floor(frame);
    for (int i = 0; i < SHEET_VERTICES; i++) {
        dvec3 positions[2], normals[2];
        for (int end = 0; end < 2; end++)
            pose_flag_frame(i, (int)frame + end, &positions[end], &normals[end]);
        put(posed->positions[i], dvec3_add(dvec3_scale(positions[0], 1 - share), dvec3_scale(positions[1], share)));
        put(posed->normals[i],
            dvec3_normalize(dvec3_add(dvec3_scale(normals[0], 1 - share), dvec3_scale(normals[1], share))));
    }
}

myr_model sheet_add_flag(myr_scene *scene)
{
    static float positions[FLAG_FRAMES][SHEET_VERTICES][3], normals[FLAG_FRAMES][SHEET_VERTICES][3];
    for (int frame = 0; frame < FLAG_FRAMES; frame++) {
        sheet posed;
        sheet_pose_flag(&posed, frame);
        memcpy(positions[frame], posed.positions, sizeof posed.positions);
        memcpy(normals[frame], posed.normals, sizeof posed.normals);
    }
    myr_error error;
    uint32_t indices[3 * SHEET_TRIANGLES];
    myr_mesh_desc desc = describe_sheet(indices);
    myr_vertex_animation_desc frames = myr_vertex_animation_default_desc();
    frames.frame_count = FLAG_FRAMES;
    frames.frames_per_second = 4;
    frames.positions = positions[0][0];
    frames.normals = normals[0][0];
    myr_model added = myr_scene_add_animated_mesh(scene, &desc, &frames, &error);
    assert_ok(added.id);
    return added;
}
