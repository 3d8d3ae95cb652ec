#include "base/lanes.h"
#include "pack/bits.h"
#include "pack/border.h"
#include "pack/loose_code.h"

// The source has its own numbers for vertices, and a position goes by that of its first vertex.
typedef struct encoder {
    bit_writer bits;
    const build_cluster *source;
    traversal walk;
    vertex_table vertices;
    predictors guides;
    group_borders *group;
    cluster_border border;
    channel positions[3], normals;                                                        // of each position
    uint8_t position_numbers[CLUSTER_MAX_VERTICES], vertex_numbers[CLUSTER_MAX_VERTICES]; // or NO_NUMBER
    uint8_t position_sources[CLUSTER_MAX_VERTICES], vertex_sources[CLUSTER_MAX_VERTICES]; // their inverses
    uint8_t source_corners[CLUSTER_MAX_TRIANGLES][3];                                     // of the visited triangles
    bool visited[CLUSTER_MAX_TRIANGLES];
} encoder;

static const build_vertex *vertex_at(const encoder *work, uint32_t number)
{
    return &work->source->vertices[work->vertex_sources[number]];
}

static uint8_t put_position(encoder *work, uint8_t position)
{
    if (work->position_numbers[position] == NO_NUMBER) {
        put_unary(&work->bits, GATE_NEW);
        work->position_sources[work->walk.position_count] = position;
        work->position_numbers[position] = (uint8_t)work->walk.position_count++;
    } else {
        put_unary(&work->bits, GATE_NAMED);
        put_bits(&work->bits, work->position_numbers[position], VERTEX_NUMBER_BITS);
    }
    return work->position_numbers[position];
}

// Returns the triangle's vertices, starting from `corner`.
static const uint8_t *visit_triangle(encoder *work, uint32_t triangle, uint32_t corner)
{
    uint8_t *turned = work->source_corners[work->walk.triangle_count];
    for (uint32_t i = 0; i < 3; i++)
        turned[i] = work->source->corners[3 * triangle + (corner + i) % 3];
    work->visited[triangle] = true;
    return turned;
}

static void start_piece(encoder *work, uint32_t triangle)
{
    const uint8_t *vertices = visit_triangle(work, triangle, 0);
    uint8_t numbers[3];
    for (int i = 0; i < 3; i++)
        numbers[i] = put_position(work, work->source->first_wedges[vertices[i]]);
    traversal_add_triangle(&work->walk, NO_GATE, numbers[0], numbers[1], numbers[2]);
}

static void cross_gate(encoder *work, gate open, uint8_t triangle)
{
    if (triangle == NO_NUMBER || work->visited[triangle]) {
        put_unary(&work->bits, GATE_NOTHING);
        traversal_add_dead_end(&work->walk, open);
        return;
    }
    const uint8_t *corners = work->source->corners + 3 * triangle, *first = work->source->first_wedges;
    uint8_t from = work->position_sources[open.from], to = work->position_sources[open.to];
    bool second = (first[corners[1]] == from) & (first[corners[2]] == to);
    uint32_t corner = (first[corners[2]] == from) & (first[corners[0]] == to) ? 2 : second;
    uint8_t third = first[visit_triangle(work, triangle, corner)[2]];
    if (work->position_numbers[third] == work->walk.next[open.to])
        put_unary(&work->bits, GATE_RIGHT);
    else if (work->position_numbers[third] == work->walk.prior[open.from])
        put_unary(&work->bits, GATE_LEFT);
    else
        put_position(work, third);
    traversal_add_triangle(&work->walk, open, open.from, open.to, work->position_numbers[third]);
}

static void put_triangles(encoder *work)
{
    const build_cluster *source = work->source;
    uint8_t triangle_with[CLUSTER_MAX_VERTICES][CLUSTER_MAX_VERTICES];
    for (uint32_t v = 0; v < source->vertex_count; v++)
        if (source->first_wedges[v] == v)
            memset(triangle_with[v], NO_NUMBER, sizeof triangle_with[v]);
    memset(work->position_numbers, NO_NUMBER, sizeof work->position_numbers);
    for (uint32_t t = 0; t < source->triangle_count; t++) {
        const uint8_t *corners = source->corners + 3 * t, *first = source->first_wedges;
        uint8_t a = first[corners[0]], b = first[corners[1]], c = first[corners[2]];
        triangle_with[a][b] = triangle_with[b][c] = triangle_with[c][a] = (uint8_t)t;
    }
    for (uint32_t unvisited = 0; work->walk.triangle_count < source->triangle_count;) {
        gate open;
        if (traversal_next_gate(&work->walk, &open)) {
            cross_gate(work, open, triangle_with[work->position_sources[open.from]][work->position_sources[open.to]]);
            continue;
        }
        while (work->visited[unvisited])
            unvisited++;
        start_piece(work, unvisited);
    }
}

