// Through the shared library and the public headers alone. examples/README.md has the count.
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <tracemill/tracemill.h>

#define SMALL EXAMPLES "/small.tar.xz"

enum {
	EVENT_COUNT = 72492
};

static void succeed(struct tml_error *err)
{
	if (err)
		fail_msg("%s", tml_error_message(err));
}

static void fail_with(enum tml_error_code code, struct tml_error *err)
{
	assert_non_null(err);
	assert_int_equal(tml_error_code(err), code);
	tml_error_destroy(err);
}

static bool goes_on(void *is_stopping, const char *task, uint64_t done, uint64_t total)
{
	(void)task, (void)done, (void)total;
	return !*(bool *)is_stopping;
}

static struct tml_trace *open_small(bool *is_stopping)
{
	const struct tml_open_opts opts = { .size = sizeof(opts),
					    .flags = TML_OPEN_NO_CACHE,
					    .progress = is_stopping ? goes_on : NULL,
					    .context = is_stopping };
	struct tml_trace *trace = NULL;
	succeed(tml_trace_open(SMALL, &opts, &trace));
	return trace;
}

static void options_may_be_older_or_newer(void **state)
{
	(void)state;
	struct {
		struct tml_open_opts known;
		uint64_t newer;
	} opts = { { .size = sizeof(opts) }, 1 };
	struct tml_trace *trace;
	fail_with(TML_ERROR_USAGE, tml_trace_open("absent", &opts.known, &trace));
	opts.newer = 0;
	fail_with(TML_ERROR_OS, tml_trace_open("absent", &opts.known, &trace));
	opts.known.flags = 1U << 31;
	fail_with(TML_ERROR_USAGE, tml_trace_open("absent", &opts.known, &trace));
	opts.known.size = offsetof(struct tml_open_opts, flags);
	fail_with(TML_ERROR_OS, tml_trace_open("absent", &opts.known, &trace));
	opts.known.size = 0;
	fail_with(TML_ERROR_USAGE, tml_trace_open("absent", &opts.known, &trace));
}

static void events_and_rows_agree_after_the_trace_is_closed(void **state)
{
	(void)state;
	struct tml_trace *trace = open_small(NULL);
	char columns[] = "time_ns,name";
	const struct tml_query_opts opts = { .size = sizeof(opts), .columns = columns };
	struct tml_result *result;
	struct tml_event_iter *iter;
	succeed(tml_trace_table(trace, "events", &opts, &result));
	succeed(tml_trace_events(trace, NULL, &iter));
	memset(columns, 0, sizeof(columns));
	tml_trace_close(trace);

	assert_string_equal(tml_result_column(result, 0)->unit, "ns");
	assert_null(tml_result_column(result, 2));
	const struct tml_event_info *event;
	const struct tml_datum *row;
	for (size_t i = 0; i < EVENT_COUNT + 2; i++) {
		succeed(tml_event_iter_next(iter, &event));
		succeed(tml_result_next(result, &row));
		if (i >= EVENT_COUNT) {
			assert_true(!event && !row);
			continue;
		}
		assert_int_equal(event->time_ns, row[0].i);
		assert_int_equal(strlen(event->name), row[1].size);
		assert_memory_equal(event->name, row[1].text, row[1].size);
	}
	tml_result_close(result);
	tml_event_iter_close(iter);
}

static void a_condition_reads_a_field(void **state)
{
	(void)state;
	struct tml_trace *trace = open_small(NULL);
	const struct tml_query_opts opts = { .size = sizeof(opts),
					     .names = (const char *[]){ "sched_switch", NULL },
					     .where = (const char *[]){ "next_tid=180", NULL } };
	struct tml_event_iter *iter;
	const struct tml_event_info *event;
	succeed(tml_trace_events(trace, &opts, &iter));
	succeed(tml_event_iter_next(iter, &event));
	assert_int_equal(event->field_count, 7);
	assert_string_equal(event->field_names[5], "next_tid");
	assert_true(event->fields[5].type == TML_DATUM_INT && event->fields[5].i == 180);
	tml_event_iter_close(iter);
	tml_trace_close(trace);
}

