#include "pack/prediction.h"

#include "base/lanes.h"

uint32_t cluster_data_words(uint32_t triangles, uint32_t vertices, uint32_t attributes)
{
    uint32_t uv_sets = !!(attributes & CLUSTER_HAS_UV0) + !!(attributes & CLUSTER_HAS_UV1);
    return triangles +
           vertices * (4 + 2 * uv_sets + !!(attributes & CLUSTER_HAS_COLOR) + !!(attributes & CLUSTER_HAS_SOURCE));
}

void vertex_table_start(vertex_table *vertices, const traversal *walk, bool seams)
{
    memset(vertices->newest, NO_NUMBER, sizeof vertices->newest);
    memcpy(vertices->corners, walk->corners, sizeof vertices->corners);
    vertices->count = seams ? 0 : walk->position_count;
    for (uint32_t v = 0; v < CLUSTER_MAX_VERTICES; v++)
        vertices->positions[v] = vertices->normal_owners[v] = (uint8_t)v;
}

uint8_t vertex_table_add(vertex_table *vertices, uint8_t position)
{
    uint8_t added = (uint8_t)vertices->count++;
    vertices->positions[added] = position;
    vertices->older[added] = vertices->newest[position];
    return vertices->newest[position] = added;
}

void vertex_table_set_points(vertex_table *vertices, channel positions[3])
{
    for (uint32_t v = 0; v < vertices->count; v++) {
        uint32_t at = vertices->positions[v];
        vertices->points[v] = (vec3){(float)(int32_t)(positions[0][at] - positions[0][0]),
                                     (float)(int32_t)(positions[1][at] - positions[1][0]),
                                     (float)(int32_t)(positions[2][at] - positions[2][0])};
    }
}

// For a triangle that starts a piece or a chart.
static void add_starting_predictors(const uint8_t *corners, predictors *found)
{
    for (int i = 0; i < 3; i++) {
        if (corners[i] != found->count)
            continue;
        uint8_t from = corners[(i + 1) % 3], to = corners[(i + 2) % 3];
        uint8_t known = (uint8_t)((from < corners[i]) + (to < corners[i]));
        if (known < 2)
            from = to = known ? MIN(from, to) : (uint8_t)(found->count - 1);
        found->items[found->count++] = (predictor){from, to, to, known};
    }
}

// Each class has its own code, unless there are too few pieces to pay for that.
void sort_predictors(predictors *found, const uint16_t *copies)
{
    uint32_t starts = 0, at = 0;
    for (uint32_t v = 1; v < found->count; v++)
        starts += found->items[v].known == 0;
    for (uint32_t known = 0; known < KNOWN_CLASSES; known++) {
        for (uint32_t v = 1; (starts > 0 || known == 0) && v < found->count; v++) {
            found->order[at] = (uint8_t)v;
            at += (starts == 0 || found->items[v].known == known) & !(copies && copies[v]);
        }
        found->class_ends[known] = at;
    }
}

void find_predictors(const traversal *walk, const uint8_t *corners, predictors *found)
{
    found->count = 0;
    for (uint32_t t = 0; t < walk->triangle_count; t++) {
        gate crossed = walk->crossed[t];
        const uint8_t *own = corners + 4 * t, *behind = corners + 4 * (crossed.triangle % CLUSTER_MAX_TRIANGLES);
        if (crossed.triangle == NO_NUMBER || own[0] != behind[gate_from_corner(crossed)] ||
            own[1] != behind[gate_to_corner(crossed)]) {
            add_starting_predictors(own, found);
        } else if (found->count < CLUSTER_MAX_VERTICES) {
            found->items[found->count] = (predictor){own[0], own[1], behind[crossed.corner], 2};
            found->count += own[2] == found->count;
        }
    }
}

// A point's coordinates along an edge and away from it, in edge lengths.
static vec2 beside_edge(const vertex_table *vertices, predictor edge, uint32_t vertex)
{
    dvec3 along = dvec3_from(vec3_sub(vertices->points[edge.to], vertices->points[edge.from]));
    dvec3 offset = dvec3_from(vec3_sub(vertices->points[vertex], vertices->points[edge.from]));
    double inverse = 1 / (dvec3_dot(along, along) + 1e-3);
    return (vec2){(float)(dvec3_dot(offset, along) * inverse),
                  (float)(dvec3_length(dvec3_cross(along, offset)) * inverse)};
}

void predict_uv(const vertex_table *vertices, channel uvs[2], uint32_t vertex, predictor from, bool mirrored,
                uint32_t guess[2])
{
    vec2 own = beside_edge(vertices, from, vertex), behind = beside_edge(vertices, from, from.behind);
    float along[2];
    for (int axis = 0; axis < 2; axis++)
        along[axis] = (float)(int32_t)(uvs[axis][from.to] - uvs[axis][from.from]);
    for (int axis = 0; axis < 2; axis++) {
        float back = (float)(int32_t)(uvs[axis][from.behind] - uvs[axis][from.from]);
        float across = behind.y > 0.05F    ? (behind.x * along[axis] - back) / behind.y
                       : mirrored == !axis ? along[!axis]
                                           : -along[!axis];
        float offset = own.x * along[axis] + own.y * across;
        guess[axis] = uvs[axis][from.from] + (fabsf(offset) < 1e9F ? (uint32_t)lrintf(offset) : 0);
    }
}

void predict_normals(const vertex_table *vertices, uint32_t triangle_count, uint32_t bits, normal_guesses *guesses)
{
    // The last lane labels each vertex. Round a closed fan, the labels before and after cancel.
    lanes points[CLUSTER_MAX_VERTICES] = {0}, sums[CLUSTER_MAX_VERTICES] = {0}, label = {0, 0, 0, 1};
    const uint8_t *owners = vertices->normal_owners;
    for (uint32_t v = 0; v < vertices->count; v++)
        points[v] = lanes_from(vertices->points[v]) + label * (float)(owners[v] * owners[v]);
    for (uint32_t t = 0; t < triangle_count; t++) {
        const uint8_t *corners = vertices->corners[t];
        lanes first = points[corners[1]] - points[corners[0]], second = points[corners[2]] - points[corners[0]];
        lanes normal = lanes_cross(first, second);
        sums[owners[corners[0]]] += normal + (first - second) * label;
        sums[owners[corners[1]]] += normal + second * label;
        sums[owners[corners[2]]] += normal - first * label;
    }
    uint8_t outer[CLUSTER_MAX_VERTICES];
    uint32_t inner_count = 0, outer_count = 0;
    for (uint32_t v = 0; v < vertices->count; v++) {
        guesses->owners[inner_count] = outer[outer_count] = (uint8_t)v;
        bool coded = (owners[v] == v) & !vertices->has_copied_normal[v], closed = sums[v][3] == 0;
        inner_count += coded & closed;
        outer_count += coded & !closed;
    }
    memcpy(guesses->owners + inner_count, outer, outer_count);
    guesses->inner_count = inner_count;
    guesses->count = inner_count + outer_count;
    for (uint32_t i = 0; i < guesses->count; i++) {
        lanes sum = sums[guesses->owners[i]];
        octahedral_encode((vec3){sum[0], sum[1], sum[2]}, bits, &guesses->values[0][i], &guesses->values[1][i]);
    }
}
