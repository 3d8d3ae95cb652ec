#include "pack/appearance.h"

#include <float.h>

// A change of 1 in an attribute over an area counts as this many times the area's width.
#define NORMAL_WEIGHT 0.7F
#define COLOR_WEIGHT 1.0F
#define JOINT_WEIGHT 0.7F
// A texture or a seam that slides counts as this many times the distance: it shows less than a silhouette does.
#define SLIDE_WEIGHT 0.35F
// Shading counts at most this share of a collapse's length. Paint shows more sharply than relief does.
#define RELIEF_CAP 0.25F
#define PAINT_CAP 0.5F
// Keeps the sums of squares finite.
#define MAX_MORPH_VALUE 1e4F
// Wedges of one chart merge if their normals are this close, about 20 degrees.
#define MERGED_NORMAL_DISTANCE 0.35F

static float uv_weight(const patch *source, int set)
{
    double area = 0;
    for (uint32_t t = 0; t < source->triangle_count; t++) {
        const uint32_t *corners = source->indices + 3 * t;
        const build_vertex *vertices = source->vertices;
        area +=
            twice_uv_area(vertices[corners[0]].uvs[set], vertices[corners[1]].uvs[set], vertices[corners[2]].uvs[set]);
    }
    // A vertex stands for six triangles.
    return area > 1e-20 ? (float)(SLIDE_WEIGHT / sqrt(3 * area / source->triangle_count)) : 1;
}

// Makes a morph's change count as the distance that it is.
static float morph_weight(const patch *source)
{
    double area = 0;
    for (uint32_t t = 0; t < source->triangle_count; t++)
        area += dvec3_length(patch_triangle_normal(source, t));
    return area > 1e-40 ? (float)(1 / sqrt(3 * area / source->triangle_count)) : 0;
}

static lanes motion_value(const patch *source, const build_vertex *vertex, float morph_scale)
{
    const motion_hint *own = &source->hints[vertex->source_vertex],
                      *base = &source->hints[source->vertices->source_vertex];
    lanes joints, morphs, base_morphs;
    memcpy(&joints, &own->joints, sizeof joints);
    memcpy(&morphs, &own->morphs, sizeof morphs);
    memcpy(&base_morphs, &base->morphs, sizeof base_morphs);
    morphs = (morphs - base_morphs) * morph_scale;
    for (int i = 0; i < 4; i++)
        morphs[i] = fmaxf(fminf(morphs[i], MAX_MORPH_VALUE), -MAX_MORPH_VALUE);
    return joints * JOINT_WEIGHT + morphs;
}

static void load_values(appearance *look, const patch *source, uint32_t attributes)
{
    bool has_uvs = attributes & (CLUSTER_HAS_UV0 | CLUSTER_HAS_UV1), has_color = attributes & CLUSTER_HAS_COLOR;
    float first = has_uvs ? uv_weight(source, 0) : 0, second = attributes & CLUSTER_HAS_UV1 ? uv_weight(source, 1) : 0;
    float morph_scale = source->hints ? morph_weight(source) : 0;
    look->block_count = 1 + has_uvs + has_color + (source->hints != NULL);
    look->shading_cap = look->block_count > 1 ? PAINT_CAP * PAINT_CAP : RELIEF_CAP * RELIEF_CAP;
    lanes *value = look->values;
    for (const build_vertex *vertex = source->vertices; vertex < source->vertices + source->vertex_count; vertex++) {
        const vec2 *uvs = vertex->uvs, *base = source->vertices->uvs;
        *value++ = lanes_from(vertex->normal) * NORMAL_WEIGHT;
        if (has_uvs)
            *value++ = (lanes){(uvs[0].x - base[0].x) * first, (uvs[0].y - base[0].y) * first,
                               (uvs[1].x - base[1].x) * second, (uvs[1].y - base[1].y) * second};
        if (has_color)
            *value++ = (lanes){(float)(vertex->color & 0xff), (float)(vertex->color >> 8 & 0xff),
                               (float)(vertex->color >> 16 & 0xff), (float)(vertex->color >> 24)} *
                       (COLOR_WEIGHT / 255);
        if (source->hints)
            *value++ = motion_value(source, vertex, morph_scale);
    }
}

static bool same_chart(const build_vertex *a, const build_vertex *b)
{
    bool same = a->material == b->material && a->color == b->color;
    for (int set = 0; set < UV_SET_COUNT; set++)
        same &= a->uvs[set].x == b->uvs[set].x && a->uvs[set].y == b->uvs[set].y;
    return same;
}

