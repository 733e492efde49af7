#include "record/stat/stat.h"

#include <inttypes.h>

#include "record/stat/energy.h"

void tml_stat_init(struct tml_stat *stat, const struct tml_stat_opts *opts)
{
	*stat = (struct tml_stat){
		.opts = *opts,
		.bank = { .platform = opts->platform,
			  .gaps = &stat->gaps,
			  .witness = TML_NO_WITNESS },
	};
}

void tml_stat_deinit(struct tml_stat *stat)
{
	tml_bank_deinit(&stat->bank);
	tml_stat_energy_deinit(&stat->energy);
	tml_stat_gaps_deinit(&stat->gaps);
	tml_vec_deinit(&stat->lines.list);
	tml_vec_deinit(&stat->spreads);
	tml_vec_deinit(&stat->sources);
	tml_arena_deinit(&stat->arena);
}

struct tml_error *tml_stat_add_source(struct tml_stat *stat, struct tml_stat_source *source)
{
	return tml_vec_push(&stat->sources, source) ? NULL : tml_error_nomem();
}

static bool counts_anything(const struct tml_stat *stat)
{
	tml_vec_each(counter, &stat->bank.counters) {
		if (!counter->gap)
			return true;
	}
	return stat->needs_no_counter;
}

static struct tml_error *start_run(struct tml_stat *stat)
{
	struct tml_target *target = stat->opts.target;
	stat->has_started = true;
	stat->period = (struct tml_range){ 0 };
	TML_TRY(tml_bank_open(&stat->bank, target, stat->opts.monitor));
	TML_TRY(tml_stat_gaps_tell(&stat->gaps, stat->opts.monitor, !counts_anything(stat)));
	tml_stat_energy_read(stat);
	TML_TRY(tml_bank_start(&stat->bank));
	return tml_target_release(target);
}

/** Ticks keep to their grid. One that was missed makes the next interval longer. */
static int64_t next_tick_ns(const struct tml_stat *stat)
{
	int64_t interval_ns = stat->opts.interval_ns;
	if (!interval_ns)
		return TML_NO_DEADLINE;
	return stat->opts.target->start_ns + (stat->period.end_ns / interval_ns + 1) * interval_ns;
}

static struct tml_error *wait_for_period(struct tml_stat *stat)
{
	for (int64_t tick_ns = next_tick_ns(stat);; tml_stat_energy_poll(stat)) {
		int64_t poll_ns =
			stat->energy.rapl ? tml_monotonic_ns() + TML_RAPL_POLL_NS : TML_NO_DEADLINE;
		TML_TRY(tml_target_wait(stat->opts.target, NULL, 0, TML_MIN(tick_ns, poll_ns)));
		if (stat->opts.target->has_ended || tick_ns <= poll_ns)
			return NULL;
	}
}

void tml_stat_explain_gap(struct tml_stat *stat, const char *name, const char *gap)
{
	if (gap && strcmp(gap, TML_BANK_NEVER_RAN) == 0)
		tml_stat_gaps_add(
			&stat->gaps, name,
			"the PMU had no room for it; measure for longer, split its group, or free a counter with 'sysctl kernel.nmi_watchdog=0'");
}

/** For the gaps that show only once a period has been read. */
static void explain_gaps(struct tml_stat *stat)
{
	if (stat->energy.rapl && stat->energy.gap)
		tml_stat_gaps_add(
			&stat->gaps, "energy",
			"no meter moved; measure for some milliseconds at least, and not in a virtual machine");
	tml_vec_each(line, &stat->lines.list)
		tml_stat_explain_gap(stat, line->name, line->gap);
}

static struct tml_error *measure_period(struct tml_stat *stat)
{
	TML_TRY(wait_for_period(stat));
	TML_TRY(tml_bank_check(&stat->bank, stat->opts.target, stat->opts.monitor));
	stat->period = (struct tml_range){ stat->period.end_ns,
					   tml_monotonic_ns() - stat->opts.target->start_ns };
	stat->duration_ns = tml_elapsed(stat->period.begin_ns, stat->period.end_ns);
	tml_stat_energy_read(stat);
	TML_TRY(tml_bank_read(&stat->bank));
	stat->lines.list.count = 0;
	tml_vec_each(source, &stat->sources)
		TML_TRY((*source)->add_lines(*source, stat, &stat->lines));
	if (stat->lines.failed)
		return tml_error_nomem();
	explain_gaps(stat);
	return tml_stat_gaps_tell(&stat->gaps, stat->opts.monitor, false);
}

static struct tml_error *add_to_spreads(struct tml_stat *stat)
{
	for (size_t i = 0; i < stat->lines.list.count; i++) {
		if (!tml_vec_cover(&stat->spreads, i))
			return tml_error_nomem();
		tml_spread_add(&stat->spreads.data[i], &stat->lines.list.data[i]);
	}
	return NULL;
}

static void warn_of_early_end(const struct tml_stat *stat, uint64_t run)
{
	tml_warn(stat->opts.monitor, "run %" PRIu64 " of %" PRIu64 " %s, so the figures are of %s",
		 run, stat->opts.runs,
		 stat->opts.target->interruption ? "was interrupted" : "failed",
		 run > 1 ? "those before it" : "it alone");
}

/** A run that fails did other work than the rest, so it ends them and stays out of their means. */
static struct tml_error *measure_runs(struct tml_stat *stat)
{
	uint64_t kept = 0, total_ns = 0;
	for (bool is_good = true; is_good && kept < stat->opts.runs;) {
		if (kept)
			TML_TRY(start_run(stat));
		TML_TRY(measure_period(stat));
		is_good = !stat->opts.target->status && !stat->opts.target->interruption;
		if (!is_good)
			warn_of_early_end(stat, kept + 1);
		if (!is_good && kept)
			break;
		TML_TRY(add_to_spreads(stat));
		total_ns += stat->duration_ns;
		kept++;
	}
	stat->duration_ns = total_ns / TML_MAX(kept, 1u);
	for (size_t i = 0; i < stat->lines.list.count; i++)
		stat->lines.list.data[i] = tml_spread_mean(&stat->spreads.data[i]);
	return NULL;
}

struct tml_error *tml_stat_next(struct tml_stat *stat)
{
	if (!stat->has_started)
		TML_TRY(start_run(stat));
	TML_TRY(stat->opts.runs ? measure_runs(stat) : measure_period(stat));
	stat->is_done = stat->opts.target->has_ended;
	return NULL;
}
