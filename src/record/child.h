/** A child process that waits before exec, so that events can be opened on it. */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"

/** What we change in our own process, and a command gets back. */
struct tml_heritage {
	sigset_t blocked;
	struct sigaction on_child;
	struct rlimit open_files;
};

/** Start from TML_NO_CHILD. */
struct tml_child {
	pid_t pid;	     /**< 0: there is none, or it was reaped. */
	int gate;	     /**< Open while it is held. */
	int status;	     /**< Once it is reaped; as a shell gives it. */
	struct rusage usage; /**< Once it is reaped; with the children that it waited for. */
};

#define TML_NO_CHILD ((struct tml_child){ .gate = -1 })

struct tml_error *tml_child_fork(struct tml_child *child, char *const *command,
				 const struct tml_heritage *heritage);

/** Returns once @p program has been executed. If that failed, the child has been reaped. */
struct tml_error *tml_child_release(struct tml_child *child, const char *program);

/** Waits for its end. A child that is still held ends without running the command. */
void tml_child_reap(struct tml_child *child);