static void load_wedges(appearance *look, const patch *source)
{
    for (uint32_t v = 0; v < source->vertex_count; v++) {
        uint32_t chart = source->first_wedge[v];
        while (chart != v && !same_chart(&source->vertices[chart], &source->vertices[v]))
            chart = source->next_wedge[chart];
        look->charts[v] = (uint16_t)chart;
        look->first_wedge[v] = (uint16_t)v;
        look->next_wedge[v] = (uint16_t)source->next_wedge[v];
    }
}

// A contribution is what a triangle adds at each of its corners: the diagonal and mixed parts of two quadrics, and then
// three axes of gradients for each block of attributes.
enum { PLANE_ROW = 0, SHADING_ROW = 2, GRADIENT_ROW = 4, CONTRIBUTION_ROWS = GRADIENT_ROW + 3 * MAX_ATTRIBUTE_BLOCKS };

// Stores the symmetric matrices a b' + c d', with their weights.
ALWAYS_INLINE void store_matrices(wide3 a, wide3 b, wide3 c, wide3 d, wide weights, lanes *first)
{
    wide diagonal[4] = {a.x * b.x + c.x * d.x, a.y * b.y + c.y * d.y, a.z * b.z + c.z * d.z, weights};
    wide mixed[4] = {a.x * b.y + c.x * d.y, a.y * b.z + c.y * d.z, a.z * b.x + c.z * d.x};
    wide_scatter(diagonal, first, CONTRIBUTION_ROWS);
    wide_scatter(mixed, first + 1, CONTRIBUTION_ROWS);
}

// Of eight triangles, whose corners start at `positions` and `wedges`.
static inline void find_contributions(const appearance *look, const lanes *points, const uint16_t *positions,
                                      const uint16_t *wedges, lanes found[WIDE_LANES * CONTRIBUTION_ROWS])
{
    wide3 origin = wide3_gather(points, (wide_rows){positions, 4});
    wide3 first = wide3_sub(wide3_gather(points, (wide_rows){positions + 1, 4}), origin);
    wide3 second = wide3_sub(wide3_gather(points, (wide_rows){positions + 2, 4}), origin);
    wide3 normal = wide3_cross(first, second);
    // The floor keeps the gradients of slivers finite.
    wide squared = wide3_dot(normal, normal) + 1e-6F * wide3_dot(first, first) * wide3_dot(second, second) + 1e-24F;
    wide inverse = 1 / squared, area = wide_sqrt(squared) / 2;
    store_matrices(normal, wide3_scale(normal, area * inverse), (wide3){0}, (wide3){0}, area, found + PLANE_ROW);
    wide3 u_row = wide3_scale(wide3_cross(second, normal), inverse);
    wide3 v_row = wide3_scale(wide3_cross(normal, first), inverse);
    wide uu = {0}, uv = {0}, vv = {0};
    for (uint32_t block = 0; block < look->block_count; block++) {
        wide values[3][4], gradients[3][4];
        UNROLL for (int i = 0; i < 3; i++)
            wide_gather(look->values + block, (wide_rows){wedges + i, 4}, look->block_count, values[i]);
        UNROLL for (int i = 0; i < 4; i++)
        {
            wide along_u = values[1][i] - values[0][i], along_v = values[2][i] - values[0][i];
            wide u_part = along_u * area, v_part = along_v * area;
            uu += along_u * u_part;
            uv += along_u * v_part;
            vv += along_v * v_part;
            gradients[0][i] = u_row.x * u_part + v_row.x * v_part;
            gradients[1][i] = u_row.y * u_part + v_row.y * v_part;
            gradients[2][i] = u_row.z * u_part + v_row.z * v_part;
        }
        UNROLL for (int axis = 0; axis < 3; axis++)
            wide_scatter(gradients[axis], found + GRADIENT_ROW + 3 * block + axis, CONTRIBUTION_ROWS);
    }
    store_matrices(u_row, wide3_add(wide3_scale(u_row, uu), wide3_scale(v_row, uv)), v_row,
                   wide3_add(wide3_scale(u_row, uv), wide3_scale(v_row, vv)), area, found + SHADING_ROW);
}

static inline void add_contribution(appearance *look, const uint16_t *positions, const uint16_t *wedges,
                                    const lanes added[CONTRIBUTION_ROWS])
{
    UNROLL for (int i = 0; i < 3; i++)
    {
        quadric_add_matrix(&look->shapes[positions[i]], added[PLANE_ROW], added[PLANE_ROW + 1]);
        quadric_add_matrix(&look->shadings[wedges[i]], added[SHADING_ROW], added[SHADING_ROW + 1]);
    }
    for (size_t block = 0, stride = look->block_count; block < stride; block++)
        UNROLL for (int i = 0; i < 3; i++)
            slopes_add_gradient(&look->slopes[wedges[i] * stride + block], added + GRADIENT_ROW + 3 * block);
}

