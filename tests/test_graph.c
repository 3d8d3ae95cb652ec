#include "base/shared.h"
#include "graph/describe.h"
#include "support/test.h"

static gpu_buffer result_buffer, other_results[4];

static void add(graph *frame, graph_resource from, graph_resource to)
{
    graph_add(frame, &(graph_pass){.name = "pass", .uses = {WRITES(to), READS(from)}});
}

static void passes_that_feed_no_result_are_dropped_and_hold_no_memory(void **state)
{
    (void)state;
    myr_error error;
    graph frame = {0};
    graph_resource used = graph_buffer(&frame, "used", 64), unused = graph_buffer(&frame, "unused", 1024);
    add(&frame, 0, used);
    add(&frame, used, unused);
    add(&frame, used, graph_import(&frame, "result", &result_buffer, 16));
    assert_ok(graph_compile(&frame, &error));
    assert_true(frame.steps.items[0].live && !frame.steps.items[1].live && frame.steps.items[2].live);
    assert_int_equal(frame.blocks.count, 1);
    assert_int_equal(frame.blocks.items[0].size, 64);
    graph_free(&frame, NULL);
}

static void a_chain_takes_turns_in_two_blocks(void **state)
{
    (void)state;
    myr_error error;
    graph frame = {0};
    graph_resource previous = 0;
    for (int link = 0; link < 10; link++) {
        graph_resource next = graph_buffer(&frame, "link", 256);
        add(&frame, previous, next);
        previous = next;
    }
    add(&frame, previous, graph_import(&frame, "result", &result_buffer, 16));
    assert_ok(graph_compile(&frame, &error));
    assert_int_equal(frame.blocks.count, 2);
    graph_free(&frame, NULL);
}

static void reading_what_nothing_wrote_is_an_error(void **state)
{
    (void)state;
    myr_error error;
    graph frame = {0};
    graph_resource blank = graph_buffer(&frame, "blank", 64);
    add(&frame, blank, graph_import(&frame, "result", &result_buffer, 16));
    assert_fails(graph_compile(&frame, &error), MYR_ERROR_ARGUMENT, "blank");
    graph_free(&frame, NULL);
}

static void constants_are_stored_first_and_cost_no_barrier_of_their_own(void **state)
{
    (void)state;
    myr_error error;
    graph frame = {0};
    const uint32_t value = 7;
    for (int i = 0; i < 4; i++) {
        graph_resource constants = graph_buffer(&frame, "constants", sizeof value);
        graph_add(&frame, &(graph_pass){"store", GRAPH_STORE, {WRITES(constants)}, PARAMETERS(value)});
        add(&frame, constants, graph_import(&frame, "result", &other_results[i], 16));
    }
    assert_ok(graph_compile(&frame, &error));
    pass_note note;
    size_t count = 0;
    for (; graph_describe_pass(&frame, count, &note); count++) {
        assert_string_equal(note.name, count < 4 ? "store" : "pass");
        assert_int_equal(note.barrier_before, count == 4);
        assert_int_equal(note.resource_count, count < 4 ? 1 : 2);
        assert_true(note.resources[0].written && note.resources[0].size == (count < 4 ? sizeof value : 16));
    }
    uint64_t held, declared;
    graph_transient_bytes(&frame, &held, &declared);
    assert_true(count == 8 && held == 4 * sizeof value && declared == held);
    graph_free(&frame, NULL);
}

static uint32_t memory_of(const graph *frame, graph_resource resource)
{
    const graph_entry *entry = &frame->entries.items[resource - 1];
    return entry->imported ? 1000 + (uint32_t)(entry->imported - other_results) : entry->block;
}

static bool conflict(const graph *frame, const graph_pass *a, const graph_pass *b)
{
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            if (a->uses[i].resource && b->uses[j].resource && (i == 0 || j == 0) &&
                memory_of(frame, a->uses[i].resource) == memory_of(frame, b->uses[j].resource))
                return true;
    return false;
}

// A barrier stands exactly where a pass conflicts with one since the last barrier, and no data is overwritten early.
static void check_schedule(const graph *frame)
{
    graph_resource tenant[64] = {0};
    for (size_t index = 0, batch = 0; index < frame->steps.count; index++) {
        const graph_step *step = &frame->steps.items[index];
        if (!step->live)
            continue;
        bool hazard = false;
        for (size_t earlier = batch; earlier < index; earlier++)
            hazard |=
                frame->steps.items[earlier].live && conflict(frame, &frame->steps.items[earlier].pass, &step->pass);
        assert_int_equal(step->barrier_before, hazard);
        batch = hazard ? index : batch;

        graph_resource to = step->pass.uses[0].resource, from = step->pass.uses[1].resource;
        if (memory_of(frame, to) < 1000) {
            assert_true(frame->blocks.items[memory_of(frame, to)].size >= frame->entries.items[to - 1].size);
            tenant[memory_of(frame, to) % 64] = to;
        }
        if (from && memory_of(frame, from) < 1000)
            assert_int_equal(tenant[memory_of(frame, from) % 64], from);
    }
}

static void random_graphs_are_scheduled_safely(void **state)
{
    (void)state;
    myr_error error;
    graph frame = {0};
    uint32_t seed = 7;
    for (int round = 0; round < 300; round++) {
        graph_reset(&frame);
        for (graph_resource made = 0; made < 30; made++) {
            graph_resource to = random_next(&seed) % 4
                                    ? graph_buffer(&frame, "transient", 1U << random_next(&seed) % 27)
                                    : graph_import(&frame, "result", &other_results[made % 4], 16);
            add(&frame, random_next(&seed) % (made + 1), to);
        }
        assert_ok(graph_compile(&frame, &error));
        check_schedule(&frame);
    }
    graph_free(&frame, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_that_feed_no_result_are_dropped_and_hold_no_memory),
        cmocka_unit_test(a_chain_takes_turns_in_two_blocks),
        cmocka_unit_test(reading_what_nothing_wrote_is_an_error),
        cmocka_unit_test(constants_are_stored_first_and_cost_no_barrier_of_their_own),
        cmocka_unit_test(random_graphs_are_scheduled_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
