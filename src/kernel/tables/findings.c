// What matters most in a kernel trace, from one pass: how busy the CPUs were and who kept them so,
// and the worst wait, call and interrupt.
#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "kernel/tables.h"
#include "kernel/tables/usage.h"
#include "model/finding.h"

enum {
	TOP_THREADS = 3
};

/** Some time, and whose it was. */
struct mention {
	uint64_t ns;
	int64_t start_ns;
	int32_t tid;
	uint32_t thread_name, name;
	int32_t cpu;
};

struct sum {
	uint64_t count, total_ns;
	uint32_t name;
};

struct tally {
	struct sum all;
	struct mention longest;
	TML_VEC(struct sum) parts;
};

struct cpu_load {
	bool is_listed;
	uint64_t busy_ns;
};

struct findings {
	struct tml_pass pass;
	uint64_t time_in[TML_CPU_STATUS_COUNT];
	TML_VEC(struct cpu_load) cpus;
	uint64_t thread_count;
	struct mention busiest[TOP_THREADS];
	struct tally waits, calls, interrupts;
};

static struct mention mention_of(uint64_t ns, int64_t start_ns, const struct tml_thread *thread)
{
	return (struct mention){ ns, start_ns, thread ? thread->tid : TML_UNKNOWN_ID,
				 .thread_name = thread ? thread->name : 0 };
}

/** @param part Where to sum it in the tally, under @p name. */
static inline void count_pair(struct findings *self, struct tally *tally, int64_t start_ns,
			      int64_t end_ns, const struct tml_thread *thread, int32_t cpu,
			      size_t part, uint32_t name)
{
	if (!tml_pair_is_whole(start_ns, end_ns) ||
	    !tml_pass_allows(&self->pass, start_ns, end_ns, thread, cpu))
		return;
	if (!tml_vec_cover(&tally->parts, part)) {
		self->pass.rows->failed = true;
		return;
	}
	uint64_t ns = tml_elapsed(start_ns, end_ns);
	struct sum *sum = &tally->parts.data[part];
	*sum = (struct sum){ sum->count + 1, sum->total_ns + ns, name };
	tally->all.total_ns += ns;
	if (!tally->all.count++ || ns > tally->longest.ns) {
		tally->longest = mention_of(ns, start_ns, thread);
		tally->longest.name = name;
		tally->longest.cpu = cpu;
	}
}

static void on_call(void *context, const struct tml_syscall *call)
{
	struct findings *self = context;
	count_pair(self, &self->calls, call->start_ns, call->end_ns, call->thread, call->cpu,
		   call->name, call->name);
}

static void on_wait(void *context, const struct tml_wait *wait)
{
	struct findings *self = context;
	if (wait->kind == TML_WAIT_WOKEN)
		count_pair(self, &self->waits, wait->start_ns, wait->end_ns, wait->thread,
			   wait->cpu, 0, 0);
}

static void on_interrupt(void *context, const struct tml_interrupt *interrupt)
{
	struct findings *self = context;
	count_pair(self, &self->interrupts, interrupt->start_ns, interrupt->end_ns,
		   interrupt->thread, interrupt->cpu, interrupt->line->index,
		   interrupt->line->name);
}

static void on_slice(void *context, const struct tml_slice *slice)
{
	struct findings *self = context;
	if (!tml_pass_allows_place(&self->pass, slice->thread, slice->cpu))
		return;
	if (!tml_vec_cover(&self->cpus, (size_t)slice->cpu)) {
		self->pass.rows->failed = true;
		return;
	}
	self->cpus.data[slice->cpu].is_listed = true;
	self->cpus.data[slice->cpu].busy_ns += tml_busy_ns(slice->time_in);
	for (size_t i = 0; i < TML_CPU_STATUS_COUNT; i++)
		self->time_in[i] += slice->time_in[i];
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	struct findings *self = context;
	uint64_t cpu_ns = tml_usage_cpu_ns(tml_thread_totals(self->pass.machine, thread));
	struct mention mention = mention_of(cpu_ns, TML_NO_TIME, thread);
	if (!mention.ns || !tml_usage_applies(&self->pass, thread))
		return;
	self->thread_count++;
	for (size_t i = 0; i < TOP_THREADS; i++) {
		if (mention.ns > self->busiest[i].ns) {
			struct mention displaced = self->busiest[i];
			self->busiest[i] = mention;
			mention = displaced;
		}
	}
}

static const char *name_of(const struct findings *self, uint32_t name)
{
	return name ? tml_machine_name(self->pass.machine, name).data : "?";
}

