#include "read/ftrace/dat.h"

#include <inttypes.h>

#include "base/workers.h"
#include "read/ftrace/common.h"
#include "read/ftrace/reader.h"

static void destroy(struct tml_source *source)
{
	struct tml_dat_source *dat = (struct tml_dat_source *)source;
	tml_vec_each(stream, &dat->streams)
		tml_dat_stream_deinit(stream);
	tml_vec_deinit(&dat->streams);
	tml_vec_deinit(&dat->classes);
	tml_vec_deinit(&dat->decoders);
	tml_map_deinit(&dat->class_ids);
	tml_dat_names_deinit(&dat->names);
	tml_dat_header_deinit(&dat->header);
	free(dat);
}

static struct tml_error *find_bounds(struct tml_source *source, struct tml_bounds *ret)
{
	*ret = TML_NO_BOUNDS;
	tml_vec_each(stream, &((struct tml_dat_source *)source)->streams) {
		tml_bounds_widen(ret, stream->bounds.first_ns);
		tml_bounds_widen(ret, stream->bounds.last_ns);
	}
	return NULL;
}

struct indexing {
	struct tml_dat_source *dat;
	const struct tml_monitor *monitor;
	atomic_size_t next;
	struct tml_error *_Atomic error;
};

static void *index_some(void *arg)
{
	struct indexing *job = arg;
	for (size_t i; !job->error && (i = job->next++) < job->dat->streams.count;) {
		struct tml_error *err = tml_dat_stream_index(&job->dat->header, job->monitor,
							     &job->dat->streams.data[i]);
		if (err)
			tml_error_destroy(atomic_exchange(&job->error, err));
	}
	return NULL;
}

static struct tml_error *index_streams(struct tml_dat_source *dat,
				       const struct tml_options *options)
{
	tml_vec_each(ring, &dat->header.rings) {
		if (!tml_vec_push(&dat->streams, (struct tml_dat_stream){ .ring = *ring }))
			return tml_error_nomem();
	}
	struct indexing job = { dat, .monitor = &options->monitor };
	struct tml_workers workers = { 0 };
	size_t jobs = TML_MIN(options->jobs, dat->streams.count);
	tml_workers_start(&workers, jobs ? jobs - 1 : 0, index_some, &job);
	index_some(&job);
	tml_workers_join(&workers);
	return job.error;
}

static struct tml_error *add_class(struct tml_dat_source *dat, uint32_t instance, uint64_t id)
{
	struct tml_dat_header *header = &dat->header;
	uint64_t key = tml_dat_class_key(instance, id);
	if (tml_map_get(&dat->class_ids, key))
		return NULL;
	struct tml_dat_class decoder;
	struct tml_event_class class;
	if (!tml_dat_class_init(&decoder, tml_map_get_pointer(&header->tracepoints, id),
				header->instances.data[instance].name, &header->arena, &class))
		return tml_error_nomem();
	class.recording = &dat->recording;
	class.channel = instance;
	return tml_vec_push(&dat->classes, class) && tml_vec_push(&dat->decoders, decoder) &&
			       tml_map_set(&dat->class_ids, key, dat->classes.count)
		       ? NULL
		       : tml_error_nomem();
}

static struct tml_error *add_classes(struct tml_dat_source *dat)
{
	TML_AUTO(tml_map_deinit) struct tml_map cpus = { 0 };
	tml_vec_each(stream, &dat->streams) {
		const struct tml_map *seen = &stream->seen;
		for (size_t i = 0; i < seen->capacity; i++) {
			if (seen->entries[i].value)
				TML_TRY(add_class(dat, stream->ring.instance,
						  seen->entries[i].key));
		}
		if (seen->count && !tml_map_set(&cpus, (uint64_t)stream->ring.cpu, 1))
			return tml_error_nomem();
	}
	dat->recording.cpu_count = cpus.count;
	dat->source.classes = dat->classes.data;
	dat->source.class_count = dat->classes.count;
	dat->source.channel_count = dat->header.instances.count;
	return NULL;
}

