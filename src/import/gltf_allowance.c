// What a document will unpack to, from the counts that it declares. Views, accessors and meshes can each be used any
// number of times, so the sum is taken before any of them is. Faults are left for the readers to find.
#include "import/gltf_vertices.h"

#include "import/references.h"

// Roughly what each takes in memory.
enum { PRIMITIVE_BYTES = 512, VERTEX_BYTES = 32, CORNER_BYTES = 4, DRACO_CORNER_BYTES = 16, ELEMENT_BYTES = 16 };

static double number_at(const dom_value *object, const char *key)
{
    return MAX(dom_number(dom_get(object, key)), 0);
}

static const dom_value *item_at(const dom_value *items, const dom_value *object, const char *key)
{
    const dom_value *index = dom_get(object, key);
    double number = dom_number(index);
    return dom_is(index, DOM_NUMBER) && number >= 0 && number < NO_INDEX ? dom_at(items, (size_t)number) : NULL;
}

static double count_at(const gltf *document, const dom_value *object, const char *key)
{
    return number_at(item_at(document->accessors.items, object, key), "count");
}

// A sparse accessor is copied whole each time that it is opened.
static double sparse_size(const gltf *document, const dom_value *object, const char *key)
{
    const dom_value *json = item_at(document->accessors.items, object, key);
    const dom_value *sparse = dom_get(json, "sparse");
    return sparse ? (number_at(json, "count") + number_at(sparse, "count")) * ELEMENT_BYTES : 0;
}

static double attributes_sparse_size(const gltf *document, const dom_value *attributes)
{
    double size = 0;
    for (size_t i = 0; dom_is(attributes, DOM_OBJECT) && i < attributes->size; i++)
        size += sparse_size(document, attributes, attributes->items[i].key);
    return size;
}

static double clip_size(const gltf *document, const dom_value *clip)
{
    const dom_value *channels = dom_get(clip, "channels"), *samplers = dom_get(clip, "samplers");
    double size = 0;
    for (size_t i = 0; i < dom_count(channels); i++) {
        const dom_value *sampler = item_at(samplers, dom_at(channels, i), "sampler");
        size += count_at(document, sampler, "input") * sizeof(float) + sparse_size(document, sampler, "input") +
                count_at(document, sampler, "output") * ELEMENT_BYTES + sparse_size(document, sampler, "output");
    }
    return size;
}

static double instance_count(const gltf *document, const dom_value *attributes)
{
    return MAX(count_at(document, attributes, "TRANSLATION"),
               MAX(count_at(document, attributes, "ROTATION"), count_at(document, attributes, "SCALE")));
}

bool gltf_allow_tables(const gltf *document, myr_error *error)
{
    double size = 0, instances = 0;
    for (size_t i = 0; i < document->views.count; i++) {
        const dom_value *compression = gltf_meshopt_extension(gltf_item(document->views, i));
        size += number_at(compression, "count") * number_at(compression, "byteStride");
    }
    const dom_value *clips = dom_get(document->root, "animations");
    for (size_t i = 0; i < dom_count(clips); i++)
        size += clip_size(document, dom_at(clips, i));
    for (size_t i = 0; i < document->skins.count; i++)
        size += 4 * sparse_size(document, gltf_item(document->skins, i), "inverseBindMatrices");
    for (size_t i = 0; i < document->nodes.count; i++) {
        const dom_value *attributes =
            dom_get(gltf_extension(gltf_item(document->nodes, i), "EXT_mesh_gpu_instancing"), "attributes");
        instances += instance_count(document, attributes);
        size += attributes_sparse_size(document, attributes);
    }
    if (instances > MYR_MAX_INSTANCES)
        return FAIL(error, MYR_ERROR_LIMIT, "it has %.0f instances, and the limit is %d", instances, MYR_MAX_INSTANCES);
    return allowance_take(&document->input->others->allowance, size + instances * sizeof(placement), error);
}

static double primitive_size(const gltf *document, const dom_value *json, double variant_count)
{
    const dom_value *attributes = dom_get(json, "attributes"), *targets = dom_get(json, "targets");
    double vertices = count_at(document, attributes, "POSITION");
    double corners = dom_get(json, "indices") ? count_at(document, json, "indices") : vertices;
    double size =
        PRIMITIVE_BYTES + sparse_size(document, json, "indices") + attributes_sparse_size(document, attributes);
    corners *= number_at(json, "mode") > GLTF_TRIANGLES ? 3 : 1;
    const dom_value *view = dom_get(gltf_extension(json, "KHR_draco_mesh_compression"), "bufferView");
    if (view && dom_number(view) >= 0 && dom_number(view) < document->views.count) {
        bytes data = document->view_data[(size_t)dom_number(view)].data;
        draco_counts declared = draco_read_counts(data.data, data.size);
        corners = 3.0 * declared.triangles;
        vertices = declared.vertices;
        size += (double)data.size + corners * DRACO_CORNER_BYTES + vertices * VERTEX_BYTES;
    }
    // Without normals, each corner gets a vertex of its own.
    vertices = dom_get(attributes, "NORMAL") ? MIN(vertices, corners) : corners;
    for (size_t i = 0; i < dom_count(targets); i++)
        size += sizeof(morph_target) + vertices * sizeof(vertex_delta) +
                attributes_sparse_size(document, dom_at(targets, i));
    if (gltf_extension(json, "KHR_materials_variants"))
        size += variant_count * sizeof(material_swap);
    return size + corners * CORNER_BYTES + vertices * VERTEX_BYTES;
}

bool gltf_allow_shapes(const gltf *document, myr_error *error)
{
    double *mesh_sizes, size = 0, variant_count = (double)document->result->variant_names.count;
    if (!ALLOCATE(mesh_sizes, document->meshes.count, error))
        return false;
    for (size_t i = 0; i < document->shapes.count; i++) {
        uint32_t index = document->shapes.items[i].mesh;
        const dom_value *primitives = dom_get(gltf_item(document->meshes, index), "primitives");
        size_t unmeasured = mesh_sizes[index] == 0 ? dom_count(primitives) : 0;
        for (size_t k = 0; k < unmeasured; k++)
            mesh_sizes[index] += primitive_size(document, dom_at(primitives, k), variant_count);
        size += mesh_sizes[index];
    }
    // Each placement that bends is posed once, for the model's bounds. Its positions are about a quarter of its mesh.
    const model *result = document->result;
    for (size_t i = 0; i < result->deformers.count; i++) {
        uint32_t shape = result->placements.items[result->deformers.items[i].placement].mesh;
        size += mesh_sizes[document->shapes.items[shape].mesh] / 4;
    }
    free(mesh_sizes);
    return allowance_take(&document->input->others->allowance, size, error);
}
