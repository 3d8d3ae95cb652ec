// The checks have no branches, so the shader's blocks stay as they are: each stores a 1, and chooses only where.
#include "instrument.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From the SPIR-V specification.
enum {
    OP_STRING = 7,
    OP_LINE = 8,
    OP_MEMORY_MODEL = 14,
    OP_CAPABILITY = 17,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_RUNTIME_ARRAY = 29,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_STORE = 62,
    OP_ACCESS_CHAIN = 65,
    OP_ARRAY_LENGTH = 68,
    OP_COMPOSITE_EXTRACT = 81,
    OP_COPY_OBJECT = 83,
    OP_U_CONVERT = 113,
    OP_POINTER_TO_U = 117,
    OP_U_TO_POINTER = 120,
    OP_BITCAST = 124,
    OP_ADD = 128,
    OP_MULTIPLY = 132,
    OP_SELECT = 169,
    OP_U_LESS = 176,
    OP_SHIFT_RIGHT = 194,
    OP_AND = 199,
    OP_FIRST_ATOMIC = 227,
    OP_ATOMIC_STORE = 228,
    OP_LAST_ATOMIC = 242,
    OP_PHI = 245,
};
enum { HEADER_WORDS = 5, ID_BOUND_WORD = 3, ALIGNED = 2, CAPABILITY_INT64 = 11, CAPABILITY_ADDRESSES = 5347 };
enum { ADDRESSING_PHYSICAL = 5348, STORAGE_BUFFER = 12, STORAGE_PHYSICAL = 5349 };

typedef struct stream {
    FILE *file;
    char *bytes;
    size_t size;
} stream;

typedef struct module {
    const check_host *host;
    const uint32_t **definitions; // by id
    stream globals, functions;
    uint32_t next_id, boolean, u32, u64, word_pointer, one;
    const uint32_t *line; // the last OpLine
    size_t word_count;
} module;

static uint32_t opcode(const uint32_t *instruction)
{
    return instruction[0] & 0xffff;
}

static uint32_t length_of(const uint32_t *instruction)
{
    return instruction[0] >> 16;
}

static void emit(const stream *to, uint32_t op, const uint32_t *operands, size_t count)
{
    fwrite(&(uint32_t){(uint32_t)(count + 1) << 16 | op}, sizeof(uint32_t), 1, to->file);
    fwrite(operands, sizeof(uint32_t), count, to->file);
}

#define EMIT(to, op, ...) emit(to, op, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
// These give the new id. Their operands must not make ids themselves.
#define DECLARE(m, op, ...) (EMIT(&(m)->globals, op, (m)->next_id, __VA_ARGS__), (m)->next_id++)
#define CONSTANT(m, type, ...) (EMIT(&(m)->globals, OP_CONSTANT, type, (m)->next_id, __VA_ARGS__), (m)->next_id++)
#define COMPUTE(m, op, type, ...) (EMIT(&(m)->functions, op, type, (m)->next_id, __VA_ARGS__), (m)->next_id++)

static uint32_t wide_constant(module *m, uint64_t value)
{
    return CONSTANT(m, m->u64, (uint32_t)value, (uint32_t)(value >> 32));
}

static uint32_t with_constant(module *m, uint32_t op, uint32_t left, uint64_t right)
{
    uint32_t constant = wide_constant(m, right);
    return COMPUTE(m, op, m->u64, left, constant);
}

static void check_less(module *m, uint32_t value, uint32_t limit, uint32_t subject, const char *what)
{
    char place[256];
    if (m->line)
        snprintf(place, sizeof place, "%s:%u", (const char *)&m->definitions[m->line[1]][2], m->line[2]);
    else
        snprintf(place, sizeof place, "%%%u of a shader of %zu words", subject, m->word_count);
    uint32_t passed = wide_constant(m, (uintptr_t)m->host->unread);
    uint32_t failed = wide_constant(m, (uintptr_t)m->host->add_check(place, what));
    uint32_t is_less = COMPUTE(m, OP_U_LESS, m->boolean, value, limit);
    uint32_t address = COMPUTE(m, OP_SELECT, m->u64, is_less, passed, failed);
    uint32_t pointer = COMPUTE(m, OP_U_TO_POINTER, m->word_pointer, address);
    EMIT(&m->functions, OP_STORE, pointer, m->one, ALIGNED, sizeof(uint32_t));
}

static const uint32_t *pointer_type(const module *m, uint32_t pointer)
{
    return m->definitions[m->definitions[pointer][1]];
}

static void check_indices(module *m, const uint32_t *chain)
{
    const uint32_t *base = pointer_type(m, chain[3]), *type = m->definitions[base[3]];
    for (uint32_t i = 4; i < length_of(chain); i++) {
        const uint32_t *index = m->definitions[chain[i]];
        bool is_constant = index && opcode(index) == OP_CONSTANT;
        if (is_constant && opcode(type) == OP_TYPE_STRUCT) {
            type = m->definitions[type[2 + index[3]]];
            continue;
        }
        if (opcode(type) == OP_TYPE_RUNTIME_ARRAY && base[2] == STORAGE_BUFFER) {
            uint32_t length = COMPUTE(m, OP_ARRAY_LENGTH, m->u32, chain[3], m->definitions[chain[i - 1]][3]);
            check_less(m, chain[i], length, chain[2], "an index is past its buffer");
        } else if (opcode(type) != OP_TYPE_RUNTIME_ARRAY && !is_constant) {
            uint32_t length = opcode(type) == OP_TYPE_ARRAY ? type[3] : CONSTANT(m, m->u32, type[3]);
            check_less(m, chain[i], length, chain[2], "an index is past its array");
        }
        type = m->definitions[type[2]];
    }
}

