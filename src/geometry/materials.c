#include "geometry/materials.h"

#include "base/jobs.h"
#include "image/decode.h"

// Bounds the memory held by decoded images that wait for their upload.
enum { DECODED_AT_ONCE = 8 };

// An image can be read as colour and as data, which makes two textures.
typedef struct image_use {
    bool wanted[2]; // by whether it is sRGB
    uint32_t texture[2];
} image_use;

typedef struct decode_batch {
    size_t first;
    const bytes *encoded;
    const image_use *uses;
    myr_image decoded[DECODED_AT_ONCE];
} decode_batch;

static bool is_srgb(int slot)
{
    return slot == TEXTURE_BASE_COLOR || slot == TEXTURE_EMISSIVE || slot == TEXTURE_SPECULAR_COLOR ||
           slot == TEXTURE_SHEEN_COLOR;
}

static bool decode_image(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    decode_batch *batch = context;
    if (!batch->uses[index].wanted[0] && !batch->uses[index].wanted[1])
        return true;
    return image_decode(batch->encoded[index], &batch->decoded[index], error) ||
           FAIL_IN(error, "image %zu", batch->first + index);
}

static bool upload_images(scene_store *store, const pack *source, image_use *uses, gpu_commands *commands,
                          myr_error *error)
{
    bool uploaded = true;
    for (uint32_t first = 0; first < source->image_count && uploaded; first += DECODED_AT_ONCE) {
        uint32_t count = MIN(source->image_count - first, (uint32_t)DECODED_AT_ONCE);
        decode_batch batch = {.first = first, .encoded = source->images + first, .uses = uses + first};
        uploaded = parallel_for(0, count, decode_image, &batch, error);
        for (uint32_t i = 0; i < count; i++) {
            image_use *use = &uses[first + i];
            for (int srgb = 0; srgb < 2 && uploaded; srgb++) {
                const gpu_image image = {batch.decoded[i].width, batch.decoded[i].height,
                                         srgb ? GPU_FORMAT_SRGB : GPU_FORMAT_LINEAR, batch.decoded[i].pixels};
                use->texture[srgb] = NO_INDEX;
                uploaded = !use->wanted[srgb] ||
                           gpu_textures_put(store->textures, commands, &image, &use->texture[srgb], error);
            }
            myr_image_free(&batch.decoded[i]);
        }
    }
    return uploaded;
}

static uint32_t class_of(const material *surface)
{
    uint32_t textured = 0;
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        textured |= (uint32_t)(surface->textures[slot].image_index != NO_INDEX) << slot;
    vec3 tint = surface->specular_color;
    bool extended = textured >> TEXTURE_SPECULAR || surface->flags & MATERIAL_SPECULAR_GLOSSINESS ||
                    surface->ior != 1.5F || surface->specular != 1 || tint.x != 1 || tint.y != 1 || tint.z != 1 ||
                    surface->clearcoat > 0 || vec3_length(surface->sheen_color) > 0 || surface->transmission > 0;
    return extended ? CLASS_EXTENDED : textured ? CLASS_TEXTURED : CLASS_PLAIN;
}

uint32_t material_classes(const scene_store *store)
{
    uint32_t classes = 0;
    for (size_t i = 0; i < store->host_materials.count; i++)
        classes |= 1U << (store->host_materials.items[i].flags >> CLASS_SHIFT);
    return classes;
}

bool materials_add(scene_store *store, const pack *source, gpu_commands *commands, myr_error *error)
{
    image_use *uses;
    if (!ARRAY_RESERVE(store->host_materials, store->host_materials.count + source->material_count, error) ||
        !ALLOCATE(uses, source->image_count, error))
        return false;
    for (uint32_t i = 0; i < source->material_count; i++)
        for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
            if (source->materials[i].textures[slot].image_index != NO_INDEX)
                uses[source->materials[i].textures[slot].image_index].wanted[is_srgb(slot)] = true;

    bool uploaded = upload_images(store, source, uses, commands, error);
    for (uint32_t i = 0; i < source->material_count && uploaded; i++) {
        material surface = source->materials[i];
        for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
            uint32_t *image = &surface.textures[slot].image_index;
            if (*image != NO_INDEX) {
                *image = uses[*image].texture[is_srgb(slot)];
                store->has_textures = true;
            }
        }
        surface.flags = (surface.flags & ((1U << CLASS_SHIFT) - 1)) | class_of(&surface) << CLASS_SHIFT;
        store->has_alpha |= (surface.flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND)) != 0;
        store->has_blending |= (surface.flags & MATERIAL_ALPHA_BLEND) != 0 || surface.transmission > 0;
        store->host_materials.items[store->host_materials.count++] = surface;
    }
    free(uses);
    return uploaded;
}
