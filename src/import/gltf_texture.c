// A material's textures, and their images. Nothing is loaded until a primitive needs it.
#include "import/gltf.h"

#include "import/references.h"

#include <stdio.h>

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

static bool load_image(gltf *document, uint32_t image, myr_error *error)
{
    const dom_value *json = gltf_item(document->images, image), *uri = dom_get(json, "uri");
    uint32_t view, *index = &document->image_map[image];
    char name[256];
    snprintf(name, sizeof name, "images[%u]%s%s", image, *gltf_name(json) ? " " : "", gltf_name(json));
    if (!uri)
        return gltf_need_index(json, "bufferView", document->views.count, &view, error) &&
               references_add_image(document->input->others, document->view_data[view].data, name, index, error);
    bool is_path;
    uint8_t *data;
    size_t size;
    bool loaded =
        gltf_decode_uri(uri, &is_path, &data, &size, error) &&
        (is_path ? references_add_image_file(document->input->others, document->input->path, (char *)data, index, error)
                 : references_add_image(document->input->others, (bytes){data, size}, name, index, error));
    free(data);
    return loaded;
}

static uint32_t wrap_mode(size_t mode)
{
    return mode == GL_CLAMP_TO_EDGE ? WRAP_CLAMP : mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static bool read_sampler(const dom_value *json, texture_slot *slot, myr_error *error)
{
    size_t wrap_u = 0, wrap_v = 0, filter = 0;
    if (!gltf_get_size(json, "wrapS", &wrap_u, error) || !gltf_get_size(json, "wrapT", &wrap_v, error) ||
        !gltf_get_size(json, "magFilter", &filter, error))
        return false;
    slot->sampler_index =
        wrap_mode(wrap_u) | wrap_mode(wrap_v) << SAMPLER_WRAP_V_SHIFT | (filter == GL_NEAREST ? SAMPLER_NEAREST : 0);
    return true;
}

static bool read_texture(gltf *document, const dom_value *json, texture_slot *slot, myr_error *error)
{
    const dom_value *webp = gltf_extension(json, "EXT_texture_webp");
    uint32_t image, sampler;
    if (!gltf_get_index(webp ? webp : json, "source", document->images.count, &image, error) ||
        !gltf_get_index(json, "sampler", document->samplers.count, &sampler, error))
        return false;
    if (!read_sampler(gltf_item(document->samplers, sampler), slot, error))
        return FAIL_IN(error, "samplers[%u]", sampler);
    if (image == NO_INDEX)
        return model_add_warning(document->result, error, "a texture is left out: it has no PNG, JPEG or WebP image");
    if (document->image_map[image] == NOT_LOADED && !load_image(document, image, error))
        return FAIL_IN(error, "images[%u]", image);
    slot->image_index = document->image_map[image];
    return true;
}

static bool read_uv_transform(const dom_value *json, texture_slot *slot, myr_error *error)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    float rotation = 0;
    if (!gltf_get_numbers(json, "offset", 2, offset, error) || !gltf_get_numbers(json, "scale", 2, scale, error) ||
        !gltf_get_float(json, "rotation", &rotation, error))
        return false;
    slot->u_row = vec3_from((dvec3){cos(rotation) * scale[0], sin(rotation) * scale[1], offset[0]});
    slot->v_row = vec3_from((dvec3){-sin(rotation) * scale[0], cos(rotation) * scale[1], offset[1]});
    return true;
}

bool gltf_read_slot(gltf *document, const dom_value *owner, const char *key, texture_slot *slot, myr_error *error)
{
    const dom_value *json = dom_get(owner, key), *transform = gltf_extension(json, "KHR_texture_transform");
    uint32_t texture;
    size_t uv_set = 0;
    if (!json)
        return true;
    if (!gltf_need_index(json, "index", document->textures.count, &texture, error) ||
        !gltf_get_size(json, "texCoord", &uv_set, error) || !gltf_get_size(transform, "texCoord", &uv_set, error) ||
        !read_uv_transform(transform, slot, error))
        return FAIL_IN(error, "%s", key);
    if (uv_set >= UV_SET_COUNT)
        return model_add_warning(document->result, error, "a texture is left out: it uses TEXCOORD_%zu", uv_set);
    slot->uv_set = (uint32_t)uv_set;
    return read_texture(document, gltf_item(document->textures, texture), slot, error) ||
           FAIL_IN(error, "%s: textures[%u]", key, texture);
}
