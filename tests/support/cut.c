#include "support/cut.h"

#include "support/test.h"

#include <xxhash.h>

decoded_pack decode_pack(pack *source)
{
    myr_error error;
    decoded_pack decoded = {.source = source};
    assert_ok(ALLOCATE(decoded.pages, source->page_count, &error));
    for (uint32_t p = 0; p < source->page_count; p++)
        assert_ok(ALLOCATE(decoded.pages[p], source->pages[p].size / 4, &error) &&
                  pack_read_page(source, p, decoded.pages[p], &error));
    return decoded;
}

decoded_pack decode_model(model source)
{
    myr_error error;
    pack *built = pack_from_model(&source, "shape", NULL, &error);
    assert_ok(built);
    return decode_pack(built);
}

void decoded_pack_free(decoded_pack *decoded)
{
    for (uint32_t p = 0; p < decoded->source->page_count; p++)
        free(decoded->pages[p]);
    free(decoded->pages);
    pack_close(decoded->source);
}

const cluster *leaf_cluster(const decoded_pack *decoded, const hierarchy_node *leaf, uint32_t index)
{
    return (const cluster *)decoded->pages[leaf->page] + leaf->first + index;
}

static vec3 unpack_normal(uint32_t word)
{
    float x = (float)(int16_t)word / INT16_MAX, y = (float)(int16_t)(word >> 16) / INT16_MAX;
    float z = 1 - fabsf(x) - fabsf(y);
    return vec3_normalize(z >= 0 ? (vec3){x, y, z} : (vec3){copysignf(1 - fabsf(y), x), copysignf(1 - fabsf(x), y), z});
}

static cut_corner read_corner(const cluster *source, uint32_t vertex)
{
    uint32_t count = CLUSTER_VERTICES(source->counts), attributes = CLUSTER_ATTRIBUTES(source->counts);
    const uint32_t *data = (const uint32_t *)source + source->data_offset + CLUSTER_TRIANGLES(source->counts);
    assert_true(vertex < count);
    cut_corner corner = {.normal = unpack_normal(data[3 * count + vertex])};
    memcpy(&corner.position, data + 3 * vertex, sizeof(vec3));
    data += 4 * count;
    for (int set = 0; set < UV_SET_COUNT; set++)
        if (attributes & CLUSTER_HAS_UV0 << set) {
            memcpy(&corner.uvs[set], data + 2 * vertex, sizeof(vec2));
            data += 2 * count;
        }
    corner.color = attributes & CLUSTER_HAS_COLOR ? data[vertex] : 0;
    data += attributes & CLUSTER_HAS_COLOR ? count : 0;
    corner.source_vertex = attributes & CLUSTER_HAS_SOURCE ? data[vertex] : 0;
    return corner;
}

static void append_cluster_triangles(const cluster *source, triangle_list *triangles)
{
    myr_error error;
    const uint32_t *words = (const uint32_t *)source + source->data_offset;
    for (uint32_t t = 0; t < CLUSTER_TRIANGLES(source->counts); t++) {
        cut_triangle triangle = {.material = source->material_index, .point_radius = source->point_radius};
        for (int corner = 0; corner < 3; corner++)
            triangle.corners[corner] = read_corner(source, words[t] >> 8 * corner & 0xff);
        assert_ok(ARRAY_PUSH(*triangles, triangle, &error));
    }
}

static bool is_needed(const hierarchy_node *node, const cut_desc *desc)
{
    vec4 sphere = node->lod_sphere;
    float distance = desc->eye ? vec3_length(vec3_sub((vec3){sphere.x, sphere.y, sphere.z}, *desc->eye)) - sphere.w : 1;
    return node->lod_error > desc->error * MAX(distance, 0) &&
           (node->page == NO_INDEX || !desc->resident || desc->resident[node->page]);
}

static void walk_nodes(const decoded_pack *decoded, uint32_t first, uint32_t count, const cut_desc *desc,
                       triangle_list *triangles)
{
    const hierarchy_node *nodes = decoded->source->nodes;
    for (const hierarchy_node *node = nodes + first; node < nodes + first + count; node++) {
        if (!is_needed(node, desc))
            continue;
        if (node->page == NO_INDEX)
            walk_nodes(decoded, node->first, node->count, desc, triangles);
        for (uint32_t c = 0; node->page != NO_INDEX && c < node->count; c++) {
            const cluster *member = leaf_cluster(decoded, node, c);
            if (member->source_node == NO_INDEX || !is_needed(nodes + member->source_node, desc))
                append_cluster_triangles(member, triangles);
        }
    }
}

triangle_list select_cut(const decoded_pack *decoded, cut_desc desc)
{
    triangle_list triangles = {0};
    const pack_mesh *tree = &decoded->source->meshes[desc.mesh];
    walk_nodes(decoded, tree->first_node, tree->node_count, &desc, &triangles);
    return triangles;
}

triangle_list mesh_triangles(const mesh *source)
{
    myr_error error;
    triangle_list triangles = {.count = source->triangle_count};
    assert_ok(ALLOCATE(triangles.items, triangles.count, &error));
    for (size_t i = 0; i < 3 * triangles.count; i++) {
        uint32_t v = source->indices[i];
        cut_corner *corner = &triangles.items[i / 3].corners[i % 3];
        *corner =
            (cut_corner){source->positions[v], source->normals[v], .color = source->colors ? source->colors[v] : 0};
        for (int set = 0; set < UV_SET_COUNT; set++)
            corner->uvs[set] = source->uvs[set] ? source->uvs[set][v] : (vec2){0};
        triangles.items[i / 3].material = source->vertex_materials ? source->vertex_materials[v] : source->material;
    }
    return triangles;
}

