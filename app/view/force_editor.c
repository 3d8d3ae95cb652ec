// The table of forces: a row for the species that feels one, and a column for the species that it comes from.
#include "life_window.h"

#include <math.h>

#define ATTRACTS 0x3fb98affU
#define REPELS 0xe5675affU
#define REACHES 0x6cb4f0ffU
#define GROUND 0x25282effU
#define GRID 0x464b55ffU

enum { STRENGTH, RADIUS, COLLISION_STRENGTH, COLLISION_RADIUS, NUMBER_COUNT };
enum { CURVE_HEIGHT = 64, CURVE_POINTS = 96, LARGEST_CELL = 48, TABLE_SIDE = 252, DRAG_POINTS = 200 };

static const double ranges[NUMBER_COUNT][2] = {{-100, 100}, {1, 32}, {0, 2000}, {0, 16}};

static const char *number_name(uint32_t index)
{
    return (const char *[]){"Strength", "Radius", "Collision strength", "Collision radius", NULL}[index];
}

static double *number_of(myr_life_force *force, uint32_t which)
{
    return (double *[]){&force->strength, &force->radius, &force->collision_strength, &force->collision_radius}[which];
}

static uint32_t cell_color(double value, uint32_t which)
{
    uint32_t hue = which != STRENGTH ? REACHES : value > 0 ? ATTRACTS : REPELS;
    return (hue & ~255U) | (uint32_t)(20 + 235 * fmin(fabs(value) / ranges[which][1], 1));
}

static void paint_table(const ui_canvas *canvas, myr_life_rules *rules, const force_choice *chosen, float left,
                        float cell)
{
    float gap = cell > 12 ? 2 : cell > 6 ? 1 : 0, side = cell - gap, dot = fminf(side, 14), inset = (side - dot) / 2;
    for (uint32_t on = 0; on < rules->species_count; on++) {
        float along = cell * (float)(on + 1);
        uint32_t color = color_to_paint(rules->species[on].color);
        ui_paint_box(canvas, left + inset, along + inset, dot, dot, dot / 2, 0, color);
        ui_paint_box(canvas, left + along + inset, inset, dot, dot, dot / 2, 0, color);
        for (uint32_t from = 0; from < rules->species_count; from++)
            ui_paint_box(canvas, left + cell * (float)(from + 1), along, side, side, cell > 20 ? 3 : 0, 0,
                         cell_color(*number_of(&rules->species[on].forces[from], chosen->shown), chosen->shown));
    }
    ui_paint_box(canvas, left + cell * (float)(chosen->from + 1) - 1, cell * (float)(chosen->on + 1) - 1, side + 2,
                 side + 2, cell > 20 ? 4 : 0, 2, 0xffffffff);
}

// A press picks a force, and a drag up or to the right raises its number.
static bool edit_table(myr_life_rules *rules, force_choice *chosen)
{
    float count = (float)rules->species_count, cell = fminf(TABLE_SIDE / (count + 1), LARGEST_CELL);
    ui_canvas canvas = ui_add_canvas("table", cell * (count + 1));
    float left = (canvas.width - cell * (count + 1)) / 2;
    float column = (canvas.pointer[0] - left) / cell - 1, row = canvas.pointer[1] / cell - 1;
    if (canvas.was_pressed) {
        chosen->from = column >= 0 && column < count ? (uint32_t)column : chosen->from;
        chosen->on = row >= 0 && row < count ? (uint32_t)row : chosen->on;
    }
    double drag = canvas.is_held && !canvas.was_pressed ? canvas.drag[0] - canvas.drag[1] : 0;
    double *value = number_of(&rules->species[chosen->on].forces[chosen->from], chosen->shown);
    const double *range = ranges[chosen->shown];
    *value =
        fmin(fmax(*value + drag * (range[1] - range[0]) / DRAG_POINTS, fmin(range[0], *value)), fmax(range[1], *value));
    paint_table(&canvas, rules, chosen, left, cell);
    return drag != 0;
}

static double pull_at(const myr_life_force *force, myr_life_law law, double distance)
{
    double inner = force->collision_radius, outer = force->radius;
    double share = law == MYR_LIFE_LAW_LINEAR ? 1 - distance / outer
                   : outer > inner            ? fmax(1 - fabs(2 * distance - inner - outer) / (outer - inner), 0)
                                              : 0;
    double push = distance < inner ? fabs(force->collision_strength) * (1 - distance / inner) : 0;
    return distance < outer ? force->strength * share - push : 0;
}

static void draw_curve(const myr_life_force *force, myr_life_law law)
{
    ui_canvas canvas = ui_add_canvas("curve", CURVE_HEIGHT);
    ui_hint("The force over distance");
    double reach = fmax(force->radius, ranges[RADIUS][1]), most = fmax(fabs(force->strength), ranges[STRENGTH][1]);
    const float middle = CURVE_HEIGHT / 2.0F;
    float last[2];
    ui_paint_box(&canvas, 0, 0, canvas.width, CURVE_HEIGHT, 4, 0, GROUND);
    ui_paint_line(&canvas, (float[]){0, middle}, (float[]){canvas.width, middle}, 1, GRID);
    for (int i = 0; i <= CURVE_POINTS; i++) {
        double pull = pull_at(force, law, reach * i / CURVE_POINTS);
        float point[2] = {(canvas.width - 1) * (float)i / CURVE_POINTS,
                          middle - (middle - 3) * (float)fmax(pull / most, -1)};
        if (i > 0)
            ui_paint_line(&canvas, last, point, 2, pull > 0 ? ATTRACTS : pull < 0 ? REPELS : GRID);
        last[0] = point[0];
        last[1] = point[1];
    }
}

bool edit_forces(myr_life_rules *rules, force_choice *chosen)
{
    chosen->on %= rules->species_count;
    chosen->from %= rules->species_count;
    ui_space(1);
    edit_choice("The table shows", number_name, &chosen->shown);
    bool changed = edit_table(rules, chosen);
    myr_life_species *species = &rules->species[chosen->on];
    myr_life_force *force = &species->forces[chosen->from];
    draw_curve(force, rules->law);
    for (uint32_t i = 0; i < NUMBER_COUNT; i++)
        changed |= ui_slider(number_name(i), number_of(force, i), ranges[i][0], ranges[i][1], false, "%.1f");
    if (changed && rules->symmetric)
        rules->species[chosen->from].forces[chosen->on] = *force;
    ui_heading("The row's species", NULL);
    changed |= edit_color("Colour", species->color);
    changed |= ui_slider("Share at a restart", &species->spawn_weight, 0.01, 1, false, "%.2f");
    ui_text(UI_DIM, "A row is drawn to green columns and flees red ones. Drag a cell to change it.");
    return changed;
}
