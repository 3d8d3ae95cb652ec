// Instances and their cells against a plain list of transforms, and cameras against projection.
#include "scene/drawable.h"
#include "scene/generate/noise.h"
#include "scene/instances.h"
#include "support/test.h"

#include <string.h>
#include <unistd.h>

// A tetrahedron whose box runs from the origin to `size`.
static myr_model add_corner(myr_scene *scene, float x, float y, float z)
{
    myr_error error;
    myr_mesh_desc desc = myr_mesh_default_desc();
    desc.positions = (const float[]){0, 0, 0, x, 0, 0, 0, y, 0, 0, 0, z};
    desc.indices = (const uint32_t[]){0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    desc.vertex_count = desc.triangle_count = 4;
    myr_model added = myr_scene_add_mesh(scene, &desc, &error);
    assert_ok(added.id);
    return added;
}

static myr_scene *empty_scene(void)
{
    myr_error error;
    myr_scene *scene = myr_scene_create(&(myr_load_desc){.threads = 3}, &error);
    assert_ok(scene);
    return scene;
}

static myr_transform placed_at(double x, double y, double z, double scale)
{
    return myr_transform_make((double[3]){x, y, z}, (double[3]){0, 1, 0}, 0, scale);
}

static myr_instance add_at(myr_scene *scene, myr_model shape, double x, double y, double z, double scale)
{
    myr_error error;
    myr_transform transform = placed_at(x, y, z, scale);
    myr_instance added = myr_scene_add_instance(scene, shape, &transform, &error);
    assert_ok(added.id);
    return added;
}

static drawable_scene prepared(myr_scene *scene)
{
    myr_error error;
    drawable_scene drawable;
    assert_ok(scene_prepare(scene, &drawable, &error));
    return drawable;
}

// Where the slot puts a corner of its mesh's box, relative to the origin. The scene has one mesh.
static dvec3 slot_corner(const drawable_scene *drawable, const mesh_instance *slot, int corner)
{
    vec3 center = drawable->models[0]->meshes[0].center, extent = drawable->models[0]->meshes[0].extent;
    dvec3 point = {center.x + (corner & 1 ? extent.x : -extent.x), center.y + (corner & 2 ? extent.y : -extent.y),
                   center.z + (corner & 4 ? extent.z : -extent.z)};
    double moved[3];
    for (int i = 0; i < 3; i++)
        moved[i] = slot->rows[i].w + dvec3_dot(point, (dvec3){slot->rows[i].x, slot->rows[i].y, slot->rows[i].z});
    return dvec3_load(moved);
}

enum { POPULATION = 3000, COPY_CELLS = 400 };

// What a renderer keeps: only the cells whose revision has risen are copied.
typedef struct scene_copy {
    mesh_instance slots[COPY_CELLS][CELL_INSTANCES];
    instance_cell cells[COPY_CELLS];
    uint64_t revision;
} scene_copy;

static uint32_t update_copy(scene_copy *copy, const drawable_scene *drawable)
{
    uint32_t copied = 0;
    assert_true(drawable->cell_count <= COPY_CELLS);
    for (size_t cell = 0; cell < drawable->cell_count; cell++) {
        if (drawable->cell_revisions[cell] <= copy->revision)
            continue;
        memcpy(copy->slots[cell], drawable->instances + cell * CELL_INSTANCES, sizeof copy->slots[cell]);
        copy->cells[cell] = drawable->cells[cell];
        copied++;
    }
    copy->revision = drawable->revision;
    return copied;
}

// Instance i is known by its scale.
typedef struct reference {
    myr_instance handle;
    myr_transform transform;
} reference;

static double scale_of(uint32_t index)
{
    return (index % 500 == 0 ? 256 : 1) * (1 + index / 4096.0);
}

static void check_copy(const scene_copy *copy, const drawable_scene *drawable, const reference *expected)
{
    bool seen[POPULATION] = {0};
    for (uint32_t cell = 0; cell < drawable->cell_count; cell++) {
        for (const mesh_instance *slot = copy->slots[cell]; slot < copy->slots[cell] + CELL_INSTANCES; slot++) {
            if (slot->mesh_index == NO_INDEX)
                continue;
            assert_true(slot - copy->slots[cell] < copy->cells[cell].slot_count);
            long index = lround((slot->max_scale / (slot->max_scale > 100 ? 256.0 : 1.0) - 1) * 4096);
            if (index < 0 || index >= POPULATION)
                fail_test(__FILE__, __LINE__, "a slot has a scale that no instance was given");
            assert_true(expected[index].handle.id && !seen[index]);
            seen[index] = true;
            dvec3 wanted = transform_point(&expected[index].transform, (dvec3){0});
            assert_true(dvec3_length(dvec3_sub(dvec3_add(drawable->origin, slot_corner(drawable, slot, 0)), wanted)) <
                        0.002);
            for (int corner = 0; corner < 8; corner++) {
                dvec3 off = dvec3_sub(slot_corner(drawable, slot, corner), dvec3_from(copy->cells[cell].center));
                vec3 extent = copy->cells[cell].extent;
                assert_true(fabs(off.x) <= extent.x && fabs(off.y) <= extent.y && fabs(off.z) <= extent.z);
            }
        }
    }
    for (uint32_t i = 0; i < POPULATION; i++)
        assert_int_equal(seen[i], expected[i].handle.id != 0);
}

static void change_at_random(myr_scene *scene, reference *entry, uint32_t index, double removals, uint32_t *seed)
{
    myr_error error;
    double position[3], axis[3];
    dvec3_store(position, dvec3_add((dvec3){4.5e5, 300, -5.4e6}, dvec3_scale(random_direction(seed), 500)));
    dvec3_store(axis, random_direction(seed));
    entry->transform = myr_transform_make(position, axis, random_between(seed, 0, 360), scale_of(index));
    if (random_unit(seed) < removals) {
        assert_ok(!entry->handle.id || myr_scene_remove_instance(scene, entry->handle, &error));
        entry->handle.id = 0;
    } else if (entry->handle.id) {
        assert_ok(myr_scene_move_instance(scene, entry->handle, &entry->transform, &error));
    } else {
        assert_ok((entry->handle = myr_scene_add_instance(scene, (myr_model){1}, &entry->transform, &error)).id);
    }
}

static void a_copy_kept_by_revisions_follows_random_changes_at_survey_coordinates(void **state)
{
    (void)state;
    static scene_copy copy;
    static reference expected[POPULATION];
    myr_scene *scene = empty_scene();
    add_corner(scene, 1, 1, 1);
    uint32_t seed = 7;
    for (int round = 0; round < 60; round++) {
        uint32_t changes = 1 + random_next(&seed) % (round % 3 ? 30 : 5000);
        for (uint32_t i = 0; i < changes; i++) {
            uint32_t index = random_next(&seed) % POPULATION;
            change_at_random(scene, &expected[index], index, round / 10 % 2 ? 0.95 : 0.1, &seed);
        }
        drawable_scene drawable = prepared(scene);
        update_copy(&copy, &drawable);
        check_copy(&copy, &drawable, expected);
    }
    myr_scene_destroy(scene);
}

static double mean_cell_width(const drawable_scene *drawable)
{
    double sum = 0;
    for (uint32_t i = 0; i < drawable->cell_count; i++)
        sum += 2 * MAX(drawable->cells[i].extent.x, drawable->cells[i].extent.z);
    return sum / drawable->cell_count;
}

static void cells_are_tight_despite_giants_and_after_a_shuffle(void **state)
{
    (void)state;
    enum { SIDE = 288, COUNT = SIDE * SIDE, GIANTS = 50 };
    static myr_instance handles[COUNT];
    myr_error error;
    myr_scene *scene = empty_scene();
    myr_model corner = add_corner(scene, 1, 1, 1);
    for (int i = 0; i < COUNT; i++)
        handles[i] = add_at(scene, corner, i % SIDE, 0, floor((double)i / SIDE), 1);
    for (int i = 0; i < GIANTS; i++)
        add_at(scene, corner, 5 * i - 200, -200, i * 37 % SIDE - 200, 400);
    drawable_scene drawable = prepared(scene);
    assert_int_equal(drawable.cell_count, COUNT / CELL_INSTANCES + 1);
    assert_true(mean_cell_width(&drawable) < 12); // 8 is perfect
    for (int i = 0; i < COUNT; i++) {
        int place = (int)(i * 7919LL % COUNT);
        myr_transform transform = placed_at(place % SIDE, 0, floor((double)place / SIDE), 1);
        assert_ok(myr_scene_move_instance(scene, handles[i], &transform, &error));
    }
    drawable = prepared(scene);
    assert_true(mean_cell_width(&drawable) < 12);
    myr_scene_destroy(scene);
}

static void a_few_changes_touch_a_few_cells(void **state)
{
    (void)state;
    static scene_copy copy;
    myr_error error;
    myr_scene *scene = empty_scene();
    myr_model corner = add_corner(scene, 1, 1, 1);
    myr_instance first = add_at(scene, corner, 0, 0, 0, 1);
    for (int i = 1; i < 20000; i++)
        add_at(scene, corner, 0, 0, 0, 1); // all in one place, which a median split must survive
    drawable_scene drawable = prepared(scene);
    update_copy(&copy, &drawable);
    drawable = prepared(scene);
    assert_int_equal(drawable.revision, copy.revision);
    assert_ok(myr_scene_remove_instance(scene, first, &error));
    add_at(scene, corner, 900, 0, 0, 1);
    drawable = prepared(scene);
    assert_uint_in_range(update_copy(&copy, &drawable), 1, 2);
    assert_true(drawable.bounds.max.x >= 901);
    myr_scene_destroy(scene);
}

static void a_lone_instance_that_travels_far_takes_the_origin_along(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = empty_scene();
    myr_instance traveller = add_at(scene, add_corner(scene, 1, 1, 1), 0, 0, 0, 1);
    assert_true(prepared(scene).origin.x == 0);
    myr_transform far = placed_at(123456789.123, 0, 0, 1);
    assert_ok(myr_scene_move_instance(scene, traveller, &far, &error));
    drawable_scene drawable = prepared(scene);
    assert_true(fabs(drawable.origin.x + slot_corner(&drawable, drawable.instances, 0).x - 123456789.123) < 1e-3);
    myr_scene_destroy(scene);
}

// Each factor is within its limit, but no float holds the product.
static void a_sort_ends_although_centres_overflow(void **state)
{
    (void)state;
    enum { COUNT = 5 * CELL_INSTANCES };
    myr_error error;
    instance_set set = EMPTY_INSTANCE_SET;
    box far_out = {{1e30, 0, 0}, {1e30, 1, 1}};
    assert_ok(ARRAY_PUSH(set.mesh_bounds, far_out, &error) && instances_reserve(&set, COUNT, &error));
    for (uint32_t i = 0; i < COUNT; i++) {
        myr_transform transform = placed_at(0, i, 0, i % 4 ? 1e15 : -1e15);
        instances_place(&set, instances_append(&set, NO_INDEX), 0, &transform);
    }
    alarm(60);
    assert_ok(instances_sort(&set, 1, &error));
    alarm(0);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t slot = set.parts.items[i].slot;
        assert_true(set.extras.items[slot].part == i && set.origin.y + slot_translation(&set, slot).y == i);
    }
    instances_free(&set);
}

