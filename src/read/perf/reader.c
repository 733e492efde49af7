// Builds a profile from the ordered records.
#include "read/perf/reader.h"

#include "read/perf/chain.h"
#include "read/perf/order.h"
#include "read/perf/tasks.h"
#include "read/perf/trace.h"
#include "read/perf/weights.h"

struct reader {
	const struct tml_options *options;
	struct tml_profile *profile;
	const struct tml_perf_header *header;
	struct tml_symbols *symbols;
	struct tml_perf_tasks tasks;
	struct tml_perf_chainer chainer;
	struct tml_perf_weights weights;
	bool has_samples, has_hardware_trace;
	uint64_t lost_records, lost_samples, throttle_count;
};

static void reader_deinit(struct reader *reader)
{
	tml_lineage_deinit(&reader->tasks.threads);
	tml_perf_chainer_deinit(&reader->chainer);
	tml_perf_weights_deinit(&reader->weights);
}

static struct tml_error *add_sample(struct reader *reader, const struct tml_perf_record *record,
				    struct tml_perf_stamp stamp)
{
	const struct tml_perf_event *event = &reader->header->events.data[stamp.event];
	struct tml_perf_sample fields;
	bool is_whole = tml_perf_sample_parse(event, record, &fields);
	if (is_whole && fields.raw.size && tml_perf_header_is_off_cpu(reader->header, stamp.event))
		is_whole = tml_perf_sample_unwrap(&fields);
	if (!is_whole)
		return tml_perf_short_record(reader->header->content->path, record);
	struct tml_sample sample = TML_BLANK_SAMPLE;
	TML_TRY(tml_perf_weigh(&reader->weights, record, stamp.event, &fields, &sample));
	if (!sample.amount_count)
		return NULL;
	if (tml_unlikely(!reader->has_samples))
		tml_perf_tasks_describe_kernel(&reader->tasks);
	reader->has_samples = true;

	if (event->sample_type & PERF_SAMPLE_TIME && stamp.time <= TML_MAX_TIME)
		sample.time_ns = (int64_t)stamp.time;
	if (event->sample_type & PERF_SAMPLE_CPU && fields.cpu <= INT32_MAX)
		sample.cpu = (int32_t)fields.cpu;
	if (event->sample_type & PERF_SAMPLE_TID)
		sample.thread = tml_lineage_thread(&reader->tasks.threads, fields.pid, fields.tid);
	if (!tml_perf_chainer_run(&reader->chainer, event, &fields))
		return tml_error_nomem();
	sample.stack =
		tml_symbols_stack(reader->symbols, fields.pid, fields.tid, &reader->chainer.chain);
	tml_profile_add_sample(reader->profile, &sample);
	return NULL;
}

static uint64_t saturating_sum(uint64_t a, uint64_t b)
{
	return a + TML_MIN(b, UINT64_MAX - a);
}

static struct tml_error *add_loss(struct reader *reader, const struct tml_perf_record *record)
{
	struct tml_perf_cursor cursor = { .rest = record->body };
	if (record->type == PERF_RECORD_LOST) {
		tml_perf_u64(&cursor); // the event
		reader->lost_records = saturating_sum(reader->lost_records, tml_perf_u64(&cursor));
	} else if (!(record->misc & TML_PERF_MISC_LOST_TO_FILTER)) {
		reader->lost_samples = saturating_sum(reader->lost_samples, tml_perf_u64(&cursor));
	}
	return cursor.is_short ? tml_perf_short_record(reader->header->content->path, record)
			       : NULL;
}

static struct tml_error *apply(struct reader *reader, const struct tml_perf_record *record,
			       struct tml_perf_stamp stamp)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return add_sample(reader, record, stamp);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return add_loss(reader, record);
	case PERF_RECORD_THROTTLE:
		reader->throttle_count++;
		return NULL;
	case TML_PERF_RECORD_AUXTRACE:
		reader->has_hardware_trace = true;
		return NULL;
	case TML_PERF_RECORD_STAT:
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: it holds the counts of 'perf stat record', and no samples; "
			"record with 'perf record'",
			reader->header->content->path);
	default:
		return tml_perf_tasks_apply(&reader->tasks, record);
	}
}

