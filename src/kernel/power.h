/** Each CPU's frequency and idle state, as intervals that tile the range. */
#pragma once

#include "kernel/pass.h"

enum tml_power_kind {
	TML_POWER_FREQUENCY,
	TML_POWER_IDLE,
	TML_POWER_KIND_COUNT,
};

#define TML_POWER_UNKNOWN INT64_MIN

/** It has no padding, so it may be a key. */
struct tml_power_state {
	int32_t cpu;
	uint32_t kind;
	int64_t value; /**< Hertz; or an idle state's index, or -1 for none; or TML_POWER_UNKNOWN.
			*/
};

struct tml_power_track {
	bool is_traced;
	int64_t value, since_ns;
};

/** What a table of power states starts with. */
struct tml_power_pass {
	struct tml_pass pass;
	/** Told of each interval that the request allows, clipped to the range. None is empty. */
	void (*on_interval)(struct tml_power_pass *self, struct tml_power_state state,
			    struct tml_range interval);
	TML_VEC(struct tml_power_track) tracks; /**< By CPU, and then by kind. */
};

/** Like tml_pass_open(), but a thread filter is TML_ERROR_USAGE. */
struct tml_error *tml_power_open(const struct tml_pass_spec *spec, struct tml_source *source,
				 const struct tml_request *request, struct tml_cursor **ret);

// For the table's tml_pass_spec.
struct tml_error *tml_power_attach(struct tml_pass *pass);
void tml_power_on_hole(void *pass, int32_t cpu);
/** Ends the last intervals, and counts no rows. */
struct tml_error *tml_power_conclude(struct tml_pass *pass, size_t *ret_count);
void tml_power_deinit(struct tml_pass *pass);

// clang-format off
#define TML_POWER_COLUMNS \
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_KEY, "the CPU" }, \
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY, "frequency or idle; its column is empty where it is not known" }, \
	{ "frequency_hz", TML_COLUMN_COUNT, TML_COLUMN_KEY, "the frequency that the kernel set" }, \
	{ "idle_state", TML_COLUMN_ID, TML_COLUMN_KEY, "N for cpuidle's stateN, or -1 while awake" }
// clang-format on

/** Fills those columns, and returns the next cell. */
struct tml_cell *tml_power_cells(struct tml_power_state state, struct tml_cell *cells);

/** What the events of @p class tell of, or TML_POWER_KIND_COUNT. */
enum tml_power_kind tml_power_kind_of(const struct tml_event_class *class);