static double percent_of_range(const struct findings *self, uint64_t ns)
{
	return tml_percent_cell(&self->pass, ns).real;
}

static void tell_cpus(const struct findings *self)
{
	const struct cpu_load *cpus = self->cpus.data, *most = NULL, *least = NULL;
	double count = 0;
	tml_vec_each(cpu, &self->cpus) {
		if (!cpu->is_listed)
			continue;
		count++;
		most = !most || cpu->busy_ns > most->busy_ns ? cpu : most;
		least = !least || cpu->busy_ns < least->busy_ns ? cpu : least;
	}
	if (!most)
		return;
	double share[TML_CPU_STATUS_COUNT];
	for (size_t i = 0; i < TML_CPU_STATUS_COUNT; i++)
		share[i] = percent_of_range(self, self->time_in[i]) / count;
	TML_AUTO(tml_buf_deinit) struct tml_buf parts = { 0 };
	if (tml_pass_knows(&self->pass, TML_NEED_CALLS))
		tml_buf_printf(&parts, ", %.1f%% in system calls", share[TML_CPU_SYSCALL]);
	if (tml_pass_knows(&self->pass, TML_NEED_INTERRUPTS))
		tml_buf_printf(&parts, ", %.1f%% in interrupts",
			       share[TML_CPU_SOFTIRQ] + share[TML_CPU_IRQ]);
	if (share[TML_CPU_NONE] + share[TML_CPU_UNKNOWN] >= 0.05)
		tml_buf_printf(&parts, "; %.1f%% unknown",
			       share[TML_CPU_NONE] + share[TML_CPU_UNKNOWN]);

	struct tml_rows *rows = self->pass.rows;
	tml_finding_add(rows, (struct tml_finding){ "CPUs", .command = "report cpus PATH" },
			"%.1f%% busy%s", percent_of_range(self, tml_busy_ns(self->time_in)) / count,
			tml_buf_string(&parts));
	rows->failed |= parts.failed;
	if (most != least)
		tml_finding_add(rows, (struct tml_finding){ .topic = "CPUs" },
				"from %.1f%% on CPU %td to %.1f%% on CPU %td",
				percent_of_range(self, least->busy_ns), least - cpus,
				percent_of_range(self, most->busy_ns), most - cpus);
}

static void tell_threads(const struct findings *self)
{
	struct tml_rows *rows = self->pass.rows;
	tml_finding_add(rows, (struct tml_finding){ "Threads", .command = "report threads PATH" },
			"%s ran%s", tml_count_label(self->thread_count).text,
			self->thread_count ? "; the most time on a CPU went to" : "");
	for (const struct mention *each = self->busiest;
	     each < self->busiest + TOP_THREADS && each->ns; each++)
		tml_finding_add(
			rows, (struct tml_finding){ "Threads", .tid = tml_cell_int(each->tid) },
			"%s (%" PRId32 "): %s, %.1f%% of one CPU", name_of(self, each->thread_name),
			each->tid, tml_duration_label(each->ns).text,
			percent_of_range(self, each->ns));
}

static struct tml_finding longest_of(const struct tally *tally, const char *topic,
				     const char *command)
{
	const struct mention *longest = &tally->longest;
	return (struct tml_finding){ topic, command, tml_cell_time(longest->start_ns),
				     tml_cell_time(longest->start_ns + (int64_t)longest->ns),
				     .tid = tml_id_cell(longest->tid) };
}

static void tell_waits(const struct findings *self)
{
	const struct tally *waits = &self->waits;
	struct tml_rows *rows = self->pass.rows;
	if (!waits->all.count)
		return;
	tml_finding_add(
		rows, (struct tml_finding){ "Wake-ups", .command = "report sched-latency PATH" },
		"%s, which waited %s for a CPU on average", tml_count_label(waits->all.count).text,
		tml_duration_label(waits->all.total_ns / waits->all.count).text);
	tml_finding_add(rows,
			longest_of(waits, "Wake-ups", "report wakeups PATH --sort duration_ns"),
			"the longest wait was %s, of %s (%" PRId32 ")",
			tml_duration_label(waits->longest.ns).text,
			name_of(self, waits->longest.thread_name), waits->longest.tid);
}

