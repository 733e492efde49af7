#include "pmu/builtin.h"

#include <linux/perf_event.h>
#include <stdio.h>

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

// clang-format off
static const struct tml_builtin plain[] = {
	{ HARDWARE(CPU_CYCLES), "cycles", "cpu-cycles", "", "Cycles in which the core was not halted" },
	{ HARDWARE(INSTRUCTIONS), "instructions", NULL, "", "Instructions retired" },
	{ HARDWARE(CACHE_REFERENCES), "cache-references", NULL, "", "Accesses to the last cache level" },
	{ HARDWARE(CACHE_MISSES), "cache-misses", NULL, "", "Misses of the last cache level" },
	{ HARDWARE(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", "", "Branches retired" },
	{ HARDWARE(BRANCH_MISSES), "branch-misses", NULL, "", "Mispredicted branches" },
	{ HARDWARE(BUS_CYCLES), "bus-cycles", NULL, "", "Cycles of the bus clock" },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend", "",
		"Cycles in which nothing was issued" },
	{ HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend", "",
		"Cycles in which nothing was retired" },
	{ HARDWARE(REF_CPU_CYCLES), "ref-cycles", NULL, "", "Unhalted cycles at a constant frequency" },

	{ SOFTWARE(CPU_CLOCK), "cpu-clock", NULL, "ns", "Time by the timer of each CPU" },
	{ SOFTWARE(TASK_CLOCK), "task-clock", NULL, "ns", "Time for which the task ran" },
	{ SOFTWARE(PAGE_FAULTS), "page-faults", "faults", "", "Page faults" },
	{ SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs", "", "Context switches" },
	{ SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations", "", "Moves to another CPU" },
	{ SOFTWARE(PAGE_FAULTS_MIN), "minor-faults", NULL, "", "Page faults that needed no I/O" },
	{ SOFTWARE(PAGE_FAULTS_MAJ), "major-faults", NULL, "", "Page faults that needed I/O" },
	{ SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults", NULL, "",
		"Unaligned accesses that the kernel mended" },
	{ SOFTWARE(EMULATION_FAULTS), "emulation-faults", NULL, "",
		"Instructions that the kernel emulated" },
	{ SOFTWARE(DUMMY), "dummy", NULL, "", "Counts nothing" },
	{ SOFTWARE(CGROUP_SWITCHES), "cgroup-switches", NULL, "", "Switches to a task of another cgroup" },
};
// clang-format on

const struct tml_stat_event_name tml_stat_event_names[TML_STAT_EVENT_KINDS] = {
	[TML_STAT_DURATION] = { "duration_time", "Time on the wall clock" },
	[TML_STAT_USER_TIME] = { "user_time", "CPU time of the command in user mode" },
	[TML_STAT_SYSTEM_TIME] = { "system_time", "CPU time of the command in kernel mode" },
	[TML_STAT_ENERGY] = { "energy", "Joules by RAPL, in all and for each package and domain" },
};

enum {
	MAX_SPELLINGS = 4
};

/** The first is the one that is listed. */
struct spellings {
	const char *words[MAX_SPELLINGS];
};

/** Each index is the kernel's number. perf also calls the LLC "L2", which it seldom is. */
static const struct {
	struct spellings name;
	const char *doc;
	const char *operations; /**< The initials of those that make sense. */
} caches[] = {
	{ { { "L1-dcache", "l1-d", "l1d", "L1-data" } }, "Of the level 1 data cache", "lsp" },
	{ { { "L1-icache", "l1-i", "l1i", "L1-instruction" } },
	  "Of the level 1 instruction cache",
	  "lp" },
	{ { { "LLC" } }, "Of the last level cache", "lsp" },
	{ { { "dTLB", "d-tlb", "Data-TLB" } }, "Of the TLB for data", "lsp" },
	{ { { "iTLB", "i-tlb", "Instruction-TLB" } }, "Of the TLB for instructions", "l" },
	{ { { "branch", "bpu", "btb", "bpc" } }, "Of the branch predictor", "l" },
	{ { { "node" } }, "Of the memory of the local NUMA node", "lsp" },
};

static const struct spellings operations[] = {
	{ { "loads", "load", "read" } },
	{ { "stores", "store", "write" } },
	{ { "prefetches", "prefetch", "speculative-read", "speculative-load" } },
};

static const struct spellings results[] = {
	{ { "refs", "reference", "ops", "access" } },
	{ { "misses", "miss" } },
};

static const struct {
	const char *name, *alias;
} topdown[] = {
	{ "PERF_METRICS.RETIRING", "topdown-retiring" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec" },
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown-be-bound" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown-br-mispredict" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound" },
};

static struct tml_builtin cache_event(size_t cache, size_t operation, size_t is_miss)
{
	struct tml_builtin event = {
		.type = PERF_TYPE_HW_CACHE,
		.config = cache | operation << 8 | is_miss << 16,
		.unit = "",
		.doc = caches[cache].doc,
	};
	snprintf(event.name, sizeof(event.name), "%s-%s%s", caches[cache].name.words[0],
		 operations[operation].words[is_miss], is_miss ? "-misses" : "");
	return event;
}

static bool makes_sense(size_t cache, size_t operation)
{
	return strchr(caches[cache].operations, *operations[operation].words[0]);
}

bool tml_builtin_at(size_t index, struct tml_builtin *ret)
{
	if (index < TML_COUNT(plain)) {
		*ret = plain[index];
		return true;
	}
	index -= TML_COUNT(plain);
	for (size_t cache = 0; cache < TML_COUNT(caches); cache++) {
		for (size_t operation = 0; operation < TML_COUNT(operations); operation++) {
			if (!makes_sense(cache, operation))
				continue;
			if (index < 2) {
				*ret = cache_event(cache, operation, index);
				return true;
			}
			index -= 2;
		}
	}
	return false;
}

/** Moves @p pos past one of the words, and past a hyphen that has more after it. */
static bool take_word(const char **pos, const struct spellings *spellings)
{
	for (size_t i = 0; i < MAX_SPELLINGS && spellings->words[i]; i++) {
		size_t size = strlen(spellings->words[i]);
		if (strncasecmp(*pos, spellings->words[i], size) != 0)
			continue;
		const char *end = *pos + size;
		if (!*end || (*end == '-' && end[1])) {
			*pos = *end ? end + 1 : end;
			return true;
		}
	}
	return false;
}

/** The index of the choice that it took, or 0 if it took none. */
static size_t take_choice(const char **pos, const struct spellings *choices, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (take_word(pos, &choices[i]))
			return i;
	}
	return 0;
}

/** "CACHE-OPERATION-RESULT". As in perf, the last two are loads and accesses by default. */
static bool find_cache(const char *name, struct tml_builtin *ret)
{
	for (size_t cache = 0; cache < TML_COUNT(caches); cache++) {
		const char *rest = name;
		if (!take_word(&rest, &caches[cache].name) || !*rest)
			continue;
		size_t operation = take_choice(&rest, operations, TML_COUNT(operations));
		*ret = cache_event(cache, operation,
				   take_choice(&rest, results, TML_COUNT(results)));
		return !*rest && makes_sense(cache, operation);
	}
	return false;
}

static bool find_raw(const char *name, struct tml_builtin *ret)
{
	if (*name != 'r')
		return false;
	const char *digits = name + (strncmp(name, "r0x", 3) == 0 ? 3 : 1);
	size_t size = strspn(digits, "0123456789abcdefABCDEF");
	if (!size || size > 16 || digits[size])
		return false;
	*ret = (struct tml_builtin){ PERF_TYPE_RAW, strtoull(digits, NULL, 16), .unit = "" };
	snprintf(ret->name, sizeof(ret->name), "%s", name);
	return true;
}

bool tml_builtin_find(const char *name, struct tml_builtin *ret)
{
	for (size_t i = 0; tml_builtin_at(i, ret); i++) {
		if (strcasecmp(ret->name, name) == 0 ||
		    (ret->synonym && strcasecmp(ret->synonym, name) == 0))
			return true;
	}
	return find_cache(name, ret) || find_raw(name, ret);
}

enum tml_stat_event_kind tml_stat_event_kind_of(const char *name)
{
	enum tml_stat_event_kind kind = 0;
	while (kind < TML_STAT_EVENT_KINDS &&
	       strcasecmp(tml_stat_event_names[kind].name, name) != 0)
		kind++;
	return kind;
}

const char *tml_topdown_alias(const char *name)
{
	for (size_t i = 0; i < TML_COUNT(topdown); i++) {
		if (strcasecmp(topdown[i].name, name) == 0)
			return topdown[i].alias;
	}
	return NULL;
}

const char *tml_topdown_name(const char *alias)
{
	for (size_t i = 0; i < TML_COUNT(topdown); i++) {
		if (strcmp(topdown[i].alias, alias) == 0)
			return topdown[i].name;
	}
	return NULL;
}
