// Usage: client PATH [THREADS]. Asks the C API each kind of question about a kernel trace, and
// prints a digest of each answer. A question that fails is asked once more, for the trace must stay
// usable. With THREADS, that many ask at once: the even ones of one trace, the odd of their own.
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <tracemill/tracemill.h>
#include <xxhash.h>

#include "base/error.h"

enum {
	MAX_THREADS = 8
};

static void mix(uint64_t *digest, const void *data, size_t size)
{
	*digest = XXH3_64bits_withSeed(data, size, *digest);
}

static void mix_datum(uint64_t *digest, const struct tml_datum *datum)
{
	if (datum->type == TML_DATUM_TEXT)
		mix(digest, datum->text, datum->size);
	else
		mix(digest, &datum->u, datum->type == TML_DATUM_NULL ? 0 : sizeof(datum->u));
}

static void drop_result(struct tml_result **result)
{
	tml_result_close(*result);
}

static void drop_iter(struct tml_event_iter **iter)
{
	tml_event_iter_close(*iter);
}

static struct tml_error *mix_rows(uint64_t *digest, struct tml_result *result)
{
	for (const struct tml_datum *row;;) {
		TML_TRY(tml_result_next(result, &row));
		if (!row)
			return NULL;
		for (size_t i = 0; tml_result_column(result, i); i++)
			mix_datum(digest, &row[i]);
	}
}

static struct tml_error *ask_names(struct tml_trace *trace, uint64_t *digest)
{
	for (size_t i = 0;; i++) {
		const char *name;
		TML_TRY(tml_trace_table_name(trace, i, &name));
		if (!name)
			return NULL;
		mix(digest, name, strlen(name));
	}
}

static struct tml_error *ask_table(struct tml_trace *trace, uint64_t *digest)
{
	const struct tml_query_opts opts = { .size = sizeof(opts),
					     .begin = "+5ns",
					     .cpus = (const int64_t[]){ 0, 1 },
					     .cpu_count = 2,
					     .comms = (const char *[]){ "*", NULL },
					     .where = (const char *[]){ "count>0", NULL },
					     .columns = "name,count",
					     .sort = "name" };
	TML_AUTO(drop_result) struct tml_result *result = NULL;
	TML_TRY(tml_trace_table(trace, "syscalls", &opts, &result));
	return mix_rows(digest, result);
}

static struct tml_error *ask_state(struct tml_trace *trace, uint64_t *digest)
{
	TML_AUTO(drop_result) struct tml_result *result = NULL;
	TML_TRY(tml_trace_state(trace, "*/*/*", (const char *[]){ "+50ns", NULL }, NULL, &result));
	return mix_rows(digest, result);
}

static struct tml_error *ask_sql(struct tml_trace *trace, uint64_t *digest)
{
	TML_AUTO(drop_result) struct tml_result *result = NULL;
	TML_TRY(tml_trace_sql(trace, "select next_comm, count(*) from sched_switch group by 1",
			      NULL, &result));
	return mix_rows(digest, result);
}

static struct tml_error *ask_events(struct tml_trace *trace, uint64_t *digest)
{
	TML_AUTO(drop_iter) struct tml_event_iter *iter = NULL;
	TML_TRY(tml_trace_events(trace, NULL, &iter));
	for (const struct tml_event_info *event;;) {
		TML_TRY(tml_event_iter_next(iter, &event));
		if (!event)
			return NULL;
		mix(digest, event->name, strlen(event->name));
		mix(digest, &event->tid, sizeof(event->tid));
		for (size_t i = 0; i < event->field_count; i++) {
			mix(digest, event->field_names[i], strlen(event->field_names[i]));
			mix_datum(digest, &event->fields[i]);
		}
	}
}

/** The one column is text, and has no nulls. */
static bool mix_stream(uint64_t *digest, struct ArrowArrayStream *stream)
{
	struct ArrowSchema schema;
	if (stream->get_schema(stream, &schema) != 0)
		return false;
	mix(digest, schema.children[0]->name, strlen(schema.children[0]->name));
	schema.release(&schema);
	for (struct ArrowArray batch; stream->get_next(stream, &batch) == 0;
	     batch.release(&batch)) {
		if (!batch.release)
			return true;
		const int64_t *offsets = batch.children[0]->buffers[1];
		mix(digest, batch.children[0]->buffers[2], (size_t)offsets[batch.length]);
	}
	return false;
}

static struct tml_error *ask_arrow(struct tml_trace *trace, uint64_t *digest)
{
	const struct tml_query_opts opts = { .size = sizeof(opts), .columns = "fields" };
	struct tml_result *result;
	struct ArrowArrayStream stream;
	TML_TRY(tml_trace_table(trace, "events", &opts, &result));
	TML_TRY(tml_result_to_arrow(result, &stream));
	struct tml_error *err = NULL;
	if (!mix_stream(digest, &stream))
		err = tml_error_new(TML_ERROR_OS, "%s", stream.get_last_error(&stream));
	stream.release(&stream);
	return err;
}

static struct tml_error *(*const questions[])(struct tml_trace *, uint64_t *) = {
	ask_names, ask_table, ask_state, ask_sql, ask_events, ask_arrow,
};

static bool succeeds(struct tml_error *err)
{
	if (err)
		fprintf(stderr, "tracemill: %s\n", tml_error_message(err));
	tml_error_destroy(err);
	return !err;
}

static struct tml_trace *open_trace(const char *path, uint32_t jobs)
{
	const struct tml_open_opts opts = { .size = sizeof(opts),
					    .jobs = jobs,
					    .span_rules = (const char *[]){ "a=b,c", NULL } };
	struct tml_trace *trace = NULL;
	succeeds(tml_trace_open(path, &opts, &trace));
	return trace;
}

struct asker {
	pthread_t thread;
	struct tml_trace *trace;
	uint64_t digests[TML_COUNT(questions)];
	size_t answer_count;
};

static void *ask_all(void *context)
{
	struct asker *asker = context;
	for (int failures = 0; asker->trace && asker->answer_count < TML_COUNT(questions);) {
		uint64_t digest = 0;
		if (succeeds(questions[asker->answer_count](asker->trace, &digest)))
			asker->digests[asker->answer_count++] = digest;
		else if (failures++)
			break;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
	if (argc < 2 || count < 1 || count > MAX_THREADS)
		return 2;
	struct asker askers[MAX_THREADS] = { 0 };
	for (size_t i = 0; i < count; i++) {
		askers[i].trace = i && i % 2 == 0 ? askers[0].trace : open_trace(argv[1], 2);
		if (i && pthread_create(&askers[i].thread, NULL, ask_all, &askers[i]) != 0)
			abort();
	}
	ask_all(&askers[0]);
	for (size_t i = 1; i < count; i++)
		pthread_join(askers[i].thread, NULL);

	bool is_whole = true;
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < askers[i].answer_count; j++)
			printf("%016" PRIx64 "\n", askers[i].digests[j]);
		is_whole &= askers[i].answer_count == TML_COUNT(questions);
		if (!i || i % 2)
			tml_trace_close(askers[i].trace);
	}
	return !is_whole;
}
