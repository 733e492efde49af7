/** The only list of flags, and the parser of a command line. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "model/options.h"

/** A command takes the flags of some groups. */
enum tml_flag_group {
	TML_FLAGS_EVENTS = 1 << 0,
	TML_FLAGS_STATE = 1 << 1,
	TML_FLAGS_REPORT = 1 << 2,
	TML_FLAGS_SELECTION = 1 << 3,
	TML_FLAGS_OUTPUT = 1 << 4,
	TML_FLAGS_INPUT = 1 << 5,
	TML_FLAGS_PROGRAM = 1 << 6,
	TML_FLAGS_TOP = 1 << 7,
	TML_FLAGS_EXPORT = 1 << 8,
	TML_FLAGS_PROFILE_INPUT = 1 << 9,
	TML_FLAGS_PLATFORM = 1 << 10,
	TML_FLAGS_DIALECT = 1 << 11,
	TML_FLAGS_PMU = 1 << 12,
	TML_FLAGS_TARGET = 1 << 13, /**< Of a command that takes `-- COMMAND`. See target.h. */
	TML_FLAGS_STAT = 1 << 14,
	TML_FLAGS_COLLECT = 1 << 15,
	TML_FLAGS_RECORD = 1 << 16,
	TML_FLAGS_WHY = 1 << 17,
	TML_FLAGS_DIFF = 1 << 18,
	TML_FLAGS_VIEW = 1 << 19,
	TML_FLAGS_SQL = 1 << 20,
	TML_FLAGS_SAMPLES = 1 << 21,
	TML_FLAGS_PROFILE = TML_FLAGS_PROFILE_INPUT | TML_FLAGS_SAMPLES,
	TML_FLAGS_SHARED = TML_FLAGS_SELECTION | TML_FLAGS_OUTPUT | TML_FLAGS_INPUT,
};

/** In the order of --help. */
enum tml_flag_id {
	TML_FLAG_NAME,
	TML_FLAG_AT,
	TML_FLAG_SPAN,
	TML_FLAG_FILE,
	TML_FLAG_BY,
	TML_FLAG_CALLERS,
	TML_FLAG_CALLEES,
	TML_FLAG_OLD,
	TML_FLAG_NEW,
	TML_FLAG_FAIL_OVER,
	TML_FLAG_OLD_PROJECT,
	TML_FLAG_CONFIG,
	TML_FLAG_EXECD,
	TML_FLAG_ONCE,
	TML_FLAG_EVENT,
	TML_FLAG_METRICS,
	TML_FLAG_INTERVAL,
	TML_FLAG_REPEAT,
	TML_FLAG_RATE,
	TML_FLAG_CALL_GRAPH,
	TML_FLAG_NO_OFF_CPU,
	TML_FLAG_TO,
	TML_FLAG_OUTPUT,
	TML_FLAG_SQL,
	TML_FLAG_OAK_VERSION,
	TML_FLAG_PORT,
	TML_FLAG_NO_OPEN,
	TML_FLAG_BASELINE,
	TML_FLAG_BEGIN,
	TML_FLAG_END,
	TML_FLAG_DURATION,
	TML_FLAG_CPU,
	TML_FLAG_PID,
	TML_FLAG_TID,
	TML_FLAG_COMM,
	TML_FLAG_WHERE,
	TML_FLAG_COLUMNS,
	TML_FLAG_SORT,
	TML_FLAG_LIMIT,
	TML_FLAG_FORMAT,
	TML_FLAG_WITH,
	TML_FLAG_METADATA,
	TML_FLAG_ARCH,
	TML_FLAG_SPAN_RULE,
	TML_FLAG_SALVAGE,
	TML_FLAG_JOBS,
	TML_FLAG_CACHE_DIR,
	TML_FLAG_NO_CACHE,
	TML_FLAG_MEASURE,
	TML_FLAG_FUNCTION,
	TML_FLAG_PROJECT,
	TML_FLAG_ENERGY,
	TML_FLAG_TOC,
	TML_FLAG_OPERATIONS,
	TML_FLAG_PATH_MAP,
	TML_FLAG_SYMFS,
	TML_FLAG_KALLSYMS,
	TML_FLAG_NO_INLINE,
	TML_FLAG_ALL,
	TML_FLAG_DIALECT,
	TML_FLAG_PERFMON,
	TML_FLAG_CATALOG,
	TML_FLAG_SYSFS,
	TML_FLAG_CPUID,
	TML_FLAG_HELP,
	TML_FLAG_VERSION,
	TML_FLAG_COUNT,
};

struct tml_flag {
	const char *name;  /**< With its dashes. */
	const char *value; /**< What to call it. NULL: it takes none. */
	unsigned group;
	bool repeats;
	const char *doc;
	const char *target_doc; /**< In place of `doc`, for a command that has a target. */
	const char *alias;	/**< A short name, or NULL. */
};

extern const struct tml_flag tml_flags[TML_FLAG_COUNT];

/** A zeroed one is empty. It borrows its strings from the command line. */
struct tml_args {
	TML_VEC(const char *) operands; /**< The command's name is the first. */
	TML_VEC(const char *) values[TML_FLAG_COUNT];
	/** The words after `--`, which are also the last operands; then NULL. NULL: no `--`. */
	char *const *command;
	size_t command_count;
};

/** @p words has NULL after the last. Release @p args, whatever the result. */
struct tml_error *tml_args_parse(struct tml_args *args, char *const *words);

/** Returns the first value of a flag, which is "" if it takes none; NULL if it was not given. */
static inline const char *tml_args_get(const struct tml_args *args, enum tml_flag_id flag)
{
	return args->values[flag].count ? args->values[flag].data[0] : NULL;
}

/** Every value of a flag that repeats. */
static inline struct tml_strings tml_args_all(const struct tml_args *args, enum tml_flag_id flag)
{
	return (struct tml_strings){ args->values[flag].data, args->values[flag].count };
}

/** Refuses @p flag if it was given, as one that does not apply to @p what. */
struct tml_error *tml_args_forbid(const struct tml_args *args, enum tml_flag_id flag,
				  const char *what);

void tml_args_deinit(struct tml_args *args);
