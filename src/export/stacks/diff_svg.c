// Each stack is as wide as on the side where it weighs more, so what vanished is drawn too.
#include "export/stacks/diff_svg.h"

#include <assert.h>

/** Widths are whole numbers, and means are not. */
#define WIDTH_SCALE 1e12L

/** The least percentage of each shade, as the legend tells. */
static const int shades[] = { 2, 10, 50 };

struct comparison {
	struct tml_picture picture;
	struct tml_diff_runs runs;
	const struct tml_diff_tree *tree;
	const struct tml_change *selves, *totals; /**< By branch. Inverted, it has no selves. */
};

static void put_amount(struct tml_buf *buf, const struct tml_measure *measure, long double value)
{
	// Another run may have signs or fractions that the last has not.
	struct tml_measure plain = { measure->name, measure->unit, .scale = (int64_t)WIDTH_SCALE };
	if (strcmp(measure->unit, TML_UNIT_NS) != 0 && fabsl(value) < 100)
		plain.has_fractions = true;
	tml_buf_puts(buf, value < 0 ? "-" : "");
	__int128 amount = (__int128)roundl(fabsl(value) * WIDTH_SCALE);
	tml_buf_puts(buf, tml_measure_label(&plain, amount).text);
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
	const struct comparison *self = (const struct comparison *)picture;
	tml_buf_puts(buf, "total ");
	put_change(buf, self->tree->measure, &self->totals[box->branch]);
	if (!self->selves)
		return;
	tml_buf_puts(buf, ", self ");
	put_change(buf, self->tree->measure, &self->selves[box->branch]);
}

static void put_classes(const struct tml_picture *picture, const struct tml_box *box,
			struct tml_buf *buf)
{
	const struct tml_change *change =
		&((const struct comparison *)picture)->totals[box->branch];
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
	TML_AUTO(tml_buf_deinit) struct tml_buf change = { 0 };
	put_change(&change, self->tree->measure, self->totals);
	tml_picture_put_text(buf, tml_buf_text(&change));
	buf->failed |= change.failed;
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
			.label = tml_stacks_leaf(&tree->stacks, id),
		};
	}
	return NULL;
}

/** Sums the selves of @p tree over an inverted @p outline. Returns NULL if memory is short. */
static struct tml_change *sum_inverted(const struct tml_diff_tree *tree,
				       const struct tml_outline *outline)
{
	struct tml_change *totals = calloc(outline->branches.count, sizeof(*totals));
	for (size_t i = outline->branches.count - 1; totals && i; i--) {
		const struct tml_branch *branch = &outline->branches.data[i];
		for (enum tml_side side = 0; side < TML_SIDE_COUNT; side++) {
			totals[i].means[side] += tree->selves[branch->origin].means[side];
			totals[branch->caller].means[side] += totals[i].means[side];
		}
	}
	if (totals)
		*totals = *tree->totals; // with no rounding of its own
	return totals;
}

struct tml_error *tml_diff_svg_draw(const struct tml_diff_tree *tree, struct tml_diff_runs runs,
				    struct tml_medium medium)
{
	bool is_repeated = tml_diff_runs_are_repeated(runs);
	assert(!is_repeated || !medium.is_inverted);
	TML_AUTO(tml_outline_deinit) struct tml_outline outline = { 0 };
	TML_TRY(make_outline(tree, &outline));
	TML_AUTO_FREE struct tml_change *inverted = NULL;
	if (medium.is_inverted) {
		TML_TRY(tml_flame_invert(&outline));
		inverted = sum_inverted(tree, &outline);
		if (!inverted)
			return tml_error_nomem();
	}
	TML_AUTO(tml_flame_deinit) struct tml_flame flame = { 0 };
	TML_TRY(tml_flame_lay_out(&flame, &tree->stacks, &outline));
	if (!flame.boxes.data->width)
		tml_warn_of_no_weight(runs.list[runs.old_count].source);
	const struct comparison comparison = {
		{ &flame, &tree->stacks, put_title, put_notes, put_classes, put_weights,
		  .legend = { { "less3", "−50% to gone" },
			      { "less2", "−10%" },
			      { "less1", "−2%" },
			      { "same", is_repeated ? "same or noise" : "same" },
			      { "more1", "+2%" },
			      { "more2", "+10%" },
			      { "more3", "+50% to new" } },
		  .colour_count = 2 * TML_COUNT(shades) + 1 },
		runs,
		tree,
		inverted ? NULL : tree->selves,
		inverted ? inverted : tree->totals,
	};
	return medium.render(&comparison.picture, medium.context);
}

struct tml_error *tml_diff_svg_write(struct tml_diff_runs runs, struct tml_output *out)
{
	TML_AUTO(tml_diff_tree_deinit) struct tml_diff_tree tree = { 0 };
	TML_TRY(tml_diff_tree_init(&tree, runs));
	TML_TRY(tml_diff_svg_draw(&tree, runs, tml_svg_medium(out)));
	return tml_output_flush(out);
}
