#include "cli/flags.h"

#include "base/suggest.h"
#include "base/text.h"

// clang-format off
const struct tml_flag tml_flags[TML_FLAG_COUNT] = {
	[TML_FLAG_NAME] = { "--name", "GLOB", TML_FLAGS_EVENTS | TML_FLAGS_EXPORT, .repeats = true,
		.doc = "only events with such a name" },
	[TML_FLAG_AT] = { "--at", "TIME", TML_FLAGS_STATE, .repeats = true,
		.doc = "the values at this instant, in place of intervals" },
	[TML_FLAG_SPAN] = { "--span", "NAME", TML_FLAGS_WHY,
		.doc = "the slowest span of this name that the filters allow" },
	[TML_FLAG_FILE] = { "--file", "FILE", TML_FLAGS_SQL,
		.doc = "run the statements in this file, in place of QUERY" },
	[TML_FLAG_BY] = { "--by", "GROUPING", TML_FLAGS_REPORT | TML_FLAGS_STAT | TML_FLAGS_EXPORT,
		.target_doc = "a row for each socket or each pmu, not only for each event",
		.doc = "group the rows, in a way that 'tracemill tables' lists" },
	[TML_FLAG_CALLERS] = { "--callers", "FUNCTION", TML_FLAGS_TOP,
		.doc = "the callers of this function, and what it cost each" },
	[TML_FLAG_CALLEES] = { "--callees", "FUNCTION", TML_FLAGS_TOP,
		.doc = "what this function calls, and what each cost it" },
	[TML_FLAG_OLD] = { "--old", "PATH", TML_FLAGS_DIFF, .repeats = true,
		.doc = "another old run, or all that a quoted glob names" },
	[TML_FLAG_NEW] = { "--new", "PATH", TML_FLAGS_DIFF, .repeats = true,
		.doc = "another new run, likewise" },
	[TML_FLAG_FAIL_OVER] = { "--fail-over", "THRESHOLD", TML_FLAGS_DIFF, .repeats = true,
		.doc = "exit 3 if a row passes it, such as 'total_ns>20%,5ms'" },
	[TML_FLAG_OLD_PROJECT] = { "--old-project", "DIR", TML_FLAGS_DIFF,
		.doc = "the folder of the old runs' code, in place of --project" },
	[TML_FLAG_CONFIG] = { "--config", "FILE", TML_FLAGS_COLLECT, .repeats = true,
		.doc = "Telegraf's configuration, or a folder of *.conf" },
	[TML_FLAG_EXECD] = { "--execd", "SIGNAL", TML_FLAGS_COLLECT,
		.doc = "run under Telegraf's execd input, whose 'signal' is this" },
	[TML_FLAG_ONCE] = { "--once", NULL, TML_FLAGS_COLLECT,
		.doc = "stop after one interval" },
	[TML_FLAG_EVENT] = { "--event", "EVENTS", TML_FLAGS_TARGET, .repeats = true, .alias = "-e",
		.doc = "these events, such as cycles:u,page-faults" },
	[TML_FLAG_METRICS] = { "--metrics", "METRICS", TML_FLAGS_STAT | TML_FLAGS_PMU,
		.repeats = true, .alias = "-M",
		.doc = "these metrics or groups, such as TopdownL2,cpi" },
	[TML_FLAG_INTERVAL] = { "--interval", "LENGTH", TML_FLAGS_STAT | TML_FLAGS_COLLECT,
		.alias = "-I",
		.target_doc = "print the counts of each such interval, such as 1s",
		.doc = "read this often, such as 1s, whatever the configuration says" },
	[TML_FLAG_REPEAT] = { "--repeat", "N", TML_FLAGS_STAT, .alias = "-r",
		.doc = "run the command N times, for means and their spread" },
	[TML_FLAG_RATE] = { "--rate", "HZ", TML_FLAGS_RECORD, .alias = "-F",
		.doc = "samples for each second on a CPU; 999 by default" },
	[TML_FLAG_CALL_GRAPH] = { "--call-graph", "METHOD", TML_FLAGS_RECORD,
		.doc = "fp follows frame pointers; dwarf[,BYTES] copies the stack" },
	[TML_FLAG_NO_OFF_CPU] = { "--no-off-cpu", NULL, TML_FLAGS_RECORD,
		.doc = "take no stack when a thread leaves its CPU" },
	[TML_FLAG_TO] = { "--to", "FORMAT", TML_FLAGS_EXPORT | TML_FLAGS_DIFF,
		.doc = "the format to write" },
	[TML_FLAG_OUTPUT] = { "--output", "FILE",
		TML_FLAGS_EXPORT | TML_FLAGS_DIFF | TML_FLAGS_TARGET,
		.alias = "-o",
		.target_doc = "write here: a file for stat, a new folder for record",
		.doc = "write here, not to standard output" },
	[TML_FLAG_SQL] = { "--sql", "QUERY", TML_FLAGS_EXPORT,
		.doc = "for parquet: write the result of this query" },
	[TML_FLAG_OAK_VERSION] = { "--oak-version", "VERSION", TML_FLAGS_EXPORT,
		.doc = "for oak and oak-json: write this version of the format" },
	[TML_FLAG_PORT] = { "--port", "N", TML_FLAGS_VIEW,
		.doc = "listen on this port; 0, the default, picks a free one" },
	[TML_FLAG_NO_OPEN] = { "--no-open", NULL, TML_FLAGS_VIEW,
		.doc = "print the URL, and start no browser" },
	[TML_FLAG_BASELINE] = { "--baseline", "PATH", TML_FLAGS_VIEW,
		.doc = "an earlier profile, for the flame graph to compare with" },

	[TML_FLAG_BEGIN] = { "--begin", "TIME", TML_FLAGS_SELECTION,
		.doc = "from this time on" },
	[TML_FLAG_END] = { "--end", "TIME", TML_FLAGS_SELECTION,
		.doc = "before this time" },
	[TML_FLAG_DURATION] = { "--duration", "LENGTH", TML_FLAGS_SELECTION | TML_FLAGS_TARGET,
		.target_doc = "with --pid: stop after this long, such as 10s",
		.doc = "this long, such as 20ms: from --begin, to --end, or from the start" },
	[TML_FLAG_CPU] = { "--cpu", "LIST", TML_FLAGS_SELECTION, .repeats = true,
		.doc = "only these CPUs, such as 0,2-3" },
	[TML_FLAG_PID] = { "--pid", "LIST", TML_FLAGS_SELECTION | TML_FLAGS_TARGET, .repeats = true,
		.target_doc = "measure these processes, in place of a command",
		.doc = "only these processes" },
	[TML_FLAG_TID] = { "--tid", "LIST", TML_FLAGS_SELECTION, .repeats = true,
		.doc = "only these threads" },
	[TML_FLAG_COMM] = { "--comm", "GLOB", TML_FLAGS_SELECTION, .repeats = true,
		.doc = "only threads with such a name" },

	[TML_FLAG_WHERE] = { "--where", "CONDITION", TML_FLAGS_OUTPUT | TML_FLAGS_EXPORT,
		.repeats = true, .doc = "only rows that meet it, such as 'duration_ns>10ms'" },
	[TML_FLAG_COLUMNS] = { "--columns", "A,B", TML_FLAGS_OUTPUT | TML_FLAGS_EXPORT,
		.doc = "these columns, in this order" },
	[TML_FLAG_SORT] = { "--sort", "A,B:asc,C:desc", TML_FLAGS_OUTPUT | TML_FLAGS_EXPORT,
		.doc = "order the rows; amounts descend unless you say otherwise" },
	[TML_FLAG_LIMIT] = { "--limit", "N|all", TML_FLAGS_OUTPUT | TML_FLAGS_EXPORT,
		.doc = "at most N rows; in text, most reports stop at 20" },
	[TML_FLAG_FORMAT] = { "--format", "FORMAT", TML_FLAGS_OUTPUT,
		.doc = "text for people; tsv, csv or json for every exact value" },

	[TML_FLAG_WITH] = { "--with", "PATH", TML_FLAGS_INPUT, .repeats = true,
		.doc = "merge another trace by time, or add another profile" },
	[TML_FLAG_METADATA] = { "--metadata", "FILE", TML_FLAGS_INPUT,
		.doc = "read PATH as a bare CTF capture that FILE describes" },
	[TML_FLAG_ARCH] = { "--arch", "NAME", TML_FLAGS_INPUT,
		.doc = "name numbered system calls as on this architecture" },
	[TML_FLAG_SPAN_RULE] = { "--span-rule", "RULE", TML_FLAGS_INPUT, .repeats = true,
		.doc = "pair two events into spans: NAME=BEGIN,END[,KEY]" },
	[TML_FLAG_SALVAGE] = { "--salvage", NULL, TML_FLAGS_INPUT,
		.doc = "go on past damage, and say what was skipped" },
	[TML_FLAG_JOBS] = { "--jobs", "N", TML_FLAGS_INPUT,
		.doc = "use N threads, not one for each CPU" },
	[TML_FLAG_CACHE_DIR] = { "--cache-dir", "DIR", TML_FLAGS_INPUT,
		.doc = "keep indexes here, not in $XDG_CACHE_HOME/tracemill" },
	[TML_FLAG_NO_CACHE] = { "--no-cache", NULL, TML_FLAGS_INPUT,
		.doc = "neither use an index nor keep one" },

	[TML_FLAG_MEASURE] = { "--measure", "NAME", TML_FLAGS_SAMPLES,
		.doc = "weigh samples by this; 'report measures' lists them" },
	[TML_FLAG_FUNCTION] = { "--function", "GLOB", TML_FLAGS_SAMPLES, .repeats = true,
		.doc = "only samples with such a function on their stack" },
	[TML_FLAG_PROJECT] = { "--project", "DIR", TML_FLAGS_PROFILE_INPUT,
		.doc = "the folder of your own code" },
	[TML_FLAG_ENERGY] = { "--energy", "FILE", TML_FLAGS_PROFILE_INPUT, .repeats = true,
		.doc = "a log of energy, to share among samples, threads or spans" },
	[TML_FLAG_TOC] = { "--toc", "FILE", TML_FLAGS_PROFILE_INPUT,
		.doc = "Instruments' table of contents, which names the counters" },
	[TML_FLAG_OPERATIONS] = { "--operations", "N", TML_FLAGS_SAMPLES,
		.doc = "for ratios: how many operations the samples cover" },
	[TML_FLAG_PATH_MAP] = { "--path-map", "FROM=TO", TML_FLAGS_PROFILE_INPUT, .repeats = true,
		.doc = "files that were recorded under FROM are under TO here" },
	[TML_FLAG_SYMFS] = { "--symfs", "DIR", TML_FLAGS_PROFILE_INPUT,
		.doc = "look for recorded binaries under this folder" },
	[TML_FLAG_KALLSYMS] = { "--kallsyms", "FILE", TML_FLAGS_PROFILE_INPUT,
		.doc = "a copy of the recording machine's /proc/kallsyms" },
	[TML_FLAG_NO_INLINE] = { "--no-inline", NULL, TML_FLAGS_PROFILE_INPUT,
		.doc = "give inlined functions no frames of their own" },

	[TML_FLAG_ALL] = { "--all", NULL, TML_FLAGS_PMU,
		.doc = "resolve every event of the catalogues" },
	[TML_FLAG_DIALECT] = { "--dialect", "NAME", TML_FLAGS_DIALECT,
		.doc = "how qualifiers are written: perf, telegraf or perfmon" },
	[TML_FLAG_PERFMON] = { "--perfmon", "DIR", TML_FLAGS_PLATFORM,
		.doc = "Intel's files, if not in ~/.local/share/tracemill/perfmon" },
	[TML_FLAG_CATALOG] = { "--catalog", "FILE", TML_FLAGS_PLATFORM, .repeats = true,
		.doc = "this file of events or metrics, in place of the model's" },
	[TML_FLAG_SYSFS] = { "--sysfs", "DIR", TML_FLAGS_PLATFORM,
		.doc = "find PMUs and CPUs here, not in /sys" },
	[TML_FLAG_CPUID] = { "--cpuid", "ID", TML_FLAGS_PLATFORM,
		.doc = "another model of CPU, such as GenuineIntel-6-8F-8" },

	[TML_FLAG_HELP] = { "--help", NULL, TML_FLAGS_PROGRAM, .alias = "-h",
		.doc = "describe the program, or a command" },
	[TML_FLAG_VERSION] = { "--version", NULL, TML_FLAGS_PROGRAM,
		.doc = "print the version" },
};
// clang-format on

