// FBX, COLLADA, 3MF and the other formats that assimp reads: their nodes and meshes.
#include "import/assimp.h"

#include "import/isolated.h"
#include "import/parts.h"
#include "import/text.h"

#include <assimp/cimport.h>
#include <string.h>

typedef struct pending_node {
    const struct aiNode *node;
    myr_transform parent;
} pending_node;

// Assimp splits a mesh by material, so nodes that list the same meshes are instances of one.
typedef struct known_mesh {
    const struct aiNode *node;
    uint32_t index;
} known_mesh;

typedef struct scene_reader {
    const reader_input *input;
    const struct aiScene *scene;
    model *result;
    known_mesh *known; // by the first mesh of the list
    ARRAY(pending_node) pending;
} scene_reader;

static vec3 to_vec3(struct aiVector3D vector)
{
    return (vec3){vector.x, vector.y, vector.z};
}

static uint32_t to_byte(float value)
{
    return value > 0 ? (uint32_t)lrintf(MIN(value, 1) * 255) : 0;
}

static void copy_vertex(const struct aiMesh *source, unsigned vertex, mesh *part)
{
    uint32_t slot = part->vertex_count++;
    part->positions[slot] = to_vec3(source->mVertices[vertex]);
    if (source->mNormals)
        part->normals[slot] = vec3_normalize(to_vec3(source->mNormals[vertex]));
    for (int set = 0; set < UV_SET_COUNT; set++)
        if (source->mTextureCoords[set] && part->uvs[set])
            part->uvs[set][slot] =
                (vec2){source->mTextureCoords[set][vertex].x, 1 - source->mTextureCoords[set][vertex].y};
    if (source->mColors[0]) {
        struct aiColor4D color = source->mColors[0][vertex];
        part->colors[slot] = to_byte(color.r) | to_byte(color.g) << 8 | to_byte(color.b) << 16 | to_byte(color.a) << 24;
    }
}

// Most of assimp's readers give each corner a vertex, so the part has no indices and is welded later.
static bool read_part(const struct aiMesh *source, mesh *part, model *result, myr_error *error)
{
    *part = (mesh){.material = source->mMaterialIndex};
    size_t corners = (size_t)source->mNumFaces * 3;
    if (corners >= UINT32_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "a mesh has more than %u corners", UINT32_MAX - 1);
    if (!ALLOCATE(part->positions, corners, error) || (source->mNormals && !ALLOCATE(part->normals, corners, error)) ||
        (source->mColors[0] && !ALLOCATE(part->colors, corners, error)))
        return false;
    for (uint32_t set = 0; set < UV_SET_COUNT; set++)
        if (source->mTextureCoords[set] &&
            (set == 0 || material_uses_uv_set(&result->materials.items[part->material], set)) &&
            !ALLOCATE(part->uvs[set], corners, error))
            return false;
    for (const struct aiFace *face = source->mFaces; face < source->mFaces + source->mNumFaces; face++)
        for (int corner = 0; face->mNumIndices == 3 && corner < 3; corner++)
            copy_vertex(source, face->mIndices[corner], part);
    part->triangle_count = part->vertex_count / 3;
    return part->triangle_count == source->mNumFaces ||
           model_add_warning(result, error, "points and lines are not drawn");
}

static bool add_mesh(const scene_reader *reader, const struct aiNode *node, myr_error *error)
{
    model *result = reader->result;
    mesh *parts;
    if (!ARRAY_PUSH(result->meshes, (mesh){0}, error) || !ALLOCATE(parts, node->mNumMeshes, error))
        return false;
    bool added = true;
    for (unsigned i = 0; added && i < node->mNumMeshes; i++)
        added = read_part(reader->scene->mMeshes[node->mMeshes[i]], &parts[i], result, error);
    added = added && mesh_merge(parts, node->mNumMeshes, reader->input->desc->threads,
                                &result->meshes.items[result->meshes.count - 1], error);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        mesh_free(&parts[i]);
    free(parts);
    return added;
}

static bool place_meshes(scene_reader *reader, const struct aiNode *node, myr_transform world, myr_error *error)
{
    known_mesh *known = &reader->known[node->mMeshes[0]];
    if (!known->node || known->node->mNumMeshes != node->mNumMeshes ||
        memcmp(known->node->mMeshes, node->mMeshes, node->mNumMeshes * sizeof *node->mMeshes) != 0) {
        *known = (known_mesh){node, (uint32_t)reader->result->meshes.count};
        if (!add_mesh(reader, node, error))
            return FAIL_IN(error, "node \"%s\"", node->mName.data);
    }
    placement placed = {world, known->index};
    return ARRAY_PUSH(reader->result->placements, placed, error);
}

static bool visit(scene_reader *reader, pending_node next, myr_error *error)
{
    const struct aiMatrix4x4 *m = &next.node->mTransformation;
    myr_transform local = {{{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    myr_transform world = transform_multiply(&next.parent, &local);
    for (unsigned i = next.node->mNumChildren; i > 0; i--) {
        pending_node child = {next.node->mChildren[i - 1], world};
        if (!ARRAY_PUSH(reader->pending, child, error))
            return false;
    }
    return next.node->mNumMeshes == 0 || place_meshes(reader, next.node, world, error);
}

// Assimp itself turns the formats that state their up axis.
static myr_transform upright_transform(const char *path)
{
    bool z_is_up = is_print_format(path) || path_has_extension(path, ".blend");
    return z_is_up ? (myr_transform){{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}} : IDENTITY_TRANSFORM;
}

static bool read_nodes(scene_reader *reader, myr_error *error)
{
    pending_node root = {reader->scene->mRootNode, upright_transform(reader->input->path)};
    bool read = ALLOCATE(reader->known, reader->scene->mNumMeshes, error) && visit(reader, root, error);
    while (read && reader->pending.count > 0)
        read = visit(reader, reader->pending.items[--reader->pending.count], error);
    free(reader->known);
    free(reader->pending.items);
    return read;
}

// Assimp reads the corners that are missing from an OFF file's last face as vertex 0.
static bool check_off_ending(bytes file, myr_error *error)
{
    text line = {(const char *)file.data + file.size, (const char *)file.data + file.size};
    while (line.at > (const char *)file.data && line.at[-1] != '\n' && line.at[-1] != '\r')
        line.at--;
    int64_t missing = 0, corner;
    next_integer(&line, &missing);
    while (missing > 0 && next_integer(&line, &corner))
        missing--;
    return missing <= 0 || skip_blanks(&line) || FAIL(error, MYR_ERROR_FORMAT, "the file ends in the middle of a line");
}

static bool read_scene(const reader_input *input, model *result, myr_error *error)
{
    const char *extension = strrchr(input->path, '.');
    if (!extension || strchr(extension, '/') || !aiIsExtensionSupported(extension))
        return FAIL(error, MYR_ERROR_UNSUPPORTED,
                    "the extension names no known model format (such as .glb, .gltf, .ply, .stl, .obj, .fbx or .dae)");
    if (path_has_extension(input->path, ".off") && !check_off_ending(input->file, error))
        return false;
    const struct aiScene *scene = assimp_import(input, error);
    if (!scene)
        return false;
    scene_reader reader = {.input = input, .scene = scene, .result = result};
    bool read = assimp_add_materials(input, scene, result, error) && read_nodes(&reader, error);
    aiReleaseImport(scene);
    return read;
}

// Assimp believes a file's counts, and follows its nesting and its cycles to any depth.
bool read_with_assimp(const reader_input *input, model *result, myr_error *error)
{
    return read_isolated(read_scene, input, result, error);
}
