// Rules, links and states of Particle Life, and its measure. No device is needed.
#include "base/maths.h"
#include "base/memory.h"
#include "myriad/life.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>

static myr_life_rules rules, other;

#define FORCE "{\"strength\": 40, \"radius\": 20, \"collisionStrength\": 400, \"collisionRadius\": 5}"
#define SPECIES(forces) "{\"color\": [1, 0.2, 0.1, 1], \"forces\": [" forces "]}"
#define RULES(count, more, species)                                                                                    \
    "{\"particleCount\": " count ", \"simulationSize\": [512, 256], " more "\"species\": [" species "]}"

static void assert_same_rules(const myr_life_rules *a, const myr_life_rules *b)
{
    assert_true(a->particle_count == b->particle_count && a->species_count == b->species_count && a->seed == b->seed);
    assert_true(a->law == b->law && a->looping == b->looping && a->symmetric == b->symmetric);
    assert_memory_equal(a->size, b->size, offsetof(myr_life_rules, law) - offsetof(myr_life_rules, size));
    assert_memory_equal(a->species, b->species, sizeof a->species);
}

static void a_link_gives_the_published_values(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(myr_life_parse_link("https://example.org/a.html?speciesCount=1&seed=1964178017#top", &rules, &error));
    const myr_life_species *species = rules.species;
    assert_double_equal(species->color[0], 0.7969645, 1e-7);
    assert_double_equal(species->color[1], 0.4666539, 1e-7);
    assert_double_equal(species->color[2], 0.2020890, 1e-7);
    assert_double_equal(species->forces[0].strength, -50.970549, 1e-6);
    assert_double_equal(species->forces[0].collision_strength, 646.252653, 1e-6);
    assert_double_equal(species->forces[0].radius, 28.200503, 1e-6);
    assert_double_equal(species->forces[0].collision_radius, 4.416089, 1e-6);
    assert_double_equal(species->spawn_weight, 0.3231244, 1e-7);
    assert_true(rules.particle_count == 65536 && rules.friction == 10 && rules.central_force == 0 && !rules.looping);
    assert_true(rules.size[0] == 1024 && rules.size[1] == 576 && rules.size[2] == 0);
}

static void symmetry_takes_the_mean_of_each_pair(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(myr_life_parse_link("seed=9&symmetricForces=True&loopingBorders=1", &other, &error));
    assert_false(other.symmetric || other.looping);
    assert_ok(myr_life_parse_link("?seed=9&amp;symmetricForces=true&friction=2%2E5&x&seed=1", &rules, &error));
    assert_true(rules.friction == 2.5);
    myr_life_force a = other.species[2].forces[5], b = other.species[5].forces[2], mean = rules.species[5].forces[2];
    assert_true(mean.strength == (a.strength + b.strength) / 2 && mean.radius == (a.radius + b.radius) / 2);
    assert_true(mean.collision_radius == (a.collision_radius + b.collision_radius) / 2);
    assert_memory_equal(&mean, &rules.species[2].forces[5], sizeof mean);
}

static void presets_survive_links_and_files(void **state)
{
    (void)state;
    myr_error error;
    uint32_t count = 0;
    for (; myr_life_preset_name(count); count++) {
        assert_ok(myr_life_preset(myr_life_preset_name(count), &rules, &error));
        if (count % 2) {
            rules.size[2] = 80.5;
            rules.law = MYR_LIFE_LAW_TENT;
            rules.dt = 0.01;
            rules.central_force = -1e-7;
            rules.anneal_seconds = 3;
            rules.final_friction = 0.3;
        }
        char link[MYR_LIFE_MAX_LINK];
        assert_ok(myr_life_format_link(&rules, link, &error) && myr_life_parse_link(link, &other, &error));
        assert_same_rules(&rules, &other);
        const char *path = scratch_path("rules.json");
        assert_ok(myr_life_write_rules(&rules, path, &error) && myr_life_read_rules(path, &other, &error));
        assert_same_rules(&rules, &other);
    }
    assert_int_equal(count, 12);
    assert_fails(myr_life_preset("none", &rules, &error), MYR_ERROR_ARGUMENT, "none");
}

