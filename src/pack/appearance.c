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

static void add_triangle(appearance *look, const surface *shape, uint32_t t)
{
    const uint16_t *positions = shape->positions + 4 * t, *wedges = shape->wedges + 4 * t;
    lanes first = shape->points[positions[1]] - shape->points[positions[0]];
    lanes second = shape->points[positions[2]] - shape->points[positions[0]];
    lanes normal = lanes_cross(first, second);
    // The floor keeps the gradients of slivers finite.
    float squared = lanes_dot(normal, normal) + 1e-6F * lanes_dot(first, first) * lanes_dot(second, second) + 1e-24F;
    float inverse = 1 / squared, area = sqrtf(squared) / 2;
    quadric plane = {.weight = area}, shading = {.weight = area};
    quadric_add_product(&plane, normal, normal * (area * inverse));
    lanes u_row = lanes_cross(second, normal) * inverse, v_row = lanes_cross(normal, first) * inverse;
    lanes uu = {0}, uv = {0}, vv = {0};
    for (uint32_t block = 0, stride = look->block_count; block < stride; block++) {
        const lanes *values = look->values + block;
        lanes along_u = values[wedges[1] * stride] - values[wedges[0] * stride];
        lanes along_v = values[wedges[2] * stride] - values[wedges[0] * stride];
        lanes u_part = along_u * area, v_part = along_v * area;
        uu += along_u * u_part;
        uv += along_u * v_part;
        vv += along_v * v_part;
        wide3 gradient = {u_row[0] * u_part + v_row[0] * v_part, u_row[1] * u_part + v_row[1] * v_part,
                          u_row[2] * u_part + v_row[2] * v_part};
        for (int i = 0; i < 3; i++)
            slopes_add_gradient(&look->slopes[wedges[i] * stride + block], gradient);
    }
    quadric_add_product(&shading, u_row, u_row * lanes_sum(uu) + v_row * lanes_sum(uv));
    quadric_add_product(&shading, v_row, u_row * lanes_sum(uv) + v_row * lanes_sum(vv));
    for (int i = 0; i < 3; i++) {
        quadric_add_rows(&look->shapes[positions[i]], &plane);
        quadric_add_rows(&look->shadings[wedges[i]], &shading);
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
    quadric_add_product(&look->shadings[shape->wedges[corner]], side, weighted);
    quadric_add_product(&look->shadings[shape->wedges[end]], side, weighted);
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
    for (uint32_t t = 0; t < shape->triangle_count; t++)
        if (shape->alive[t])
            add_triangle(look, shape, t);
    hold_borders_and_seams(look, shape, source);
}

// The target's wedge of `chart` whose normal is close to that of `wedge`, or else `wedge` itself.
static uint32_t similar_wedge(const appearance *look, uint32_t wedge, uint32_t target, uint32_t chart)
{
    uint32_t best = wedge;
    float least = MERGED_NORMAL_DISTANCE * MERGED_NORMAL_DISTANCE * NORMAL_WEIGHT * NORMAL_WEIGHT;
    for (uint32_t other = look->first_wedge[target]; other != NO_LINK; other = look->next_wedge[other]) {
        lanes change = look->values[other * look->block_count] - look->values[wedge * look->block_count];
        if (look->charts[other] == chart && lanes_dot(change, change) < least) {
            least = lanes_dot(change, change);
            best = other;
        }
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
        edge->to[edge->count] =
            shape->wedges[at->next == target ? corner_after(at->corner) : corner_before(at->corner)];
        edge->count += at->next == target || at->prior == target;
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
        sum += slopes_value(&look->slopes[from * stride + block], look->shadings[from].weight, step,
                            look->values[to * stride + block] - look->values[from * stride + block]);
    return quadric_value(&look->shadings[from], step) + lanes_sum(sum);
}

static bool has_one_wedge(const appearance *look, uint32_t position)
{
    return look->next_wedge[look->first_wedge[position]] == NO_LINK;
}

HOT_CLONES float appearance_shading_error(const appearance *look, const surface *shape, const fan *around,
                                          uint32_t target)
{
    lanes step = shape->points[target] - shape->points[around->hub];
    if (has_one_wedge(look, around->hub) && has_one_wedge(look, target))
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
        slopes_merge(&look->slopes[to * stride + block], &look->shadings[to], &added, form.weight, step,
                     look->values[to * stride + block] - look->values[from * stride + block]);
    }
}

HOT_CLONES void appearance_collapse(appearance *look, surface *shape, const fan *around, uint32_t target)
{
    lanes step = shape->points[target] - shape->points[around->hub];
    quadric_merge(&look->shapes[target], &look->shapes[around->hub], step);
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
