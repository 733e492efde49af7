#include "record/collect/collect.h"

#include <errno.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "record/collect/gather.h"
#include "record/descriptors.h"
#include "record/target.h"

/** A plugin at work. */
struct job {
	struct tml_gatherer gatherer;
	struct tml_timing timing;
	int64_t due_ns; /**< On the monotonic clock. */
};

struct collector {
	const struct tml_collect_opts *opts;
	struct tml_output *out;
	int signal_fd;
	struct tml_target *target; /**< Of no process. It ends when a signal asks us to stop. */
	struct tml_collect_config config;
	struct tml_roster roster;
	TML_VEC(struct job) jobs;
	bool is_done;
};

static void collector_deinit(struct collector *collector)
{
	tml_vec_each(job, &collector->jobs)
		tml_gatherer_deinit(&job->gatherer);
	tml_vec_deinit(&collector->jobs);
	tml_roster_deinit(&collector->roster);
	tml_collect_config_deinit(&collector->config);
	tml_target_close(collector->target);
	tml_close(&collector->signal_fd);
}

static struct tml_error *take_signal(struct collector *collector, int number)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, number);
	// A target leaves an ignored SIGHUP alone, and one that is blocked arrives all the same.
	signal(number, SIG_IGN);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	collector->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return collector->signal_fd < 0 ? tml_error_os(errno, "cannot watch for signals") : NULL;
}

static bool keeps_time(const struct collector *collector)
{
	return collector->opts->cue == TML_CUE_CLOCK || collector->opts->cue == TML_CUE_ONCE;
}

static struct tml_timing timing_of(const struct collector *collector,
				   const struct tml_collect_plugin *plugin)
{
	struct tml_timing own = plugin->timing, agent = collector->config.agent.timing;
	if (collector->opts->interval_ns)
		own.interval_ns = collector->opts->interval_ns;
	if (!agent.interval_ns)
		agent.interval_ns = TML_DEFAULT_INTERVAL_NS;
	if (keeps_time(collector))
		return tml_timing_inherit(own, agent);
	if (own.interval_ns)
		tml_warn(collector->opts->platform.monitor,
			 "%s: line %zu: this plugin gathers whenever Telegraf signals; to keep its "
			 "own interval, use signal = \"none\" and --execd none",
			 plugin->path, plugin->line);
	// How often Telegraf asks is not known, and to round by a guess could merge two readings.
	own.interval_ns = agent.interval_ns = 0;
	return tml_timing_inherit(own, agent);
}

static struct tml_error *open_jobs(struct collector *collector)
{
	const struct tml_collect_opts *opts = collector->opts;
	TML_TRY(tml_descriptors_reserve(collector->roster.counter_count));
	tml_vec_each(part, &collector->roster.parts) {
		struct job job = {
			.gatherer = {
				.part = part,
				// Telegraf then holds the same type as from its own plugin.
				.is_unsigned = opts->is_under_execd || collector->config.is_unsigned,
				.monitor = opts->platform.monitor,
			},
			.timing = timing_of(collector, part->plugin),
			.due_ns = TML_NO_DEADLINE,
		};
		if (!tml_vec_push(&collector->jobs, job))
			return tml_error_nomem();
		TML_TRY(tml_gatherer_open(
			&collector->jobs.data[collector->jobs.count - 1].gatherer));
	}
	return NULL;
}

static void schedule(const struct collector *collector, struct job *job)
{
	uint64_t luck = 0;
	if (job->timing.jitter_ns && getrandom(&luck, sizeof(luck), GRND_NONBLOCK) < 0)
		luck = 0;
	// In this order, the wait errs on the long side, and so no tick comes twice.
	int64_t wall_ns = tml_clock_ns(CLOCK_REALTIME), now_ns = tml_monotonic_ns();
	int64_t clock_ns = job->timing.is_round ? wall_ns : now_ns - collector->target->start_ns;
	job->due_ns = now_ns + tml_timing_wait_ns(job->timing, clock_ns, luck);
}

static struct tml_error *start_jobs(struct collector *collector)
{
	tml_vec_each(job, &collector->jobs)
		TML_TRY(tml_gatherer_start(&job->gatherer));
	TML_TRY(tml_target_release(collector->target));
	tml_vec_each(job, &collector->jobs) {
		if (collector->opts->cue == TML_CUE_ONCE)
			job->due_ns = collector->target->start_ns + job->timing.interval_ns;
		else if (collector->opts->cue == TML_CUE_CLOCK)
			schedule(collector, job);
	}
	return NULL;
}