static void bad_handles_and_transforms_are_refused(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = empty_scene();
    myr_model corner = add_corner(scene, 1, 2, 3);
    myr_transform bad = placed_at(0, NAN, 0, 1);
    assert_fails(myr_scene_add_instance(scene, corner, &bad, &error).id, MYR_ERROR_ARGUMENT, "not finite");
    assert_fails(myr_scene_add_instance(scene, (myr_model){2}, NULL, &error).id, MYR_ERROR_ARGUMENT, "no model 2");
    myr_mesh_desc nothing = myr_mesh_default_desc();
    assert_fails(myr_scene_add_mesh(scene, &nothing, &error).id, MYR_ERROR_ARGUMENT, "no triangles");
    myr_instance old = add_at(scene, corner, 50, 0, 0, 1);
    assert_fails(myr_scene_move_instance(scene, old, &bad, &error), MYR_ERROR_ARGUMENT, "not finite");
    assert_ok(myr_scene_remove_instance(scene, old, &error));
    assert_int_equal(prepared(scene).cell_count, 0);
    myr_instance reused = add_at(scene, corner, 70, 0, 0, 0);
    assert_int_equal(reused.id, old.id);
    assert_fails(myr_scene_remove_instance(scene, old, &error), MYR_ERROR_ARGUMENT, "removed");
    assert_int_equal(prepared(scene).cells[0].slot_count, 0);
    myr_transform mirror = placed_at(0, 0, 0, -2);
    assert_ok(myr_scene_move_instance(scene, reused, &mirror, &error));
    assert_int_equal(INSTANCE_MIRRORED(prepared(scene).instances[0].traits), 1);
    myr_info info = myr_scene_info(scene);
    assert_int_equal(info.instances, 1);
    assert_int_equal(info.instanced_triangles, 4);
    assert_true(fabs(info.bounds_min[2] + 6) < 0.01 && fabs(info.bounds_max[0]) < 0.01);
    myr_scene_destroy(scene);
}

