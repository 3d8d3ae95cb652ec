#include "pack/cells.h"

#include "pack/color_mean.h"
#include "pack/spatial.h"

// The farthest that a surface lies from the middles of its cells, as a share of their size.
#define RADIUS_PER_CELL 0.8F
#define WANTED_SHARE 0.25F
#define ENOUGH_SHARE 0.35F
#define MAX_KEPT_SHARE 0.85F
#define LEAST_CELL_GROWTH 1.15F
// Stray points are far apart, but would hide the rest as huge discs. This is over the median radius around them.
#define MAX_RADIUS_RATIO 4

enum { GROUP_TARGET = 16, SPACING_SAMPLES = 9, NEIGHBOURS = 4, STEPS_PER_RADIUS = 16, CELL_BITS = 20 };

// The distances to the nearest points that are not at the same place. False if there are too few.
static bool find_neighbours(const build_cluster *cloud, vec3 center, float distances[NEIGHBOURS])
{
    for (int i = 0; i < NEIGHBOURS; i++)
        distances[i] = INFINITY;
    for (uint32_t v = 0; v < cloud->vertex_count; v++) {
        vec3 offset = vec3_sub(cloud->vertices[v].position, center);
        float squared = vec3_dot(offset, offset);
        if (squared == 0 || squared >= distances[NEIGHBOURS - 1])
            continue;
        int at = NEIGHBOURS - 1;
        for (; at > 0 && distances[at - 1] > squared; at--)
            distances[at] = distances[at - 1];
        distances[at] = squared;
    }
    for (int i = 0; i < NEIGHBOURS; i++)
        distances[i] = sqrtf(distances[i]);
    return distances[NEIGHBOURS - 1] < INFINITY;
}

// A square grid closes at 0.71 of its spacing, and random points need twice that. Their nearest neighbour is at half
// the distance of their fourth, which tells them apart.
static float closing_radius(const build_cluster *cloud)
{
    float radii[SPACING_SAMPLES], distances[NEIGHBOURS];
    size_t count = 0;
    for (size_t i = 0; i < SPACING_SAMPLES; i++)
        if (find_neighbours(cloud, cloud->vertices[part_start(cloud->vertex_count, SPACING_SAMPLES, i)].position,
                            distances))
            radii[count++] = 2.2F * distances[NEIGHBOURS - 1] - 1.4F * distances[0];
    qsort(radii, count, sizeof *radii, compare_floats);
    return count > 0 ? radii[count / 2] : 0;
}

static void set_radius(build_cluster *cloud, float radius, const mesh_grid *grid)
{
    cloud->point_radius = radius;
    float step = radius / STEPS_PER_RADIUS;
    step = step > grid->position_step ? ldexpf(1, ilogbf(step)) : grid->position_step;
    for (uint32_t v = 0; v < cloud->vertex_count; v++)
        cloud->vertices[v].position = grid_snap(cloud->vertices[v].position, step);
    cloud->lod_sphere.w += step;
}

bool cells_size_points(build_cluster *const *clusters, size_t count, const mesh_grid *grid, myr_error *error)
{
    float *radii;
    if (count == 0)
        return true;
    if (!ALLOCATE(radii, count, error))
        return false;
    for (size_t c = 0; c < count; c++)
        radii[c] = clusters[c]->point_radius = closing_radius(clusters[c]);
    qsort(radii, count, sizeof *radii, compare_floats);
    float usual = radii[count / 2];
    for (size_t c = 0; c < count; c++) {
        float own = clusters[c]->point_radius;
        set_radius(clusters[c], own > 0 ? MIN(own, MAX_RADIUS_RATIO * usual) : usual, grid);
    }
    free(radii);
    return true;
}

bool cells_group(cluster_list *clusters, uint32_t *starts, uint32_t *group_count, myr_error *error)
{
    size_t count = clusters->count;
    *group_count = (uint32_t)((count - 1) / GROUP_TARGET + 1);
    sort_point *centers = NULL;
    build_cluster **unsorted = NULL;
    bool done = ALLOCATE(centers, count, error) && ALLOCATE(unsorted, count, error);
    if (done) {
        for (uint32_t c = 0; c < count; c++) {
            unsorted[c] = clusters->items[c];
            centers[c] = (sort_point){.position = unsorted[c]->center, .index = c};
        }
        divide_points(centers, count, *group_count);
        for (size_t c = 0; c < count; c++)
            clusters->items[c] = unsorted[centers[c].index];
        starts[0] = 0;
        for (uint32_t g = 0; g < *group_count; g++)
            starts[g + 1] = (uint32_t)part_start(count, *group_count, g + 1);
    }
    free(centers);
    free((void *)unsorted);
    return done;
}