static void tell_sums(const struct findings *self, const struct tally *tally,
		      struct tml_finding finding)
{
	const struct sum *commonest = tally->parts.data, *heaviest = commonest;
	tml_vec_each(part, &tally->parts) {
		commonest = part->count > commonest->count ? part : commonest;
		heaviest =
			!heaviest->count || part->total_ns > heaviest->total_ns ? part : heaviest;
	}
	tml_finding_add(self->pass.rows, finding, "%s; most often %s (%s), most time in %s (%s)",
			tml_count_label(tally->all.count).text, name_of(self, commonest->name),
			tml_count_label(commonest->count).text, name_of(self, heaviest->name),
			tml_duration_label(heaviest->total_ns).text);
}

static void tell_calls(const struct findings *self)
{
	const struct mention *longest = &self->calls.longest;
	if (!self->calls.all.count)
		return;
	tell_sums(self, &self->calls,
		  (struct tml_finding){ "Syscalls", .command = "report syscalls PATH" });
	tml_finding_add(
		self->pass.rows,
		longest_of(&self->calls, "Syscalls", "report syscall-log PATH --sort duration_ns"),
		"the longest was %s, %s in %s (%" PRId32 ")", name_of(self, longest->name),
		tml_duration_label(longest->ns).text, name_of(self, longest->thread_name),
		longest->tid);
}

static void tell_interrupts(const struct findings *self)
{
	const struct mention *longest = &self->interrupts.longest;
	if (!self->interrupts.all.count)
		return;
	tell_sums(self, &self->interrupts,
		  (struct tml_finding){ "Interrupts", .command = "report interrupts PATH" });
	struct tml_finding finding = longest_of(&self->interrupts, "Interrupts", NULL);
	finding.tid = TML_NULL_CELL;
	finding.cpu = tml_cell_int(longest->cpu);
	tml_finding_add(self->pass.rows, finding, "the longest was %s, %s on CPU %" PRId32,
			name_of(self, longest->name), tml_duration_label(longest->ns).text,
			longest->cpu);
}

/** Returns whether the trace has what @p need asks for, and says what to record if not. */
static bool has(const struct findings *self, enum tml_kernel_need need, const char *topic)
{
	struct tml_advice advice = tml_dialect_advice(&self->pass.machine->dialect, need);
	if (*advice.text)
		tml_finding_add(self->pass.rows, (struct tml_finding){ .topic = topic },
				"not recorded; add: %s", advice.text);
	return tml_dialect_meets(&self->pass.machine->dialect, need);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	const struct findings *self = (struct findings *)pass;
	*ret_count = 0;
	if (pass->machine->dialect.tracer == TML_TRACER_OWN) {
		tell_threads(self);
		return NULL;
	}
	if (has(self, TML_NEED_SWITCHES, "Threads")) {
		if (!pass->machine->dialect.is_partial)
			tell_cpus(self);
		tell_threads(self);
	}
	if (has(self, TML_NEED_WAKEUPS, "Wake-ups"))
		tell_waits(self);
	if (has(self, TML_NEED_CALLS, "Syscalls"))
		tell_calls(self);
	if (has(self, TML_NEED_INTERRUPTS, "Interrupts"))
		tell_interrupts(self);

	if (self->waits.all.count && !pass->machine->dialect.is_partial)
		tml_finding_add(
			pass->rows, (struct tml_finding){ "Waits", .command = "why PATH" },
			"can be followed to their causes, from the longest that look unwanted");

	char command[96];
	const struct tally *waits = &self->waits;
	snprintf(command, sizeof(command), "state PATH CPUs --at %s",
		 tml_time_label(waits->longest.start_ns).text);
	if (waits->all.count)
		tml_finding_add(
			pass->rows, longest_of(waits, "State", command),
			"can be shown for any instant, such as the start of the longest wait");
	return NULL;
}

static void deinit(struct tml_pass *pass)
{
	struct findings *self = (struct findings *)pass;
	tml_vec_deinit(&self->cpus);
	tml_vec_deinit(&self->waits.parts);
	tml_vec_deinit(&self->calls.parts);
	tml_vec_deinit(&self->interrupts.parts);
}

static struct tml_error *open_findings(struct tml_source *source, const struct tml_request *request,
				       struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_kernel_findings_table,
		.need = TML_NEED_NOTHING,
		.size = sizeof(struct findings),
		.observer = { NULL, on_slice, on_call, on_wait, on_interrupt,
			      .on_thread = on_thread },
		.wants_totals = true,
		.follows_pairs = true,
		.conclude = conclude,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_kernel_findings_table = {
	.columns = tml_finding_columns,
	.column_count = TML_FINDING_COLUMN_COUNT,
	.check = tml_check_kernel,
	.open = open_findings,
};
