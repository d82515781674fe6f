#include <png.h>
#include <string.h>

#include "draw/augment.h"
#include "draw/layout.h"
#include "netlist/graph.h"
#include "netlist/scrub.h"
#include "support/netlists.h"
#include "support/specimens.h"

enum { SIDE = KL_PICTURE_SIDE };

static kl_picture first, second;

static size_t ink_of(const kl_picture *picture, int ink)
{
    size_t sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            sum += picture->inks[y][x][ink];
    return sum;
}

static void check_layout(const kl_netlist *netlist, const kl_layout *layout)
{
    assert_int_equal(layout->first[layout->columns], layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        const kl_net net = layout->nets[i];
        const kl_spot spot = layout->spots[net];
        assert_int_equal(layout->first[spot.column] + spot.row, i);
        assert_true(spot.row < kl_layout_rows(layout, spot.column));
        for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
            assert_true(layout->spots[kl_fanins(netlist, net)[pin]].column < spot.column);
    }
}

TEST(each_net_gets_one_spot_right_of_its_drivers)
{
    kl_random random = kl_random_seeded(1);
    for (unsigned round = 0; round < 24; round++) {
        KL_SCRATCH(pool);
        KL_NETLIST(netlist);
        draw_netlist(&random, round % 4, round % 5, &netlist);
        const kl_layout_options options = {
            .columns = round % 3, .inputs_near_readers = round % 2, .seed = round};
        kl_layout layout;
        assert_ok(kl_layout_make(&netlist, &options, &pool, &layout, &err));
        assert_int_equal(layout.count,
                         netlist.inputs.count + netlist.keys.count + netlist.order.count);
        check_layout(&netlist, &layout);

        const bool *cone = kl_netlist_cone(&netlist, netlist.outputs.at, 1, &pool);
        assert_ok(
            kl_layout_make(&netlist, &(kl_layout_options){.shown = cone}, &pool, &layout, &err));
        check_layout(&netlist, &layout);
        for (kl_net net = 0; net < netlist.gates.count; net++)
            assert_int_equal(layout.spots[net].column != KL_NONE, cone[net]);
    }
}

TEST(a_tree_with_shuffled_inputs_is_untangled)
{
    enum { LEAVES = 32 };
    KL_SCRATCH(pool);
    KL_NETLIST(tree);
    kl_net nets[2 * LEAVES];
    for (size_t i = 0; i < LEAVES; i++) {
        nets[LEAVES + i] = kl_netlist_add(&tree, KL_UNDRIVEN, NULL, 0);
        kl_netlist_declare_input(&tree, nets[LEAVES + i], KL_INPUT);
    }
    kl_random_shuffle(&(kl_random){.state = 1}, nets + LEAVES, LEAVES);
    for (size_t i = LEAVES; i-- > 1;)
        nets[i] = KL_ADD_GATE(&tree, KL_AND, nets[2 * i], nets[2 * i + 1]);
    kl_netlist_declare_output(&tree, nets[1], kl_netlist_intern(&tree, "y", 1));
    assert_ok(kl_netlist_finish(&tree, &err));
    kl_layout layout;
    assert_ok(kl_layout_make(&tree, NULL, &pool, &layout, &err));
    for (size_t i = 2; i < KL_COUNT(nets); i++)
        assert_int_equal(layout.spots[nets[i]].row / 2, layout.spots[nets[i / 2]].row);
}

TEST(a_picture_ignores_names_and_order_but_not_the_placement)
{
    kl_random random = kl_random_seeded(2);
    for (specimen shape = 0; shape < SPECIMEN_COUNT; shape++) {
        KL_NETLIST(netlist);
        KL_NETLIST(scrubbed);
        specimen_build(shape, 16, &netlist);
        assert_ok(kl_netlist_scrub(&netlist, &random, &scrubbed, &err));
        assert_ok(kl_picture_draw(&netlist, shape, &first, &err));
        assert_ok(kl_picture_draw(&scrubbed, shape, &second, &err));
        assert_memory_equal(&first, &second, sizeof first);
        assert_ok(kl_picture_draw(&netlist, shape + 1, &second, &err));
        assert_memory_not_equal(&first, &second, sizeof first);
        assert_true(ink_of(&first, KL_INK_WIRE) > 0 && ink_of(&first, KL_INK_KEY) == 0);
    }
}