// How far the tetrahedron's corners reach towards the picture's edges, which are at 1.
static double reach_on_screen(const myr_camera *camera, const myr_info *info, double aspect)
{
    dvec3 eye = dvec3_load(camera->eye), forward = dvec3_normalize(dvec3_sub(dvec3_load(camera->target), eye));
    dvec3 right = dvec3_normalize(dvec3_cross(forward, dvec3_load(camera->up))), up = dvec3_cross(right, forward);
    double reach = 0;
    for (int corner = 0; corner < 4; corner++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = corner == axis ? info->bounds_max[axis] : info->bounds_min[axis];
        dvec3 ray = dvec3_sub(dvec3_load(point), eye);
        double half_height = dvec3_dot(ray, forward) * tan(camera->fov * M_PI / 360);
        assert_true(half_height > 0);
        reach = fmax(reach, fmax(fabs(dvec3_dot(ray, right)) / aspect, fabs(dvec3_dot(ray, up))) / half_height);
    }
    return reach;
}

static void the_default_camera_frames_any_shape_at_any_aspect(void **state)
{
    (void)state;
    const float sizes[][3] = {{1, 1, 1}, {4, 3, 0}, {9, 0, 9}, {0, 2, 2}, {1, 50, 1}, {1, 1, 50}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        myr_error error;
        myr_scene *scene = empty_scene();
        assert_ok(
            myr_scene_add_instance(scene, add_corner(scene, sizes[i][0], sizes[i][1], sizes[i][2]), NULL, &error).id);
        myr_info info = myr_scene_info(scene);
        assert_true(info.bounds_min[0] == 0 && info.bounds_max[1] == sizes[i][1]);
        for (int shape = -2; shape <= 2; shape++) {
            double aspect = pow(2, shape);
            myr_camera camera = myr_scene_camera(scene, aspect, 0);
            double reach = reach_on_screen(&camera, &info, aspect);
            assert_true(reach > 0.6 && reach < 1 && (i > 0 || reach > 0.85));
            assert_true(camera.eye[1] > camera.target[1] && camera.eye[2] > camera.target[2]);
            for (int degrees = 0; degrees < 360; degrees += 20) {
                camera = myr_camera_orbit(myr_scene_turntable_camera(scene, aspect), degrees);
                assert_true(reach_on_screen(&camera, &info, aspect) < 1);
            }
        }
        myr_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_kept_by_revisions_follows_random_changes_at_survey_coordinates),
        cmocka_unit_test(cells_are_tight_despite_giants_and_after_a_shuffle),
        cmocka_unit_test(a_few_changes_touch_a_few_cells),
        cmocka_unit_test(a_lone_instance_that_travels_far_takes_the_origin_along),
        cmocka_unit_test(a_sort_ends_although_centres_overflow),
        cmocka_unit_test(bad_handles_and_transforms_are_refused),
        cmocka_unit_test(the_default_camera_frames_any_shape_at_any_aspect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
