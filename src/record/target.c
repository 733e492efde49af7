#include "record/target.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/units.h"
#include "record/child.h"
#include "record/descriptors.h"

struct process {
	pid_t pid;
	int fd; /**< Readable once it has ended. */
};

struct target {
	struct tml_target target;
	struct tml_heritage heritage;
	int signal_fd;
	struct tml_child child;
	TML_VEC(struct process) processes; /**< Those that have not ended. */
	TML_VEC(struct pollfd) polled;
};

int64_t tml_monotonic_ns(void)
{
	return tml_clock_ns(CLOCK_MONOTONIC);
}

static struct tml_error *take_signals(struct target *self)
{
	sigset_t taken;
	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGQUIT);
	// A blocked signal arrives even if it is ignored, which would defeat nohup.
	struct sigaction on_hangup;
	if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
		sigaddset(&taken, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &taken, &self->heritage.blocked);
	// While SIGCHLD is ignored, the kernel discards a child's status.
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &self->heritage.on_child);
	self->signal_fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	return self->signal_fd < 0 ? tml_error_os(errno, "cannot watch for signals") : NULL;
}

static struct tml_error *cannot_watch(int errnum, int64_t pid)
{
	if (errnum == ESRCH)
		return tml_error_new(TML_ERROR_MISSING,
				     "there is no process %" PRId64 "; check the number with ps",
				     pid);
	if (errnum == EINVAL || errnum == ENOENT)
		return tml_error_new(TML_ERROR_MISSING,
				     "%" PRId64 " is a thread, not a process; give the Tgid from "
				     "/proc/%" PRId64 "/status",
				     pid, pid);
	return tml_error_suffix(
		tml_error_os(errnum, "cannot watch process %" PRId64, pid),
		"; it takes pidfd_open, of Linux 5.3, which a container may filter");
}

static struct tml_error *watch(struct target *self, int64_t pid)
{
	tml_vec_each(process, &self->processes) {
		if (process->pid == pid)
			return NULL;
	}
	if (pid <= 0 || pid > INT_MAX)
		return cannot_watch(ESRCH, pid);
	if (!tml_vec_reserve(&self->processes, self->processes.count + 1))
		return tml_error_nomem();
	int fd = pidfd_open((pid_t)pid, 0);
	if (fd < 0)
		return cannot_watch(errno, pid);
	self->processes.data[self->processes.count++] = (struct process){ (pid_t)pid, fd };
	return NULL;
}

struct tml_error *tml_target_open(const struct tml_target_spec *spec, struct tml_target **ret)
{
	struct target *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct target){ .target.spec = *spec, .child = TML_NO_CHILD };
	TML_AUTO(tml_target_drop) struct tml_target *target = &self->target;
	getrlimit(RLIMIT_NOFILE, &self->heritage.open_files);
	TML_TRY(take_signals(self));
	if (spec->pid_count)
		TML_TRY(tml_descriptors_reserve(spec->pid_count));
	for (size_t i = 0; i < spec->pid_count; i++)
		TML_TRY(watch(self, spec->pids[i]));
	*ret = TML_TAKE(target);
	return NULL;
}

static struct tml_error *add_threads(struct tml_target *target, pid_t pid)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	TML_AUTO(tml_close_folder) DIR *folder = opendir(path);
	if (!folder) // a process that has just ended has no threads
		return kill(pid, 0) < 0 && errno == ESRCH ? NULL : tml_cannot_open(EACCES, path);
	for (const struct dirent *entry; (entry = readdir(folder));) {
		struct tml_target_thread thread = { pid, (pid_t)strtol(entry->d_name, NULL, 10) };
		if (thread.tid && !tml_vec_push(&target->threads, thread))
			return tml_error_nomem();
	}
	return NULL;
}

static int compare_threads(const void *a, const void *b)
{
	const struct tml_target_thread *left = a, *right = b;
	return TML_COMPARE(left->tid, right->tid);
}

static struct tml_error *list_threads(const struct target *self, struct tml_target *ret)
{
	ret->threads.count = 0;
	tml_vec_each(process, &self->processes)
		TML_TRY(add_threads(ret, process->pid));
	tml_vec_sort(&ret->threads, compare_threads);
	return NULL;
}

struct tml_error *tml_target_prepare(struct tml_target *target)
{
	struct target *self = TML_CONTAINER(target, struct target, target);
	target->has_ended = false;
	target->user_ns = target->system_ns = 0;
	if (!target->spec.command)
		return list_threads(self, target);
	if (self->child.pid)
		return NULL;
	TML_TRY(tml_child_fork(&self->child, target->spec.command, &self->heritage));
	struct tml_target_thread thread = { self->child.pid, self->child.pid };
	target->threads.count = 0;
	return tml_vec_push(&target->threads, thread) ? watch(self, thread.pid) : tml_error_nomem();
}

struct tml_error *tml_target_has_grown(const struct tml_target *target, bool *ret)
{
	*ret = false;
	if (target->spec.command || !target->threads.count)
		return NULL;
	struct tml_target now = { 0 };
	struct tml_error *err = list_threads(TML_CONTAINER(target, struct target, target), &now);
	tml_vec_each(thread, &now.threads)
		*ret |= !bsearch(thread, target->threads.data, target->threads.count,
				 sizeof(*thread), compare_threads);
	tml_vec_deinit(&now.threads);
	return err;
}

