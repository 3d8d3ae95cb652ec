#include "scene/ranges.h"
#include "scene/state.h"

void scene_decals_free(scene_decals *decals)
{
    free(decals->slots.items);
    free(decals->order.items);
}

myr_decal_desc myr_decal_default_desc(void)
{
    return (myr_decal_desc){.transform = IDENTITY_TRANSFORM,
                            .taper = {1, 1},
                            .paint = WHITE_PAINT,
                            .area = {0, 0, 1, 1},
                            .opacity = 1,
                            .color_opacity = 1,
                            .normal_opacity = 1,
                            .finish_opacity = 1,
                            .angle_fade = {60, 80},
                            .depth_fade = 0.1};
}

myr_transform myr_decal_transform(const double position[3], const double direction[3], double degrees,
                                  const double size[3])
{
    dvec3 back = dvec3_scale(dvec3_normalize(dvec3_load(direction)), -1);
    dvec3 top = hypot(back.x, back.z) > 1e-9 ? (dvec3){0, 1, 0} : (dvec3){0, 0, -1};
    dvec3 right = dvec3_normalize(dvec3_cross(top, back)), up = dvec3_cross(back, right);
    myr_transform frame = {{{right.x, up.x, back.x, position[0]},
                            {right.y, up.y, back.y, position[1]},
                            {right.z, up.z, back.z, position[2]}}};
    double half = degrees * RADIANS_PER_DEGREE / 2;
    myr_transform sized = transform_compose((dvec3){0}, (double[4]){0, 0, sin(half), cos(half)}, dvec3_load(size));
    return transform_multiply(&frame, &sized);
}

static bool check_decal(const myr_scene *scene, const myr_decal_desc *desc, myr_error *error)
{
    double longest = transform_max_scale(&desc->transform);
    if (!transform_is_finite(&desc->transform) || longest > 2 * MAX_COORDINATE)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the decal's transform is not finite, or is past the limit of 1e12");
    // The thinnest side is at least this.
    if (!(fabs(transform_determinant(&desc->transform)) / (longest * longest) > SMALLEST_SIZE * SMALLEST_SIZE))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the decal has no volume: it needs a direction and three sizes");
    if (desc->angle_fade[0] > desc->angle_fade[1])
        return FAIL(error, MYR_ERROR_ARGUMENT, "angle_fade goes from low to high");
    return check_fields(decal_fields, desc, error) && check_paint(scene, &desc->paint, error) &&
           check_texture(scene, desc->mask_texture, "mask", error);
}

static double bounding_radius(const myr_decal_desc *desc)
{
    double radius = 0;
    for (int corner = 0; corner < 8; corner++) {
        dvec3 local = {corner & 1 ? 0.5 : -0.5, corner & 2 ? 0.5 : -0.5, -0.5};
        if (corner & 4)
            local = (dvec3){local.x * desc->taper[0], local.y * desc->taper[1], 0.5};
        radius = fmax(radius, dvec3_length(transform_direction(&desc->transform, local)));
    }
    return radius;
}

// Where the slot is in the order, or belongs.
static uint32_t *place_in_order(const scene_decals *decals, uint32_t slot)
{
    const scene_decal *own = &decals->slots.items[slot];
    size_t low = 0, high = decals->order.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const scene_decal *other = &decals->slots.items[decals->order.items[middle]];
        if (other->desc.order != own->desc.order ? other->desc.order < own->desc.order : other->serial < own->serial)
            low = middle + 1;
        else
            high = middle;
    }
    return decals->order.items + low;
}

static void enter_order(scene_decals *decals, uint32_t slot)
{
    uint32_t *place = place_in_order(decals, slot);
    memmove(place + 1, place, (decals->order.items + decals->order.count++ - place) * sizeof *place);
    *place = slot;
}

static void leave_order(scene_decals *decals, uint32_t slot)
{
    uint32_t *place = place_in_order(decals, slot);
    memmove(place, place + 1, (decals->order.items + --decals->order.count - place) * sizeof *place);
}

static void describe_slot(scene_decals *decals, uint32_t slot, const myr_decal_desc *desc)
{
    decals->slots.items[slot].desc = *desc;
    decals->slots.items[slot].center = transform_point(&desc->transform, (dvec3){0});
    decals->slots.items[slot].radius = bounding_radius(desc);
    decals->slots.items[slot].revision = ++decals->revision;
}

static bool make_room(scene_decals *decals, myr_error *error)
{
    if (decals->order.count == MYR_MAX_DECALS)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene holds at most %d decals", MYR_MAX_DECALS);
    if (decals->first_free)
        return true;
    if (!ARRAY_RESERVE(decals->order, decals->slots.count + 1, error) ||
        !ARRAY_PUSH(decals->slots, (scene_decal){0}, error))
        return false;
    decals->first_free = (uint32_t)decals->slots.count;
    return true;
}

myr_decal myr_scene_add_decal(myr_scene *scene, const myr_decal_desc *desc, myr_error *error)
{
    scene_decals *decals = &scene->decals;
    if (!check_decal(scene, desc, error) || !make_room(decals, error))
        return (myr_decal){0};
    uint32_t slot = decals->first_free - 1;
    decals->first_free = decals->slots.items[slot].next_free;
    describe_slot(decals, slot, desc);
    decals->slots.items[slot].serial = decals->revision;
    enter_order(decals, slot);
    return (myr_decal){slot + 1, decals->slots.items[slot].generation};
}

static bool check_handle(const scene_decals *decals, myr_decal decal, myr_error *error)
{
    return (decal.id > 0 && decal.id <= decals->slots.count && decals->slots.items[decal.id - 1].serial &&
            decals->slots.items[decal.id - 1].generation == decal.generation) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the decal was removed, or is not of this scene");
}

bool myr_scene_set_decal(myr_scene *scene, myr_decal decal, const myr_decal_desc *desc, myr_error *error)
{
    scene_decals *decals = &scene->decals;
    if (!check_handle(decals, decal, error) || !check_decal(scene, desc, error))
        return false;
    bool reorders = decals->slots.items[decal.id - 1].desc.order != desc->order;
    if (reorders)
        leave_order(decals, decal.id - 1);
    describe_slot(decals, decal.id - 1, desc);
    if (reorders)
        enter_order(decals, decal.id - 1);
    return true;
}

bool myr_scene_move_decal(myr_scene *scene, myr_decal decal, const myr_transform *transform, myr_error *error)
{
    if (!check_handle(&scene->decals, decal, error))
        return false;
    myr_decal_desc desc = scene->decals.slots.items[decal.id - 1].desc;
    desc.transform = transform ? *transform : IDENTITY_TRANSFORM;
    return myr_scene_set_decal(scene, decal, &desc, error);
}

bool myr_scene_remove_decal(myr_scene *scene, myr_decal decal, myr_error *error)
{
    scene_decals *decals = &scene->decals;
    if (!check_handle(decals, decal, error))
        return false;
    leave_order(decals, decal.id - 1);
    decals->slots.items[decal.id - 1] =
        (scene_decal){.generation = decal.generation + 1, .next_free = decals->first_free};
    decals->first_free = decal.id;
    return true;
}
