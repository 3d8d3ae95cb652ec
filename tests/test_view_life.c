// The window of `myriad life`, and the edits that it makes to rules. It starts paused, so that pictures are exact.
#include "myriad/life_edit.h"
#include "support/desktop.h"
#include "support/program.h"
#include "support/test.h"

#include <math.h>
#include <signal.h>

#define SYSTEM "--seed", "7", "--species", "3", "--count", "300", "--world", "128x128", "--size", "160x480"
#define DRAW(...) RUN(0, "life", "--device", "cpu", SYSTEM, __VA_ARGS__, "-o", "expected.png")

static desktop *open_life(void **state)
{
    desktop *desk = *state;
    OPEN(desk, "life", SYSTEM, "--paused", "--steps", "20");
    desktop_await(desk, "idle ");
    return desk;
}

static void read_saved_rules(desktop *desk, myr_life_rules *rules)
{
    myr_error error;
    XDOTOOL("key", "ctrl+s");
    assert_ok(myr_life_read_rules(desktop_await(desk, "Saved "), rules, &error));
    XDOTOOL("key", "Escape");
}

static bool differs(const myr_image *screen, const void *picture)
{
    return mean_difference(screen, picture) > 1;
}

// Only the rows near the pointer differ from those of a step with no stirring.
static void stir_one_step(desktop *desk)
{
    enum { TOP = 210, BOTTOM = 270, ROW_BYTES = 160 * 4 };
    myr_error error;
    myr_image stirred, plain;
    kill(desk->program, SIGSTOP); // so that it finds all this at once
    XDOTOOL("mousemove", "20", "240", "mousedown", "1", "mousemove", "100", "240", "mouseup", "1", "key", "period",
            "key", "F12");
    kill(desk->program, SIGCONT);
    assert_ok(myr_image_read(desktop_await(desk, "Saved "), &stirred, &error));
    XDOTOOL("key", "Escape");
    desktop_await(desk, "idle ");
    DRAW("--steps", "1");
    assert_ok(myr_image_read("expected.png", &plain, &error));
    assert_true(mean_difference(&stirred, &plain) > 0.01);
    assert_memory_equal(stirred.pixels, plain.pixels, TOP * ROW_BYTES);
    assert_memory_equal(stirred.pixels + BOTTOM * ROW_BYTES, plain.pixels + BOTTOM * ROW_BYTES, TOP * ROW_BYTES);
    myr_image_free(&stirred);
    myr_image_free(&plain);
}

static void it_steps_zooms_at_the_cursor_pans_and_stirs(void **state)
{
    desktop *desk = open_life(state);
    DRAW("--steps", "20");
    desktop_await_picture("expected.png", 0);
    XDOTOOL("key", "period");
    DRAW("--steps", "21");
    desktop_await_picture("expected.png", 0);

    // A pixel is 0.8 units, so the pointer is over x = 32, y = 48, which stays there: 1/6 of that is the new centre.
    XDOTOOL("mousemove", "120", "180", "click", "4");
    DRAW("--steps", "21", "--zoom", "1.2", "--target", "5.3333333,8,0");
    desktop_await_picture("expected.png", 0.05);
    XDOTOOL("mousedown", "3", "mousemove_relative", "--", "-30", "12", "mouseup", "3");
    DRAW("--steps", "21", "--zoom", "1.2", "--target", "25.3333333,16,0");
    desktop_await_picture("expected.png", 0.05);

    XDOTOOL("key", "Return", "key", "r");
    DRAW("--steps", "0");
    desktop_await_picture("expected.png", 0);
    stir_one_step(desk);
    myr_image paused = desktop_capture(160, 480);
    XDOTOOL("key", "space");
    desktop_await_screen(160, 480, differs, &paused);
    myr_image_free(&paused);
    desktop_quit(desk, 0);
}

// More particles only add light.
static bool keeps_every_light(const myr_image *screen, const void *before)
{
    const myr_image *fewer = before;
    for (size_t i = 0; i < (size_t)screen->width * screen->height * 4; i++)
        if (screen->pixels[i] + 8 < fewer->pixels[i])
            return false;
    return differs(screen, fewer);
}

static void assert_same_species(desktop *desk, const myr_life_rules *expected)
{
    myr_life_rules rules;
    read_saved_rules(desk, &rules);
    assert_int_equal(rules.species_count, expected->species_count);
    for (uint32_t i = 0; i < rules.species_count; i++)
        assert_memory_equal(rules.species[i].forces, expected->species[i].forces,
                            rules.species_count * sizeof(myr_life_force));
}

