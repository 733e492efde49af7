/** Intel's mapfile.csv, which says which files describe which model of CPU. */
#pragma once

#include "codec/document.h"
#include "pmu/platform.h"

struct tml_cpu_model {
	char vendor[32];
	uint32_t family, model;
	char stepping[32]; /**< A hex digit, or in a mapfile a class of them. Empty: not given. */
};

/** Reads "GenuineIntel-6-8F-8": the family is decimal, model and stepping are hex. */
bool tml_cpu_model_parse(const char *text, struct tml_cpu_model *ret);

/** Reads the first processor of /proc/cpuinfo. False unless it is an x86. */
bool tml_cpu_model_of_cpuinfo(const char *text, struct tml_cpu_model *ret);

/** Whether they are the same but for the stepping. */
bool tml_cpu_model_is_kin(const struct tml_cpu_model *a, const struct tml_cpu_model *b);

bool tml_cpu_model_matches(const struct tml_cpu_model *pattern, const struct tml_cpu_model *cpu);

struct tml_mapfile_row {
	struct tml_cpu_model pattern;
	struct tml_perfmon_file file; /**< Its path is relative to the mapfile's folder. */
	bool is_uncore;
};

struct tml_mapfile {
	TML_VEC(struct tml_mapfile_row) rows;
};

/** Appends the rows, but for those of kinds that we have no use for. */
struct tml_error *tml_mapfile_parse(const struct tml_document *document, struct tml_arena *arena,
				    struct tml_mapfile *mapfile);
