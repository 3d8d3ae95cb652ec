// Reading states from CSV.
#include "base/memory.h"
#include "life/state.h"

// In the order of a particle's fields.
enum { X, Y, Z, VX, VY, VZ, SPECIES, FIELD_COUNT, MAX_COLUMNS = 64, MAX_NUMBER_BYTES = 128 };
static const char *const field_names[FIELD_COUNT] = {"x", "y", "z", "vx", "vy", "vz", "species"};

typedef struct csv_layout {
    char separator;
    int column_count;
    int column_of[FIELD_COUNT]; // -1 if there is none
} csv_layout;

// What the numbers so far say about the decimal mark. A file has one, so the other would group thousands.
typedef struct decimal_marks {
    bool has_point, is_comma_certain;
    text first_comma; // the first cell that has one
} decimal_marks;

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

// Passes the quoted start of a cell, if it has one. False if the quotation goes on past the line.
static bool skip_quotation(text *line, char separator)
{
    while (line->at < line->end && *line->at == ' ' && separator != ' ')
        line->at++;
    // A doubled mark ends one quotation and starts the next.
    while (line->at < line->end && *line->at == '"') {
        const char *close = memchr(line->at + 1, '"', line->end - line->at - 1);
        if (!close)
            return false;
        line->at = close + 1;
    }
    return true;
}

// A separator between quotation marks belongs to the cell. NULL at the last cell.
static const char *find_separator(text line, char separator)
{
    skip_quotation(&line, separator);
    return memchr(line.at, separator, line.end - line.at);
}

static bool ends_in_quotation(text line, char separator)
{
    while (skip_quotation(&line, separator)) {
        const char *end = memchr(line.at, separator, line.end - line.at);
        if (!end)
            return false;
        line.at = end + 1;
    }
    return true;
}

// A quoted cell may hold line breaks.
static bool complete_row(line_reader *lines, char separator, text *row, myr_error *error)
{
    size_t first_line = lines->number;
    bool is_open = memchr(row->at, '"', row->end - row->at) && ends_in_quotation(*row, separator);
    for (text more; is_open && next_line(lines, &more); row->end = more.end) {
        const char *close = memchr(more.at, '"', more.end - more.at);
        is_open = !close || ends_in_quotation((text){close + 1, more.end}, separator);
    }
    if (is_open)
        lines->number = first_line;
    return !is_open || FAIL(error, MYR_ERROR_FORMAT, "a quotation mark is never closed");
}

// Returns the number of cells up to the last that is not empty. Those that are missing are empty.
static int split_row(text line, char separator, text cells[MAX_COLUMNS], int wanted)
{
    int count = 0;
    for (int column = 0; column < wanted || line.at < line.end; column++) {
        const char *end = find_separator(line, separator);
        text cell = trimmed((text){line.at, end ? end : line.end});
        line.at = end ? end + 1 : line.end;
        count = cell.at < cell.end ? column + 1 : count;
        if (column < MAX_COLUMNS)
            cells[column] = cell;
    }
    return count;
}

// Excel's "sep=;" may come before the header. 0 if this line is not that.
static char declared_separator(text line)
{
    line.at += line.at < line.end && *line.at == '"';
    return line.end - line.at > 4 && word_is((text){line.at, line.at + 4}, "sep=") ? line.at[4] : '\0';
}

// The one that divides the header most, as a column's name may hold another.
static char likeliest_separator(text header)
{
    text cells[MAX_COLUMNS];
    char best = ',';
    for (const char *other = ";\t"; *other; other++)
        if (split_row(header, *other, cells, 0) > split_row(header, best, cells, 0))
            best = *other;
    return best;
}

// Columns may come in any order, among others.
static bool read_header(line_reader *lines, csv_layout *layout, myr_error *error)
{
    text line, cells[MAX_COLUMNS];
    if (!next_row(lines, &line) || ((layout->separator = declared_separator(line)) && !next_row(lines, &line)))
        return FAIL(error, MYR_ERROR_FORMAT, "it is empty");
    if (!layout->separator)
        layout->separator = likeliest_separator(line);
    layout->column_count = split_row(line, layout->separator, cells, 0);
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
            return FAIL(error, MYR_ERROR_FORMAT,
                        "line %zu: the header needs one column named %s, as in x,y,vx,vy,species, but is \"%.*s\"",
                        lines->number, field_names[field], QUOTE(trimmed(line)));
    }
    return true;
}