static void edits_outlast_slips(desktop *desk, const myr_life_rules *edited)
{
    for (const char *key = "nnzz"; *key; key++) {
        XDOTOOL("key", (char[]){*key, 0});
        desktop_await(desk, "restarted ");
    }
    assert_same_species(desk, edited);

    // The slider of their number, from three to one and back.
    XDOTOOL("mousemove", "220", "148", "click", "1");
    desktop_await(desk, "idle ");
    XDOTOOL("mousemove", "178", "231", "mousedown", "1");
    desktop_await(desk, "idle ");
    XDOTOOL("mousemove", "252", "231", "mouseup", "1");
    desktop_await(desk, "kept ");
    assert_same_species(desk, edited);
}

static void the_panel_changes_the_count_and_the_forces(void **state)
{
    desktop *desk = open_life(state);
    myr_life_rules before, after;
    DRAW("--steps", "20");
    desktop_await_picture("expected.png", 0);
    myr_image fewer = desktop_capture(160, 480);
    XDOTOOL("mousemove", "270", "339", "click", "1");
    desktop_await(desk, "kept ");
    desktop_await_screen(160, 480, keeps_every_light, &fewer);
    myr_image_free(&fewer);
    read_saved_rules(desk, &before);
    assert_uint_in_range(before.particle_count, 400, 2000);

    // A link brings back the rules that it was copied from.
    XDOTOOL("key", "ctrl+c");
    desktop_await(desk, "Copied ");
    XDOTOOL("key", "n");
    desktop_await(desk, "restarted ");
    read_saved_rules(desk, &after);
    assert_int_not_equal(after.seed, before.seed);
    XDOTOOL("key", "ctrl+v");
    desktop_await(desk, "restarted ");

    // The force on the first species from the second, which a drag of 200 points takes from -100 to 100.
    XDOTOOL("mousemove", "320", "148", "click", "1", "mousemove", "340", "270", "mousedown", "1");
    bool falls = before.species[0].forces[1].strength > 0;
    XDOTOOL("mousemove_relative", "--", "0", falls ? "40" : "-40", "mouseup", "1");
    desktop_await(desk, "kept ");
    read_saved_rules(desk, &after);
    assert_int_equal(after.seed, before.seed);
    assert_int_equal(after.particle_count, before.particle_count);
    assert_true(fabs(after.species[0].forces[1].strength - before.species[0].forces[1].strength - (falls ? -40 : 40)) <
                1e-6);
    assert_memory_equal(&after.species[1].forces[0], &before.species[1].forces[0], sizeof(myr_life_force));
    XDOTOOL("key", "ctrl+c");
    desktop_await(desk, "A link holds only a seed");
    edits_outlast_slips(desk, &after);
    desktop_quit(desk, 0);
}

static void edited_species_outlast_a_change_of_their_number_or_symmetry(void **state)
{
    (void)state;
    myr_error error;
    myr_life_rules rules, before;
    myr_life_default_rules(&rules);
    myr_life_set_species_count(&rules, 3);
    myr_life_set_symmetry(&rules, true);
    myr_life_set_symmetry(&rules, false);
    assert_true(myr_life_species_are_generated(&rules));

    rules.species[0].forces[2].strength = 12;
    before = rules;
    myr_life_set_species_count(&rules, 1000);
    assert_int_equal(rules.species_count, MYR_LIFE_MAX_SPECIES);
    assert_false(myr_life_species_are_generated(&rules));
    assert_ok(myr_life_check_rules(&rules, &error));
    for (int i = 0; i < 3; i++)
        assert_memory_equal(rules.species[i].forces, before.species[i].forces, sizeof(myr_life_force[3]));
    myr_life_set_symmetry(&rules, true);
    assert_true(rules.species[2].forces[0].strength == (12 + before.species[2].forces[0].strength) / 2);
    assert_memory_equal(&rules.species[0].forces[2], &rules.species[2].forces[0], sizeof(myr_life_force));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edited_species_outlast_a_change_of_their_number_or_symmetry),
        cmocka_unit_test(it_steps_zooms_at_the_cursor_pans_and_stirs),
        cmocka_unit_test(the_panel_changes_the_count_and_the_forces),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