_Static_assert(GROUP_TRIANGLES % WIDE_LANES == 0, "triangles are read in whole vectors");

// Past the last triangle are zeros or an earlier group's corners, which are as safe to read.
static void add_triangles(appearance *look, const surface *shape)
{
    for (size_t first = 0; first < shape->triangle_count; first += WIDE_LANES) {
        lanes found[WIDE_LANES * CONTRIBUTION_ROWS];
        find_contributions(look, shape->points, shape->positions + 4 * first, shape->wedges + 4 * first, found);
        for (size_t t = first; t < MIN(first + WIDE_LANES, shape->triangle_count); t++)
            if (shape->alive[t])
                add_contribution(look, shape->positions + 4 * t, shape->wedges + 4 * t,
                                 found + (t - first) * CONTRIBUTION_ROWS);
    }
}

// Makes it an error for the edge from `corner` to move sideways, if it is on a border or a seam.
static void hold_edge(appearance *look, surface *shape, uint32_t corner)
{
    uint32_t end = corner_after(corner), from = shape->positions[corner], to = shape->positions[end];
    bool border = true;
    for (uint32_t other = shape->first_corner[to]; other != NO_LINK; other = shape->next_corner[other]) {
        if (shape->positions[corner_after(other)] != from || !shape->alive[other / 4])
            continue;
        if (look->charts[shape->wedges[other]] == look->charts[shape->wedges[end]] &&
            look->charts[shape->wedges[corner_after(other)]] == look->charts[shape->wedges[corner]])
            return;
        border = false;
    }
    lanes edge = shape->points[to] - shape->points[from];
    lanes normal = lanes_cross(edge, shape->points[shape->positions[corner_before(corner)]] - shape->points[from]);
    lanes side = lanes_cross(edge, normal);
    // A vertex has two such edges, and a seam has two sides.
    lanes weighted = side * ((border ? 0.25F : SLIDE_WEIGHT * SLIDE_WEIGHT / 4) / (lanes_dot(side, side) + 1e-30F));
    quadric_add_matrix(&look->shadings[shape->wedges[corner]], side * weighted, side * lanes_turn(weighted));
    quadric_add_matrix(&look->shadings[shape->wedges[end]], side * weighted, side * lanes_turn(weighted));
    shape->on_border[from] |= border;
    shape->on_border[to] |= border;
}

static void hold_borders_and_seams(appearance *look, surface *shape, const patch *source)
{
    // Inside a chart, a vertex has the same neighbours before it as after it, so its sum is zero.
    uint32_t sums[GROUP_VERTICES];
    memset(sums, 0, shape->vertex_count * sizeof *sums);
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        if (!shape->alive[t])
            continue;
        const uint16_t *wedges = shape->wedges + 4 * t;
        uint32_t a = look->charts[wedges[0]], b = look->charts[wedges[1]], c = look->charts[wedges[2]];
        sums[a] += b * b - c * c;
        sums[b] += c * c - a * a;
        sums[c] += a * a - b * b;
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++)
        for (uint32_t corner = sums[v] ? shape->first_corner[source->first_wedge[v]] : NO_LINK; corner != NO_LINK;
             corner = shape->next_corner[corner]) {
            uint32_t end = corner_after(corner);
            if (shape->alive[corner / 4] && look->charts[shape->wedges[corner]] == v &&
                sums[look->charts[shape->wedges[end]]] &&
                !(source->flags[shape->positions[corner]] && source->flags[shape->positions[end]]))
                hold_edge(look, shape, corner);
        }
}

HOT_CLONES void appearance_load(appearance *look, surface *shape, const patch *source, uint32_t attributes)
{
    load_values(look, source, attributes);
    load_wedges(look, source);
    memset(look->shapes, 0, source->vertex_count * sizeof *look->shapes);
    memset(look->shadings, 0, source->vertex_count * sizeof *look->shadings);
    memset(look->slopes, 0, source->vertex_count * look->block_count * sizeof *look->slopes);
    add_triangles(look, shape);
    hold_borders_and_seams(look, shape, source);
}

// The target's wedge of `chart` whose normal is close to that of `wedge`, or else `wedge` itself.
static uint32_t similar_wedge(const appearance *look, uint32_t wedge, uint32_t target, uint32_t chart)
{
    uint32_t best = wedge;
    float least = MERGED_NORMAL_DISTANCE * MERGED_NORMAL_DISTANCE * NORMAL_WEIGHT * NORMAL_WEIGHT;
    for (uint32_t other = look->first_wedge[target]; other != NO_LINK; other = look->next_wedge[other]) {
        lanes change = look->values[other * look->block_count] - look->values[wedge * look->block_count];
        float squared = look->charts[other] == chart ? lanes_dot(change, change) : INFINITY;
        best = squared < least ? other : best;
        least = MIN(squared, least);
    }
    return best;
}

