/** What a trace measured that can be charged to threads, and where its events carry that. */
#pragma once

#include "base/intern.h"
#include "kernel/spans/pass.h"
#include "model/measure.h"

enum {
	TML_MAX_COST_MEASURES = 256
};

enum tml_cost_origin {
	TML_COST_TIME,	       /**< On a CPU, by the scheduler. */
	TML_COST_CPU_TOTAL,    /**< A context with the running total of the event's CPU. */
	TML_COST_THREAD_TOTAL, /**< A context with the running total of the event's thread. */
	TML_COST_SAMPLED,      /**< What a thread counted since its last sample. */
	TML_COST_METERED,      /**< Readings of the whole machine. */
};

struct tml_cost_measure {
	struct tml_column column;
	enum tml_cost_origin origin;
	const struct tml_measure *meter; /**< If it is TML_COST_METERED. */
};

/** A field that holds a measure. */
struct tml_cost_probe {
	uint32_t measure;
	struct tml_field field;
	uint32_t slot; /**< Set by tml_cost_measures_select(). */
};

struct tml_cost_class {
	struct tml_cost_probe *probes;
	size_t probe_count;
	bool has_thread_totals;
	struct tml_emitter_fields emitter;
	struct tml_field sampled_tid, sampled_ns; /**< They have a type in a class of samples. */
};

/** A zeroed one is empty. */
struct tml_cost_measures {
	TML_VEC(struct tml_cost_measure) measures;
	struct tml_cost_class *classes; /**< By class. */
	struct tml_intern names;	/**< A measure's is its index plus 1. */
	struct tml_arena arena;
};

/** Release @p ret whatever the result. */
struct tml_error *tml_cost_measures_bind(const struct tml_source *source,
					 const struct tml_span_rules *rules,
					 struct tml_cost_measures *ret);

/** Makes the @p selections of a scan, one for each class, yield the probes. */
struct tml_error *tml_cost_measures_select(struct tml_cost_measures *set,
					   const struct tml_source *source,
					   struct tml_selection *selections);

void tml_cost_measures_deinit(struct tml_cost_measures *set);

/** @p amount in the measure's unit, fit for its column or for a TML_COLUMN_NUMBER. */
struct tml_cell tml_cost_cell(const struct tml_cost_measure *measure, __int128 amount);

/** Returns TML_ERROR_MISSING if @p source has neither counters nor energy. */
struct tml_error *tml_check_costs(const struct tml_source *source);
