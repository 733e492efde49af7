#include "profile/identify/scripts.h"

#include "base/mishap.h"
#include "base/workers.h"
#include "profile/identify/syntax.h"

enum {
	MAX_WARNINGS = 5 // of files that are missing, and again of all else
};

struct stage {
	struct tml_scripts *scripts;
	void (*read)(struct tml_script *script, const struct tml_locator *locator);
	atomic_size_t next;
};

static void *work(void *context)
{
	struct stage *stage = context;
	const struct tml_locator *locator = stage->scripts->locator;
	const atomic_bool *cancel = locator->options->monitor.cancel;
	for (size_t i; (i = stage->next++) < stage->scripts->files.count && !(cancel && *cancel);)
		stage->read(&stage->scripts->files.data[i], locator);
	return NULL;
}

static const char *file_of(const struct tml_script_query *query)
{
	return query->original ? query->original : query->path;
}

/** Those with an original come last. */
static int compare_queries(const void *left, const void *right)
{
	const struct tml_script_query *a = left, *b = right;
	int order = TML_COMPARE(a->original != NULL, b->original != NULL);
	if (!order && file_of(a) != file_of(b))
		order = strcmp(file_of(a), file_of(b));
	if (!order)
		order = tml_position_compare(a->position, b->position);
	return order ? order : TML_COMPARE(a->function, b->function);
}

/** Reads the scripts that ran, or else their originals. */
static struct tml_error *run_stage(struct tml_scripts *scripts, bool of_originals)
{
	size_t first = scripts->files.count;
	tml_vec_sort(&scripts->queries, compare_queries);
	const char *path = NULL;
	tml_vec_each(query, &scripts->queries) {
		if (of_originals && !query->original)
			continue;
		if (!path || strcmp(path, file_of(query)) != 0) {
			path = file_of(query);
			if (!tml_vec_push(&scripts->files,
					  (struct tml_script){ .path = path, .queries = query }))
				return tml_error_nomem();
		}
		scripts->files.data[scripts->files.count - 1].query_count++;
	}
	const struct tml_options *options = scripts->locator->options;
	size_t jobs = options->jobs ? options->jobs : tml_default_jobs();
	jobs = TML_MIN(jobs, scripts->files.count - first);
	struct stage stage = {
		.scripts = scripts,
		.read = of_originals ? tml_script_read_original : tml_script_read_compiled,
		.next = first,
	};
	struct tml_workers workers = { 0 };
	tml_workers_start(&workers, jobs ? jobs - 1 : 0, work, &stage);
	work(&stage);
	tml_workers_join(&workers);
	return tml_check_cancel(&options->monitor);
}

static struct tml_error *warn(const struct tml_scripts *scripts)
{
	const struct tml_monitor *monitor = &scripts->locator->options->monitor;
	size_t missing_count = 0, other_count = 0;
	tml_vec_each(script, &scripts->files) {
		for (size_t i = 0; i < script->problem_count; i++) {
			const struct tml_error *err = script->problems[i];
			if (tml_is_mishap(err))
				return TML_TAKE(script->problems[i]);
			struct tml_error *mishap = NULL;
			bool is_missing = tml_error_code(err) == TML_ERROR_MISSING &&
					  !tml_source_exists(script->path, &mishap);
			TML_TRY(mishap);
			if ((is_missing ? missing_count++ : other_count++) < MAX_WARNINGS)
				tml_warn(monitor, "%s%s", tml_error_message(err),
					 is_missing ? "; if it has moved, use --path-map FROM=TO"
						    : "");
		}
	}
	if (missing_count > MAX_WARNINGS)
		tml_warn(monitor, "of the scripts, %zu in all are not here", missing_count);
	if (other_count > MAX_WARNINGS)
		tml_warn(monitor, "the scripts have %zu such problems in all", other_count);
	return NULL;
}

struct tml_error *tml_scripts_read(struct tml_scripts *scripts)
{
	if (!scripts->queries.count)
		return NULL;
	if (!tml_has_syntax) {
		tml_warn(&scripts->locator->options->monitor, TML_NO_SYNTAX_MESSAGE);
		return NULL;
	}
	TML_TRY(run_stage(scripts, false));
	TML_TRY(run_stage(scripts, true));
	return warn(scripts);
}

void tml_scripts_deinit(struct tml_scripts *scripts)
{
	tml_vec_each(script, &scripts->files) {
		tml_arena_deinit(&script->arena);
		for (size_t i = 0; i < script->problem_count; i++)
			tml_error_destroy(script->problems[i]);
	}
	tml_vec_deinit(&scripts->files);
	tml_vec_deinit(&scripts->queries);
}
