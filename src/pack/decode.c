// Mirrors encode.c. Any bits at all decode to numbers in range, or are refused.
#include "pack/bits.h"
#include "pack/border.h"
#include "pack/loose_code.h"
#include "pack/spatial.h"

typedef struct decoder {
    bit_reader bits;
    traversal walk;
    vertex_table vertices;
    predictors guides;
    group_borders *group;
    cluster_border border;
    channel positions[3], normals; // of each position
    bool seams;
} decoder;

static inline bool get_position(bit_reader *bits, traversal *walk, gate_symbol symbol, uint8_t *position)
{
    if (symbol == GATE_NEW && walk->position_count < CLUSTER_MAX_VERTICES) {
        *position = (uint8_t)walk->position_count++;
        return true;
    }
    *position = (uint8_t)get_bits(bits, VERTEX_NUMBER_BITS);
    return symbol == GATE_NAMED && *position < walk->position_count;
}

static bool get_triangles(bit_reader *bits, traversal *walk, uint32_t count)
{
    while (walk->triangle_count < count) {
        gate open;
        uint8_t corners[3];
        if (traversal_next_gate(walk, &open)) {
            gate_symbol symbol = get_unary(bits, GATE_SYMBOLS);
            if (symbol == GATE_NOTHING) {
                traversal_add_dead_end(walk, open);
                continue;
            }
            corners[0] = open.from;
            corners[1] = open.to;
            corners[2] = symbol == GATE_RIGHT ? walk->next[open.to] : walk->prior[open.from];
            if (symbol != GATE_RIGHT && symbol != GATE_LEFT && !get_position(bits, walk, symbol, &corners[2]))
                return false;
        } else {
            open = NO_GATE;
            for (int i = 0; i < 3; i++)
                if (!get_position(bits, walk, get_unary(bits, GATE_SYMBOLS), &corners[i]))
                    return false;
        }
        traversal_add_triangle(walk, open, corners[0], corners[1], corners[2]);
    }
    return true;
}

static bool get_vertex(decoder *work, uint8_t position, uint8_t *vertex)
{
    vertex_table *vertices = &work->vertices;
    *vertex = vertices->newest[position];
    uint32_t rank = *vertex == NO_NUMBER ? 0 : get_unary(&work->bits, VERTEX_NAMED);
    if (rank == 0 && vertices->count == CLUSTER_MAX_VERTICES)
        return false;
    if (rank == 0)
        *vertex = vertex_table_add(vertices, position);
    else if (rank == VERTEX_NAMED)
        *vertex = (uint8_t)get_bits(&work->bits, VERTEX_NUMBER_BITS);
    else
        while (--rank > 0 && *vertex != NO_NUMBER)
            *vertex = vertices->older[*vertex];
    return *vertex < vertices->count;
}

static bool get_seams(decoder *work)
{
    for (uint32_t t = 0; t < work->walk.triangle_count; t++) {
        uint8_t *corners = work->vertices.corners[t];
        gate crossed = work->walk.crossed[t];
        bool shared = crossed.triangle != NO_NUMBER && get_bits(&work->bits, 1);
        if (shared) {
            corners[0] = work->vertices.corners[crossed.triangle][gate_from_corner(crossed)];
            corners[1] = work->vertices.corners[crossed.triangle][gate_to_corner(crossed)];
        }
        for (int i = shared ? 2 : 0; i < 3; i++)
            if (!get_vertex(work, work->walk.corners[t][i], &corners[i]))
                return false;
    }
    return true;
}

static void get_channel(decoder *work, channel residuals)
{
    const predictors *guides = &work->guides;
    channel sorted;
    residuals[0] = unzigzag(get_number(&work->bits));
    for (uint32_t known = 0, start = 0; known < KNOWN_CLASSES; start = guides->class_ends[known++]) {
        uint32_t end = guides->class_ends[known];
        get_residuals(&work->bits, sorted + start, end - start);
        for (uint32_t i = start; i < end; i++)
            residuals[guides->order[i]] = sorted[i];
    }
}