static struct tml_error *find_flag(const char *name, enum tml_flag_id *ret)
{
	struct tml_suggestion suggestion = { .typed = name };
	for (*ret = 0; *ret < TML_FLAG_COUNT; (*ret)++) {
		const char *alias = tml_flags[*ret].alias;
		if (strcmp(tml_flags[*ret].name, name) == 0 || (alias && strcmp(alias, name) == 0))
			return NULL;
		tml_suggestion_offer(&suggestion, tml_flags[*ret].name);
	}
	struct tml_error *err = tml_error_new(TML_ERROR_USAGE, "there is no flag %s", name);
	return tml_suggestion_add(&suggestion, err, "see 'tracemill help COMMAND'");
}

/** Reads the flag at @p words, and leaves that at the last word that it used. */
static struct tml_error *parse_flag(struct tml_args *args, char *const **words)
{
	const char *word = **words, *next = (*words)[1];
	size_t size = strcspn(word, "=");
	TML_AUTO_FREE char *name = strndup(word, size);
	if (!name)
		return tml_error_nomem();
	enum tml_flag_id id;
	TML_TRY(find_flag(name, &id));
	const struct tml_flag *flag = &tml_flags[id];

	const char *value = "";
	if (word[size] && !flag->value)
		return tml_error_new(TML_ERROR_USAGE, "%s takes no value", name);
	if (word[size])
		value = word + size + 1;
	else if (flag->value && next && !tml_after_prefix(next, "--"))
		value = *++*words;
	if (flag->value && !*value)
		return tml_error_new(TML_ERROR_USAGE, "%s needs a value: %s %s", name, name,
				     flag->value);
	if (flag->value && !flag->repeats && args->values[id].count)
		return tml_error_new(TML_ERROR_USAGE, "%s is given twice; give it once, as %s %s",
				     name, name, flag->value);
	return tml_vec_push(&args->values[id], value) ? NULL : tml_error_nomem();
}

static bool is_flag(const char *word)
{
	bool starts_sql_comment = tml_after_prefix(word, "-- ") && strchr(word, '\n');
	return word[0] == '-' && word[1] && !starts_sql_comment;
}

struct tml_error *tml_args_parse(struct tml_args *args, char *const *words)
{
	for (; *words; words++) {
		const char *word = *words;
		args->command_count += args->command != NULL;
		if (!args->command && strcmp(word, "--") == 0)
			args->command = words + 1;
		else if (!args->command && is_flag(word))
			TML_TRY(parse_flag(args, &words));
		else if (!tml_vec_push(&args->operands, word))
			return tml_error_nomem();
	}
	return NULL;
}

struct tml_error *tml_args_forbid(const struct tml_args *args, enum tml_flag_id flag,
				  const char *what)
{
	if (!args->values[flag].count)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE, "%s does not apply to %s; leave it out",
			     tml_flags[flag].name, what);
}

void tml_args_deinit(struct tml_args *args)
{
	tml_vec_deinit(&args->operands);
	for (size_t i = 0; i < TML_FLAG_COUNT; i++)
		tml_vec_deinit(&args->values[i]);
}
