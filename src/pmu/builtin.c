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

/** Each index is the kernel's number. */
static const struct {
	const char *name, *doc;
	const char *operations; /**< The initials of those that make sense. */
} caches[] = {
	{ "L1-dcache", "Of the level 1 data cache", "lsp" },
	{ "L1-icache", "Of the level 1 instruction cache", "lp" },
	{ "LLC", "Of the last level cache", "lsp" },
	{ "dTLB", "Of the TLB for data", "lsp" },
	{ "iTLB", "Of the TLB for instructions", "l" },
	{ "branch", "Of the branch predictor", "l" },
	{ "node", "Of the memory of the local NUMA node", "lsp" },
};

static const char *const operations[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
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
	snprintf(event.name, sizeof(event.name), "%s-%s", caches[cache].name,
		 operations[operation][is_miss]);
	return event;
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
			if (!strchr(caches[cache].operations, *operations[operation][0]))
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
	return find_raw(name, ret);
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
