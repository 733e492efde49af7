/** The tables that come from the kernel's state. */
#pragma once

#include "kernel/index.h"
#include "model/table.h"

extern const struct tml_table tml_threads_table;
extern const struct tml_table tml_processes_table;
extern const struct tml_table tml_cpus_table;
extern const struct tml_table tml_syscalls_table;
extern const struct tml_table tml_interrupts_table;
extern const struct tml_table tml_sched_latency_table;
extern const struct tml_table tml_syscall_log_table;
extern const struct tml_table tml_interrupt_log_table;
extern const struct tml_table tml_sched_slices_table;
extern const struct tml_table tml_wakeups_table;
extern const struct tml_table tml_block_io_table;
extern const struct tml_table tml_block_log_table;
extern const struct tml_table tml_file_io_table;
extern const struct tml_table tml_futexes_table;
extern const struct tml_table tml_wakeup_pairs_table;
extern const struct tml_table tml_power_states_table;
extern const struct tml_table tml_power_log_table;
extern const struct tml_table tml_spans_table;
extern const struct tml_table tml_span_latency_table;
extern const struct tml_table tml_state_table;
extern const struct tml_table tml_stalls_table;
extern const struct tml_table tml_critical_path_table;
/** The kernel's part of the overview, with the columns of model/finding.h. */
extern const struct tml_table tml_kernel_findings_table;
extern const struct tml_table tml_span_findings_table;

/**
 * Opens `state` on an @p index of tml_state_part that is open already and outlives the cursor. It
 * is for those who ask many times, and does not warn if no path matches.
 */
struct tml_error *tml_state_cursor_open(struct tml_state_index *index,
					const struct tml_request *request, struct tml_cursor **ret);
