// Each stack is as wide as on the side where it weighs more, so what vanished is drawn too.
#include "export/stacks/diff_svg.h"

#include "export/stacks/picture.h"
#include "query/diff/tree.h"

/** Widths are whole numbers, and means are not. */
#define WIDTH_SCALE 1e12L

/** The least percentage of each shade. */
static const int shades[] = { 2, 10, 50 };

struct comparison {
	struct tml_picture picture;
	struct tml_diff_runs runs;
	const struct tml_diff_tree *tree;
};

static void put_amount(struct tml_buf *buf, const struct tml_measure *measure, long double value)
{
	// Another run may have signs or fractions that the last has not.
	struct tml_measure plain = { measure->name, measure->unit, .scale = (int64_t)WIDTH_SCALE };
	if (strcmp(measure->unit, TML_UNIT_NS) != 0 && fabsl(value) < 100)
		plain.has_fractions = true;
	tml_buf_puts(buf, value < 0 ? "-" : "");
	__int128 amount = (__int128)roundl(fabsl(value) * WIDTH_SCALE);
	tml_picture_put_text(buf, tml_text_of(tml_measure_label(&plain, amount).text));
}

/** "10 ms → 15 ms (+50.0%)" */
static void put_change(struct tml_buf *buf, const struct tml_measure *measure,
		       const struct tml_change *change)
{
	put_amount(buf, measure, change->means[TML_OLD]);
	tml_buf_puts(buf, " → ");
	put_amount(buf, measure, change->means[TML_NEW]);
	long double percent = tml_change_percent(change);
	if (percent == 0)
		return;
	if (isinf(percent))
		tml_buf_puts(buf, " (new");
	else
		tml_buf_printf(buf, " (%+.1Lf%%", percent);
	tml_buf_puts(buf, tml_change_is_noise(change) ? ", within noise)" : ")");
}

static void put_weights(const struct tml_picture *picture, const struct tml_box *box,
			struct tml_buf *buf)
{
	const struct tml_diff_tree *tree = ((const struct comparison *)picture)->tree;
	tml_buf_puts(buf, "total ");
	put_change(buf, tree->measure, &tree->totals[box->branch]);
	tml_buf_puts(buf, ", self ");
	put_change(buf, tree->measure, &tree->selves[box->branch]);
}

static void put_classes(const struct tml_picture *picture, const struct tml_box *box,
			struct tml_buf *buf)
{
	const struct tml_change *change =
		&((const struct comparison *)picture)->tree->totals[box->branch];
	long double percent = tml_change_is_noise(change) ? 0 : tml_change_percent(change);
	size_t shade = 0;
	while (shade < TML_COUNT(shades) && fabsl(percent) >= shades[shade])
		shade++;
	if (shade)
		tml_buf_printf(buf, "%s%zu", percent > 0 ? "more" : "less", shade);
	else
		tml_buf_puts(buf, "same");
}

static void put_side(struct tml_buf *buf, const struct tml_diff_run *runs, size_t count)
{
	tml_picture_put_path(buf, runs->source->path);
	if (count > 1)
		tml_buf_printf(buf, " and %zu more", count - 1);
}

static void put_title(const struct tml_picture *picture, struct tml_buf *buf)
{
	const struct comparison *self = (const struct comparison *)picture;
	struct tml_diff_runs runs = self->runs;
	put_side(buf, runs.list, runs.old_count);
	tml_buf_puts(buf, " → ");
	put_side(buf, runs.list + runs.old_count, runs.count - runs.old_count);
	tml_buf_puts(buf, ": ");
	tml_picture_put_text(buf, tml_text_of(self->tree->measure->name));
	tml_buf_puts(buf, ", ");
	put_change(buf, self->tree->measure, self->tree->totals);
}

static void put_legend(const struct tml_picture *picture, struct tml_buf *buf)
{
	bool is_repeated = tml_diff_runs_are_repeated(((const struct comparison *)picture)->runs);
	for (size_t i = TML_COUNT(shades); i; i--)
		tml_buf_printf(buf, "<tspan class=\"less%zu\">■</tspan> −%d%%%s&#x2003;", i,
			       shades[i - 1], i == TML_COUNT(shades) ? " to gone" : "");
	tml_buf_printf(buf, "<tspan class=\"same\">■</tspan> same%s&#x2003;",
		       is_repeated ? " or noise" : "");
	for (size_t i = 1; i <= TML_COUNT(shades); i++)
		tml_buf_printf(buf, "<tspan class=\"more%zu\">■</tspan> +%d%%%s&#x2003;", i,
			       shades[i - 1], i == TML_COUNT(shades) ? " to new" : "");
}

static void put_notes(const struct tml_picture *picture, struct tml_buf *buf)
{
	(void)picture;
	tml_buf_puts(buf, "Colour is the change in a frame's total. Each stack is as wide as on "
			  "the side where it weighs more. ");
}

/** A branch has the index of its stack. */
static struct tml_error *make_outline(const struct tml_diff_tree *tree, struct tml_outline *ret)
{
	if (!tml_vec_cover(&ret->branches, tree->stacks.nodes.count))
		return tml_error_nomem();
	for (uint32_t id = 1; id < ret->branches.count; id++) {
		const long double *means = tree->selves[id].means;
		ret->branches.data[id] = (struct tml_branch){
			(__int128)(fmaxl(fabsl(means[TML_OLD]), fabsl(means[TML_NEW])) *
				   WIDTH_SCALE),
			tml_stacks_node(&tree->stacks, id).caller,
			tml_stacks_leaf(&tree->stacks, id),
		};
	}
	return NULL;
}

struct tml_error *tml_diff_svg_write(struct tml_diff_runs runs, struct tml_output *out)
{
	TML_AUTO(tml_diff_tree_deinit) struct tml_diff_tree tree = { 0 };
	TML_TRY(tml_diff_tree_init(&tree, runs));
	TML_AUTO(tml_outline_deinit) struct tml_outline outline = { 0 };
	TML_TRY(make_outline(&tree, &outline));
	TML_AUTO(tml_flame_deinit) struct tml_flame flame = { 0 };
	TML_TRY(tml_flame_lay_out(&flame, &tree.stacks, &outline));
	if (!flame.boxes.data->width)
		tml_warn_of_no_weight(runs.list[runs.old_count].source);
	const struct comparison comparison = {
		{ &flame, &tree.stacks, put_title, put_legend, put_notes, put_classes,
		  put_weights },
		runs,
		&tree,
	};
	TML_TRY(tml_picture_write(&comparison.picture, out));
	return tml_output_flush(out);
}