static struct tml_error *gather(const struct collector *collector, struct job *job)
{
	int64_t time_ns = tml_timing_round(job->timing, tml_clock_ns(CLOCK_REALTIME));
	tml_gatherer_read(&job->gatherer);
	return tml_gatherer_write(&job->gatherer, time_ns, collector->out);
}

static struct tml_error *gather_all(const struct collector *collector)
{
	tml_vec_each(job, &collector->jobs)
		TML_TRY(gather(collector, job));
	return NULL;
}

static struct tml_error *gather_due(struct collector *collector)
{
	int64_t now_ns = tml_monotonic_ns();
	tml_vec_each(job, &collector->jobs) {
		if (job->due_ns > now_ns)
			continue;
		TML_TRY(gather(collector, job));
		job->due_ns = TML_NO_DEADLINE;
		if (collector->opts->cue == TML_CUE_CLOCK)
			schedule(collector, job);
	}
	return NULL;
}

static int64_t next_due_ns(const struct collector *collector)
{
	int64_t due_ns = TML_NO_DEADLINE;
	tml_vec_each(job, &collector->jobs)
		due_ns = TML_MIN(due_ns, job->due_ns);
	return due_ns;
}

static struct tml_error *on_input(struct collector *collector)
{
	char byte; // one at a time, so that a signal to stop waits for no more than one gathering
	ssize_t size = read(STDIN_FILENO, &byte, 1);
	if (size < 0 && errno != EINTR && errno != EAGAIN)
		return tml_error_os(errno, "cannot read standard input");
	collector->is_done = size == 0;
	return size > 0 && byte == '\n' && collector->opts->cue == TML_CUE_LINE
		       ? gather_all(collector)
		       : NULL;
}

static struct tml_error *on_signal(const struct collector *collector)
{
	struct signalfd_siginfo info;
	return read(collector->signal_fd, &info, sizeof(info)) > 0 ? gather_all(collector) : NULL;
}

static struct tml_error *serve_one_cue(struct collector *collector)
{
	struct pollfd fds[] = {
		{ .fd = collector->signal_fd, .events = POLLIN },
		{ .fd = collector->opts->is_under_execd ? STDIN_FILENO : -1, .events = POLLIN },
	};
	TML_TRY(tml_target_wait(collector->target, fds, TML_COUNT(fds), next_due_ns(collector)));
	if (collector->target->has_ended) {
		collector->is_done = true;
		return NULL;
	}
	TML_TRY(gather_due(collector));
	if (fds[0].revents)
		TML_TRY(on_signal(collector));
	if (fds[1].revents)
		TML_TRY(on_input(collector));
	if (collector->opts->cue == TML_CUE_ONCE)
		collector->is_done = next_due_ns(collector) == TML_NO_DEADLINE;
	return NULL;
}

/** A single reading that was cut short is given at once. One that is incomplete is a failure. */
static struct tml_error *finish_once(struct collector *collector)
{
	uint64_t lost = 0;
	tml_vec_each(job, &collector->jobs) {
		if (job->due_ns != TML_NO_DEADLINE)
			TML_TRY(gather(collector, job));
		lost += job->gatherer.lost_lines;
	}
	if (!lost)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "the reading lacks %s line%s; see the warnings above",
			     tml_count_label(lost).text, tml_plural(lost));
}

struct tml_error *tml_collect(const struct tml_collect_opts *opts, struct tml_output *out)
{
	TML_AUTO(collector_deinit)
	struct collector collector = {
		.opts = opts,
		.out = out,
		.signal_fd = -1,
		.config = TML_COLLECT_DEFAULTS,
	};
	// Telegraf may signal as soon as it has started us.
	if (opts->cue == TML_CUE_SIGNAL)
		TML_TRY(take_signal(&collector, opts->signal));
	TML_TRY(tml_collect_config_load(&collector.config, opts->configs, opts->config_count,
					opts->platform.monitor));
	struct tml_roster_opts roster_opts = { opts->platform,
					       .has_agent_tags = !opts->is_under_execd };
	TML_TRY(tml_roster_make(&collector.roster, &collector.config, &roster_opts));
	TML_TRY(tml_target_open(&(struct tml_target_spec){ 0 }, &collector.target));
	TML_TRY(open_jobs(&collector));
	TML_TRY(start_jobs(&collector));
	while (!collector.is_done)
		TML_TRY(serve_one_cue(&collector));
	return opts->cue == TML_CUE_ONCE ? finish_once(&collector) : NULL;
}
