// A program for LTTng to trace. It emits so many events of two kinds, and waits for its input to
// end.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <lttng/tracef.h>
#include <lttng/tracelog.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/**
 * LTTng has no setting that keeps a program from the system's session daemon as well as its user's.
 * But it leaves that one alone if it cannot open its wake-up page, whose name has no UID.
 */
int shm_open(const char *name, int flags, mode_t mode)
{
	const char *last_dash = strrchr(name, '-');
	if (last_dash == name + strlen("/lttng-ust-wait")) {
		errno = EACCES;
		return -1;
	}
	int (*next)(const char *, int, mode_t) = dlsym(RTLD_NEXT, "shm_open");
	return next(name, flags, mode);
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	for (long i = 0; i < count; i++) {
		lttng_ust_tracef("step %ld", i);
		lttng_ust_tracelog(LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO, "note %ld", i);
	}
	return getchar() != EOF;
}