static void laws_have_the_names_that_links_use(void **state)
{
    (void)state;
    myr_error error;
    assert_string_equal(myr_life_law_name(MYR_LIFE_LAW_LINEAR), "linear");
    assert_null(myr_life_law_name(MYR_LIFE_LAW_TENT + 1));
    assert_ok(myr_life_parse_link("forceLaw=tent&friction=%2B.97531864209753197", &rules, &error));
    assert_true(rules.law == MYR_LIFE_LAW_TENT && rules.friction == .97531864209753197);
}

static void a_count_grows_the_world_at_the_default_density(void **state)
{
    (void)state;
    rules.particle_count = 1 << 20;
    myr_life_fit_world(&rules, 2);
    assert_true(rules.size[0] == 4096 && rules.size[1] == 2304 && rules.size[2] == 0);
}

static void a_file_keeps_its_table_and_gets_the_defaults(void **state)
{
    (void)state;
    myr_error error;
    const char *text =
        "\xef\xbb\xbf" RULES("\"4096\"", "\"friction\": \"25\",\r\n\"symmetricForces\": true, ", SPECIES(FORCE));
    assert_ok(myr_life_read_rules(scratch_text("rules.json", text), &rules, &error));
    assert_true(rules.particle_count == 4096 && rules.friction == 25 && rules.dt == 1.0 / 60 && !rules.looping);
    assert_true(rules.species_count == 1 && rules.species[0].spawn_weight == 1);
    assert_true(rules.species[0].forces[0].strength == 40 && rules.species[0].forces[0].collision_radius == 5);
}

