#include "base/maths.h"
#include "myriad/life_edit.h"

#include <string.h>

static bool is_close(double a, double b)
{
    return fabs(a - b) <= 1e-9 * fabs(b);
}

static bool is_same_species(const myr_life_species *a, const myr_life_species *b, uint32_t count)
{
    bool same = is_close(a->spawn_weight, b->spawn_weight);
    for (int channel = 0; channel < 3; channel++)
        same &= is_close(a->color[channel], b->color[channel]);
    for (const myr_life_force *x = a->forces, *y = b->forces; x < a->forces + count; x++, y++)
        same &= is_close(x->strength, y->strength) && is_close(x->radius, y->radius) &&
                is_close(x->collision_strength, y->collision_strength) &&
                is_close(x->collision_radius, y->collision_radius);
    return same;
}

bool myr_life_species_are_generated(const myr_life_rules *rules)
{
    myr_life_rules generated = *rules;
    myr_life_generate_species(&generated);
    for (uint32_t i = 0; i < rules->species_count; i++)
        if (!is_same_species(&rules->species[i], &generated.species[i], rules->species_count))
            return false;
    return true;
}

void myr_life_set_species_count(myr_life_rules *rules, uint32_t count)
{
    count = CLAMP(count, 1U, (uint32_t)MYR_LIFE_MAX_SPECIES);
    myr_life_rules before = *rules;
    uint32_t kept = myr_life_species_are_generated(rules) ? 0 : MIN(count, before.species_count);
    rules->species_count = count;
    myr_life_generate_species(rules);
    for (uint32_t i = 0; i < kept; i++) {
        memcpy(rules->species[i].color, before.species[i].color, sizeof before.species[i].color);
        memcpy(rules->species[i].forces, before.species[i].forces, kept * sizeof(myr_life_force));
        rules->species[i].spawn_weight = before.species[i].spawn_weight;
    }
}

static void average(myr_life_force *a, myr_life_force *b)
{
    *a = *b = (myr_life_force){(a->strength + b->strength) / 2, (a->radius + b->radius) / 2,
                               (a->collision_strength + b->collision_strength) / 2,
                               (a->collision_radius + b->collision_radius) / 2};
}

void myr_life_set_symmetry(myr_life_rules *rules, bool symmetric)
{
    bool generates = myr_life_species_are_generated(rules);
    rules->symmetric = symmetric;
    if (generates)
        myr_life_generate_species(rules);
    for (uint32_t i = 0; symmetric && i < rules->species_count; i++)
        for (uint32_t j = 0; j < i; j++)
            average(&rules->species[i].forces[j], &rules->species[j].forces[i]);
}
