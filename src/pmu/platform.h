/**
 * A machine whose events are to be named: its PMUs and CPUs from sysfs, and Intel's catalogues for
 * its model. Each file is read when it is first needed, so opening one costs nothing.
 */
#pragma once

#include "base/monitor.h"
#include "pmu/sysfs.h"

/** Use it from one thread at a time. Whatever it gives out lives until it is closed. */
struct tml_platform;

/** Zero means the default. What the members point to must outlive the platform. */
struct tml_platform_opts {
	const char *sysfs;   /**< What stands for /sys. */
	const char *cpuid;   /**< Such as "GenuineIntel-6-8F-8". NULL: from /proc/cpuinfo. */
	const char *perfmon; /**< The folder of mapfile.csv. NULL: see docs/pmu.md. */
	/** Files of events or of metrics, which replace those of that sort in the mapfile. */
	const char *const *catalogs;
	size_t catalog_count;
	const struct tml_monitor *monitor;
};

struct tml_error *tml_platform_open(const struct tml_platform_opts *opts,
				    struct tml_platform **ret);

/** Accepts NULL. */
void tml_platform_close(struct tml_platform *platform);

static inline void tml_platform_drop(struct tml_platform **platform)
{
	tml_platform_close(*platform);
}

/** "/sys", or what stands for it. */
const char *tml_platform_sysfs(const struct tml_platform *platform);

enum tml_pmu_kind {
	/** Software events, tracepoints, `msr`: it counts a task or a CPU, on any CPU. */
	TML_PMU_KERNEL,
	/** It counts a task or a CPU. On a hybrid machine, each type of core has its own. */
	TML_PMU_CORE,
	/** A box that CPUs share, or `power`: it counts no task. Open it once on each of `cpus`. */
	TML_PMU_UNCORE,
};

/** There is one object for each PMU, so pointers can be compared. */
struct tml_pmu {
	const char *name;   /**< "cpu_atom", "uncore_cha_3", "software". */
	const char *family; /**< Without "uncore_" and the number of the box: "cha". */
	uint32_t type;
	enum tml_pmu_kind kind;
	struct tml_cpus cpus; /**< Where it can be opened. None: on any CPU. */
};

struct tml_pmus {
	const struct tml_pmu *const *items;
	size_t count;
};

/** The PMU called @p name, or else all boxes of a family ("uncore_cha" or "cha"), or else none. */
struct tml_error *tml_platform_pmus(struct tml_platform *platform, const char *name,
				    struct tml_pmus *ret);

/** One; or one for each type of core, `cpu_core` first; or none, as in most virtual machines. */
struct tml_error *tml_platform_core_pmus(struct tml_platform *platform, struct tml_pmus *ret);

struct tml_cpu_place {
	uint32_t id;
	uint32_t socket, die;
	uint32_t core; /**< The lowest id among the CPUs of its core. */
};

struct tml_topology {
	const struct tml_cpu_place *cpus; /**< Those that are online, by rising id. */
	size_t cpu_count, core_count, socket_count;
	size_t threads_per_core; /**< The most that any core has online. */
};

struct tml_error *tml_platform_topology(struct tml_platform *platform,
					const struct tml_topology **ret);

/** NULL unless it is online. */
const struct tml_cpu_place *tml_topology_cpu(const struct tml_topology *topology, uint32_t id);

enum tml_perfmon_sort {
	TML_PERFMON_EVENTS,
	TML_PERFMON_METRICS,
	TML_PERFMON_RETIRE_LATENCY,
};

struct tml_perfmon_file {
	const char *path;
	enum tml_perfmon_sort sort;
	const char
		*core_pmu; /**< "cpu_core" or "cpu_atom" if it is for one type of core, or NULL. */
};

struct tml_perfmon_files {
	const struct tml_perfmon_file *items;
	size_t count;
};

/**
 * Intel's files of one sort for this model. There may be none, and they need not exist.
 * @return TML_ERROR_MISSING, with the remedy, if there is no mapfile or it lacks the model.
 */
struct tml_error *tml_platform_files(struct tml_platform *platform, enum tml_perfmon_sort sort,
				     struct tml_perfmon_files *ret);
