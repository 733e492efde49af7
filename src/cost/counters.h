/** Turns the counters that events carry into what each counted since it was last read. */
#pragma once

#include "cost/measures.h"

struct tml_increase {
	uint32_t measure;
	int32_t cpu;
	/** Of a thread's total: its thread, and that one's name. */
	const struct tml_emitter *emitter;
	struct tml_text comm;
	int32_t tid;	  /**< TML_UNKNOWN_ID for a CPU's total. */
	int64_t start_ns; /**< When it was last read, or TML_NO_TIME. */
	int64_t end_ns;
	/** False where a total is first read, or has started again. The amount is then 0. */
	bool is_known;
	uint64_t amount;
};

/** A zeroed one may be released. */
struct tml_counters {
	struct tml_span_pass *spans;
	struct tml_cost_measures set;
	/** The machine has applied all events before the one that carries @p increase. */
	void (*on_increase)(struct tml_span_pass *spans, const struct tml_increase *increase);

	struct tml_map last_readings; /**< By measure, and by CPU or thread. */
	bool is_in_every_sample[TML_MAX_COST_MEASURES];
	struct tml_arena arena;
};

/** Finds the measures of the source of @p spans. Release @p counters, whatever the result. */
struct tml_error *tml_counters_init(struct tml_counters *counters, struct tml_span_pass *spans,
				    void (*on_increase)(struct tml_span_pass *,
							const struct tml_increase *));

// These two stand in for tml_span_pass_attach() and tml_span_pass_apply().
struct tml_error *tml_counters_attach(struct tml_counters *counters);
struct tml_error *tml_counters_apply(struct tml_counters *counters, struct tml_event_run run);

/** Whether the request allows @p increase, by its end and by what it counts for. */
bool tml_counters_allow(const struct tml_counters *counters, const struct tml_increase *increase);

void tml_counters_deinit(struct tml_counters *counters);
