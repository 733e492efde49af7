#include "query/diff/rules.h"

#include <fnmatch.h>

#include "model/profile.h"
#include "query/query.h"
#include "query/registry.h"

// clang-format off
#define KEY(column) { column, TML_LIKE_WHOLE }
#define HINT(column) { column, TML_LIKE_HINT }
#define ROUTINE(scope, module, file, function) \
	KEY(scope), { module, TML_LIKE_PACKAGE }, KEY(file), KEY(function)

static const struct tml_diff_rule rules[] = {
	{ "info", "value", { KEY("key") } },
	{ "event-counts", "count", { KEY("name"), KEY("cpu") } },
	{ "losses", "count", { KEY("kind") } },
	{ "threads", "cpu_ns", { KEY("name") } },
	{ "processes", "cpu_ns", { KEY("name") } },
	{ "cpus", "busy_ns", { KEY("cpu") } },
	{ "syscalls", "total_ns", { KEY("name") } },
	{ "interrupts", "total_ns", { KEY("kind"), HINT("number"), KEY("name") } },
	{ "sched-latency", "total_ns", { KEY("name") } },
	{ "wakeup-pairs", "count", { KEY("waker_kind"), KEY("waker"), KEY("comm") } },
	{ "futexes", "total_ns", { KEY("comm"), KEY("operation") } },
	{ "file-io", "bytes", { KEY("comm"), KEY("kind"), { "file", TML_LIKE_FILE } } },
	{ "block-io", "total_ns", { KEY("comm"), KEY("device"), HINT("disk"), KEY("operation") } },
	{ "power-states", "total_ns",
		{ KEY("cpu"), KEY("kind"), KEY("frequency_hz"), KEY("idle_state") } },
	{ "span-latency", "total_ns", { KEY("name"), KEY("comm"), KEY("key") } },
	{ "costs", "cpu_ns", { KEY("name") } },
	{ "stalls", "total_ns", { KEY("name"), KEY("kind") } },
	{ "top", "self", { KEY("function"), { "module", TML_LIKE_PATH }, { "file", TML_LIKE_PATH },
		KEY("line"), KEY("column"), KEY("comm") } },
	{ "measures", "total", { KEY("measure"), KEY("unit") } },
	{ "attribution", "self", { ROUTINE("scope", "module", "file", "function") } },
	{ "references", "aggregated", { KEY("kind"), ROUTINE("scope", "module", "file", "function"),
		ROUTINE("callee_scope", "callee_module", "callee_file", "callee") } },
	{ "ratios", "value", { KEY("ratio"), HINT("numerator") } },
};

/** Tables with no rule, by what to compare in their place. */
static const struct {
	const char *table, *instead;
} substitutes[] = {
	{ "overview", "info" },
	{ "syscall-log", "syscalls" },
	{ "interrupt-log", "interrupts" },
	{ "sched-slices", "threads" },
	{ "wakeups", "sched-latency" },
	{ "block-log", "block-io" },
	{ "power-log", "power-states" },
	{ "spans", "span-latency" },
	{ "span-costs", "costs --by span" },
	{ "readings", "costs" },
	{ "events", "event-counts" },
	{ "state", "threads" },
	{ "critical-path", "stalls" },
	{ "samples", "top" },
	{ "stacks", "top" },
	{ "xctrace-tables", "measures" },
};

/** Globs, of which the first that matches decides. All other figures add up. */
static const struct {
	const char *table, *column;
	enum tml_merge merge;
} merges[] = {
	{ "*", "min_ns", TML_MERGE_LEAST },
	{ "*", "*max_ns", TML_MERGE_GREATEST },
	{ "*", "mean_ns", TML_MERGE_MEAN },
	{ "*", "*_mean_ns", TML_MERGE_NEVER },
	{ "*", "p[0-9]*_ns", TML_MERGE_NEVER }, // the tables pool them
	{ "futexes", "threads", TML_MERGE_NEVER }, // one thread waits on many
	{ "info", "*", TML_MERGE_NEVER },
	{ "measures", "*", TML_MERGE_NEVER },
	{ "ratios", "*", TML_MERGE_NEVER },
};
// clang-format on