static uint8_t put_vertex(encoder *work, uint8_t position, uint8_t source)
{
    vertex_table *vertices = &work->vertices;
    uint8_t number = work->vertex_numbers[source];
    if (number == NO_NUMBER) {
        if (vertices->newest[position] != NO_NUMBER)
            put_unary(&work->bits, 0);
        work->vertex_sources[vertices->count] = source;
        return work->vertex_numbers[source] = vertex_table_add(vertices, position);
    }
    uint32_t rank = 1;
    for (uint8_t other = vertices->newest[position]; other != number; other = vertices->older[other])
        rank++;
    put_unary(&work->bits, MIN(rank, (uint32_t)VERTEX_NAMED));
    if (rank >= VERTEX_NAMED)
        put_bits(&work->bits, number, VERTEX_NUMBER_BITS);
    return number;
}

// Says which vertex each corner has. A triangle with no seam along its gate shares two with the one behind.
static void put_seams(encoder *work)
{
    memset(work->vertex_numbers, NO_NUMBER, sizeof work->vertex_numbers);
    for (uint32_t t = 0; t < work->walk.triangle_count; t++) {
        const uint8_t *sources = work->source_corners[t];
        gate crossed = work->walk.crossed[t];
        bool shared = false;
        if (crossed.triangle != NO_NUMBER) {
            const uint8_t *behind = work->source_corners[crossed.triangle];
            shared = sources[0] == behind[gate_from_corner(crossed)] && sources[1] == behind[gate_to_corner(crossed)];
            put_bits(&work->bits, shared, 1);
        }
        for (int i = 0; i < 3; i++)
            work->vertices.corners[t][i] = shared && i < 2 ? work->vertex_numbers[sources[i]]
                                                           : put_vertex(work, work->walk.corners[t][i], sources[i]);
    }
}

static void put_channel(encoder *work, const channel residuals)
{
    const predictors *guides = &work->guides;
    channel sorted = {0};
    for (uint32_t i = 0; i < guides->class_ends[KNOWN_CLASSES - 1]; i++)
        sorted[i] = residuals[guides->order[i]];
    put_number(&work->bits, zigzag(residuals[0]));
    for (uint32_t known = 0, start = 0; known < KNOWN_CLASSES; start = guides->class_ends[known++])
        put_residuals(&work->bits, sorted + start, guides->class_ends[known] - start);
}

static uint16_t *hash_slot(group_borders *group, const uint32_t position[3])
{
    uint32_t hash = position[0] * 0x9e3779b1U + position[1] * 0x85ebca77U + position[2] * 0xc2b2ae3dU;
    return &group->by_hash[hash >> (32 - BORDER_HASH_BITS)];
}

static bool is_copy(const group_borders *group, uint32_t copy, const uint32_t position[3])
{
    return copy - 1 < group->count && memcmp(group->points[copy - 1].position, position, sizeof(uint32_t[3])) == 0;
}

// Says which positions of the border earlier clusters have.
static void put_copies(encoder *work)
{
    cluster_border *border = &work->border;
    group_borders *group = work->group;
    uint32_t copy = 0, any = 0;
    for (uint32_t i = 0; i < border->count; i++) {
        uint32_t at = border->positions[i];
        uint32_t position[3] = {work->positions[0][at], work->positions[1][at], work->positions[2][at]};
        uint16_t *slot = hash_slot(group, position);
        copy = border_next_copy(copy);
        if (!is_copy(group, copy, position))
            copy = is_copy(group, *slot, position) ? *slot : 0;
        any |= border->copies[at] = (uint16_t)copy;
        *slot = (uint16_t)(group->count + i + 1);
    }
    put_bits(&work->bits, any != 0, 1);
    for (uint32_t i = 0, expected = 0; any && i < border->count; i++, expected = border_next_copy(copy)) {
        copy = border->copies[border->positions[i]];
        put_bits(&work->bits, copy != expected, 1);
        if (copy == expected)
            continue;
        put_bits(&work->bits, expected && copy, expected != 0);
        put_bits(&work->bits, copy, copy ? bit_width(group->count) : 0);
    }
}

