#include "scene/materials.h"
#include "scene/particles.h"
#include "scene/ranges.h"

static const char *const shape_choices[] = {"point", "sphere", "box", "cone", "mesh", NULL};
static const char *const trigger_choices[] = {"death", "collision", "life", NULL};
static const char *const blend_choices[] = {"additive", "alpha", "premultiplied", NULL};
static const char *const sprite_choices[] = {"glow", "square", "disc", "puff", NULL};

#define OF(type, member) #member, offsetof(type, member)
#define DESC(member) OF(myr_emitter_desc, member)
#define MAX_SECONDS 1e6
#define MAX_LENGTH 1e9
#define ANY_LENGTH .min = -MAX_LENGTH, .max = MAX_LENGTH

const field emitter_fields[] = {
    {DESC(prewarm), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {DESC(steps_per_second), FIELD_NUMBERS, 1, 0.01, 10000},
    {DESC(seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {DESC(rate), FIELD_NUMBERS, 1, .max = 1e12},
    {DESC(start), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {DESC(stop), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {DESC(lifetime), FIELD_SCALE, 2, .max = MAX_SECONDS},
    {DESC(shape), FIELD_CHOICE, .choices = shape_choices},
    {DESC(position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {DESC(direction), FIELD_NUMBERS, 3, ANY_LENGTH},
    {DESC(turn), FIELD_NUMBERS, 1, -360, 360},
    {DESC(extent), FIELD_SCALE, 3, .max = MAX_LENGTH},
    {DESC(hollow), FIELD_NUMBERS, 1, .max = 1},
    {DESC(concentration), FIELD_NUMBERS, 1, .max = 16},
    {DESC(twist), FIELD_NUMBERS, 1, -3600, 3600},
    {DESC(speed), FIELD_SCALE, 2, ANY_LENGTH},
    {DESC(spread), FIELD_NUMBERS, 1, .max = 180},
    {DESC(inherit), FIELD_NUMBERS, 1, -10, 10},
    {DESC(orbit), FIELD_NUMBERS, 1, -10, 10},
    {DESC(gravity), FIELD_NUMBERS, 3, ANY_LENGTH},
    {DESC(drag), FIELD_NUMBERS, 1, .max = 1e6},
    {DESC(wind), FIELD_NUMBERS, 3, ANY_LENGTH},
    {DESC(noise), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {DESC(noise_size), FIELD_NUMBERS, 1, SMALLEST_SIZE, MAX_LENGTH},
    {DESC(noise_speed), FIELD_NUMBERS, 1, .max = 1000},
    {DESC(scene_collision), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {DESC(bounce), FIELD_NUMBERS, 1, .max = 1},
    {DESC(friction), FIELD_NUMBERS, 1, .max = 100},
    {DESC(dies_on_collision), .type = FIELD_FLAG},
    {DESC(blend), FIELD_CHOICE, .choices = blend_choices},
    {DESC(sprite), FIELD_CHOICE, .choices = sprite_choices},
    {DESC(flipbook), FIELD_INTEGERS, 2, 1, 64},
    {DESC(frame_rate), FIELD_NUMBERS, 1, .max = 1000},
    {DESC(random_frame), .type = FIELD_FLAG},
    {DESC(size), FIELD_SCALE, 2, .max = MAX_LENGTH},
    {DESC(size_in_pixels), .type = FIELD_FLAG},
    {DESC(aspect), FIELD_NUMBERS, 1, 0.001, 1000},
    {DESC(rotation), FIELD_SCALE, 2, -360, 360},
    {DESC(spin), FIELD_SCALE, 2, -1e5, 1e5},
    {DESC(stretch), FIELD_NUMBERS, 1, .max = 100},
    {DESC(color), FIELD_SCALE, 3, .max = MAX_FACTOR},
    {DESC(alpha), FIELD_NUMBERS, 1, .max = 1},
    {DESC(tint), FIELD_SCALE, 3, .max = MAX_FACTOR},
    {DESC(softness), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {DESC(lit), .type = FIELD_FLAG},
    {DESC(shadowed), .type = FIELD_FLAG},
    {DESC(fogged), .type = FIELD_FLAG},
    {DESC(sorted), .type = FIELD_FLAG},
    {DESC(trigger), FIELD_CHOICE, .choices = trigger_choices},
    {0},
};

const field burst_fields[] = {
    {OF(myr_burst, time), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {OF(myr_burst, interval), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {OF(myr_burst, count), FIELD_INTEGERS, 1, .max = UINT32_MAX, .required = true},
    {0},
};

const field attractor_fields[] = {
    {OF(myr_attractor, position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {OF(myr_attractor, strength), FIELD_NUMBERS, 1, -1e24, 1e24, .required = true},
    {OF(myr_attractor, least), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {OF(myr_attractor, softening), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {0},
};

const field vortex_fields[] = {
    {OF(myr_vortex, position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {OF(myr_vortex, axis), FIELD_NUMBERS, 3, ANY_LENGTH},
    {OF(myr_vortex, strength), FIELD_NUMBERS, 1, ANY_LENGTH, .required = true},
    {OF(myr_vortex, pull), FIELD_NUMBERS, 1, ANY_LENGTH},
    {OF(myr_vortex, radius), FIELD_NUMBERS, 1, SMALLEST_SIZE, MAX_LENGTH},
    {0},
};

const field collider_fields[] = {
    {OF(myr_collider, position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {OF(myr_collider, normal), FIELD_NUMBERS, 3, ANY_LENGTH},
    {OF(myr_collider, radius), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {0},
};

#define LIST(member, count)                                                                                            \
    #member, offsetof(myr_emitter_desc, count), offsetof(myr_emitter_desc, member),                                    \
        sizeof((myr_emitter_desc *)0)->member[0]

const emitter_list emitter_lists[] = {
    {LIST(bursts, burst_count), burst_fields},
    {LIST(attractors, attractor_count), attractor_fields},
    {LIST(vortices, vortex_count), vortex_fields, &(const myr_vortex){.axis = {0, 1, 0}, .radius = 1}},
    {LIST(colliders, collider_count), collider_fields, &(const myr_collider){.normal = {0, 1, 0}}},
    {LIST(path, path_count), .least_value = -MAX_LENGTH},
    {LIST(size_curve, size_key_count)},
    {LIST(color_curve, color_key_count)},
    {0},
};

field curve_key_field(const emitter_list *list)
{
    return (field){"a number",        0,         FIELD_NUMBERS, (uint32_t)(list->item_size / sizeof(double)),
                   list->least_value, MAX_LENGTH};
}

static bool check_list(const emitter_list *list, const myr_emitter_desc *desc, myr_error *error)
{
    uint32_t count = *(const uint32_t *)((const char *)desc + list->count_offset);
    if (count > MYR_MAX_EMITTER_ITEMS)
        return FAIL(error, MYR_ERROR_LIMIT, "%s: there may be at most %d", list->name, MYR_MAX_EMITTER_ITEMS);
    const field key_table[] = {curve_key_field(list), {0}};
    const char *item = (const char *)desc + list->items_offset;
    for (uint32_t i = 0; i < count; i++, item += list->item_size) {
        if (!check_fields(list->table ? list->table : key_table, item, error))
            return FAIL_IN(error, "%s[%u]", list->name, i);
        if (!list->table && i > 0 && *(const double *)item <= *(const double *)(item - list->item_size))
            return FAIL(error, MYR_ERROR_ARGUMENT, "%s: the keys' first numbers must rise", list->name);
    }
    return true;
}

static const char *nonsense_in(const myr_emitter_desc *desc)
{
    if (desc->lifetime[0] > desc->lifetime[1] || desc->speed[0] > desc->speed[1] || desc->size[0] > desc->size[1])
        return "lifetime, speed and size go from low to high";
    if (desc->stop > 0 && desc->stop < desc->start)
        return "stop comes before start";
    bool has_no_way = dvec3_length(dvec3_load(desc->direction)) == 0;
    for (uint32_t i = 0; i < desc->vortex_count; i++)
        has_no_way |= dvec3_length(dvec3_load(desc->vortices[i].axis)) == 0;
    for (uint32_t i = 0; i < desc->collider_count; i++)
        has_no_way |= desc->colliders[i].radius == 0 && dvec3_length(dvec3_load(desc->colliders[i].normal)) == 0;
    if (has_no_way)
        return "a direction, axis or normal has no length";
    if (desc->life && (desc->parent.id || desc->count || desc->rate > 0 || desc->burst_count || desc->lifetime[1] > 0))
        return "Particle Life takes its particles from its own rules: it has no parent, births or lifetime";
    bool trails = desc->trigger == MYR_ON_LIFE;
    if (desc->parent.id &&
        (desc->burst_count || (trails ? desc->count || desc->rate == 0 : !desc->count || desc->rate > 0)))
        return "a sub-emitter needs only a count, or with the trigger \"life\" only a rate";
    return NULL;
}

bool check_emitter(const myr_emitter_desc *desc, myr_error *error)
{
    if (!check_fields(emitter_fields, desc, error) || !check_particle_count((double)desc->count, error) ||
        (desc->life && !myr_life_check_rules(desc->life, error)))
        return false;
    for (const emitter_list *list = emitter_lists; list->name; list++)
        if (!check_list(list, desc, error))
            return false;
    return !nonsense_in(desc) || FAIL(error, MYR_ERROR_ARGUMENT, "%s", nonsense_in(desc));
}
