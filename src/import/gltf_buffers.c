// URIs, buffers, and buffer views with their meshopt compression.
#include "import/gltf.h"

#include "base/jobs.h"
#include "base/percent.h"
#include "import/references.h"

#include <meshoptimizer.h>
#include <string.h>
#include <strings.h>

enum { MAX_STRIDE = 256, MAX_MESHOPT_RATIO = 1024 };

static bool decode_base64(const char *text, uint8_t *data, size_t *size, myr_error *error)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256] = {0};
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)alphabet[i]] = i + 1;
    uint32_t bits = 0, bit_count = 0;
    uint8_t *end = data;
    for (; *text; text++) {
        uint32_t value = values[(uint8_t)*text];
        if (value == 0 && strchr("= \t\r\n", *text))
            continue;
        if (value == 0)
            return MALFORMED(error, "uri is not valid base64");
        bits = bits << 6 | (value - 1);
        bit_count += 6;
        if (bit_count >= 8)
            *end++ = (uint8_t)(bits >> (bit_count -= 8));
    }
    *size = end - data;
    return true;
}

// A percent sign that starts no escape stands for itself, since many writers escape nothing.
static size_t unescape(const char *text, uint8_t *data)
{
    size_t size = 0;
    for (const char *end = text + strlen(text); text < end;)
        data[size++] = (uint8_t)take_unescaped(&text, end);
    return size;
}

bool gltf_decode_uri(const dom_value *uri, bool *is_path, uint8_t **data, size_t *size, myr_error *error)
{
    const char *text = dom_text(uri);
    *data = NULL;
    if (!text)
        return MALFORMED(error, "uri must be a string");
    *is_path = strncasecmp(text, "data:", 5) != 0;
    const char *comma = *is_path ? NULL : strchr(text, ',');
    if (!*is_path && !comma)
        return MALFORMED(error, "uri is a data URI with no data");
    if (!ALLOCATE(*data, (size_t)uri->size + 1, error))
        return false;
    if (comma && comma - text > 7 && strncasecmp(comma - 7, ";base64", 7) == 0)
        return decode_base64(comma + 1, *data, size, error);
    *size = unescape(comma ? comma + 1 : text, *data);
    return true;
}

const dom_value *gltf_meshopt_extension(const dom_value *object)
{
    const dom_value *extension = gltf_extension(object, "KHR_meshopt_compression");
    return extension ? extension : gltf_extension(object, "EXT_meshopt_compression");
}

static bool open_uri(gltf *document, const dom_value *uri, gltf_buffer *buffer, myr_error *error)
{
    bool is_path;
    referenced_file *file;
    if (!gltf_decode_uri(uri, &is_path, &buffer->decoded, &buffer->data.size, error))
        return false;
    buffer->data.data = buffer->decoded;
    if (!is_path)
        return true;
    const reader_input *input = document->input;
    if (!references_open(input->others, input->path, (char *)buffer->decoded, &file, error) || !file)
        return false;
    buffer->data = file->data;
    return true;
}

// A buffer with nothing behind it stays empty, so that any view into it fails.
static bool load_buffer(gltf *document, uint32_t index, bytes binary_chunk, myr_error *error)
{
    const dom_value *json = gltf_item(document->buffers, index), *uri = dom_get(json, "uri");
    gltf_buffer *buffer = &document->buffer_data[index];
    size_t length = 0;
    if (dom_is(dom_get(gltf_meshopt_extension(json), "fallback"), DOM_TRUE) || (!uri && index > 0))
        return true;
    buffer->data = binary_chunk;
    if (!gltf_require(json, "byteLength", error) || !gltf_get_size(json, "byteLength", &length, error) ||
        (uri && !open_uri(document, uri, buffer, error)))
        return false;
    if (length > buffer->data.size)
        return MALFORMED(error, "truncated: byteLength is %zu, but there are %zu bytes", length, buffer->data.size);
    buffer->data.size = length;
    return true;
}

static bool get_stride(const dom_value *json, size_t *stride, myr_error *error)
{
    return gltf_get_size(json, "byteStride", stride, error) &&
           (*stride <= MAX_STRIDE || MALFORMED(error, "byteStride %zu is too large", *stride));
}