struct tml_error *tml_target_release(struct tml_target *target)
{
	struct target *self = TML_CONTAINER(target, struct target, target);
	target->start_ns = tml_monotonic_ns();
	if (!target->spec.command)
		return NULL;
	struct tml_error *err = tml_child_release(&self->child, target->spec.command[0]);
	target->failed_to_start = err != NULL;
	if (err)
		target->status = self->child.status;
	return err;
}

static void take_signal(struct target *self)
{
	struct signalfd_siginfo info;
	if (read(self->signal_fd, &info, sizeof(info)) != sizeof(info))
		return;
	self->target.interruption = (int)info.ssi_signo;
	// A key on the terminal signals the whole process group, so the command has it already.
	bool is_from_keyboard = info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP;
	if (!self->target.spec.command)
		self->target.has_ended = true;
	else if (self->child.pid && !(is_from_keyboard && getpgid(self->child.pid) == getpgrp()))
		kill(self->child.pid, self->target.interruption);
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)(time.tv_sec * TML_NS_PER_S + time.tv_usec * 1000);
}

/** @p polled has an entry for each process. */
static void drop_ended(struct target *self, const struct pollfd *polled)
{
	size_t before = self->processes.count, kept = 0;
	for (size_t i = 0; i < before; i++) {
		if (polled[i].revents)
			close(polled[i].fd);
		else
			self->processes.data[kept++] = self->processes.data[i];
	}
	self->processes.count = kept;
	if (kept || !before)
		return;
	tml_child_reap(&self->child);
	self->target.status = self->child.status;
	self->target.user_ns = ns_of(self->child.usage.ru_utime);
	self->target.system_ns = ns_of(self->child.usage.ru_stime);
	self->target.has_ended = true;
}

static struct tml_error *poll_once(struct target *self, struct pollfd *fds, size_t count,
				   int64_t deadline_ns, bool *ret_is_ready)
{
	size_t total = count + 1 + self->processes.count;
	if (!tml_vec_reserve(&self->polled, total))
		return tml_error_nomem();
	struct pollfd *polled = self->polled.data, *own = polled + count;
	for (size_t i = 0; i < count; i++)
		polled[i] = (struct pollfd){ .fd = fds[i].fd, .events = fds[i].events };
	own[0] = (struct pollfd){ .fd = self->signal_fd, .events = POLLIN };
	for (size_t i = 0; i < self->processes.count; i++)
		own[1 + i] = (struct pollfd){ .fd = self->processes.data[i].fd, .events = POLLIN };

	int64_t now_ns = tml_monotonic_ns(), left_ns = TML_MAX(deadline_ns, now_ns) - now_ns;
	struct timespec timeout = { left_ns / TML_NS_PER_S, left_ns % TML_NS_PER_S };
	if (ppoll(polled, total, &timeout, NULL) < 0 && errno != EINTR)
		return tml_error_os(errno, "cannot wait");
	for (size_t i = 0; i < count; i++) {
		fds[i].revents = polled[i].revents;
		*ret_is_ready |= polled[i].revents != 0;
	}
	if (own[0].revents)
		take_signal(self);
	drop_ended(self, own + 1);
	return NULL;
}

struct tml_error *tml_target_wait(struct tml_target *target, struct pollfd *fds, size_t count,
				  int64_t deadline_ns)
{
	struct target *self = TML_CONTAINER(target, struct target, target);
	int64_t end_ns;
	if (target->spec.command || !target->spec.duration_ns ||
	    __builtin_add_overflow(target->start_ns, target->spec.duration_ns, &end_ns))
		end_ns = TML_NO_DEADLINE;
	for (bool is_ready = false; !is_ready && !target->has_ended;) {
		TML_TRY(poll_once(self, fds, count, TML_MIN(deadline_ns, end_ns), &is_ready));
		int64_t now_ns = tml_monotonic_ns();
		target->has_ended |= now_ns >= end_ns;
		is_ready |= now_ns >= deadline_ns;
	}
	return NULL;
}

void tml_target_finish(struct tml_target *target)
{
	const struct target *self = TML_CONTAINER(target, struct target, target);
	if (self->child.pid && self->child.gate < 0)
		tml_error_destroy(tml_target_wait(target, NULL, 0, TML_NO_DEADLINE));
}

void tml_target_close(struct tml_target *target)
{
	if (!target)
		return;
	struct target *self = TML_CONTAINER(target, struct target, target);
	tml_target_finish(target);
	tml_child_reap(&self->child);
	tml_vec_each(process, &self->processes)
		close(process->fd);
	// A late signal would otherwise kill us, before the results are out.
	for (struct signalfd_siginfo info; read(self->signal_fd, &info, sizeof(info)) > 0;)
		continue;
	tml_close(&self->signal_fd);
	sigaction(SIGCHLD, &self->heritage.on_child, NULL);
	pthread_sigmask(SIG_SETMASK, &self->heritage.blocked, NULL);
	tml_vec_deinit(&self->processes);
	tml_vec_deinit(&self->polled);
	tml_vec_deinit(&target->threads);
	free(self);
}