/** Loads what the classes need. Events are of use without names, so those can be salvaged. */
static struct tml_error *load_names(struct tml_dat_source *dat, const struct tml_options *options)
{
	bool is_needed[TML_DAT_OPTION_COUNT] = { [TML_DAT_CMDLINES] = true };
	tml_vec_each(decoder, &dat->decoders)
		is_needed[decoder->section] = true;
	for (unsigned id = TML_DAT_KALLSYMS; id <= TML_DAT_CMDLINES; id++) {
		struct tml_error *err =
			is_needed[id] ? tml_dat_names_load(&dat->names, &dat->header, id) : NULL;
		if (!err)
			continue;
		if (tml_error_code(err) != TML_ERROR_DAMAGED)
			return err;
		if (!options->salvage)
			return tml_error_suffix(err,
						"; use --salvage to go on without these names");
		tml_warn(&options->monitor, "%s; going on without these names",
			 tml_error_message(err));
		tml_error_destroy(err);
	}
	return NULL;
}

static void describe(struct tml_dat_source *dat)
{
	static const char *const names[] = { "sysname", "hostname", "kernel_release", "machine" };
	size_t count = 0;
	dat->properties[count++] = (struct tml_property){ "tracer_name", "ftrace" };
	for (size_t i = 0; i < TML_COUNT(names) && dat->header.uname; i++)
		dat->properties[count++] =
			(struct tml_property){ names[i], strsep(&dat->header.uname, " ") };
	dat->recording = (struct tml_recording){ dat->header.file.content.path, dat->properties,
						 .property_count = count };
	dat->source.recordings = &dat->recording;
	dat->source.recording_count = 1;
}

static void check_clocks(const struct tml_dat_source *dat, const struct tml_monitor *monitor)
{
	static const char *const tickers[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };
	const struct tml_dat_header *header = &dat->header;
	const char *path = dat->recording.path, *first = NULL;
	tml_vec_each(stream, &dat->streams) {
		const char *clock = header->instances.data[stream->ring.instance].clock;
		if (clock && first && strcmp(clock, first) != 0)
			tml_warn(monitor,
				 "%s: its instances use the clocks %s and %s, so the order between "
				 "their events may mean nothing; record all with the same -C",
				 path, first, clock);
		first = first ? first : clock;
		if (stream->backward_offset)
			tml_warn(
				monitor,
				"%s: byte %" PRIu64 ": time goes backwards on CPU %" PRId32
				" soon after here, so events are out of order; record with '-C mono'",
				path, stream->backward_offset, stream->ring.cpu);
	}
	for (size_t i = 0; i < TML_COUNT(tickers) && first && !header->clock.multiplier; i++) {
		if (strcmp(first, tickers[i]) == 0)
			tml_warn(monitor,
				 "%s: its clock, %s, does not count nanoseconds, so every time and "
				 "duration is in its ticks; record with '-C mono'",
				 path, first);
	}
	if (header->is_guest)
		tml_warn(monitor, "%s: its times are the guest's own, not corrected to the host's",
			 path);
}

static enum tml_match sniff(struct tml_text head)
{
	return tml_after_prefix(head.data, TML_DAT_MAGIC) ? TML_MATCH_SURE : TML_MATCH_NO;
}

static struct tml_error *open_dat(struct tml_content *content, const struct tml_options *options,
				  struct tml_source **ret)
{
	static const struct tml_source_ops ops = { tml_survey_lanes, find_bounds,
						   tml_dat_open_lanes, .destroy = destroy };
	struct tml_dat_source *dat = calloc(1, sizeof(*dat));
	if (!dat)
		return tml_error_nomem();
	dat->source.ops = &ops;
	dat->header.file.content = *content;
	*content = TML_NO_CONTENT;
	TML_AUTO(tml_source_drop) struct tml_source *source = &dat->source;
	TML_TRY(tml_dat_header_read(&dat->header));
	describe(dat);
	TML_TRY(index_streams(dat, options));
	TML_TRY(add_classes(dat));
	TML_TRY(load_names(dat, options));
	check_clocks(dat, &options->monitor);
	TML_TRY(tml_ftrace_check_instances(source, &options->monitor));
	*ret = TML_TAKE(source);
	return NULL;
}

const struct tml_profile_format tml_trace_dat_format = { "trace.dat", sniff,
							 .open_events = open_dat };
