#include "api/trace.h"

#include <errno.h>

#include "base/mishap.h"
#include "base/workers.h"
#include "query/asking.h"
#include "query/open.h"
#include "query/query.h"
#include "query/registry.h"

enum {
	KNOWN_FLAGS = TML_OPEN_SALVAGE | TML_OPEN_NO_CACHE | TML_OPEN_NO_INLINE
};

struct tml_turn tml_turn_begin(struct tml_trace *trace)
{
	pthread_mutex_lock(&trace->lock);
	if (!trace->call_depth++)
		trace->is_cancelled = false;
	return (struct tml_turn){ trace, uselocale(trace->locale) };
}

void tml_turn_end(struct tml_turn *turn)
{
	uselocale(turn->outer_locale);
	turn->trace->call_depth--;
	pthread_mutex_unlock(&turn->trace->lock);
}

void tml_trace_cancel(struct tml_trace *trace)
{
	trace->is_cancelled = true;
}

static void pass_warning(void *context, const char *message)
{
	const struct tml_trace *trace = context;
	trace->callbacks.warn(trace->callbacks.context, message);
}

static void pass_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
	struct tml_trace *trace = context;
	if (!trace->callbacks.progress(trace->callbacks.context, task, done, total))
		tml_trace_cancel(trace);
}

static struct tml_options copy_options(struct tml_trace *trace, const struct tml_open_opts *opts)
{
	struct tml_copies *copies = &trace->copies;
	return (struct tml_options){
		.jobs = opts->jobs,
		.salvage = opts->flags & TML_OPEN_SALVAGE,
		.no_cache = opts->flags & TML_OPEN_NO_CACHE,
		.no_inline = opts->flags & TML_OPEN_NO_INLINE,
		.monitor = { .warn = opts->warn ? pass_warning : NULL,
			     .progress = opts->progress ? pass_progress : NULL,
			     .cancel = &trace->is_cancelled,
			     .context = trace },
		.cache_dir = tml_copy_string(copies, opts->cache_dir),
		.metadata = tml_copy_string(copies, opts->metadata),
		.arch = tml_copy_string(copies, opts->arch),
		.span_rules = tml_copy_list(copies, opts->span_rules),
		.energy_logs = tml_copy_list(copies, opts->energy),
		.project = tml_copy_string(copies, opts->project),
		.toc = tml_copy_string(copies, opts->toc),
		.path_maps = tml_copy_list(copies, opts->path_maps),
		.symfs = tml_copy_string(copies, opts->symfs),
		.kallsyms = tml_copy_string(copies, opts->kallsyms),
	};
}

static struct tml_error *check_sample_options(const struct tml_source *source)
{
	const struct tml_options *options = &source->options;
	bool has_samples = tml_source_has_samples(source);
	const struct tml_option_use uses[] = {
		{ "--project", options->project, has_samples },
		{ "--toc", options->toc, has_samples },
		{ "--path-map", options->path_maps.count, has_samples },
		{ "--symfs", options->symfs, has_samples },
		{ "--kallsyms", options->kallsyms, has_samples },
		{ "--no-inline", options->no_inline, has_samples },
	};
	return tml_option_uses_check(uses, TML_COUNT(uses), "a trace with no samples");
}

static struct tml_error *open_source(struct tml_trace *trace, const char *path,
				     const struct tml_open_opts *opts)
{
	TML_TURN(trace);
	size_t count = 1 + tml_list_count(opts->with_paths);
	const char **paths = tml_arena_array(&trace->copies.arena, count, sizeof(*paths));
	if (!paths)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++)
		paths[i] = tml_copy_string(&trace->copies, i ? opts->with_paths[i - 1] : path);
	struct tml_options options = copy_options(trace, opts);
	TML_TRY(tml_copies_check(&trace->copies));
	TML_TRY(tml_check_path_maps(options.path_maps));
	TML_TRY(tml_source_open(paths, count, &options, &trace->source));
	return check_sample_options(trace->source);
}

/** The program's own locale, so that a glob matches the same names here. */
static locale_t create_locale(void)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	return locale || errno == ENOMEM ? locale : newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static void drop_trace(struct tml_trace **trace)
{
	tml_trace_close(*trace);
}

struct tml_error *tml_trace_open(const char *path, const struct tml_open_opts *opts,
				 struct tml_trace **ret)
{
	struct tml_open_opts known;
	TML_TRY(tml_opts_read(opts, sizeof(known), &known));
	if (known.flags & ~(uint32_t)KNOWN_FLAGS)
		return tml_error_new(TML_ERROR_USAGE,
				     "the flags %#x are newer than libtracemill %s; upgrade it",
				     known.flags & ~(uint32_t)KNOWN_FLAGS, TML_VERSION);
	if (known.jobs > TML_MAX_JOBS)
		return tml_error_new(TML_ERROR_USAGE, "--jobs takes a number from 1 to %d, not %u",
				     TML_MAX_JOBS, known.jobs);
	TML_AUTO(drop_trace) struct tml_trace *trace = malloc(sizeof(*trace));
	if (!trace)
		return tml_error_nomem();
	*trace = (struct tml_trace){ .holder_count = 1,
				     .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
				     .locale = create_locale(),
				     .callbacks = known };
	if (!trace->locale)
		return tml_error_nomem();
	TML_TRY(open_source(trace, path, &known));
	*ret = TML_TAKE(trace);
	return NULL;
}

void tml_trace_close(struct tml_trace *trace)
{
	if (!trace || --trace->holder_count)
		return;
	tml_source_close(trace->source);
	if (trace->locale)
		freelocale(trace->locale);
	pthread_mutex_destroy(&trace->lock);
	tml_arena_deinit(&trace->copies.arena);
	free(trace);
}

struct tml_error *tml_trace_table_name(struct tml_trace *trace, size_t index, const char **ret)
{
	TML_TURN(trace);
	const struct tml_table *const *table = tml_tables;
	for (; *table; table++) {
		bool is_available;
		TML_TRY(tml_probe(tml_table_check(*table, trace->source), &is_available));
		if (is_available && !index--)
			break;
	}
	*ret = *table ? (*table)->name : NULL;
	return NULL;
}