static bool get_copies(decoder *work)
{
    cluster_border *border = &work->border;
    border_find(&work->walk, border);
    bool any = get_bits(&work->bits, 1);
    for (uint32_t i = 0, copy = 0; any && i < border->count; i++, copy = border_next_copy(copy)) {
        if (get_bits(&work->bits, 1))
            copy = !copy || get_bits(&work->bits, 1) ? get_bits(&work->bits, bit_width(work->group->count)) : 0;
        if (copy > work->group->count)
            return false;
        border->copies[border->positions[i]] = (uint16_t)copy;
    }
    return true;
}

static bool get_positions(decoder *work, cluster *header, uint32_t *data)
{
    channel *values = work->positions;
    float step = get_grid_step(&work->bits);
    if (!get_copies(work))
        return false;
    sort_predictors(&work->guides, work->border.copies);
    for (int axis = 0; axis < 3; axis++)
        get_channel(work, values[axis]);
    for (uint32_t v = 0; v < work->guides.count; v++) {
        uint32_t copy = work->border.copies[v];
        for (int axis = 0; copy && axis < 3; axis++)
            values[axis][v] = work->group->points[copy - 1].position[axis];
        for (int axis = 0; !copy && v > 0 && axis < 3; axis++)
            values[axis][v] += predict_position(values[axis], work->guides.items[v]);
    }
    vertex_table_set_points(&work->vertices, values);
    vec3 low = {INFINITY, INFINITY, INFINITY}, high = vec3_scale(low, -1);
    for (uint32_t v = 0; v < work->vertices.count; v++) {
        uint32_t at = work->vertices.positions[v];
        vec3 position = {grid_value(values[0][at], step), grid_value(values[1][at], step),
                         grid_value(values[2][at], step)};
        memcpy(data + 3 * v, &position, sizeof position);
        low = vec3_min(low, position);
        high = vec3_max(high, position);
    }
    box_to_floats((box){dvec3_from(low), dvec3_from(high)}, &header->center, &header->extent);
    return step > 0;
}

static void get_normal_sources(decoder *work)
{
    vertex_table *vertices = &work->vertices;
    bool flat = get_bits(&work->bits, 1);
    for (uint32_t v = 1; v < vertices->count; v++) {
        bool as_older = get_bits(&work->bits, vertices->older[v] != NO_NUMBER);
        bool as_previous = get_bits(&work->bits, flat && !as_older);
        vertices->normal_owners[v] = vertices->normal_owners[as_older ? vertices->older[v] : v - as_previous];
    }
}

static void get_copied_normals(decoder *work, channel normals)
{
    vertex_table *vertices = &work->vertices;
    for (uint32_t v = 0; v < vertices->count; v++) {
        uint32_t copy = work->border.copies[vertices->positions[v]];
        vertices->has_copied_normal[v] = get_bits(&work->bits, (copy > 0) & (vertices->normal_owners[v] == v));
        normals[v] = vertices->has_copied_normal[v] ? work->group->points[copy - 1].normal : 0;
    }
}

static bool get_normals(decoder *work, uint32_t *data)
{
    uint32_t width = get_bits(&work->bits, WIDTH_BITS);
    if (width < 2 || width > 16)
        return false;
    if (work->seams)
        get_normal_sources(work);
    channel normals;
    get_copied_normals(work, normals);
    normal_guesses guesses;
    predict_normals(&work->vertices, work->walk.triangle_count, width, &guesses);
    channel residuals[2] = {0};
    for (int axis = 0; axis < 2; axis++) {
        get_residuals(&work->bits, residuals[axis], guesses.inner_count);
        get_residuals(&work->bits, residuals[axis] + guesses.inner_count, guesses.count - guesses.inner_count);
    }
    for (uint32_t i = 0; i < guesses.count; i++)
        normals[guesses.owners[i]] =
            normal_pair(guesses.values[0][i] + residuals[0][i], guesses.values[1][i] + residuals[1][i]);
    for (uint32_t v = 0; v < work->vertices.count; v++) {
        uint32_t pair = work->normals[work->vertices.positions[v]] = normals[work->vertices.normal_owners[v]];
        data[v] = widen_normal(pair, width);
    }
    return true;
}

