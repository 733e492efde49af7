/**
 * What is measured, and until when: a command that we start, or processes that already run.
 *
 * Open the target, prepare it, open events on its `threads`, release it, and wait until it has
 * ended. Events on a command are opened `disabled`, with `enable_on_exec` and `inherit`; those on
 * processes need tml_counter_enable(). A command may be prepared again, for another run.
 *
 * An open target takes SIGINT, SIGTERM, SIGQUIT and SIGHUP, so open it before starting any thread.
 * A command receives them, and decides whether to end. Without a command, they end the wait.
 */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

#define TML_NO_DEADLINE INT64_MAX

/** What it points to outlives the target. With no command and no process, there are no threads. */
struct tml_target_spec {
	char *const *command; /**< NULL after the last word. NULL: none. */
	const int64_t *pids;
	size_t pid_count;
	int64_t duration_ns; /**< Without a command: end this long after the release. 0: never. */
};

struct tml_target_thread {
	pid_t pid, tid;
};

struct tml_target {
	struct tml_target_spec spec;
	TML_VEC(struct tml_target_thread) threads; /**< A command has one. */
	int64_t start_ns;			   /**< Of the release. */
	bool has_ended;
	bool failed_to_start; /**< The command could not be executed. */
	int interruption;     /**< The last signal that asked us to stop, or 0. */
	/** As a shell gives it: 128 + N after signal N; 126 or 127 if the command could not start.
	 */
	int status;
	/** CPU time of a command and the children that it waited for. 0 until it has ended. */
	uint64_t user_ns, system_ns;
};

/** CLOCK_MONOTONIC, which is the clock of every time in this folder. */
int64_t tml_monotonic_ns(void);

/** @param[out] ret Release it with tml_target_close(). */
struct tml_error *tml_target_open(const struct tml_target_spec *spec, struct tml_target **ret);

/** Fills `threads`: it forks the command and holds it before exec, or lists the processes'. */
struct tml_error *tml_target_prepare(struct tml_target *target);

/**
 * Whether a thread has appeared since `threads` was filled. If so, it may or may not have inherited
 * the events that were opened meanwhile: close them, and prepare again.
 */
struct tml_error *tml_target_has_grown(const struct tml_target *target, bool *ret);

/** Lets the command go, and returns once it has been executed. */
struct tml_error *tml_target_release(struct tml_target *target);

/** Returns when the target has ended, one of @p fds has `revents`, or @p deadline_ns has come. */
struct tml_error *tml_target_wait(struct tml_target *target, struct pollfd *fds, size_t count,
				  int64_t deadline_ns);

/** Waits for a command that runs: the end of measuring is no reason to destroy its work. */
void tml_target_finish(struct tml_target *target);

/** Finishes it first. A command that is still held never runs. Accepts NULL. */
void tml_target_close(struct tml_target *target);

static inline void tml_target_drop(struct tml_target **target)
{
	tml_target_close(*target);
}