enum { MAX_ITEMS = GROUP_TARGET * CLUSTER_MAX_VERTICES, TABLE_BITS = 12, NO_CELL = 0xffff };

typedef struct cell {
    const build_vertex *first; // gives it the attributes that have no mean
    uint64_t key;
    vec3 offset, normal; // sums; the offset is from the first vertex
    vec4 color;          // a sum of squares
    float count;
    bool has_line;
} cell;

typedef struct merger {
    build_cluster *const *members;
    uint32_t member_count, item_count, cell_count, kept_count;
    float_box around;
    float mean_radius, largest_radius, old_error;
    cell cells[MAX_ITEMS];
    uint16_t vertex_cells[GROUP_TARGET][CLUSTER_MAX_VERTICES];
    uint32_t kept[2 * MAX_ITEMS]; // two cells each
    uint16_t table[1 << TABLE_BITS];
} merger;

static void survey_members(merger *work)
{
    work->around = EMPTY_FLOAT_BOX;
    for (uint32_t c = 0; c < work->member_count; c++) {
        const build_cluster *member = work->members[c];
        for (uint32_t v = 0; v < member->vertex_count; v++)
            work->around = float_box_include(work->around, member->vertices[v].position);
        work->item_count += member->triangle_count;
        work->mean_radius += member->point_radius / (float)work->member_count;
        work->largest_radius = MAX(work->largest_radius, member->point_radius);
        work->old_error = MAX(work->old_error, member->lod_error);
    }
}

static uint32_t table_start(uint64_t key)
{
    return (uint32_t)(key * 0x9e3779b97f4a7c15U >> (64 - TABLE_BITS));
}

static uint16_t find_cell(merger *work, const build_vertex *vertex, float scale)
{
    vec3 offset = vec3_sub(vertex->position, work->around.min);
    uint64_t key = cell_along(offset.x, scale, 1 << CELL_BITS) |
                   (uint64_t)cell_along(offset.y, scale, 1 << CELL_BITS) << CELL_BITS |
                   (uint64_t)cell_along(offset.z, scale, 1 << CELL_BITS) << 2 * CELL_BITS;
    for (uint32_t probe = table_start(key + vertex->material);; probe++) {
        uint16_t *slot = &work->table[probe % COUNT_OF(work->table)];
        if (*slot == NO_CELL) {
            work->cells[work->cell_count] = (cell){.first = vertex, .key = key};
            return *slot = (uint16_t)work->cell_count++;
        }
        if (work->cells[*slot].key == key && work->cells[*slot].first->material == vertex->material)
            return *slot;
    }
}

static void keep_line(merger *work, uint32_t a, uint32_t b)
{
    uint32_t line = MIN(a, b) | MAX(a, b) << 16, probe = table_start(line);
    for (; work->table[probe] != NO_CELL; probe = (probe + 1) % COUNT_OF(work->table))
        if (work->kept[work->table[probe]] == line)
            return;
    work->table[probe] = (uint16_t)work->kept_count;
    work->kept[work->kept_count++] = line;
    work->cells[a].has_line = work->cells[b].has_line = true;
}

// Keeps the lines between cells, and a dot for each cell that none reaches.
static void fill_cells(merger *work, float size)
{
    work->cell_count = work->kept_count = 0;
    memset(work->table, 0xff, sizeof work->table);
    for (uint32_t c = 0; c < work->member_count; c++)
        for (uint32_t v = 0; v < work->members[c]->vertex_count; v++)
            work->vertex_cells[c][v] = find_cell(work, &work->members[c]->vertices[v], 1 / size);
    memset(work->table, 0xff, sizeof work->table);
    for (uint32_t c = 0; c < work->member_count; c++)
        for (uint32_t i = 0; i < work->members[c]->triangle_count; i++) {
            const uint8_t *corners = work->members[c]->corners + 3 * i;
            if (work->vertex_cells[c][corners[0]] != work->vertex_cells[c][corners[1]])
                keep_line(work, work->vertex_cells[c][corners[0]], work->vertex_cells[c][corners[1]]);
        }
    for (uint32_t i = 0; i < work->cell_count; i++)
        if (!work->cells[i].has_line)
            work->kept[work->kept_count++] = i | i << 16;
}