typedef struct edge_tally {
    uint64_t key;
    int64_t balance;
} edge_tally;

size_t count_open_edges(const triangle_list *triangles)
{
    myr_error error;
    edge_tally *tallies;
    size_t size = 4 * triangles->count + 1, open = 0;
    assert_ok(ALLOCATE(tallies, size, &error));
    for (size_t t = 0; t < triangles->count; t++) {
        uint64_t ends[3];
        for (int corner = 0; corner < 3; corner++)
            ends[corner] = XXH3_64bits(&triangles->items[t].corners[corner].position, sizeof(vec3));
        for (int corner = 0; corner < 3; corner++) {
            uint64_t from = ends[corner], to = ends[(corner + 1) % 3];
            size_t slot = (from + to) % size;
            while (tallies[slot].key && tallies[slot].key != from + to)
                slot = (slot + 1) % size;
            tallies[slot] = (edge_tally){from + to, tallies[slot].balance + (from > to) - (from < to)};
        }
    }
    for (size_t slot = 0; slot < size; slot++)
        open += llabs(tallies[slot].balance);
    free(tallies);
    return open;
}

static double triangle_distance(const cut_triangle *triangle, dvec3 point)
{
    dvec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = dvec3_sub(dvec3_from(triangle->corners[i].position), point);
    dvec3 normal = dvec3_normalize(dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0])));
    double nearest = INFINITY;
    bool inside = true;
    for (int i = 0; i < 3; i++) {
        dvec3 edge = dvec3_sub(corners[(i + 1) % 3], corners[i]);
        double along = -dvec3_dot(corners[i], edge) / (dvec3_dot(edge, edge) + 1e-300);
        nearest = fmin(nearest, dvec3_length(dvec3_add(corners[i], dvec3_scale(edge, CLAMP(along, 0, 1)))));
        inside &= dvec3_dot(dvec3_cross(corners[i], edge), normal) > 0;
    }
    return inside ? fabs(dvec3_dot(corners[0], normal)) : nearest;
}

// Runs of consecutive triangles have a box each, so that most can be passed over.
enum { RUN = 16, RUNS_PER_BLOCK = 16 };

typedef struct boxed_triangles {
    const triangle_list *triangles;
    box *runs, *blocks;
    size_t block_count, hint;
} boxed_triangles;

static bool box_is_near(const box *bounds, dvec3 point, double distance)
{
    return point.x > bounds->min.x - distance && point.x < bounds->max.x + distance &&
           point.y > bounds->min.y - distance && point.y < bounds->max.y + distance &&
           point.z > bounds->min.z - distance && point.z < bounds->max.z + distance;
}

// The least distance, or any under `enough`.
static double surface_distance(boxed_triangles *to, dvec3 point, double enough)
{
    double nearest = triangle_distance(&to->triangles->items[to->hint], point);
    for (size_t i = 0, start = to->hint / RUN / RUNS_PER_BLOCK; i < to->block_count && nearest > enough; i++) {
        size_t block = (start + i) % to->block_count;
        if (!box_is_near(&to->blocks[block], point, nearest))
            continue;
        for (size_t run = block * RUNS_PER_BLOCK; run < (block + 1) * RUNS_PER_BLOCK && nearest > enough; run++) {
            if (!box_is_near(&to->runs[run], point, nearest))
                continue;
            for (size_t t = run * RUN; t < MIN((run + 1) * RUN, to->triangles->count) && nearest > enough; t++) {
                double distance = triangle_distance(&to->triangles->items[t], point);
                to->hint = distance < nearest ? t : to->hint;
                nearest = MIN(nearest, distance);
            }
        }
    }
    return nearest;
}

double farthest_distance(const triangle_list *from, const triangle_list *to, int steps)
{
    myr_error error;
    boxed_triangles boxed = {.triangles = to, .block_count = DIVIDE_UP(to->count, RUN * RUNS_PER_BLOCK)};
    assert_ok(ALLOCATE(boxed.runs, boxed.block_count * RUNS_PER_BLOCK, &error) &&
              ALLOCATE(boxed.blocks, boxed.block_count, &error));
    for (size_t run = 0; run < boxed.block_count * RUNS_PER_BLOCK; run++) {
        box *block = &boxed.blocks[run / RUNS_PER_BLOCK];
        boxed.runs[run] = EMPTY_BOX;
        for (size_t i = 3 * run * RUN; i < 3 * MIN((run + 1) * RUN, to->count); i++)
            boxed.runs[run] = box_include(boxed.runs[run], dvec3_from(to->items[i / 3].corners[i % 3].position));
        *block = run % RUNS_PER_BLOCK ? box_union(*block, boxed.runs[run]) : boxed.runs[run];
    }
    double farthest = 0;
    for (size_t t = 0; t < from->count; t++)
        for (int i = 0; i <= steps; i++)
            for (int j = 0; i + j <= steps; j++) {
                dvec3 point = {0};
                for (int corner = 0; corner < 3; corner++)
                    point = dvec3_add(point, dvec3_scale(dvec3_from(from->items[t].corners[corner].position),
                                                         (double)(int[]){i, j, steps - i - j}[corner] / steps));
                farthest = fmax(farthest, surface_distance(&boxed, point, farthest));
            }
    free(boxed.runs);
    free(boxed.blocks);
    return farthest;
}
