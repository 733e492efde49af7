/** What the parsers of the three forms of energy log share. */
#pragma once

#include "model/format.h"

enum tml_energy_domain {
	TML_ENERGY_CPU,
	TML_ENERGY_RAM,
	TML_ENERGY_DOMAINS,
};

/** Decimal places, for tml_fixed_parse(). */
enum {
	TML_S_AS_NS = 9,
	TML_MS_AS_NS = 6,
	TML_J_AS_PJ = 12,
	TML_MJ_AS_PJ = 9,
};

/** A log that is being read. Like a tml_buf, it remembers failure. */
struct tml_energy_log {
	const struct tml_content *content;
	const struct tml_options *options;
	struct tml_profile *profile;

	TML_VEC(struct tml_reading) readings[TML_ENERGY_DOMAINS];
	bool is_relative; /**< Its times count from its own start. */
	bool failed;
};

struct tml_energy_form {
	bool (*sniff)(struct tml_text head);
	struct tml_error *(*read)(struct tml_energy_log *log);
};

extern const struct tml_energy_form tml_mcollection_form, tml_perf_stat_form,
	tml_windows_sensor_form;

/** @p range is not empty. */
static inline void tml_energy_log_add(struct tml_energy_log *log, enum tml_energy_domain domain,
				      struct tml_range range, __int128 picojoules)
{
	log->failed |=
		!tml_vec_push(&log->readings[domain], (struct tml_reading){ range, picojoules });
}

/** Reads a number that is not negative and fits 63 bits, as tml_fixed_parse() does. */
bool tml_energy_number(struct tml_text text, int places, int64_t *ret);

/** Passes damage on @p line through tml_profile_damage(). */
struct tml_error *tml_energy_log_damage(struct tml_energy_log *log, uint64_t line,
					const char *cause);
