// The history's appendix is strings that each end with a NUL: the machine's names in the order of
// their ids, an empty string, and the warnings of the build.
#include "kernel/index.h"

#include <xxhash.h>

#include "kernel/dump/filtered.h"
#include "kernel/machine.h"

/** Stands in for the source's monitor, and keeps its warnings. */
struct recorder {
	struct tml_monitor monitor;
	struct tml_buf warnings;
};

static void put_string(struct tml_buf *buf, const char *string)
{
	tml_buf_put(buf, string, strlen(string) + 1);
}

static void record_warning(void *context, const char *message)
{
	put_string(&((struct recorder *)context)->warnings, message);
}

static void relay_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
	const struct tml_monitor *monitor = &((struct recorder *)context)->monitor;
	if (monitor->progress)
		monitor->progress(monitor->context, task, done, total);
}

static struct tml_error *record_state(struct tml_source *source, struct tml_history_writer *writer,
				      struct tml_intern *ret_names)
{
	const struct tml_machine_spec spec = { .wants.ops = tml_sound_ops(source, TML_NEED_ANY),
					       .range = TML_ALL_TIME,
					       .history = writer };
	TML_AUTO(tml_machine_drop) struct tml_machine *machine = NULL;
	TML_TRY(tml_machine_create(source, &spec, &machine));
	TML_TRY(tml_machine_run(machine, source, TML_ALL_TIME, "indexing"));
	tml_machine_warn(machine, &source->options.monitor);
	*ret_names = machine->names;
	machine->names = (struct tml_intern){ 0 };
	return NULL;
}

const struct tml_index_part tml_state_part = { 0, TML_STATE_VERSION, record_state };

static struct tml_error *record(const struct tml_state_index *index,
				struct tml_history_writer *writer, const struct tml_buf *warnings)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern names = { 0 };
	TML_TRY(index->part->record(index->source, writer, &names));
	TML_AUTO(tml_buf_deinit) struct tml_buf appendix = { 0 };
	tml_vec_each(name, &names.texts)
		put_string(&appendix, name->data);
	put_string(&appendix, "");
	tml_buf_put(&appendix, warnings->data, warnings->size);
	TML_TRY(tml_buf_check(warnings));
	TML_TRY(tml_buf_check(&appendix));
	return tml_history_writer_finish(writer, tml_buf_text(&appendix));
}

static struct tml_error *build(void *context, struct tml_history_writer *writer)
{
	const struct tml_state_index *index = context;
	struct tml_source *source = index->source;
	struct recorder recorder = { .monitor = source->options.monitor };
	source->options.monitor = (struct tml_monitor){ record_warning, relay_progress,
							recorder.monitor.cancel, &recorder };
	struct tml_error *err = record(index, writer, &recorder.warnings);
	source->options.monitor = recorder.monitor;
	tml_buf_deinit(&recorder.warnings);
	return err;
}

static struct tml_error *read_appendix(struct tml_state_index *index)
{
	struct tml_text rest = tml_history_appendix(index->history);
	bool is_past_names = false;
	for (const char *end; rest.size && (end = memchr(rest.data, '\0', rest.size));) {
		struct tml_text string = { rest.data, (size_t)(end - rest.data) };
		rest = (struct tml_text){ end + 1, rest.size - string.size - 1 };
		if (is_past_names)
			tml_warn(&index->monitor, "%s", string.data);
		else if (!string.size)
			is_past_names = true;
		else if (!tml_intern_add(&index->names, string))
			return tml_error_nomem();
	}
	return NULL;
}

struct tml_error *tml_state_index_open(struct tml_state_index *index, struct tml_source *source,
				       const struct tml_index_part *part)
{
	const struct tml_options *options = &source->options;
	// What is salvaged must not pass for the state of a sound trace.
	const uint64_t identity[] = { source->identity, options->salvage, part->version,
				      options->arch
					      ? XXH3_64bits(options->arch, strlen(options->arch))
					      : 0 };
	index->source = source;
	index->part = part;
	index->monitor = options->monitor;
	index->spec = (struct tml_history_spec){
		.location = source->input->location + 2 * part->number + options->salvage,
		.identity = XXH3_64bits(identity, sizeof(identity)),
		.cache_dir = options->cache_dir,
		.no_cache = options->no_cache,
		.monitor = &index->monitor,
		.build = build,
		.context = index,
	};
	TML_TRY(tml_history_open(&index->spec, &index->history));
	return read_appendix(index);
}

void tml_state_index_close(struct tml_state_index *index)
{
	tml_history_close(TML_TAKE(index->history));
	tml_intern_deinit(&index->names);
}
