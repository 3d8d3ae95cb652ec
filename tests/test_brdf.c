// The layered material, against the formulas of glTF and its extensions, and in a furnace.
#include "myriad/light.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { SIDE = 32, DIRECTIONS = 20000 };

static const dvec3 to_viewer = {0, 0, 1};

static stage open_ball(myr_device *device, material surface, double surroundings)
{
    stage set = stage_open(device, NULL, SIDE, SIDE, 0);
    stage_place(&set, stage_add_material(&set, shape_sphere(24, 0), surface), IDENTITY_TRANSFORM);
    stage_look(&set, (dvec3){0, 0, 5}, (dvec3){0}, 0);
    set.frame.camera.ortho_height = 2;
    set.frame.lod_error = 0;
    stage_furnace(&set, surroundings);
    return set;
}

static material white(float metallic, float roughness)
{
    material surface = default_material();
    surface.base_color = (vec4){1, 1, 1, 1};
    surface.metallic = metallic;
    surface.roughness = roughness;
    return surface;
}

static void every_white_material_vanishes_in_a_furnace(void **state)
{
    uint32_t seed = 3;
    for (int round = 0; round < 16; round++) {
        material surface = white((float)random_unit(&seed), (float)random_unit(&seed));
        surface.ior = 1 + (float)random_unit(&seed) * 1.5F;
        surface.specular = (float)random_unit(&seed);
        surface.clearcoat = (float)(round & 1);
        surface.clearcoat_roughness = (float)random_unit(&seed);
        surface.sheen_color = round & 2 ? (vec3){1, 1, 1} : (vec3){0};
        surface.sheen_roughness = (float)random_unit(&seed);
        stage set = open_ball(*state, surface, 0.5);
        stage_draw(&set);
        for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++)
            assert_double_equal(linear_at(&set.picture, pixel % SIDE, pixel / SIDE, 1), 0.5, 0.01);
        stage_close(&set);
    }
}

// These give the reflectance times the cosine.

static double ggx(dvec3 normal, dvec3 light, double roughness, double head_on, double grazing)
{
    dvec3 halfway = dvec3_normalize(dvec3_add(light, to_viewer));
    double a2 = pow(roughness, 4), nl = dvec3_dot(normal, light), nv = normal.z, nh = dvec3_dot(normal, halfway);
    double distribution = a2 / (M_PI * pow(nh * nh * (a2 - 1) + 1, 2));
    double visibility = 0.5 / (nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl * (1 - a2) + a2));
    return distribution * visibility * (head_on + (grazing - head_on) * pow(1 - halfway.z, 5)) * nl;
}

static double charlie(dvec3 normal, dvec3 light, double roughness)
{
    double nh = dvec3_dot(normal, dvec3_normalize(dvec3_add(light, to_viewer))), nl = dvec3_dot(normal, light);
    double inverse = 1 / (roughness * roughness);
    return (2 + inverse) * pow(1 - nh * nh, inverse / 2) / (2 * M_PI) / (4 * (nl + normal.z - nl * normal.z)) * nl;
}

// Of a black surface, or one of glTF's specular-glossiness ones with a black diffuse colour.
static double reference(const material *surface, dvec3 normal, dvec3 light)
{
    if (dvec3_dot(normal, light) <= 0)
        return 0;
    double head_on = surface->flags & MATERIAL_SPECULAR_GLOSSINESS ? surface->specular_color.x
                                                                   : pow((surface->ior - 1) / (surface->ior + 1), 2) *
                                                                         surface->specular_color.x * surface->specular;
    return ggx(normal, light, surface->roughness, head_on, surface->specular) +
           surface->sheen_color.x * charlie(normal, light, 0.6) + surface->clearcoat * ggx(normal, light, 0.5, 0.04, 1);
}

