/** Every picture, count and search of a pyramid agrees with a plain look at all its intervals. */
#include "history/pyramid/paint.h"
#include "support/unit.h"

enum {
	MAX_COUNT = 9000,
	MAX_VALUES = 24,
	VIEWS = 30,
};

static struct series {
	enum tml_piece_kind kind;
	size_t count;
	struct tml_piece items[MAX_COUNT];
	struct tml_pyramid pyramid;
	int64_t end_ns;
} series;

/** Bursts and lulls of every length, with intervals that take no time. Only marks overlap. */
static void make_series(uint64_t *seed, enum tml_piece_kind kind, size_t count)
{
	series.kind = kind;
	series.count = count;
	uint64_t value_count = random_below(seed, 2) ? 2 * TML_PIECE_SHARES - 1 : MAX_VALUES - 1;
	int64_t now_ns = (int64_t)random_below(seed, 1000);
	for (size_t i = 0, scale = 8; i < count; i++) {
		scale = random_below(seed, 300) ? scale : random_below(seed, 20);
		uint64_t limit = UINT64_C(2) << (random_below(seed, 100) ? scale : 24);
		now_ns += random_below(seed, 3) ? 0 : (int64_t)random_below(seed, limit);
		struct tml_piece *item = &series.items[i];
		*item = (struct tml_piece){ now_ns,
					    .end_ns = now_ns + (int64_t)random_below(seed, limit) };
		if (kind == TML_PIECE_STATE) {
			uint64_t bound = 1 + random_below(seed, value_count);
			tml_piece_set_state(item, 1 + random_below(seed, bound));
		} else if (kind == TML_PIECE_LEVEL) {
			item->min = item->max = (double)random_below(seed, 1000) / 7 - 50;
		} else if (kind == TML_PIECE_RATE) {
			item->end_ns++;
			item->mean = (struct tml_mean){ (double)random_below(seed, 1000) / 7,
							tml_elapsed(now_ns, item->end_ns) };
		} else {
			item->count = 1 + random_below(seed, 3);
			item->notes[0] = i;
		}
		now_ns = kind == TML_PIECE_MARK ? now_ns : item->end_ns;
	}
	series.end_ns = now_ns + 1;
}

static struct tml_error *build(void *context, struct tml_history_writer *writer)
{
	(void)context;
	TML_AUTO(tml_pyramid_builder_deinit)
	struct tml_pyramid_builder builder = { writer, .kind = series.kind };
	for (size_t i = 0; i < series.count; i++)
		TML_TRY(tml_pyramid_add(&builder, &series.items[i]));
	TML_TRY(tml_pyramid_finish(&builder, &series.pyramid.root));
	return tml_history_writer_finish(writer, tml_text_of(""));
}

static void open_series(void)
{
	static const struct tml_monitor monitor;
	static const struct tml_history_spec spec = { .no_cache = true,
						      .monitor = &monitor,
						      .build = build };
	series.pyramid.kind = series.kind;
	assert_ok(tml_history_open(&spec, &series.pyramid.history));
}

static bool touches(const struct tml_piece *item, struct tml_range range)
{
	return item->start_ns < range.end_ns &&
	       (item->end_ns > range.begin_ns || item->start_ns >= range.begin_ns);
}

static struct tml_range column_of(const struct tml_grid *grid, uint32_t x)
{
	return (struct tml_range){ grid->edges_ns[x], grid->edges_ns[x + 1] };
}

static bool is_wide(const struct tml_piece *item, const struct tml_grid *grid)
{
	for (uint32_t x = 0; x < grid->count; x++) {
		if (item->start_ns <= grid->edges_ns[x] && item->end_ns >= grid->edges_ns[x + 1])
			return item->end_ns - item->start_ns > INT64_C(1) << grid->shift;
	}
	return false;
}