struct tml_error *tml_diff_rule_find(const struct tml_table *table, const char *by,
				     const struct tml_diff_rule **ret)
{
	if (strcmp(table->name, "event-counts") == 0 && by && strcmp(by, "thread") == 0)
		return tml_error_new(
			TML_ERROR_USAGE,
			"event-counts tells threads only by their TIDs, which differ "
			"between runs; leave out --by, and choose threads with --comm");
	for (*ret = rules; *ret < rules + TML_COUNT(rules); ++*ret) {
		if (strcmp((*ret)->table, table->name) == 0)
			return NULL;
	}
	struct tml_error *err = tml_error_new(
		TML_ERROR_USAGE, "the rows of %s have no counterparts in another run", table->name);
	for (size_t i = 0; i < TML_COUNT(substitutes); i++) {
		if (strcmp(substitutes[i].table, table->name) == 0)
			return tml_error_suffix(err, "; try 'tracemill diff %s OLD NEW'",
						substitutes[i].instead);
	}
	return tml_error_suffix(err, "; compare a table of totals");
}

enum tml_merge tml_diff_merge_of(const struct tml_diff_rule *rule, const char *column)
{
	for (size_t i = 0; i < TML_COUNT(merges); i++) {
		if (fnmatch(merges[i].table, rule->table, 0) == 0 &&
		    fnmatch(merges[i].column, column, 0) == 0)
			return merges[i].merge;
	}
	return TML_MERGE_SUM;
}

/** Whether it was recorded, or is asked, for its stacks. */
static bool is_profile(const struct tml_diff_run *run)
{
	const struct tml_sample_ops *ops = run->source->sample_ops;
	if (ops && ops->repeats_events && ops->repeats_events(run->source))
		return run->request->measure || run->request->functions.count;
	return tml_source_has_samples(run->source);
}

static bool wants_attribution(const struct tml_diff_run *run)
{
	const struct tml_source *source = run->source;
	return source->options.project ||
	       (source->profile && tml_profile_is_report(source->profile));
}

static struct tml_error *find_in_all(struct tml_diff_runs runs, const char *name,
				     const struct tml_table **ret)
{
	TML_TRY(tml_table_find(name, ret));
	for (size_t i = 0; i < runs.count; i++)
		TML_TRY(tml_table_check(*ret, runs.list[i].source));
	return NULL;
}

struct tml_error *tml_diff_choose_table(struct tml_diff_runs runs, const struct tml_table **ret)
{
	const struct tml_source *no_events = NULL, *no_samples = NULL;
	bool are_profiles = true, is_attributed = false;
	for (const struct tml_diff_run *run = runs.list; run < runs.list + runs.count; run++) {
		no_events = tml_source_has_events(run->source) ? no_events : run->source;
		no_samples = tml_source_has_samples(run->source) ? no_samples : run->source;
		are_profiles &= is_profile(run);
		is_attributed |= wants_attribution(run);
	}
	if (no_events && no_samples)
		return tml_error_new(TML_ERROR_MISSING,
				     "%s is a profile, and %s is a trace of events, so they cannot "
				     "be compared; record both in the same way",
				     no_events->path, no_samples->path);
	if (no_events || are_profiles)
		return find_in_all(runs, is_attributed ? "attribution" : "top", ret);

	static const char *const choices[] = { "span-latency", "threads", "syscalls" };
	for (size_t i = 0; i < TML_COUNT(choices); i++) {
		TML_AUTO(tml_error_drop) struct tml_error *err = find_in_all(runs, choices[i], ret);
		if (!err || tml_error_code(err) != TML_ERROR_MISSING)
			return TML_TAKE(err);
	}
	return find_in_all(runs, "event-counts", ret);
}
