#include "pack/loose_code.h"

#include "pack/spatial.h"

// Points are ordered in space down to runs of this many, which makes the steps between them short.
enum { ORDERED_RUN = 8, FLOAT_BITS = 32 };

#define MAX_POINT_RADIUS 1e18F

typedef struct loose_encoder {
    bit_writer *bits;
    const build_vertex *vertices[CLUSTER_MAX_VERTICES];
    uint32_t count;
} loose_encoder;

static void put_steps(bit_writer *bits, const channel values, uint32_t count)
{
    channel steps = {0};
    for (uint32_t v = 1; v < count; v++)
        steps[v] = values[v] - values[v - 1];
    put_number(bits, zigzag(values[0]));
    put_residuals(bits, steps + 1, count - 1);
}

static void get_steps(bit_reader *bits, channel values, uint32_t count)
{
    values[0] = unzigzag(get_number(bits));
    get_residuals(bits, values + 1, count - 1);
    for (uint32_t v = 1; v < count; v++)
        values[v] += values[v - 1];
}

static void order_points(loose_encoder *work, const build_cluster *source)
{
    sort_point points[CLUSTER_MAX_VERTICES];
    work->count = source->triangle_count;
    for (uint32_t i = 0; i < work->count; i++)
        points[i] = (sort_point){.position = source->vertices[source->corners[3 * i]].position,
                                 .index = source->corners[3 * i]};
    divide_points(points, work->count, DIVIDE_UP(work->count, ORDERED_RUN));
    for (uint32_t i = 0; i < work->count; i++)
        work->vertices[i] = &source->vertices[points[i].index];
}

static void put_lines(loose_encoder *work, const build_cluster *source)
{
    work->count = source->vertex_count;
    for (uint32_t v = 0; v < work->count; v++)
        work->vertices[v] = &source->vertices[v];
    put_bits(work->bits, work->count - 1, VERTEX_NUMBER_BITS);
    for (uint32_t i = 0; i < 2 * source->triangle_count; i++)
        put_bits(work->bits, source->corners[i / 2 * 3 + i % 2], VERTEX_NUMBER_BITS);
}

// Of the floats at `offset` in each vertex.
static void put_floats(const loose_encoder *work, size_t offset, uint32_t dimensions, float step)
{
    channel values[3] = {0};
    for (uint32_t v = 0; v < work->count; v++) {
        float own[3];
        memcpy(own, (const char *)work->vertices[v] + offset, dimensions * sizeof *own);
        for (uint32_t axis = 0; axis < dimensions; axis++)
            values[axis][v] = grid_index(own[axis], step);
    }
    put_grid(work->bits, values, dimensions, work->count, step);
    for (uint32_t axis = 0; axis < dimensions; axis++)
        put_steps(work->bits, values[axis], work->count);
}

static bool get_floats(bit_reader *bits, uint32_t count, uint32_t dimensions, uint32_t *data)
{
    float step = get_grid_step(bits);
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        channel values;
        get_steps(bits, values, count);
        for (uint32_t v = 0; v < count; v++)
            memcpy(data + dimensions * v + axis, &(float){grid_value(values[v], step)}, sizeof(float));
    }
    return step > 0;
}

static void put_integers(const loose_encoder *work, uint32_t attributes)
{
    channel values = {0};
    for (int part = 0; attributes & CLUSTER_HAS_COLOR && part < 4; part++) {
        for (uint32_t v = 0; v < work->count; v++)
            values[v] = color_part(work->vertices[v]->color, part);
        put_steps(work->bits, values, work->count);
    }
    if (!(attributes & CLUSTER_HAS_SOURCE))
        return;
    for (uint32_t v = 0; v < work->count; v++)
        values[v] = work->vertices[v]->source_vertex;
    put_steps(work->bits, values, work->count);
}

static void get_integers(bit_reader *bits, uint32_t count, uint32_t attributes, uint32_t *data)
{
    if (attributes & CLUSTER_HAS_COLOR) {
        channel parts[4];
        for (int part = 0; part < 4; part++)
            get_steps(bits, parts[part], count);
        for (uint32_t v = 0; v < count; v++)
            *data++ = join_color(parts[0][v], parts[1][v], parts[2][v], parts[3][v]);
    }
    if (attributes & CLUSTER_HAS_SOURCE) {
        channel numbers;
        get_steps(bits, numbers, count);
        memcpy(data, numbers, count * sizeof *data);
    }
}