static void put_positions(encoder *work, float step)
{
    channel *values = work->positions;
    for (uint32_t v = 0; v < work->guides.count; v++) {
        vec3 position = work->source->vertices[work->position_sources[v]].position;
        values[0][v] = grid_index(position.x, step);
        values[1][v] = grid_index(position.y, step);
        values[2][v] = grid_index(position.z, step);
    }
    put_grid(&work->bits, values, 3, work->guides.count, step);
    border_find(&work->walk, &work->border);
    put_copies(work);
    sort_predictors(&work->guides, work->border.copies);
    for (int axis = 0; axis < 3; axis++) {
        channel residuals = {work->border.copies[0] ? 0 : values[axis][0]};
        for (uint32_t v = 1; v < work->guides.count; v++)
            residuals[v] = values[axis][v] - predict_position(values[axis], work->guides.items[v]);
        put_channel(work, residuals);
    }
    vertex_table_set_points(&work->vertices, values);
}

static bool same_normal(channel normals[2], uint32_t a, uint32_t b)
{
    return b != NO_NUMBER && normals[0][a] == normals[0][b] && normals[1][a] == normals[1][b];
}

// A vertex may have the normal of the last one at its position or, where faces are flat, of the one before it.
static void put_normal_sources(encoder *work, channel normals[2])
{
    vertex_table *vertices = &work->vertices;
    uint32_t repeats = 0;
    for (uint32_t v = 1; v < vertices->count; v++)
        repeats += same_normal(normals, v, v - 1) && !same_normal(normals, v, vertices->older[v]);
    bool flat = repeats > vertices->count / 8;
    put_bits(&work->bits, flat, 1);
    for (uint32_t v = 1; v < vertices->count; v++) {
        uint32_t older = vertices->older[v];
        bool as_older = same_normal(normals, v, older);
        bool as_previous = flat && !as_older && same_normal(normals, v, v - 1);
        put_bits(&work->bits, as_older, older != NO_NUMBER);
        put_bits(&work->bits, as_previous, flat && !as_older);
        vertices->normal_owners[v] = vertices->normal_owners[as_older ? older : v - as_previous];
    }
}

static void put_copied_normals(encoder *work, channel normals[2])
{
    vertex_table *vertices = &work->vertices;
    for (uint32_t v = 0; v < vertices->count; v++) {
        uint32_t position = vertices->positions[v], copy = work->border.copies[position];
        work->normals[position] = normal_pair(normals[0][v], normals[1][v]);
        if (!copy || vertices->normal_owners[v] != v)
            continue;
        vertices->has_copied_normal[v] = work->group->points[copy - 1].normal == work->normals[position];
        put_bits(&work->bits, vertices->has_copied_normal[v], 1);
    }
}

static void put_normals(encoder *work, uint32_t bits, bool seams)
{
    channel normals[2] = {0};
    for (uint32_t v = 0; v < work->vertices.count; v++)
        octahedral_encode(vertex_at(work, v)->normal, bits, &normals[0][v], &normals[1][v]);
    put_bits(&work->bits, bits, WIDTH_BITS);
    if (seams)
        put_normal_sources(work, normals);
    put_copied_normals(work, normals);
    normal_guesses guesses;
    predict_normals(&work->vertices, work->walk.triangle_count, bits, &guesses);
    for (int axis = 0; axis < 2; axis++) {
        uint32_t *residuals = guesses.values[axis];
        for (uint32_t i = 0; i < guesses.count; i++)
            residuals[i] = normals[axis][guesses.owners[i]] - residuals[i];
        put_residuals(&work->bits, residuals, guesses.inner_count);
        put_residuals(&work->bits, residuals + guesses.inner_count, guesses.count - guesses.inner_count);
    }
}

