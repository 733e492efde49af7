// The merge, over made-up lanes, against a sort.
#include "model/scan.h"
#include "support/unit.h"

enum {
	MAX_LANES = 37
};

/** An event's class is its number within its lane, and its CPU the lane. */
struct lane {
	uint64_t seed;
	int64_t time_ns;
	int32_t made, count;
	bool fails;
};

struct made_lanes {
	struct tml_lanes lanes;
	struct lane each[MAX_LANES];
};

struct made_source {
	struct tml_source source;
	struct made_lanes lanes;
};

static void fill(struct tml_lanes *lanes, size_t index, struct tml_buf *scratch,
		 struct tml_batch *batch)
{
	(void)scratch;
	struct lane *lane = &((struct made_lanes *)lanes)->each[index];
	for (uint64_t left = random_below(&lane->seed, 4) * 70; left && lane->made < lane->count;
	     left--) {
		lane->time_ns += (int64_t)random_below(&lane->seed, 3);
		if (!tml_vec_push(&batch->events,
				  (struct tml_event){ lane->time_ns, NULL, lane->made++,
						      (int32_t)index }))
			abort();
	}
	batch->is_last = lane->made == lane->count;
	if (batch->is_last && lane->fails)
		batch->error = tml_error_new(TML_ERROR_DAMAGED, "lane %zu broke", index);
}

static void keep(struct tml_lanes *lanes)
{
	(void)lanes;
}

static struct tml_error *open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				    struct tml_lanes **ret)
{
	(void)spec;
	*ret = &((struct made_source *)source)->lanes.lanes;
	return NULL;
}

static void make_source(struct made_source *made, size_t lane_count, uint64_t seed, uint32_t jobs)
{
	static const struct tml_source_ops ops = { .open_lanes = open_lanes };
	*made = (struct made_source){ .source = { &ops, .options.jobs = jobs },
				      .lanes.lanes = { lane_count, .fill = fill,
						       .destroy = keep } };
	for (size_t i = 0; i < lane_count; i++)
		made->lanes.each[i] =
			(struct lane){ random_bits(&seed), .time_ns = -100,
				       .count = (int32_t)random_below(&seed, 4) * 700 };
}

static bool precedes(struct tml_event a, struct tml_event b)
{
	if (a.time_ns != b.time_ns)
		return a.time_ns < b.time_ns;
	return a.cpu != b.cpu ? a.cpu < b.cpu : a.class_id < b.class_id;
}

/** Checks the order, and counts each lane's events into @p counts. Returns a hash of the runs'
 * sizes. */
static uint64_t drain(struct made_source *made, int32_t *counts, struct tml_error **ret_error)
{
	TML_AUTO(tml_scan_drop) struct tml_scan *scan = NULL;
	assert_ok(tml_scan_open(&made->source, &(struct tml_lanes_spec){ 0 }, "test", &scan));
	struct tml_event last = { .time_ns = INT64_MIN };
	uint64_t shape = 0;
	struct tml_event_run run;
	while (!(*ret_error = tml_scan_next(scan, &run)) && run.count) {
		shape = shape * 31 + run.count;
		for (size_t i = 0; i < run.count; i++) {
			assert_true(precedes(last, *run.events[i]));
			last = *run.events[i];
			assert_int_equal(last.class_id, counts[last.cpu]++);
		}
	}
	return shape;
}

static void merges_in_order_at_any_number_of_jobs(void **state)
{
	(void)state;
	static const size_t lane_counts[] = { 0, 1, 2, 3, 4, 5, 16, MAX_LANES };
	for (size_t i = 0; i < TML_COUNT(lane_counts); i++) {
		uint64_t shapes[3];
		for (uint32_t turn = 0; turn < TML_COUNT(shapes); turn++) {
			struct made_source made;
			make_source(&made, lane_counts[i], i, 1U << turn * 3 / 2);
			int32_t counts[MAX_LANES] = { 0 };
			struct tml_error *err;
			shapes[turn] = drain(&made, counts, &err);
			assert_ok(err);
			for (size_t lane = 0; lane < lane_counts[i]; lane++)
				assert_int_equal(counts[lane], made.lanes.each[lane].count);
			assert_int_equal(shapes[turn], shapes[0]);
		}
	}
}

static void damage_comes_after_the_events_before_it(void **state)
{
	(void)state;
	struct made_source made;
	make_source(&made, 3, 1, 3);
	made.lanes.each[0].count = 5000;
	made.lanes.each[1].count = 300;
	made.lanes.each[1].fails = true;
	int32_t counts[MAX_LANES] = { 0 };
	struct tml_error *err;
	drain(&made, counts, &err);
	assert_error(err, TML_ERROR_DAMAGED, "lane 1 broke");
	assert_int_equal(counts[1], 300);
	assert_in_range(counts[0], 200, 400);
}

static void a_scan_can_be_cancelled(void **state)
{
	(void)state;
	struct made_source made;
	make_source(&made, 4, 1, 4);
	atomic_bool cancel = true;
	made.source.options.monitor.cancel = &cancel;
	int32_t counts[MAX_LANES] = { 0 };
	struct tml_error *err;
	drain(&made, counts, &err);
	assert_error(err, TML_ERROR_CANCELLED, "cancelled");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merges_in_order_at_any_number_of_jobs),
		cmocka_unit_test(damage_comes_after_the_events_before_it),
		cmocka_unit_test(a_scan_can_be_cancelled),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