/** What touches one column. */
struct truth {
	size_t count;
	uint64_t sum, wide_value;
	double min, max, amount;
	bool has_narrow[MAX_VALUES], has_loud, has_quiet;
	uint64_t narrow_ns[MAX_VALUES];
};

static void add_state(struct truth *truth, const struct tml_piece *item,
		      const struct tml_grid *grid, struct tml_range column)
{
	uint64_t value = item->shares[0].value;
	uint64_t ns = tml_range_overlap(column, item->start_ns, item->end_ns);
	int64_t middle_ns = column.begin_ns + (column.end_ns - 1 - column.begin_ns) / 2;
	truth->sum += value & TML_STATE_QUIET ? 0 : ns;
	if (!is_wide(item, grid)) {
		*(value & TML_STATE_QUIET ? &truth->has_quiet : &truth->has_loud) = true;
		truth->has_narrow[value] = true;
		truth->narrow_ns[value] += ns;
	} else if (item->start_ns <= middle_ns && middle_ns < item->end_ns) {
		truth->wide_value = value;
	}
}

static struct truth truth_of(const struct tml_grid *grid, struct tml_range column)
{
	struct truth truth = { .min = 1e9, .max = -1e9 };
	for (const struct tml_piece *item = series.items;
	     item < series.items + series.count && item->start_ns < column.end_ns; item++) {
		if (!touches(item, column))
			continue;
		truth.count++;
		if (series.kind == TML_PIECE_STATE) {
			add_state(&truth, item, grid, column);
		} else if (series.kind == TML_PIECE_LEVEL) {
			truth.min = TML_MIN(truth.min, item->min);
			truth.max = TML_MAX(truth.max, item->max);
		} else if (series.kind == TML_PIECE_RATE) {
			uint64_t ns = tml_range_overlap(column, item->start_ns, item->end_ns);
			truth.sum += ns;
			truth.amount += item->mean.rate * (double)ns;
		} else if (item->start_ns >= column.begin_ns) {
			truth.sum += item->count;
		}
	}
	return truth;
}

static void check_state(const struct tml_stroke *stroke, const struct truth *truth, uint64_t ns)
{
	if (!truth->has_loud && !truth->has_quiet) {
		assert_int_equal(stroke ? stroke->value : 0, truth->wide_value);
		assert_int_equal(stroke ? stroke->fill : 0, 0);
		return;
	}
	if (!stroke) {
		fail_msg("an interval has vanished");
		return;
	}
	assert_true(truth->has_narrow[stroke->value]);
	assert_int_equal(stroke->value & TML_STATE_QUIET, !truth->has_loud);
	uint64_t rival_count = 0, best_ns = 0, total_ns = 0;
	for (size_t value = !truth->has_loud; value < MAX_VALUES; value += 2) {
		rival_count += truth->has_narrow[value];
		best_ns = TML_MAX(best_ns, truth->narrow_ns[value]);
		total_ns += truth->narrow_ns[value];
	}
	uint64_t slack_ns = rival_count > TML_PIECE_SHARES ? total_ns / (TML_PIECE_SHARES + 1) : 0;
	assert_true(truth->narrow_ns[stroke->value] + slack_ns >= best_ns);
	uint64_t fill = TML_MAX(1, (truth->sum * TML_MAX_FILL + ns - 1) / ns);
	assert_int_equal(stroke->fill, truth->has_loud ? fill : TML_MAX_FILL);
}

static void check_mean(double mean, const struct truth *truth)
{
	double error = mean * (double)truth->sum - truth->amount;
	assert_true(TML_MAX(error, -error) <= 1e-9 * truth->amount);
}