static void warn_of_gaps(struct reader *reader)
{
	const struct tml_monitor *monitor = &reader->options->monitor;
	const struct tml_perf_header *header = reader->header;
	const char *path = header->content->path;
	// Where the kernel counts each event's losses, perf ends by telling of them a second time.
	bool is_told_twice =
		header->events.count && header->events.data[0].read_format & TML_PERF_FORMAT_LOST;
	uint64_t lost = is_told_twice ? TML_MAX(reader->lost_records, reader->lost_samples)
				      : saturating_sum(reader->lost_records, reader->lost_samples);
	reader->profile->lost_samples = saturating_sum(reader->profile->lost_samples, lost);
	if (lost && !reader->profile->are_losses_told)
		tml_warn(monitor,
			 "%s: perf lost %s sample%s, so totals are too low; record with a larger "
			 "--mmap-pages or a lower --freq",
			 path, tml_count_label(lost).text, tml_plural(lost));
	if (reader->throttle_count)
		tml_warn(
			monitor,
			"%s: the kernel paused sampling %s time%s, so totals are too low; record with "
			"a lower --freq",
			path, tml_count_label(reader->throttle_count).text,
			tml_plural(reader->throttle_count));
	if (!reader->has_samples)
		tml_warn(monitor,
			 "%s: it has no samples; record for longer, or with a higher --freq", path);
	if (header->is_unfinished)
		tml_warn(
			monitor,
			"%s: perf did not finish it, so it lacks its last samples, its build IDs and "
			"the names of its events; end 'perf record' with Ctrl-C or SIGTERM",
			path);
	if (reader->has_hardware_trace)
		tml_warn(monitor,
			 "%s: its hardware trace is not decoded; turn that into samples with "
			 "'perf inject --itrace'",
			 path);
	tml_missing_callers_warn(&reader->chainer.missing, path, monitor);
}

static struct tml_error *read_records(struct reader *reader, struct tml_perf_header *header)
{
	TML_AUTO(tml_perf_order_deinit) struct tml_perf_order order;
	tml_perf_order_init(&order, header, &reader->options->monitor);
	for (;;) {
		struct tml_perf_record record;
		struct tml_perf_stamp stamp;
		struct tml_error *err = tml_perf_order_next(&order, &record, &stamp);
		if (!err && !record.type)
			return NULL;
		if (!err && record.type >= TML_PERF_FIRST_TOOL_RECORD)
			err = tml_perf_header_absorb(header, &record);
		if (!err)
			err = apply(reader, &record, stamp);
		if (tml_unlikely(err))
			TML_TRY(tml_profile_damage(reader->profile, reader->options, err));
	}
}

static struct tml_error *read_perf(const struct tml_content *content,
				   const struct tml_options *options, struct tml_profile *profile)
{
	TML_AUTO(tml_perf_header_deinit) struct tml_perf_header header = { .content = content };
	TML_TRY(tml_perf_header_read(&header));
	TML_TRY(tml_profile_damage(profile, options, tml_perf_header_read_features(&header)));
	TML_AUTO(tml_symbols_drop) struct tml_symbols *symbols = NULL;
	TML_TRY(tml_symbols_create(profile, options, &symbols));
	TML_AUTO(reader_deinit)
	struct reader reader = {
		options,
		profile,
		&header,
		symbols,
		.tasks = { &header, symbols, .threads = { profile, .symbols = symbols } },
		.chainer = { &header, .symbols = symbols },
		.weights = { &header, .profile = profile },
	};
	TML_TRY(read_records(&reader, &header));
	TML_TRY(tml_perf_weights_finish(&reader.weights, &options->monitor));
	warn_of_gaps(&reader);
	return tml_symbols_finish(symbols, content->path);
}

static enum tml_match sniff(struct tml_text head)
{
	return tml_perf_has_magic(head) ? TML_MATCH_SURE : TML_MATCH_NO;
}

const struct tml_profile_format tml_perf_format = { "perf", sniff, read_perf,
						    .open_events = tml_perf_trace_open };
