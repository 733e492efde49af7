#include "kernel/tables/usage.h"

bool tml_usage_applies(const struct tml_pass *pass, const struct tml_thread *thread)
{
	const struct tml_thread_totals *totals = tml_thread_totals(pass->machine, thread);
	bool has_run = totals->switches_in || tml_usage_cpu_ns(totals) || totals->unknown_on_cpu_ns;
	bool has_lived = totals->runnable_ns || totals->blocked_ns || totals->unknown_off_cpu_ns;
	return (has_run || (has_lived && !pass->request->cpus.count)) &&
	       tml_pass_allows_thread(pass, thread);
}

void tml_usage_add(struct tml_thread_totals *sum, const struct tml_thread_totals *part)
{
	sum->user_ns += part->user_ns;
	sum->syscall_ns += part->syscall_ns;
	sum->interrupted_ns += part->interrupted_ns;
	sum->unknown_on_cpu_ns += part->unknown_on_cpu_ns;
	sum->runnable_ns += part->runnable_ns;
	sum->blocked_ns += part->blocked_ns;
	sum->unknown_off_cpu_ns += part->unknown_off_cpu_ns;
	sum->switches_in += part->switches_in;
	sum->preemptions += part->preemptions;
}

void tml_usage_cells(const struct tml_pass *pass, const struct tml_thread_totals *totals,
		     struct tml_cell *cells)
{
	uint64_t cpu_ns = tml_usage_cpu_ns(totals);
	// Time off CPU belongs to no CPU, and without wake-ups it cannot be split.
	bool has_off_cpu = !pass->request->cpus.count;
	bool has_waits = has_off_cpu && tml_pass_knows(pass, TML_NEED_WAKEUPS);
	bool has_calls = tml_pass_knows(pass, TML_NEED_CALLS);
	uint64_t unknown_ns =
		totals->unknown_on_cpu_ns + (has_off_cpu ? totals->unknown_off_cpu_ns : 0);

	const struct tml_cell row[TML_USAGE_COLUMN_COUNT] = {
		tml_cell_uint(cpu_ns),
		tml_percent_cell(pass, cpu_ns),
		tml_cell_if(has_calls, tml_cell_uint(totals->user_ns)),
		tml_cell_if(has_calls, tml_cell_uint(totals->syscall_ns)),
		tml_cell_if(tml_pass_knows(pass, TML_NEED_INTERRUPTS),
			    tml_cell_uint(totals->interrupted_ns)),
		tml_cell_if(has_waits, tml_cell_uint(totals->runnable_ns)),
		tml_cell_if(has_waits, tml_cell_uint(totals->blocked_ns)),
		tml_cell_uint(unknown_ns),
		tml_cell_uint(totals->switches_in),
		tml_cell_uint(totals->preemptions),
	};
	memcpy(cells, row, sizeof(row));
}