static void check_address(module *m, uint32_t pointer)
{
    if (pointer_type(m, pointer)[2] != STORAGE_PHYSICAL)
        return;
    uint32_t address = COMPUTE(m, OP_POINTER_TO_U, m->u64, pointer);
    uint32_t entry = with_constant(m, OP_AND, address, (1ULL << ADDRESS_BITS) - 1);
    entry = with_constant(m, OP_SHIFT_RIGHT, entry, PAGE_BITS);
    entry = with_constant(m, OP_MULTIPLY, entry, sizeof(uint32_t));
    entry = with_constant(m, OP_ADD, entry, (uintptr_t)m->host->valid_bytes);
    entry = COMPUTE(m, OP_U_TO_POINTER, m->word_pointer, entry);
    uint32_t valid = COMPUTE(m, OP_LOAD, m->u32, entry, ALIGNED, sizeof(uint32_t));
    valid = COMPUTE(m, OP_U_CONVERT, m->u64, valid);
    check_less(m, with_constant(m, OP_AND, address, (1 << PAGE_BITS) - 1), valid, pointer,
               "an address is in no buffer");
}

// Only types, constants, strings and whatever can be a pointer are looked up.
static void note_definition(module *m, const uint32_t *at)
{
    switch (opcode(at)) {
    case OP_CONSTANT:
    case OP_FUNCTION_PARAMETER:
    case OP_VARIABLE:
    case OP_LOAD:
    case OP_ACCESS_CHAIN:
    case OP_COMPOSITE_EXTRACT:
    case OP_COPY_OBJECT:
    case OP_U_TO_POINTER:
    case OP_BITCAST:
    case OP_SELECT:
    case OP_PHI:
        m->definitions[at[2]] = at;
        break;
    default:
        if (opcode(at) == OP_STRING || (opcode(at) >= OP_TYPE_BOOL && opcode(at) <= OP_TYPE_POINTER))
            m->definitions[at[1]] = at;
    }
    if (opcode(at) == OP_TYPE_BOOL)
        m->boolean = at[1];
    if (opcode(at) == OP_TYPE_INT && at[2] >= 32 && at[3] == 0)
        *(at[2] == 32 ? &m->u32 : &m->u64) = at[1];
}

// A scalar type may be declared only once.
static void declare_types(module *m)
{
    if (!m->boolean)
        EMIT(&m->globals, OP_TYPE_BOOL, m->next_id), m->boolean = m->next_id++;
    m->u32 = m->u32 ? m->u32 : DECLARE(m, OP_TYPE_INT, 32, 0);
    m->u64 = m->u64 ? m->u64 : DECLARE(m, OP_TYPE_INT, 64, 0);
    m->word_pointer = DECLARE(m, OP_TYPE_POINTER, STORAGE_PHYSICAL, m->u32);
    m->one = CONSTANT(m, m->u32, 1);
}

static void add_checks(module *m, const uint32_t *at)
{
    uint32_t op = opcode(at);
    if (op == OP_LINE)
        m->line = at;
    else if (op == OP_ACCESS_CHAIN)
        check_indices(m, at);
    else if (op == OP_STORE || op == OP_ATOMIC_STORE)
        check_address(m, at[1]);
    else if (op == OP_LOAD || (op >= OP_FIRST_ATOMIC && op <= OP_LAST_ATOMIC))
        check_address(m, at[3]);
}

uint32_t *instrument(const uint32_t *words, size_t *count, const check_host *host)
{
    module m = {host, calloc(words[ID_BOUND_WORD], sizeof *m.definitions), .next_id = words[ID_BOUND_WORD],
                .word_count = *count};
    m.globals.file = open_memstream(&m.globals.bytes, &m.globals.size);
    m.functions.file = open_memstream(&m.functions.bytes, &m.functions.size);
    fwrite(words, sizeof *words, HEADER_WORDS, m.globals.file);
    EMIT(&m.globals, OP_CAPABILITY, CAPABILITY_INT64);
    EMIT(&m.globals, OP_CAPABILITY, CAPABILITY_ADDRESSES);
    const uint32_t *at = words + HEADER_WORDS;
    for (; opcode(at) != OP_FUNCTION; at += length_of(at)) {
        note_definition(&m, at);
        if (opcode(at) == OP_MEMORY_MODEL)
            EMIT(&m.globals, OP_MEMORY_MODEL, ADDRESSING_PHYSICAL, at[2]);
        else
            fwrite(at, sizeof *at, length_of(at), m.globals.file);
    }
    declare_types(&m);
    for (; at < words + *count; at += length_of(at)) {
        note_definition(&m, at);
        add_checks(&m, at);
        fwrite(at, sizeof *at, length_of(at), m.functions.file);
    }
    fclose(m.functions.file);
    fwrite(m.functions.bytes, 1, m.functions.size, m.globals.file);
    fclose(m.globals.file);
    free(m.functions.bytes);
    free(m.definitions);
    uint32_t *checked = (uint32_t *)m.globals.bytes;
    checked[ID_BOUND_WORD] = m.next_id;
    *count = m.globals.size / sizeof *checked;
    return checked;
}