static bool locate_view(const gltf *document, const dom_value *json, gltf_view *view, myr_error *error)
{
    uint32_t index;
    size_t offset = 0, length = 0;
    if (!gltf_need_index(json, "buffer", document->buffers.count, &index, error) ||
        !gltf_get_size(json, "byteOffset", &offset, error) || !gltf_require(json, "byteLength", error) ||
        !gltf_get_size(json, "byteLength", &length, error) || !get_stride(json, &view->stride, error))
        return false;
    bytes buffer = document->buffer_data[index].data;
    if (!buffer.data || offset + length > buffer.size)
        return MALFORMED(error, "it ends at byte %zu, but buffers[%u] has %zu", offset + length, index, buffer.size);
    view->data = (bytes){buffer.data + offset, length};
    return true;
}

typedef int meshopt_decoder(void *destination, size_t count, size_t stride, const unsigned char *data, size_t size);

// meshoptimizer only asserts what these two check.
static meshopt_decoder *choose_decoder(const dom_value *json, size_t count, size_t stride)
{
    bool fits_index = stride == 2 || stride == 4;
    if (gltf_text_is(json, "mode", "ATTRIBUTES") && stride > 0 && stride % 4 == 0)
        return meshopt_decodeVertexBuffer;
    if (gltf_text_is(json, "mode", "TRIANGLES") && fits_index && count % 3 == 0)
        return meshopt_decodeIndexBuffer;
    return gltf_text_is(json, "mode", "INDICES") && fits_index ? meshopt_decodeIndexSequence : NULL;
}

static bool undo_filter(const dom_value *json, void *data, size_t count, size_t stride, myr_error *error)
{
    bool four_components = stride == 4 || stride == 8;
    if (gltf_text_is(json, "filter", "OCTAHEDRAL") && four_components)
        meshopt_decodeFilterOct(data, count, stride);
    else if (gltf_text_is(json, "filter", "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (gltf_text_is(json, "filter", "EXPONENTIAL") && stride % 4 == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else if (gltf_text_is(json, "filter", "COLOR") && four_components)
        meshopt_decodeFilterColor(data, count, stride);
    else if (dom_get(json, "filter") && !gltf_text_is(json, "filter", "NONE"))
        return MALFORMED(error, "filter is unknown or does not suit byteStride %zu", stride);
    return true;
}

static bool decompress_view(const gltf *document, const dom_value *json, gltf_view *view, myr_error *error)
{
    gltf_view encoded = {0};
    size_t count = 0;
    if (!locate_view(document, json, &encoded, error) || !gltf_get_size(json, "count", &count, error))
        return false;
    size_t size = count * encoded.stride;
    meshopt_decoder *decode = choose_decoder(json, count, encoded.stride);
    if (!decode)
        return MALFORMED(error, "mode is unknown or does not suit count %zu and byteStride %zu", count, encoded.stride);
    if (size / MAX_MESHOPT_RATIO > encoded.data.size)
        return MALFORMED(error, "count %zu cannot fit in %zu bytes", count, encoded.data.size);
    if (!ALLOCATE(view->decoded, size, error))
        return false;
    view->data = (bytes){view->decoded, size};
    if (decode(view->decoded, count, encoded.stride, encoded.data.data, encoded.data.size) != 0)
        return MALFORMED(error, "the data is damaged");
    return undo_filter(json, view->decoded, count, encoded.stride, error);
}

static bool load_view(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const gltf *document = context;
    const dom_value *json = gltf_item(document->views, index), *compression = gltf_meshopt_extension(json);
    gltf_view *view = &document->view_data[index];
    if (!compression)
        return locate_view(document, json, view, error) || FAIL_IN(error, "bufferViews[%zu]", index);
    return (get_stride(json, &view->stride, error) && decompress_view(document, compression, view, error)) ||
           FAIL_IN(error, "bufferViews[%zu]: meshopt compression", index);
}

bool gltf_load_buffers(gltf *document, bytes binary_chunk, myr_error *error)
{
    if (!ALLOCATE(document->buffer_data, document->buffers.count, error) ||
        !ALLOCATE(document->view_data, document->views.count, error))
        return false;
    for (uint32_t i = 0; i < document->buffers.count; i++)
        if (!load_buffer(document, i, binary_chunk, error))
            return FAIL_IN(error, "buffers[%u]", i);
    return true;
}

bool gltf_load_views(gltf *document, myr_error *error)
{
    return parallel_for(document->input->desc->threads, document->views.count, load_view, document, error);
}

void gltf_free_buffers(gltf *document)
{
    for (uint32_t i = 0; document->buffer_data && i < document->buffers.count; i++)
        free(document->buffer_data[i].decoded);
    for (uint32_t i = 0; document->view_data && i < document->views.count; i++)
        free(document->view_data[i].decoded);
    free(document->buffer_data);
    free(document->view_data);
}
