#include "kernel/tables/usage.h"

static uint64_t sum_of(const uint64_t *values, size_t count)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum;
}

bool tml_usage_applies(const struct tml_pass *pass, const struct tml_thread *thread)
{
	const struct tml_thread_totals *totals = &thread->totals;
	bool has_run = totals->switches_in || sum_of(totals->on_cpu_ns, TML_CPU_STATUS_COUNT);
	bool has_lived = sum_of(totals->off_cpu_ns, TML_THREAD_STATUS_COUNT);
	return (has_run || (has_lived && !pass->request->cpus.count)) &&
	       tml_pass_allows_thread(pass, thread);
}

void tml_usage_add(struct tml_thread_totals *sum, const struct tml_thread_totals *part)
{
	for (size_t i = 0; i < TML_CPU_STATUS_COUNT; i++)
		sum->on_cpu_ns[i] += part->on_cpu_ns[i];
	for (size_t i = 0; i < TML_THREAD_STATUS_COUNT; i++)
		sum->off_cpu_ns[i] += part->off_cpu_ns[i];
	sum->switches_in += part->switches_in;
	sum->preemptions += part->preemptions;
}

void tml_usage_cells(const struct tml_pass *pass, const struct tml_thread_totals *totals,
		     struct tml_cell *cells)
{
	const uint64_t *on = totals->on_cpu_ns, *off = totals->off_cpu_ns;
	uint64_t cpu_ns = tml_busy_ns(on), runnable_ns = off[TML_THREAD_RUNNABLE];
	uint64_t blocked_ns = off[TML_THREAD_BLOCKED] + off[TML_THREAD_WAITING];
	// Time off CPU belongs to no CPU, and without wake-ups it cannot be split.
	bool has_off_cpu = !pass->request->cpus.count;
	bool has_waits = has_off_cpu && tml_pass_knows(pass, TML_NEED_WAKEUPS);
	bool has_calls = tml_pass_knows(pass, TML_NEED_CALLS);
	uint64_t unknown_ns = on[TML_CPU_UNKNOWN];
	if (has_off_cpu)
		unknown_ns += sum_of(off, TML_THREAD_STATUS_COUNT) - runnable_ns - blocked_ns;

	const struct tml_cell row[TML_USAGE_COLUMN_COUNT] = {
		tml_cell_uint(cpu_ns),
		tml_percent_cell(pass, cpu_ns),
		tml_cell_if(has_calls, tml_cell_uint(on[TML_CPU_USER])),
		tml_cell_if(has_calls, tml_cell_uint(on[TML_CPU_SYSCALL])),
		tml_cell_if(tml_pass_knows(pass, TML_NEED_INTERRUPTS),
			    tml_cell_uint(on[TML_CPU_SOFTIRQ] + on[TML_CPU_IRQ])),
		tml_cell_if(has_waits, tml_cell_uint(runnable_ns)),
		tml_cell_if(has_waits, tml_cell_uint(blocked_ns)),
		tml_cell_uint(unknown_ns),
		tml_cell_uint(totals->switches_in),
		tml_cell_uint(totals->preemptions),
	};
	memcpy(cells, row, sizeof(row));
}
