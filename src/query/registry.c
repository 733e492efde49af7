#include "query/registry.h"

#include "base/suggest.h"
#include "cost/tables.h"
#include "kernel/tables.h"
#include "profile/tables.h"
#include "query/tables.h"

// clang-format off
const struct tml_table *const tml_tables[] = {
	&tml_overview_table,
	&tml_info_table,
	&tml_event_counts_table,
	&tml_losses_table,
	&tml_threads_table,
	&tml_processes_table,
	&tml_cpus_table,
	&tml_syscalls_table,
	&tml_interrupts_table,
	&tml_sched_latency_table,
	&tml_wakeup_pairs_table,
	&tml_futexes_table,
	&tml_file_io_table,
	&tml_block_io_table,
	&tml_power_states_table,
	&tml_syscall_log_table,
	&tml_interrupt_log_table,
	&tml_sched_slices_table,
	&tml_wakeups_table,
	&tml_block_log_table,
	&tml_power_log_table,
	&tml_spans_table,
	&tml_span_latency_table,
	&tml_costs_table,
	&tml_span_costs_table,
	&tml_readings_table,
	&tml_events_table,
	&tml_state_table,
	&tml_stalls_table,
	&tml_critical_path_table,
	&tml_top_table,
	&tml_measures_table,
	&tml_samples_table,
	&tml_stacks_table,
	&tml_attribution_table,
	&tml_references_table,
	&tml_ratios_table,
	&tml_xctrace_tables_table,
	NULL,
};
// clang-format on

struct tml_error *tml_table_find(const char *name, const struct tml_table **ret)
{
	struct tml_suggestion suggestion = { .typed = name };
	for (const struct tml_table *const *table = tml_tables; *table; table++) {
		if (strcmp((*table)->name, name) == 0) {
			*ret = *table;
			return NULL;
		}
		tml_suggestion_offer(&suggestion, (*table)->name);
	}
	return tml_suggestion_add(&suggestion,
				  tml_error_new(TML_ERROR_USAGE, "there is no table '%s'", name),
				  "'tracemill tables' lists them");
}