static bool get_uvs(decoder *work, uint32_t *data)
{
    channel values[2];
    float step = get_grid_step(&work->bits);
    bool mirrored = get_bits(&work->bits, 1);
    get_channel(work, values[0]);
    get_channel(work, values[1]);
    for (uint32_t v = 0; v < work->guides.count; v++) {
        uint32_t guess[2] = {0};
        if (v > 0)
            predict_uv(&work->vertices, values, v, work->guides.items[v], mirrored, guess);
        vec2 uv = {grid_value(values[0][v] += guess[0], step), grid_value(values[1][v] += guess[1], step)};
        memcpy(data + 2 * v, &uv, sizeof uv);
    }
    return step > 0;
}

static void get_colors(decoder *work, uint32_t *data)
{
    channel parts[4];
    for (int part = 0; part < 4; part++) {
        get_channel(work, parts[part]);
        for (uint32_t v = 1; v < work->guides.count; v++)
            parts[part][v] += predict_color(parts[part], work->guides.items[v]);
    }
    for (uint32_t v = 0; v < work->guides.count; v++)
        data[v] = join_color(parts[0][v], parts[1][v], parts[2][v], parts[3][v]);
}

static void get_source_vertices(decoder *work, uint32_t *data)
{
    channel steps;
    get_channel(work, steps);
    for (uint32_t v = 0, number = 0; v < work->guides.count; v++)
        data[v] = number += steps[v];
}

static bool get_vertex_arrays(decoder *work, cluster *header, uint32_t *data)
{
    uint32_t count = work->vertices.count, attributes = CLUSTER_ATTRIBUTES(header->counts);
    find_predictors(&work->walk, (const uint8_t *)work->walk.corners, &work->guides);
    if (!get_positions(work, header, data) || !get_normals(work, data + 3 * count))
        return false;
    data += 4 * count;
    border_remember(&work->border, work->positions, work->normals, work->group);
    if (work->seams && attributes)
        find_predictors(&work->walk, (const uint8_t *)work->vertices.corners, &work->guides);
    if (attributes)
        sort_predictors(&work->guides, NULL);
    for (int set = 0; set < UV_SET_COUNT; set++) {
        if (!(attributes & CLUSTER_HAS_UV0 << set))
            continue;
        if (!get_uvs(work, data))
            return false;
        data += 2 * count;
    }
    if (attributes & CLUSTER_HAS_COLOR) {
        get_colors(work, data);
        data += count;
    }
    if (attributes & CLUSTER_HAS_SOURCE)
        get_source_vertices(work, data);
    return true;
}

// `header` has all its counts but that of the vertices.
static uint32_t get_surface(decoder *work, cluster *header, uint32_t *data, uint32_t room)
{
    uint32_t triangles = CLUSTER_TRIANGLES(header->counts);
    if (!get_triangles(&work->bits, &work->walk, triangles))
        return 0;
    work->seams = get_bits(&work->bits, 1);
    vertex_table_start(&work->vertices, &work->walk, work->seams);
    if (work->seams && !get_seams(work))
        return 0;
    header->counts |= work->vertices.count << 8;
    uint32_t words = cluster_data_words(triangles, work->vertices.count, CLUSTER_ATTRIBUTES(header->counts));
    if (words > room || !get_vertex_arrays(work, header, data + triangles))
        return 0;
    memcpy(data, work->vertices.corners, triangles * sizeof *data);
    return words;
}

uint32_t cluster_decode(bytes *code, group_borders *borders, cluster *header, uint32_t *data, uint32_t room)
{
    decoder work = {.bits.code = *code, .group = borders};
    if (get_bits(&work.bits, 1))
        borders->count = 0;
    uint32_t triangles = get_bits(&work.bits, VERTEX_NUMBER_BITS) + 1;
    uint32_t flags = get_number(&work.bits), kind = flags >> KIND_SHIFT;
    uint32_t level = get_number(&work.bits);
    *header = (cluster){.counts = triangles | flags % (1 << KIND_SHIFT) << 16 | level << 24,
                        .material_index = get_number(&work.bits)};
    if (kind >= MESH_KIND_COUNT || level > UINT8_MAX)
        return 0;
    uint32_t words = kind == MESH_TRIANGLES ? get_surface(&work, header, data, room)
                                            : loose_decode(&work.bits, kind, header, data, room);
    size_t used = DIVIDE_UP(work.bits.position, 8);
    if (used > code->size)
        return 0;
    *code = (bytes){code->data + used, code->size - used};
    return words;
}
