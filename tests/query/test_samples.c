// A source that has both events and samples.
#include "profile/tables.h"
#include "query/made_table.h"
#include "query/profiles.h"
#include "support/unit.h"

struct both {
	struct made_source made;
	struct tml_cell rows[4][MADE_WIDTH];
	bool is_refused, is_damaged;
	unsigned read_count;
};

static struct tml_error *check(const struct tml_source *source)
{
	const struct both *self = (const struct both *)source;
	return self->is_refused ? tml_error_new(TML_ERROR_FORMAT, "too new") : NULL;
}

static struct tml_error *read_samples(struct tml_source *source, struct tml_profile *profile)
{
	struct both *self = (struct both *)source;
	self->read_count++;
	struct tml_amount amount = { .value = 7 };
	TML_TRY(tml_profile_add_measure(profile, "made",
					(struct tml_measure){ "time", .unit = TML_UNIT_NS },
					&amount.measure));
	struct tml_sample sample = TML_BLANK_SAMPLE;
	sample.amounts = &amount;
	sample.amount_count = 1;
	tml_profile_add_sample(profile, &sample);
	return self->is_damaged ? tml_error_new(TML_ERROR_DAMAGED, "cut short")
				: tml_profile_end_run(profile, "made");
}

static void keep(struct tml_source *source)
{
	(void)source;
}

static struct tml_source *set_up(struct both *self)
{
	static const struct tml_source_ops ops = { .destroy = keep };
	static const struct tml_sample_ops sample_ops = { check, .read = read_samples };
	*self = (struct both){ 0 };
	self->made = made_sample(self->rows);
	self->made.source.ops = &ops;
	self->made.source.sample_ops = &sample_ops;
	return &self->made.source;
}

static struct tml_error *ask(struct tml_source *source, const struct tml_table *table)
{
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&TML_WHOLE_TABLE, table, source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	return tml_cursor_next(cursor, &rows);
}

static void samples_are_read_once_and_only_on_need(void **state)
{
	(void)state;
	struct both both;
	TML_AUTO(tml_source_drop) struct tml_source *source = set_up(&both);
	assert_null(ask(source, &made_table));
	assert_null(tml_table_check(&tml_top_table, source));
	assert_error(tml_table_check(&tml_xctrace_tables_table, source), TML_ERROR_MISSING,
		     "no table of contents");
	assert_int_equal(both.read_count, 0);
	assert_null(ask(source, &tml_top_table));
	assert_null(ask(source, &tml_measures_table));
	assert_null(ask(source, &made_table));
	assert_int_equal(both.read_count, 1);
}

static void events_outlive_samples_that_fail(void **state)
{
	(void)state;
	struct both both;
	TML_AUTO(tml_source_drop) struct tml_source *source = set_up(&both);
	both.is_refused = true;
	assert_error(tml_table_check(&tml_top_table, source), TML_ERROR_FORMAT, "too new");
	assert_error(tml_source_load_samples(source), TML_ERROR_FORMAT, "too new");
	both.is_refused = false;
	both.is_damaged = true;
	assert_error(ask(source, &tml_top_table), TML_ERROR_DAMAGED, "cut short");
	assert_null(source->profile);
	assert_null(ask(source, &made_table));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_are_read_once_and_only_on_need),
		cmocka_unit_test(events_outlive_samples_that_fail),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