static void check_column(const struct tml_stroke *stroke, const struct tml_grid *grid, uint32_t x)
{
	struct tml_range column = column_of(grid, x);
	uint64_t ns = tml_elapsed(column.begin_ns, column.end_ns);
	struct truth truth = truth_of(grid, column);
	if (series.kind == TML_PIECE_STATE) {
		check_state(stroke, &truth, ns);
		return;
	}
	if (series.kind == TML_PIECE_MARK) {
		truth.count = truth.sum;
		truth.min = truth.max = (double)truth.sum * 1e9 / (double)ns;
	}
	assert_int_equal(stroke != NULL, truth.count > 0);
	if (stroke && series.kind == TML_PIECE_RATE) {
		check_mean(stroke->min, &truth);
		truth.min = truth.max = stroke->min;
	}
	assert_true(!stroke || (stroke->min == truth.min && stroke->max == truth.max));
}

/** No edge is a pixel from its place, and none of the view is left out. */
static void check_grid(const struct tml_grid *grid, struct tml_range view, uint32_t pixels)
{
	int64_t ns = view.end_ns - view.begin_ns, count = TML_MIN(ns, pixels);
	assert_int_equal(grid->count, count);
	assert_true(grid->edges_ns[0] <= view.begin_ns && grid->edges_ns[count] >= view.end_ns);
	for (int64_t x = 0; x <= count; x++) {
		assert_true(llabs((grid->edges_ns[x] - view.begin_ns) * count - x * ns) <= ns);
		assert_true(!x || grid->edges_ns[x] > grid->edges_ns[x - 1]);
	}
}

static void check_picture(struct tml_range view, uint32_t pixels)
{
	TML_AUTO(tml_grid_deinit) struct tml_grid grid = { 0 };
	TML_AUTO(tml_vec_deinit) struct tml_strokes strokes = { 0 };
	assert_ok(tml_grid_init(&grid, view, pixels));
	check_grid(&grid, view, pixels);
	assert_ok(tml_pyramid_paint(&series.pyramid, &grid, &strokes));
	uint32_t x = 0;
	tml_vec_each(stroke, &strokes.list) {
		assert_true(x <= stroke->x0 && stroke->x0 < stroke->x1 && stroke->x1 <= grid.count);
		for (; x < stroke->x1; x++)
			check_column(x < stroke->x0 ? NULL : stroke, &grid, x);
	}
	for (; x < grid.count; x++)
		check_column(NULL, &grid, x);
}

static bool is_an_item(const struct tml_piece *found)
{
	for (const struct tml_piece *item = series.items; item < series.items + series.count;
	     item++) {
		if (item->start_ns == found->start_ns && item->end_ns == found->end_ns &&
		    (series.kind == TML_PIECE_STATE
			     ? item->shares[0].value == found->shares[0].value
		     : series.kind == TML_PIECE_RATE  ? item->mean.rate == found->mean.rate
		     : series.kind == TML_PIECE_LEVEL ? item->max == found->max
						      : item->notes[0] == found->notes[0]))
			return !found->is_merged;
	}
	return false;
}

static void check_search(struct tml_range range)
{
	uint64_t count = 0, marks = 0, counted;
	double max = -1e9;
	for (size_t i = 0; i < series.count; i++) {
		if (touches(&series.items[i], range)) {
			count++;
			marks += series.kind == TML_PIECE_MARK ? series.items[i].count : 0;
			max = series.kind == TML_PIECE_LEVEL ? TML_MAX(max, series.items[i].max)
							     : 0;
		}
	}
	struct tml_piece found;
	assert_ok(tml_pyramid_find(&series.pyramid, range, 0, &found));
	assert_int_equal(found.start_ns != TML_NO_TIME, count > 0);
	assert_true(!count || (is_an_item(&found) && touches(&found, range)));
	assert_true(!count || series.kind != TML_PIECE_LEVEL || found.max == max);
	assert_ok(tml_pyramid_pick(&series.pyramid, range, &found));
	assert_true(found.start_ns == TML_NO_TIME ? !count : is_an_item(&found));
	if (series.kind == TML_PIECE_MARK) {
		assert_ok(tml_pyramid_count(&series.pyramid, range, &counted));
		assert_int_equal(counted, marks);
	} else if (series.kind == TML_PIECE_RATE) {
		const struct truth truth = truth_of(NULL, range);
		struct tml_mean mean;
		assert_ok(tml_pyramid_mean(&series.pyramid, range, &mean));
		assert_int_equal(mean.ns, truth.sum);
		check_mean(mean.rate, &truth);
	}
}