// Returns the size of the cells.
static float choose_cells(merger *work, const mesh_grid *grid)
{
    vec3 extent = vec3_sub(work->around.max, work->around.min);
    float widest = MAX(extent.x, MAX(extent.y, extent.z)), items = (float)work->item_count;
    float guess = (work->old_error > 0 ? 2.5F : 1.5F) * (grid->has_discs ? work->mean_radius : work->old_error);
    for (float size = MAX(MAX(guess, widest / MAX_ITEMS), grid->position_step);;) {
        fill_cells(work, size);
        if ((float)work->kept_count <= ENOUGH_SHARE * items || size > widest)
            return size;
        size *= MAX(sqrtf((float)work->kept_count / (WANTED_SHARE * items)), LEAST_CELL_GROWTH);
    }
}

static void add_to_cell(cell *sums, const build_vertex *vertex)
{
    sums->offset = vec3_add(sums->offset, vec3_sub(vertex->position, sums->first->position));
    // The two sides of a thin wall would cancel.
    float side = vec3_dot(vertex->normal, sums->first->normal) < 0 ? -1 : 1;
    sums->normal = vec3_add(sums->normal, vec3_scale(vertex->normal, side));
    vec4 sum = sums->color, own = color_to_squares(vertex->color);
    sums->color = (vec4){sum.x + own.x, sum.y + own.y, sum.z + own.z, sum.w + own.w};
    sums->count++;
}

static build_vertex cell_vertex(const cell *sums, const mesh_grid *grid)
{
    build_vertex mean = *sums->first;
    float share = 1 / sums->count;
    if (!grid->hints)
        mean.position = grid_snap(vec3_add(mean.position, vec3_scale(sums->offset, share)), grid->position_step);
    mean.normal = vec3_normalize(sums->normal);
    vec4 sum = sums->color;
    mean.color = color_from_squares((vec4){sum.x * share, sum.y * share, sum.z * share, sum.w * share});
    return mean;
}

static bool make_clusters(merger *work, const mesh_grid *grid, cluster_list *merged, myr_error *error)
{
    patch result;
    if (!patch_create(&result, work->cell_count, work->kept_count, error))
        return false;
    patch_reset(&result, work->cell_count);
    for (uint32_t c = 0; c < work->member_count; c++)
        for (uint32_t v = 0; v < work->members[c]->vertex_count; v++)
            add_to_cell(&work->cells[work->vertex_cells[c][v]], &work->members[c]->vertices[v]);
    for (uint32_t i = 0; i < work->cell_count; i++) {
        build_vertex mean = cell_vertex(&work->cells[i], grid);
        work->table[i] = (uint16_t)patch_add_vertex(&result, &mean, 0);
    }
    for (; result.triangle_count < work->kept_count; result.triangle_count++) {
        uint32_t line = work->kept[result.triangle_count], *corners = result.indices + 3 * result.triangle_count;
        corners[0] = work->table[line & 0xffff];
        corners[1] = corners[2] = work->table[line >> 16];
    }
    bool done = patch_split(&result, merged, error);
    patch_destroy(&result);
    return done;
}

bool cells_merge(build_cluster *const *members, uint32_t count, const mesh_grid *grid, cluster_list *merged,
                 float *lod_error, myr_error *error)
{
    merger *work;
    if (!ALLOCATE(work, 1, error))
        return false;
    work->members = members;
    work->member_count = count;
    survey_members(work);
    float size = choose_cells(work, grid), radius = MAX(RADIUS_PER_CELL * size, work->largest_radius);
    // Lines have no width to cover how far their ends move.
    *lod_error = MAX(grid->kind == MESH_LINES ? size + work->old_error : radius, LEAST_CELL_GROWTH * work->old_error);
    bool done =
        (float)work->kept_count > MAX_KEPT_SHARE * (float)work->item_count || make_clusters(work, grid, merged, error);
    for (size_t c = 0; grid->has_discs && c < merged->count; c++)
        set_radius(merged->items[c], radius, grid);
    free(work);
    return done;
}
