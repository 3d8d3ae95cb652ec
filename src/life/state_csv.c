// Reading states from CSV.
#include "base/memory.h"
#include "life/state.h"

// In the order of a particle's fields.
enum { X, Y, Z, VX, VY, VZ, SPECIES, FIELD_COUNT, MAX_COLUMNS = 64 };
static const char *const field_names[FIELD_COUNT] = {"x", "y", "z", "vx", "vy", "vz", "species"};

typedef struct csv_layout {
    char separator;
    int column_count;
    int column_of[FIELD_COUNT]; // -1 if there is none
} csv_layout;

// Keeps the tabs at its start, which end empty cells.
static bool next_row(line_reader *lines, text *line)
{
    const char *start = lines->rest.at;
    if (!next_line(lines, line))
        return false;
    while (line->at > start && line->at[-1] == '\t')
        line->at--;
    return true;
}

// Returns the number of cells up to the last that is not empty. Those that are missing are empty.
static int split_row(text line, char separator, text cells[MAX_COLUMNS], int wanted)
{
    int count = 0;
    for (int column = 0; column < wanted || line.at < line.end; column++) {
        const char *end = memchr(line.at, separator, line.end - line.at);
        text cell = trimmed((text){line.at, end ? end : line.end});
        line.at = end ? end + 1 : line.end;
        count = cell.at < cell.end ? column + 1 : count;
        if (column < MAX_COLUMNS)
            cells[column] = cell;
    }
    return count;
}

// Columns may come in any order, among others.
static bool read_header(text line, csv_layout *layout, myr_error *error)
{
    const char *separator = ",;\t";
    while (separator[1] && !memchr(line.at, *separator, line.end - line.at))
        separator++;
    text cells[MAX_COLUMNS];
    layout->separator = *separator;
    layout->column_count = split_row(line, *separator, cells, 0);
    if (layout->column_count > MAX_COLUMNS)
        return FAIL(error, MYR_ERROR_LIMIT, "the header has more than %d columns", MAX_COLUMNS);
    for (int field = 0; field < FIELD_COUNT; field++) {
        int found = 0;
        layout->column_of[field] = -1;
        for (int column = 0; column < layout->column_count; column++) {
            if (word_is(cells[column], field_names[field])) {
                layout->column_of[field] = column;
                found++;
            }
        }
        if (found > 1 || (found == 0 && field != Z && field != VZ))
            return FAIL(error, MYR_ERROR_FORMAT, "the header needs one column named %s, as in x,y,vx,vy,species",
                        field_names[field]);
    }
    return true;
}

static bool read_particle(const text *cells, const csv_layout *layout, myr_life_particle *particle, myr_error *error)
{
    double values[FIELD_COUNT] = {0};
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (layout->column_of[field] < 0)
            continue;
        text cell = cells[layout->column_of[field]];
        if (!text_to_number(cell, &values[field]) || !isfinite((float)values[field]))
            return FAIL(error, MYR_ERROR_FORMAT, "%s is \"%.*s\", not a finite number such as -1.5", field_names[field],
                        QUOTE(cell));
    }
    if (values[SPECIES] < 0 || values[SPECIES] >= MYR_LIFE_MAX_SPECIES || values[SPECIES] != floor(values[SPECIES]))
        return FAIL(error, MYR_ERROR_FORMAT, "species must be a whole number from 0 to %d", MYR_LIFE_MAX_SPECIES - 1);
    *particle = (myr_life_particle){{(float)values[X], (float)values[Y], (float)values[Z]},
                                    {(float)values[VX], (float)values[VY], (float)values[VZ]},
                                    (uint32_t)values[SPECIES]};
    return true;
}

static bool read_rows(line_reader *lines, const csv_layout *layout, myr_life_state *state, myr_error *error)
{
    for (text line; next_row(lines, &line);) {
        text cells[MAX_COLUMNS];
        int count = split_row(line, layout->separator, cells, layout->column_count);
        if (count > layout->column_count)
            return FAIL(error, MYR_ERROR_FORMAT, "it has %d cells, but the header has %d", count, layout->column_count);
        if (count > 0 && !read_particle(cells, layout, &state->particles[state->count++], error))
            return false;
    }
    return true;
}

bool csv_read_state(bytes file, myr_life_state *state, myr_error *error)
{
    line_reader lines = lines_of(file, false);
    text line = {lines.rest.at, lines.rest.at};
    csv_layout layout;
    next_row(&lines, &line);
    if (!read_header(line, &layout, error))
        return false;
    size_t rows = 0;
    for (line_reader counter = lines; rows <= MYR_LIFE_MAX_PARTICLES && next_line(&counter, &line);)
        rows++;
    if (rows > MYR_LIFE_MAX_PARTICLES)
        return FAIL(error, MYR_ERROR_LIMIT, "it has more than %d rows", MYR_LIFE_MAX_PARTICLES);
    if (!ALLOCATE(state->particles, rows, error))
        return false;
    if (!read_rows(&lines, &layout, state, error))
        return FAIL_IN(error, "line %zu", lines.number);
    return state->count > 0 || FAIL(error, MYR_ERROR_FORMAT, "it has no particles");
}