static void a_child_may_be_moved_out_of_its_batch(void **state)
{
	(void)state;
	struct tml_trace *trace = open_small(NULL);
	struct tml_result *result;
	struct ArrowArrayStream stream;
	succeed(tml_trace_sql(trace, "values (1, 'ab'), (2, null), (3, 'c')", NULL, &result));
	succeed(tml_result_to_arrow(result, &stream));
	tml_trace_close(trace);
	struct ArrowSchema schema;
	struct ArrowArray batch, end;
	assert_int_equal(stream.get_schema(&stream, &schema), 0);
	assert_int_equal(stream.get_next(&stream, &batch), 0);
	assert_int_equal(stream.get_next(&stream, &end), 0);
	assert_null(end.release);
	stream.release(&stream);

	struct ArrowSchema field = *schema.children[1];
	struct ArrowArray text = *batch.children[1];
	schema.children[1]->release = NULL;
	batch.children[1]->release = NULL;
	schema.release(&schema);
	batch.release(&batch);
	assert_string_equal(field.format, "U");
	assert_string_equal(field.name, "column2");
	assert_true(text.length == 3 && text.null_count == 1);
	assert_int_equal(*(const uint8_t *)text.buffers[0] & 7, 5);
	static const int64_t offsets[] = { 0, 2, 2, 3 };
	assert_memory_equal(text.buffers[1], offsets, sizeof(offsets));
	assert_memory_equal(text.buffers[2], "abc", 3);
	field.release(&field);
	text.release(&text);
}

static void a_result_that_was_read_is_no_stream(void **state)
{
	(void)state;
	struct tml_trace *trace = open_small(NULL);
	struct tml_result *result;
	const struct tml_datum *row;
	succeed(tml_trace_sql(trace, "values (1), (2)", NULL, &result));
	succeed(tml_result_next(result, &row));
	fail_with(TML_ERROR_USAGE, tml_result_to_arrow(result, &(struct ArrowArrayStream){ 0 }));
	tml_trace_close(trace);
}

static void progress_cancels_and_the_trace_stays_usable(void **state)
{
	(void)state;
	bool is_stopping = false;
	struct tml_trace *trace = open_small(&is_stopping);
	struct tml_result *result;
	struct ArrowArrayStream stream;
	struct ArrowArray batch;
	succeed(tml_trace_table(trace, "events", NULL, &result));
	succeed(tml_result_to_arrow(result, &stream));
	is_stopping = true;
	assert_int_equal(stream.get_next(&stream, &batch), ECANCELED);
	assert_non_null(stream.get_last_error(&stream));
	is_stopping = false;
	assert_int_equal(stream.get_next(&stream, &batch), ECANCELED);
	stream.release(&stream);

	const struct tml_datum *row;
	succeed(tml_trace_sql(trace, "select count(*) from events", NULL, &result));
	succeed(tml_result_next(result, &row));
	assert_int_equal(row[0].i, EVENT_COUNT);
	tml_result_close(result);
	tml_trace_close(trace);
}

struct canceller {
	struct tml_trace *trace;
	atomic_bool is_done;
};

static void *cancel_until_done(void *context)
{
	struct canceller *canceller = context;
	for (; !canceller->is_done; usleep(1000))
		tml_trace_cancel(canceller->trace);
	return NULL;
}

static void another_thread_cancels_endless_sql(void **state)
{
	(void)state;
	struct canceller canceller = { .trace = open_small(NULL) };
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, cancel_until_done, &canceller), 0);
	struct tml_result *result;
	const char *endless = "with recursive r(n) as (select 1 union all select n + 1 from r) "
			      "select max(n) from r";
	struct tml_error *err = tml_trace_sql(canceller.trace, endless, NULL, &result);
	canceller.is_done = true;
	pthread_join(thread, NULL);
	fail_with(TML_ERROR_CANCELLED, err);
	tml_trace_close(canceller.trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options_may_be_older_or_newer),
		cmocka_unit_test(events_and_rows_agree_after_the_trace_is_closed),
		cmocka_unit_test(a_condition_reads_a_field),
		cmocka_unit_test(a_child_may_be_moved_out_of_its_batch),
		cmocka_unit_test(a_result_that_was_read_is_no_stream),
		cmocka_unit_test(progress_cancels_and_the_trace_stays_usable),
		cmocka_unit_test(another_thread_cancels_endless_sql),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