static void bad_rules_are_refused_by_field(void **state)
{
    (void)state;
    myr_error error;
    const char *const files[][2] = {
        {RULES("10", "\"friction\": NaN, ", SPECIES(FORCE)), "friction"},
        {RULES("10", "\"friction\": \"NaN\", ", SPECIES(FORCE)), "friction"},
        {RULES("10", "\"centralForce\": null, ", SPECIES(FORCE)), "centralForce"},
        {RULES("10", "\"loopingBorders\": \"yes\", ", SPECIES(FORCE)), "loopingBorders"},
        {RULES("10", "\"forceLaw\": 3, ", SPECIES(FORCE)), "forceLaw"},
        {RULES("0", "", SPECIES(FORCE)), "particleCount"},
        {RULES("2.5", "", SPECIES(FORCE)), "particleCount"},
        {RULES("1e12", "", SPECIES(FORCE)), "particleCount"},
        {RULES("10", "", ""), "species"},
        {RULES("10", "", SPECIES(FORCE "," FORCE) "," SPECIES(FORCE)), "species[1]: forces"},
        {RULES("10", "", SPECIES("{\"strength\": 1}")), "species[0]: forces[0]: radius"},
        {RULES("10", "", SPECIES("{\"strength\": 1e999}")), "strength"},
        {RULES("10", "", "{\"color\": [1, -Infinity, 0]}"), "color"},
        {"{\"particleCount\": 1}", "simulationSize"},
        {"", "invalid JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_false(myr_life_read_rules(scratch_text("bad.json", files[i][0]), &rules, &error));
        if (!strstr(error.message, "bad.json") || !strstr(error.message, files[i][1]))
            fail_msg("\"%s\" does not name %s", error.message, files[i][1]);
    }
    assert_fails(myr_life_parse_link("?speciesCount=65", &rules, &error), MYR_ERROR_LIMIT, "speciesCount");
    assert_fails(myr_life_parse_link("?seed=12x", &rules, &error), MYR_ERROR_FORMAT, "seed");
    assert_fails(myr_life_parse_link("?width=0", &rules, &error), MYR_ERROR_ARGUMENT, "width");
}

static void any_float_survives_both_kinds_of_state(void **state)
{
    (void)state;
    myr_error error;
    static myr_life_particle particles[3000];
    uint32_t random = 1;
    myr_life_default_rules(&rules);
    rules.size[2] = 100;
    for (size_t i = 0; i < COUNT_OF(particles); i++) {
        for (int axis = 0; axis < 3; axis++) {
            uint32_t bits = random_next(&random) & ~(1U << (23 + i % 8)); // any but the exponent of NaN
            memcpy(&particles[i].velocity[axis], &bits, sizeof bits);
            particles[i].position[axis] = (float)(100 * random_unit(&random) - 50);
        }
        particles[i].species = i % 8;
    }
    myr_life_state saved = {particles, COUNT_OF(particles), 77, &rules}, loaded;
    for (int csv = 0; csv < 2; csv++) {
        const char *path = scratch_path(csv ? "state.CSV" : "state");
        assert_ok(myr_life_write_state(&saved, path, &error) && myr_life_read_state(path, &loaded, &error));
        assert_int_equal(loaded.count, saved.count);
        assert_int_equal(loaded.step, csv ? 0 : 77);
        assert_memory_equal(loaded.particles, particles, sizeof particles);
        if (!csv)
            assert_same_rules(loaded.rules, &rules);
        myr_life_free_state(&loaded);
    }
}

static void a_damaged_binary_state_is_refused(void **state)
{
    (void)state;
    myr_error error;
    myr_life_default_rules(&rules);
    myr_life_state saved = {&(myr_life_particle){.position = {1, 2}}, 1, 0, &rules}, loaded;
    bytes file;
    uint8_t *copy;
    const char *path = scratch_path("whole");
    assert_ok(myr_life_write_state(&saved, path, &error) && file_map(path, &file, &error) &&
              ALLOCATE(copy, file.size, &error));
    memcpy(copy, file.data, file.size);
    for (size_t size = 8; size < file.size; size += size / 2)
        assert_fails(myr_life_read_state(scratch_file("cut", copy, size), &loaded, &error), MYR_ERROR_FORMAT,
                     "truncated");
    copy[file.size - 12] ^= 1;
    assert_fails(myr_life_read_state(scratch_file("bit", copy, file.size), &loaded, &error), MYR_ERROR_FORMAT,
                 "damaged");
    copy[8] = 2;
    assert_fails(myr_life_read_state(scratch_file("new", copy, file.size), &loaded, &error), MYR_ERROR_UNSUPPORTED,
                 "version 2");
    free(copy);
    file_unmap(&file);
}

static void csv_reads_as_spreadsheets_save_it(void **state)
{
    (void)state;
    myr_error error;
    myr_life_state loaded;
    const char *const files[] = {
        "x,y,vx,vy,species\n1.5,-2,3,4e-1,5",
        "\xef\xbb\xbf\"X\", \"Y\",vx,vy,Species,\r\n\r\n 1.5 ,-2,+3,\"0.4\",5.0,\r\n,,,,\r\n",
        "species;note;vy;vx;y;x\n5;;0.4;3;-2;1.5\n",
        "\tx\ty\tvx\tvy\tspecies\r0\t1.5\t-2\t3\t0.4\t5\r",
        "\xef\xbb\xbfsep=;\r\nx;y;vx;vy;species\r\n1,5;-2,000;3;4,0E-01;5\r\n",
        "\"SEP=|\"\n\nx|y|vx|vy|species\n1.5|-2|3|0.4|5\n",
        "sep=\t\nx\ty\tvx\tvy\tspecies\n1,500\t-2\t3\t0,400\t5\n",
        "x;y;vx;vy;species;mass, in kg\n1,500;-2;3;4e-1;5;2.5\n",
        "note,x,y,vx,vy,species\n\"a \"\"b\"\", c\", \"1,5\",-2,3,\"0,4\",5\n",
        "x,y,vx,vy,species,note\n1.5,-2,3,0.4,5,\"a\n5,6,7,8,1,b\"\n",
        "note,x,y,vx,vy,size,species\r\n\"a\r\n\r\n\"\"b\"\",\r\n\",1.5,-2,3,0.4,2\" wide,5\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(myr_life_read_state(scratch_text("state.csv", files[i]), &loaded, &error));
        assert_int_equal(loaded.count, 1);
        assert_memory_equal(loaded.particles, (&(myr_life_particle){{1.5F, -2}, {3, 0.4F}, 5}),
                            sizeof *loaded.particles);
        myr_life_free_state(&loaded);
    }
    const char *const faults[][2] = {
        {"x,y,vx,species\n", "vy"},
        {"x,y,vx,vy,species\n", "no particles"},
        {"x,y,vx,vy,species\n1,2,3,4,0\n1,2,nan,4,0", "line 3: vx"},
        {"x,y,vx,vy,species\n1,2,3,4", "line 2: species"},
        {"x,y,vx,vy,species\n1,2,3,4,0.5", "line 2: species"},
        {"x,y,vx,vy,species\n1,5,2,3,4,0", "6 cells"},
        {"sep=;\n", "it is empty"},
        {"x,y,vx,vy,species,note\n1,2,3,4,0,\"a\n1,2,3,4,0,b\n", "line 2: a quotation mark is never closed"},
        {"\nMy run\nx,y,vx,vy,species\n", "line 2: the header needs"},
        {"x;y;vx;vy;species\n1.234,5;2;3;4;0", "line 2: x is \"1.234,5\""},
        {"x;y;vx;vy;species\n1,5;2;3;4;0\n1.234;2;3;4;0", "line 3: some numbers have a point and some a comma"},
        {"x,y,vx,vy,species\n\"-1,234\",2,3,4,0", "\"-1,234\" may mark decimals or thousands"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_fails(myr_life_read_state(scratch_text("bad.csv", faults[i][0]), &loaded, &error), MYR_ERROR_FORMAT,
                     faults[i][1]);
}

// Particles that fill the first `share` of each of 16 stripes, which are moved by `shift` stripes.
static myr_life_state stripes(myr_life_particle *particles, uint32_t count, double share, double shift)
{
    uint32_t random = 1;
    for (uint32_t i = 0; i < count; i++) {
        double x = (i % 16 + shift + share * random_unit(&random)) * 16 - 128;
        particles[i] = (myr_life_particle){.position = {(float)x, (float)(256 * random_unit(&random) - 128)}};
    }
    return (myr_life_state){particles, count, 0, &rules};
}

static void the_measure_tells_gas_from_still_and_moving_patterns(void **state)
{
    (void)state;
    myr_error error;
    enum { COUNT = 16 * 64 * 64 }; // so cells are a quarter of a stripe
    static myr_life_particle first[COUNT], second[COUNT];
    myr_life_default_rules(&rules);
    rules.size[0] = rules.size[1] = 256;
    myr_life_measure measure;
    myr_life_state before = stripes(first, COUNT, 1, 0);
    assert_ok(myr_life_measure_states(&before, &before, &measure, &error));
    assert_double_equal(measure.structure, 0, 0.01);
    before = stripes(first, COUNT, 0.25, 0);
    assert_ok(myr_life_measure_states(&before, &before, &measure, &error));
    assert_double_equal(measure.structure, 0.75, 0.01);
    assert_double_equal(measure.score, 0, 1e-6);
    myr_life_state after = stripes(second, COUNT, 0.25, 0.5);
    assert_ok(myr_life_measure_states(&before, &after, &measure, &error));
    assert_double_equal(measure.score, 0.75, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_gives_the_published_values),
        cmocka_unit_test(symmetry_takes_the_mean_of_each_pair),
        cmocka_unit_test(presets_survive_links_and_files),
        cmocka_unit_test(laws_have_the_names_that_links_use),
        cmocka_unit_test(a_count_grows_the_world_at_the_default_density),
        cmocka_unit_test(a_file_keeps_its_table_and_gets_the_defaults),
        cmocka_unit_test(bad_rules_are_refused_by_field),
        cmocka_unit_test(any_float_survives_both_kinds_of_state),
        cmocka_unit_test(a_damaged_binary_state_is_refused),
        cmocka_unit_test(csv_reads_as_spreadsheets_save_it),
        cmocka_unit_test(the_measure_tells_gas_from_still_and_moving_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
