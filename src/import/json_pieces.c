// Each piece is completed to an object of its own. All but the first begin with a nameless array, which holds the rest
// of the one that the piece before ended in.
#include "import/json_pieces.h"

#include "base/jobs.h"

#define OPENING "{\"\":["
#define CLOSING "]}"

typedef struct parsing {
    const json_pieces *pieces;
    size_t flags;
} parsing;

static const uint8_t *closing_quote(const uint8_t *at, const uint8_t *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

static bool cut_text(bytes text, size_t piece_bytes, json_pieces *pieces, myr_error *error)
{
    const uint8_t *start = text.data, *end = text.data + text.size;
    ptrdiff_t depth = 0;
    bool in_array = false;
    for (const uint8_t *at = start; at < end; at += at < end) {
        if (*at == '"') {
            at = closing_quote(at + 1, end);
        } else if (*at == '[' || *at == '{') {
            in_array = ++depth == 2 ? *at == '[' : in_array;
        } else if (*at == ']' || *at == '}') {
            depth--;
        } else if (*at == ',' && depth == 2 && in_array && (size_t)(at - start) >= piece_bytes) {
            if (!ARRAY_PUSH(*pieces, ((json_piece){.text = {start, at - start}}), error))
                return false;
            start = at + 1;
        }
    }
    return ARRAY_PUSH(*pieces, ((json_piece){.text = {start, end - start}}), error);
}

static bool parse_piece(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const parsing *work = context;
    json_piece *piece = &work->pieces->items[index];
    size_t before = index > 0 ? strlen(OPENING) : 0, after = index + 1 < work->pieces->count ? strlen(CLOSING) : 0;
    ARRAY(char) text = {0};
    if (ARRAY_APPEND(text, OPENING, before, error) && ARRAY_APPEND(text, piece->text.data, piece->text.size, error) &&
        ARRAY_APPEND(text, CLOSING, after, error))
        piece->value = json_loadb(text.items, text.count, work->flags | JSON_REJECT_DUPLICATES, NULL);
    free(text.items);
    return piece->value != NULL;
}

// `open` is the last member of `whole`. Arrays are copied, so that each piece still holds its own items.
static bool join_piece(json_t *whole, json_t **open, json_t *piece)
{
    const char *key;
    json_t *value;
    json_object_foreach(piece, key, value)
    {
        // An empty side means that the comma at the cut was a stray one.
        if (*open && key[0] == '\0') {
            if (json_array_size(*open) == 0 || json_array_size(value) == 0 || json_array_extend(*open, value) != 0)
                return false;
            continue;
        }
        *open = json_is_array(value) ? json_copy(value) : json_incref(value);
        if (json_object_set_new(whole, key, *open) != 0)
            return false;
    }
    return true;
}

static json_t *join_pieces(const json_pieces *pieces)
{
    json_t *whole = json_object(), *open = NULL;
    for (size_t i = 0; i < pieces->count; i++) {
        json_t *piece = pieces->items[i].value;
        if (!whole || (i == 0 && json_object_get(piece, "")) || !join_piece(whole, &open, piece)) {
            json_decref(whole);
            return NULL;
        }
    }
    return whole;
}

json_t *json_load_in_pieces(bytes text, size_t flags, size_t piece_bytes, uint32_t threads, json_pieces *pieces,
                            json_error_t *cause)
{
    myr_error ignored;
    json_t *whole = NULL;
    if (text.size > piece_bytes && cut_text(text, piece_bytes, pieces, &ignored) && pieces->count > 1 &&
        parallel_for(threads, pieces->count, parse_piece, &(parsing){pieces, flags}, &ignored))
        whole = join_pieces(pieces);
    if (whole)
        return whole;
    // Only this can say where a fault is.
    json_pieces_free(pieces, threads);
    return json_loadb((const char *)text.data, text.size, flags, cause);
}

static bool free_piece(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    json_decref(((json_pieces *)context)->items[index].value);
    return true;
}

void json_pieces_free(json_pieces *pieces, uint32_t threads)
{
    myr_error unused;
    parallel_for(threads, pieces->count, free_piece, pieces, &unused);
    free(pieces->items);
    *pieces = (json_pieces){0};
}