// The corners of the triangles on the collapsing edge, at its two ends.
typedef struct edge_wedges {
    uint16_t from[MAX_FAN + 1], to[MAX_FAN + 1];
    uint32_t count;
} edge_wedges;

static void find_edge_wedges(const surface *shape, const fan *around, uint32_t target, edge_wedges *edge)
{
    edge->count = 0;
    for (const blade *at = around->blades; at < around->blades + around->count; at++) {
        edge->from[edge->count] = shape->wedges[at->corner];
        uint16_t prior_wedge = shape->wedges[corner_before(at->corner)];
        edge->to[edge->count] = at->next == target ? at->next_wedge : prior_wedge;
        edge->count += (at->next == target) | (at->prior == target);
    }
}

// What a wedge of the hub becomes.
static uint32_t wedge_at_target(const appearance *look, const edge_wedges *edge, uint32_t wedge, uint32_t target)
{
    uint32_t chart = NO_LINK;
    for (uint32_t i = 0; i < edge->count; i++) {
        if (edge->from[i] == wedge)
            return edge->to[i];
        chart = look->charts[edge->from[i]] == look->charts[wedge] ? look->charts[edge->to[i]] : chart;
    }
    return chart == NO_LINK ? wedge : similar_wedge(look, wedge, target, chart);
}

static inline float wedge_error(const appearance *look, uint32_t from, uint32_t to, lanes step)
{
    lanes sum = {0};
    for (uint32_t block = 0, stride = look->block_count; block < stride; block++)
        sum += slopes_value(&look->slopes[from * stride + block], quadric_weight(&look->shadings[from]), step,
                            look->values[to * stride + block] - look->values[from * stride + block]);
    return quadric_value(&look->shadings[from], step) + lanes_sum(sum);
}

HOT_CLONES float appearance_shading_error(const appearance *look, const surface *shape, const fan *around,
                                          uint32_t target)
{
    lanes step = shape->points[target] - shape->points[around->hub];
    if (appearance_has_one_wedge(look, around->hub) && appearance_has_one_wedge(look, target))
        return wedge_error(look, look->first_wedge[around->hub], look->first_wedge[target], step);
    edge_wedges edge;
    find_edge_wedges(shape, around, target, &edge);
    float sum = 0;
    for (uint32_t wedge = look->first_wedge[around->hub]; wedge != NO_LINK; wedge = look->next_wedge[wedge])
        sum += wedge_error(look, wedge, wedge_at_target(look, &edge, wedge, target), step);
    return sum;
}

static void merge_wedge(appearance *look, uint32_t from, uint32_t to, lanes step)
{
    quadric form = look->shadings[from];
    if (from == to)
        look->shadings[to] = (quadric){0};
    quadric_merge(&look->shadings[to], &form, step);
    for (uint32_t block = 0, stride = look->block_count; block < stride; block++) {
        slopes added = look->slopes[from * stride + block];
        if (from == to)
            look->slopes[to * stride + block] = (slopes){0};
        slopes_merge(&look->slopes[to * stride + block], &look->shadings[to], &added, quadric_weight(&form), step,
                     look->values[to * stride + block] - look->values[from * stride + block]);
    }
}

HOT_CLONES void appearance_collapse(appearance *look, surface *shape, const fan *around, uint32_t target)
{
    lanes step = shape->points[target] - shape->points[around->hub];
    quadric_merge(&look->shapes[target], &look->shapes[around->hub], step);
    if (appearance_has_one_wedge(look, around->hub) && appearance_has_one_wedge(look, target)) {
        for (const blade *at = around->blades; at < around->blades + around->count; at++)
            shape->wedges[at->corner] = look->first_wedge[target];
        merge_wedge(look, look->first_wedge[around->hub], look->first_wedge[target], step);
        return;
    }
    edge_wedges edge;
    find_edge_wedges(shape, around, target, &edge);
    for (uint32_t wedge = look->first_wedge[around->hub], following; wedge != NO_LINK; wedge = following) {
        following = look->next_wedge[wedge];
        uint32_t merged = wedge_at_target(look, &edge, wedge, target);
        bool used = false;
        for (const blade *at = around->blades; at < around->blades + around->count; at++) {
            bool same = shape->wedges[at->corner] == wedge;
            shape->wedges[at->corner] = same ? (uint16_t)merged : shape->wedges[at->corner];
            used |= same;
        }
        if (!used)
            continue;
        merge_wedge(look, wedge, merged, step);
        if (merged == wedge) {
            look->next_wedge[wedge] = look->first_wedge[target];
            look->first_wedge[target] = (uint16_t)wedge;
        }
    }
}