TEST(keys_loops_and_bare_wires_are_drawn)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_MULTIPLIER, 12, &original);
    specimen_lock(&original, NULL, "rnd-cycle", (kl_lock_params){.bits = 8}, 1, &locked);
    assert_true(locked.netlist.feedback.count > 0);
    KL_NETLIST(wire);
    assert_ok(parse_text("wire.bench", "INPUT(a)\nOUTPUT(a)\n", NULL, &wire, &err));
    for (unsigned placement = 0; placement < KL_PLACEMENTS; placement++) {
        assert_ok(kl_picture_draw(&locked.netlist, placement, &first, &err));
        assert_true(ink_of(&first, KL_INK_KEY) > 0);
        assert_ok(kl_picture_draw(&wire, placement, &first, &err));
        assert_true(first.inks[SIDE / 2][SIDE - 20][KL_INK_WIRE] > 0);
        assert_int_equal(first.inks[SIDE / 4][SIDE - 20][KL_INK_WIRE], 0);
    }
}

TEST(each_augmentation_does_what_its_name_says)
{
    enum { Y = 100, X = 110, GREY = 100 };
    memset(&first, 0, sizeof first);
    for (int y = Y - 4; y <= Y + 4; y++)
        for (int x = X - 4; x <= X + 4; x++)
            first.inks[y][x][KL_INK_GATE] = GREY;
    const size_t ink = ink_of(&first, KL_INK_GATE);
    kl_random random = kl_random_seeded(3);
    for (kl_augmentation how = 0; how < KL_AUGMENTATIONS; how++) {
        kl_picture_augment(&first, how, &random, &second);
        assert_memory_not_equal(&first, &second, sizeof first);
        assert_int_equal(ink_of(&second, KL_INK_WIRE) > 0, how == KL_AUGMENT_NOISE);
        if (how != KL_AUGMENT_NOISE)
            assert_in_range(ink_of(&second, KL_INK_GATE), ink * 84 / 100, ink * 116 / 100);
        const int edge = second.inks[Y][X + 4][KL_INK_GATE];
        if (how == KL_AUGMENT_BLUR)
            assert_true(edge < GREY && second.inks[Y][X + 5][KL_INK_GATE] > 0);
        if (how == KL_AUGMENT_SHARPEN)
            assert_true(edge > GREY && second.inks[Y][X][KL_INK_GATE] == GREY);
        if (how == KL_AUGMENT_FLIP)
            assert_true(edge == 0 && ink_of(&second, KL_INK_GATE) == ink);
    }
}

TEST(the_png_shows_ink_and_glow)
{
    static kl_saliency saliency;
    static uint8_t colours[SIDE][SIDE][3];
    memset(&first, 0, sizeof first);
    first.inks[10][20][KL_INK_KEY] = UINT8_MAX;
    saliency.at[200][100] = 0.001F;
    assert_ok(kl_picture_write(&first, &saliency, scratch_path("p.png"), &err));
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, scratch_path("p.png")));
    assert_true(image.width == SIDE && image.height == SIDE && image.format == PNG_FORMAT_RGB);
    assert_true(png_image_finish_read(&image, NULL, colours, 0, NULL));
    assert_memory_equal(colours[0][0], "\xff\xff\xff", 3);
    assert_true(colours[10][20][0] > 200 && colours[10][20][1] == 0);
    assert_true(colours[201][101][0] == UINT8_MAX && colours[201][101][2] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_net_gets_one_spot_right_of_its_drivers),
        cmocka_unit_test(a_tree_with_shuffled_inputs_is_untangled),
        cmocka_unit_test(a_picture_ignores_names_and_order_but_not_the_placement),
        cmocka_unit_test(keys_loops_and_bare_wires_are_drawn),
        cmocka_unit_test(each_augmentation_does_what_its_name_says),
        cmocka_unit_test(the_png_shows_ink_and_glow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