static double reference_albedo(const material *surface, dvec3 normal)
{
    double sum = 0;
    for (int i = 0; i < DIRECTIONS; i++) {
        double z = 1 - (2 * i + 1.0) / DIRECTIONS, ring = sqrt(1 - z * z), angle = i * M_PI * (3 - sqrt(5));
        sum += reference(surface, normal, (dvec3){ring * cos(angle), ring * sin(angle), z});
    }
    return sum * 4 * M_PI / DIRECTIONS;
}

static void compare_with_reference(myr_device *device, material surface)
{
    myr_error error;
    const dvec3 to_sun = dvec3_normalize((dvec3){0.6, 0.5, 0.4});
    stage lit = open_ball(device, surface, 0), bathed = open_ball(device, surface, 2);
    assert_ok(myr_scene_set_sun(lit.scene, &(myr_sun){{to_sun.x, to_sun.y, to_sun.z}, {1, 1, 1}, 0.5}, &error));
    stage_draw(&lit);
    stage_draw(&bathed);
    for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++) {
        uint32_t column = pixel % SIDE, row = pixel / SIDE;
        double x = (column + 0.5) * 2 / SIDE - 1, y = 1 - (row + 0.5) * 2 / SIDE;
        dvec3 normal = {x, y, sqrt(MAX(1 - x * x - y * y, 0))};
        if (normal.z < 0.3)
            continue;
        double expected = 0.5 * reference(&surface, normal, to_sun);
        // The reference leaves out the light that bounces twice, which is the first term here.
        assert_double_equal(linear_at(&lit.picture, column, row, 0), expected,
                            0.0025 * surface.specular + 0.0004 + 0.05 * expected);
        if (pixel % 37 == 0) {
            expected = 2 * reference_albedo(&surface, normal);
            assert_double_equal(linear_at(&bathed.picture, column, row, 0), expected, 0.002 + 0.05 * expected);
        }
    }
    stage_close(&lit);
    stage_close(&bathed);
}

static void each_extension_follows_its_formula(void **state)
{
    material black = white(0, 0.38F);
    black.base_color = (vec4){0, 0, 0, 1};
    material dense = black, tinted = black, glossy = black;
    dense.ior = 2.4F;
    tinted.specular = 0.6F;
    tinted.specular_color = (vec3){3, 3, 3};
    glossy.flags |= MATERIAL_SPECULAR_GLOSSINESS;
    glossy.specular_color = (vec3){0.3F, 0.3F, 0.3F};
    black.specular = 0;
    material velvet = black, lacquer = black;
    velvet.sheen_color = (vec3){0.7F, 0.7F, 0.7F};
    velvet.sheen_roughness = 0.6F;
    lacquer.clearcoat = 0.8F;
    lacquer.clearcoat_roughness = 0.5F;
    const material cases[] = {dense, tinted, glossy, velvet, lacquer};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        compare_with_reference(*state, cases[i]);
}

static void a_leaf_passes_its_share_of_sunlight(void **state)
{
    myr_error error;
    material leaf = white(0, 1);
    leaf.diffuse_transmission = 1.0F / 3;
    for (int coated = 0; coated < 2; coated++) {
        leaf.specular = coated ? 0 : 1;
        stage set = stage_open(*state, NULL, SIDE, SIDE, 0);
        stage_place(&set, stage_add_material(&set, shape_square(), leaf), IDENTITY_TRANSFORM);
        stage_look(&set, (dvec3){0, 0, 5}, (dvec3){0}, 30);
        stage_furnace(&set, 0);
        assert_ok(myr_scene_set_sun(set.scene, &(myr_sun){{0.6, 0, -0.8}, {1, 1, 1}, M_PI, 1}, &error));
        stage_draw(&set);
        assert_double_equal(linear_at(&set.picture, SIDE / 2, SIDE / 2, 0), 0.8 / 3, 0.006);
        stage_close(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_white_material_vanishes_in_a_furnace),
        cmocka_unit_test(a_leaf_passes_its_share_of_sunlight),
        cmocka_unit_test(each_extension_follows_its_formula),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
