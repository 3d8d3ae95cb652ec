// Parsing a long JSON object on several threads. A CAD model's glTF has tens of megabytes in a few arrays, and one
// thread would take longer over them than all threads do over its triangles.
#pragma once

#include "base/file.h"
#include "base/memory.h"

#include <jansson.h>

enum { JSON_PIECE_BYTES = 1 << 18 };

typedef struct json_piece {
    bytes text;
    json_t *value;
} json_piece;

// They share the values of the whole, so that several threads can free those too.
typedef ARRAY(json_piece) json_pieces;

// Gives what json_loadb does. The text is cut at the first comma in one of the object's arrays after each
// `piece_bytes`.
json_t *json_load_in_pieces(bytes text, size_t flags, size_t piece_bytes, uint32_t threads, json_pieces *pieces,
                            json_error_t *cause);

// Call it after releasing the whole, also on failure.
void json_pieces_free(json_pieces *pieces, uint32_t threads);