// As in 1,234.
static bool may_group_thousands(text cell, const char *comma)
{
    cell.at += *cell.at == '-' || *cell.at == '+';
    return cell.end - comma == 4 && comma > cell.at && comma - cell.at <= 3 && *cell.at != '0';
}

static bool read_cell(text cell, decimal_marks *marks, double *value)
{
    char pointed[MAX_NUMBER_BYTES];
    size_t length = cell.end - cell.at;
    if (text_to_number(cell, value)) {
        marks->has_point = marks->has_point || memchr(cell.at, '.', length);
        return true;
    }
    const char *comma = memchr(cell.at, ',', length);
    if (!comma || length > sizeof pointed)
        return false;
    memcpy(pointed, cell.at, length);
    pointed[comma - cell.at] = '.';
    marks->first_comma = marks->first_comma.at ? marks->first_comma : cell;
    marks->is_comma_certain |= !may_group_thousands(cell, comma);
    return text_to_number((text){pointed, pointed + length}, value);
}

static bool read_particle(const text *cells, const csv_layout *layout, decimal_marks *marks,
                          myr_life_particle *particle, myr_error *error)
{
    double values[FIELD_COUNT] = {0};
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (layout->column_of[field] < 0)
            continue;
        text cell = cells[layout->column_of[field]];
        if (!read_cell(cell, marks, &values[field]) || !isfinite((float)values[field]))
            return FAIL(error, MYR_ERROR_FORMAT, "%s is \"%.*s\", not a finite number such as -1.5", field_names[field],
                        QUOTE(cell));
        if (marks->has_point && marks->first_comma.at)
            return FAIL(error, MYR_ERROR_FORMAT,
                        "some numbers have a point and some a comma (\"%.*s\"): use one decimal mark, and no "
                        "separator of thousands",
                        QUOTE(marks->first_comma));
    }
    if (values[SPECIES] < 0 || values[SPECIES] >= MYR_LIFE_MAX_SPECIES || values[SPECIES] != floor(values[SPECIES]))
        return FAIL(error, MYR_ERROR_FORMAT, "species must be a whole number from 0 to %d", MYR_LIFE_MAX_SPECIES - 1);
    *particle = (myr_life_particle){{(float)values[X], (float)values[Y], (float)values[Z]},
                                    {(float)values[VX], (float)values[VY], (float)values[VZ]},
                                    (uint32_t)values[SPECIES]};
    return true;
}

static bool read_rows(line_reader *lines, const csv_layout *layout, decimal_marks *marks, myr_life_state *state,
                      myr_error *error)
{
    for (text line; next_row(lines, &line);) {
        if (!complete_row(lines, layout->separator, &line, error))
            return false;
        text cells[MAX_COLUMNS];
        int count = split_row(line, layout->separator, cells, layout->column_count);
        if (count > layout->column_count)
            return FAIL(error, MYR_ERROR_FORMAT, "it has %d cells, but the header has %d", count, layout->column_count);
        if (count > 0 && !read_particle(cells, layout, marks, &state->particles[state->count++], error))
            return false;
    }
    return true;
}

bool csv_read_state(bytes file, myr_life_state *state, myr_error *error)
{
    line_reader lines = lines_of(file, false);
    text line;
    csv_layout layout;
    if (!read_header(&lines, &layout, error))
        return false;
    size_t rows = 0;
    for (line_reader counter = lines; rows <= MYR_LIFE_MAX_PARTICLES && next_line(&counter, &line);)
        rows++;
    if (rows > MYR_LIFE_MAX_PARTICLES)
        return FAIL(error, MYR_ERROR_LIMIT, "it has more than %d rows", MYR_LIFE_MAX_PARTICLES);
    if (!ALLOCATE(state->particles, rows, error))
        return false;
    // Spreadsheets use semicolons where the comma is the decimal mark.
    decimal_marks marks = {.is_comma_certain = layout.separator == ';'};
    if (!read_rows(&lines, &layout, &marks, state, error))
        return FAIL_IN(error, "line %zu", lines.number);
    if (marks.first_comma.at && !marks.is_comma_certain)
        return FAIL(error, MYR_ERROR_FORMAT,
                    "the comma in \"%.*s\" may mark decimals or thousands: use decimal points, and no separator of "
                    "thousands",
                    QUOTE(marks.first_comma));
    return state->count > 0 || FAIL(error, MYR_ERROR_FORMAT, "it has no particles");
}