static bool count_piece(void *context, const struct tml_piece *piece)
{
	(void)piece;
	return ++*(size_t *)context;
}

static struct tml_range random_view(uint64_t *seed)
{
	int64_t ns = 1 + (series.end_ns >> random_below(seed, 4) * random_below(seed, 9));
	int64_t near_ns =
		series.count ? series.items[random_below(seed, series.count)].start_ns : 0;
	int64_t begin_ns = near_ns - (int64_t)random_below(seed, (uint64_t)ns);
	return (struct tml_range){ begin_ns, begin_ns + ns };
}

static void all_agrees_with_the_intervals(void **state)
{
	(void)state;
	static const size_t counts[] = { 0,    1,    255,  256,	 257,	    1024,
					 1025, 4096, 4353, 8000, MAX_COUNT, MAX_COUNT };
	for (uint64_t round = 0; round < 5 * TML_COUNT(counts); round++) {
		uint64_t seed = round;
		make_series(&seed, round % 5 % 4, counts[round / 5]);
		open_series();
		series.pyramid.guide = round % 2 ? tml_pyramid_guide_new() : NULL;
		check_picture((struct tml_range){ 0, series.end_ns }, 50);
		for (size_t i = 0; i < VIEWS; i++) {
			struct tml_range view = random_view(&seed);
			check_picture(view, 1 + (uint32_t)random_below(&seed, 80));
			check_search(view);
		}
		free(TML_TAKE(series.pyramid.guide));
		tml_history_close(series.pyramid.history);
	}
}

static void a_walk_follows_the_cells_and_not_the_intervals(void **state)
{
	(void)state;
	series.kind = TML_PIECE_STATE;
	series.count = MAX_COUNT;
	for (int64_t i = 0; i < MAX_COUNT; i++) {
		series.items[i] = (struct tml_piece){ 7 * i, .end_ns = 7 * i + 5 };
		tml_piece_set_state(&series.items[i], 2 + 2 * (uint64_t)(i % 3));
	}
	open_series();
	for (unsigned shift = 6; shift <= 9; shift++) {
		size_t count = 0;
		assert_ok(tml_pyramid_walk(&series.pyramid, (struct tml_range){ 0, 1 << 16 }, shift,
					   (struct tml_piece_visitor){ count_piece, &count }));
		assert_in_range(count, 1, 2 * TML_PYRAMID_FAN_OUT << (16 - shift));
	}
	tml_history_close(series.pyramid.history);
}

static void a_nanosecond_shows_in_an_hour(void **state)
{
	(void)state;
	const int64_t hour_ns = INT64_C(3600000000000), at_ns = hour_ns / 3;
	const int64_t edges_ns[] = { 0, at_ns, at_ns + 1, hour_ns };
	series.kind = TML_PIECE_STATE;
	series.count = 3;
	for (size_t i = 0; i < series.count; i++) {
		series.items[i] = (struct tml_piece){ edges_ns[i], .end_ns = edges_ns[i + 1] };
		tml_piece_set_state(&series.items[i], i == 1 ? 4 : 2);
	}
	open_series();
	check_picture((struct tml_range){ 0, hour_ns }, 2000);
	struct tml_piece found;
	const struct tml_range pixel = { hour_ns * 666 / 2000, hour_ns * 667 / 2000 };
	assert_ok(tml_pyramid_pick(&series.pyramid, pixel, &found));
	assert_int_equal(found.start_ns, at_ns);
	tml_history_close(series.pyramid.history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_agrees_with_the_intervals),
		cmocka_unit_test(a_walk_follows_the_cells_and_not_the_intervals),
		cmocka_unit_test(a_nanosecond_shows_in_an_hour),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