void loose_encode(const build_cluster *source, const mesh_grid *grid, bit_writer *bits)
{
    loose_encoder work = {.bits = bits};
    (grid->kind == MESH_POINTS ? order_points : put_lines)(&work, source);
    uint32_t radius;
    memcpy(&radius, &source->point_radius, sizeof radius);
    put_bits(bits, radius, FLOAT_BITS);
    put_floats(&work, offsetof(build_vertex, position), 3, grid->position_step);
    channel normals[2] = {0};
    for (uint32_t v = 0; v < work.count; v++)
        octahedral_encode(work.vertices[v]->normal, grid->normal_bits, &normals[0][v], &normals[1][v]);
    put_bits(bits, grid->normal_bits, WIDTH_BITS);
    put_steps(bits, normals[0], work.count);
    put_steps(bits, normals[1], work.count);
    for (size_t set = 0; set < UV_SET_COUNT; set++)
        if (grid->attributes & CLUSTER_HAS_UV0 << set)
            put_floats(&work, offsetof(build_vertex, uvs) + set * sizeof(vec2), 2, grid->uv_steps[set]);
    put_integers(&work, grid->attributes);
    put_bits(bits, 0, 7);
}

static bool get_items(bit_reader *bits, mesh_kind kind, uint32_t items, uint32_t vertices, uint32_t *data)
{
    bool in_range = true;
    for (uint32_t i = 0; i < items; i++) {
        uint32_t a = kind == MESH_POINTS ? i : get_bits(bits, VERTEX_NUMBER_BITS);
        uint32_t b = kind == MESH_POINTS ? i : get_bits(bits, VERTEX_NUMBER_BITS);
        in_range &= MAX(a, b) < vertices;
        data[i] = a | b << 8 | b << 16;
    }
    return in_range;
}

static bool get_positions(bit_reader *bits, uint32_t count, cluster *header, uint32_t *data)
{
    memcpy(&header->point_radius, &(uint32_t){get_bits(bits, FLOAT_BITS)}, sizeof(float));
    if (!(header->point_radius >= 0 && header->point_radius < MAX_POINT_RADIUS) || !get_floats(bits, count, 3, data))
        return false;
    float_box around = EMPTY_FLOAT_BOX;
    for (uint32_t v = 0; v < count; v++) {
        vec3 position;
        memcpy(&position, data + 3 * v, sizeof position);
        around = float_box_include(around, position);
    }
    box_to_floats(grown_box(around, header->point_radius), &header->center, &header->extent);
    return true;
}

static bool get_normals(bit_reader *bits, uint32_t count, uint32_t *data)
{
    uint32_t width = get_bits(bits, WIDTH_BITS);
    if (width < 2 || width > 16)
        return false;
    channel normals[2];
    get_steps(bits, normals[0], count);
    get_steps(bits, normals[1], count);
    for (uint32_t v = 0; v < count; v++)
        data[v] = widen_normal(normal_pair(normals[0][v], normals[1][v]), width);
    return true;
}

uint32_t loose_decode(bit_reader *bits, mesh_kind kind, cluster *header, uint32_t *data, uint32_t room)
{
    uint32_t items = CLUSTER_TRIANGLES(header->counts), attributes = CLUSTER_ATTRIBUTES(header->counts);
    uint32_t count = kind == MESH_POINTS ? items : get_bits(bits, VERTEX_NUMBER_BITS) + 1;
    uint32_t words = cluster_data_words(items, count, attributes);
    header->counts |= count << 8;
    if (words > room || !get_items(bits, kind, items, count, data) ||
        !get_positions(bits, count, header, data + items) || !get_normals(bits, count, data + items + 3 * count))
        return 0;
    data += items + 4 * count;
    for (int set = 0; set < UV_SET_COUNT; set++) {
        if (!(attributes & CLUSTER_HAS_UV0 << set))
            continue;
        if (!get_floats(bits, count, 2, data))
            return 0;
        data += 2 * count;
    }
    get_integers(bits, count, attributes, data);
    return words;
}
