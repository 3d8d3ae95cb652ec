#include "import/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstdio>

struct draco_mesh : draco::Mesh {
};

static bool read_counts(draco::DecoderBuffer *buffer, draco_counts *counts)
{
    draco::DracoHeader header;
    if (!draco::PointCloudDecoder::DecodeHeader(buffer, &header).ok())
        return false;
    int version = DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor);
    buffer->set_bitstream_version(static_cast<uint16_t>(version));
    draco::GeometryMetadata skipped;
    if (version >= DRACO_BITSTREAM_VERSION(1, 3) && (header.flags & METADATA_FLAG_MASK) &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(buffer, &skipped))
        return false;
    bool is_sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
    int first_varint_version = is_sequential ? DRACO_BITSTREAM_VERSION(2, 2) : DRACO_BITSTREAM_VERSION(2, 0);
    auto read = [&](uint32_t *count) {
        return version < first_varint_version ? buffer->Decode(count) : draco::DecodeVarint(count, buffer);
    };
    if (is_sequential)
        return read(&counts->triangles) && read(&counts->vertices);
    uint8_t traversal;
    return buffer->Decode(&traversal) && (version >= DRACO_BITSTREAM_VERSION(2, 2) || read(&counts->vertices)) &&
           read(&counts->vertices) && read(&counts->triangles);
}

draco_counts draco_read_counts(const uint8_t *data, size_t size)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        draco_counts counts;
        return read_counts(&buffer, &counts) ? counts : draco_counts{};
    } catch (const std::exception &) {
        return {};
    }
}

draco_mesh *draco_decode(const uint8_t *data, size_t size, char *cause, size_t cause_size)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto decoded = std::make_unique<draco_mesh>();
        draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, decoded.get());
        if (status.ok())
            return decoded.release();
        std::snprintf(cause, cause_size, "%s", status.error_msg());
    } catch (const std::exception &exception) {
        std::snprintf(cause, cause_size, "%s", exception.what());
    }
    return nullptr;
}

void draco_destroy(draco_mesh *source)
{
    delete source;
}

uint32_t draco_vertex_count(const draco_mesh *source)
{
    return source->num_points();
}

uint32_t draco_triangle_count(const draco_mesh *source)
{
    return source->num_faces();
}

void draco_copy_indices(const draco_mesh *source, uint32_t *indices)
{
    for (draco::FaceIndex face(0); face < source->num_faces(); ++face)
        for (draco::PointIndex corner : source->face(face))
            *indices++ = corner.value();
}

uint32_t draco_component_count(const draco_mesh *source, uint32_t attribute_id)
{
    const draco::PointAttribute *attribute = source->GetAttributeByUniqueId(attribute_id);
    return attribute ? attribute->num_components() : 0;
}

bool draco_copy_attribute(draco_mesh *source, uint32_t attribute_id, bool normalized, float *values)
{
    draco::PointAttribute *attribute = source->attribute(source->GetAttributeIdByUniqueId(attribute_id));
    attribute->set_normalized(normalized);
    for (draco::PointIndex point(0); point < source->num_points(); ++point, values += attribute->num_components()) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size() || !attribute->ConvertValue(value, values))
            return false;
    }
    return true;
}
