/* The incremental simulator and its solver steps, against whole-circuit simulation. */
#include <string.h>

#include "refine/repair.h"
#include "refine/separate.h"
#include "support/check.h"
#include "support/specimens.h"

typedef struct {
    kl_pool pool;
    kl_netlist original;
    kl_locked locked;
    kl_sites sites;
    kl_choices choices;
    kl_board board; /* starts at the right key, with one page */
    kl_board_page *page;
    kl_sim sim; /* of the locked netlist */
    kl_random random;
    uint8_t *key;
    kl_block *outputs;
} bench;

static void bench_free(bench *b)
{
    kl_sim_free(&b->sim);
    kl_board_free(&b->board);
    kl_choices_free(&b->choices);
    kl_sites_free(&b->sites);
    kl_locked_free(&b->locked);
    kl_netlist_free(&b->original);
    kl_pool_free(&b->pool);
}

static void simulate_whole(bench *b, const uint32_t *picks, const kl_block *inputs,
                           kl_block *outputs)
{
    kl_choices_to_key(&b->choices, picks, b->key);
    kl_sim_set_key(&b->sim, b->key);
    kl_sim_run(&b->sim, inputs, outputs, 1);
}

static void set_up(bench *b, specimen shape, const char *scheme, uint64_t seed)
{
    KL_LOGIC(logic);
    b->random = kl_random_seeded(seed);
    specimen_build(shape, 8, &b->original);
    specimen_lock(&b->original, NULL, scheme, (kl_lock_params){.scale = 0.4}, seed, &b->locked);
    const kl_netlist *locked = &b->locked.netlist;
    assert_ok(kl_sites_lift(locked, &b->sites, &err));
    assert_ok(kl_choices_build(locked, &b->sites, KL_NEW(&b->pool, float, b->sites.options.count),
                               &b->choices, &err));
    uint32_t *picks = KL_NEW(&b->pool, uint32_t, b->choices.points.count);
    kl_choices_from_key(&b->choices, b->locked.key, picks);
    assert_ok(kl_board_start(&b->board, &b->choices, picks, &err));
    assert_ok(kl_logic_from_netlist(locked, NULL, &logic, &err));
    assert_ok(kl_sim_compile(&logic, 1, &b->sim, &err));
    b->key = KL_NEW(&b->pool, uint8_t, locked->keys.count);
    b->outputs = KL_NEW(&b->pool, kl_block, b->sim.outputs);

    /* The page holds every pattern of the 8 inputs. */
    b->page = kl_board_new_page(&b->board);
    KL_PUSH(&b->board.pool, b->board.pages, b->page);
    for (size_t i = 0; i < 8; i++)
        for (size_t lane = 0; lane < KL_LANES; lane++)
            kl_lane_set(&b->page->values[1 + i], lane, lane >> i & 1);
    b->page->lanes = kl_block_of(true);
    simulate_whole(b, picks, b->page->values + 1, b->page->answers);
    kl_board_widen(&b->board);
    assert_int_equal(b->board.total_errors, 0);
}

static kl_move draw_move(bench *b)
{
    const uint32_t index = kl_random_below(&b->random, b->choices.points.count);
    const kl_point point = b->choices.points.at[index];
    return (kl_move){index, point.first + kl_random_below(&b->random, point.count)};
}

static uint64_t true_errors(bench *b)
{
    simulate_whole(b, b->board.picks, b->page->values + 1, b->outputs);
    return kl_blocks_distance(b->outputs, b->page->answers, b->sim.outputs);
}

static const char *const schemes[] = {"camo-unified", "camo-gate", "xor", "mux", "lut"};

TEST(moves_and_undone_trials_leave_the_right_error_count)
{
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_AUTO(bench_free) bench b = {0};
        set_up(&b, SPECIMEN_TANGLE, schemes[i], i);
        for (int step = 0; step < 300; step++) {
            const kl_move moves[] = {draw_move(&b), draw_move(&b)};
            kl_board_try_flip(&b.board, b.page, b.choices.points.at[draw_move(&b).point].cell,
                              &b.page->values[1]);
            kl_board_undo(&b.board, b.page);
            kl_board_play(&b.board, moves, 1 + step % 2);
            assert_int_equal(b.board.total_errors, true_errors(&b));
        }
    }
}

TEST(the_solver_separates_exactly_the_moves_that_change_an_output)
{
    size_t answers[3] = {0};
    const kl_budget budget = kl_budget_of(100, 1);
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_AUTO(bench_free) bench b = {0};
        KL_AUTO(kl_separator_free) kl_separator separator;
        set_up(&b, SPECIMEN_TANGLE, schemes[i], i);
        kl_separator_start(&separator, &b.choices, &b.pool);
        kl_separator_load(&separator, &b.board);
        for (int step = 0; step < 100; step++) {
            const kl_move move = draw_move(&b), back = {move.point, b.board.picks[move.point]};
            uint8_t pattern[8];
            kl_answer answer;
            assert_ok(kl_separate(&separator, &b.choices, move, KL_NO_LIMIT, &b.random, &budget,
                                  pattern, &answer, &err));
            kl_board_set(&b.board, move);
            assert_int_equal(answer, true_errors(&b) ? KL_YES : KL_NO);
            kl_board_set(&b.board, back);
            answers[answer] += move.option != back.option;
            if (answer != KL_YES)
                continue;
            size_t lane = 0;
            for (size_t bit = 0; bit < 8; bit++)
                lane |= (size_t)pattern[bit] << bit;
            kl_block differing;
            kl_blocks_differ(b.outputs, b.page->answers, b.sim.outputs, &differing);
            assert_true(kl_lane(&differing, lane));
        }
    }
    assert_true(answers[KL_YES] > 50 && answers[KL_NO] > 5);
}

TEST(repairs_undo_several_wrong_points)
{
    const kl_budget budget = kl_budget_of(100, 1);
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_AUTO(bench_free) bench b = {0};
        kl_survey survey;
        kl_repair repair;
        set_up(&b, SPECIMEN_ADDER, schemes[i], i);
        kl_survey_start(&survey, &b.choices, &b.pool);
        kl_repair_start(&repair, &b.choices, &b.pool);
        for (int wrong = 0; wrong < 6 || !b.board.total_errors; wrong++)
            kl_board_play(&b.board, (kl_move[]){draw_move(&b)}, 1);
        for (uint32_t step = 0; step < 100 && b.board.total_errors; step++) {
            const uint32_t output = step % (uint32_t)b.sim.outputs;
            if (!b.board.errors[output])
                continue;
            const kl_fault fault = {b.page, (uint32_t)kl_block_next(&b.page->wrong[output], 0),
                                    output};
            kl_survey_take(&survey, &b.board);
            assert_ok(
                kl_repair_fault(&repair, &b.board, &survey, fault, 400, &b.random, &budget, &err));
            kl_board_play(&b.board, repair.moves, repair.move_count);
        }
        assert_int_equal(true_errors(&b), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_and_undone_trials_leave_the_right_error_count),
        cmocka_unit_test(the_solver_separates_exactly_the_moves_that_change_an_output),
        cmocka_unit_test(repairs_undo_several_wrong_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