static bool is_mostly_mirrored(const encoder *work, int set)
{
    int balance = 0;
    for (uint32_t t = 0; t < work->walk.triangle_count; t++) {
        const uint8_t *corners = work->vertices.corners[t];
        vec2 a = vertex_at(work, corners[0])->uvs[set], b = vertex_at(work, corners[1])->uvs[set];
        vec2 c = vertex_at(work, corners[2])->uvs[set];
        balance += (b.x - a.x) * (c.y - a.y) < (b.y - a.y) * (c.x - a.x) ? 1 : -1;
    }
    return balance > 0;
}

static void put_uvs(encoder *work, int set, float step)
{
    channel values[2] = {0}, residuals[2];
    for (uint32_t v = 0; v < work->guides.count; v++) {
        values[0][v] = grid_index(vertex_at(work, v)->uvs[set].x, step);
        values[1][v] = grid_index(vertex_at(work, v)->uvs[set].y, step);
    }
    put_grid(&work->bits, values, 2, work->guides.count, step);
    bool mirrored = is_mostly_mirrored(work, set);
    put_bits(&work->bits, mirrored, 1);
    memcpy(residuals, values, sizeof residuals);
    for (uint32_t v = 1; v < work->guides.count; v++) {
        uint32_t guess[2];
        predict_uv(&work->vertices, values, v, work->guides.items[v], mirrored, guess);
        residuals[0][v] -= guess[0];
        residuals[1][v] -= guess[1];
    }
    put_channel(work, residuals[0]);
    put_channel(work, residuals[1]);
}

static void put_colors(encoder *work)
{
    for (int part = 0; part < 4; part++) {
        channel values = {0}, residuals = {0};
        for (uint32_t v = 0; v < work->guides.count; v++) {
            values[v] = color_part(vertex_at(work, v)->color, part);
            residuals[v] = values[v] - (v > 0 ? predict_color(values, work->guides.items[v]) : 0);
        }
        put_channel(work, residuals);
    }
}

static void put_source_vertices(encoder *work)
{
    channel residuals = {0};
    for (uint32_t v = 0; v < work->guides.count; v++)
        residuals[v] = vertex_at(work, v)->source_vertex - (v > 0 ? vertex_at(work, v - 1)->source_vertex : 0);
    put_channel(work, residuals);
}

HOT_CLONES size_t cluster_encode(const build_cluster *source, const mesh_grid *grid, group_borders *borders,
                                 uint8_t code[MAX_CLUSTER_CODE])
{
    encoder work = {.source = source, .group = borders};
    work.bits.at = code;
    if (borders->count == 0)
        memset(borders->by_hash, 0, sizeof borders->by_hash);
    put_bits(&work.bits, borders->count == 0, 1);
    put_bits(&work.bits, source->triangle_count - 1, VERTEX_NUMBER_BITS);
    put_number(&work.bits, grid->attributes | (uint32_t)grid->kind << KIND_SHIFT);
    put_number(&work.bits, source->level);
    put_number(&work.bits, source->vertices[0].material);
    if (grid->kind != MESH_TRIANGLES) {
        loose_encode(source, grid, &work.bits);
        return work.bits.at - code;
    }
    put_triangles(&work);
    bool seams = work.walk.position_count < source->vertex_count;
    put_bits(&work.bits, seams, 1);
    vertex_table_start(&work.vertices, &work.walk, seams);
    memcpy(work.vertex_sources, work.position_sources, sizeof work.vertex_sources);
    if (seams)
        put_seams(&work);
    find_predictors(&work.walk, (const uint8_t *)work.walk.corners, &work.guides);
    put_positions(&work, grid->position_step);
    put_normals(&work, grid_normal_bits(grid, source->level), seams);
    border_remember(&work.border, work.positions, work.normals, borders);
    if (seams && grid->attributes)
        find_predictors(&work.walk, (const uint8_t *)work.vertices.corners, &work.guides);
    if (grid->attributes)
        sort_predictors(&work.guides, NULL);
    for (int set = 0; set < UV_SET_COUNT; set++)
        if (grid->attributes & CLUSTER_HAS_UV0 << set)
            put_uvs(&work, set, grid_uv_step(grid, source, set));
    if (grid->attributes & CLUSTER_HAS_COLOR)
        put_colors(&work);
    if (grid->attributes & CLUSTER_HAS_SOURCE)
        put_source_vertices(&work);
    put_bits(&work.bits, 0, 7);
    return work.bits.at - code;
}
