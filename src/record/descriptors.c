#include "record/descriptors.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "base/folder.h"

enum {
	/** For files that are opened later, or for a moment. */
	SPARE = 8,
};

static uint64_t count_open(void)
{
	uint64_t count = 0;
	TML_AUTO(tml_close_folder) DIR *folder = opendir("/proc/self/fd");
	while (tml_folder_next(folder))
		count++;
	return count;
}

struct tml_error *tml_descriptors_reserve(uint64_t count)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return tml_error_os(errno, "cannot read the limit on open files");
	uint64_t needed = count + count_open() + SPARE;
	if (needed <= limit.rlim_cur)
		return NULL;
	if (needed > limit.rlim_max)
		return tml_error_new(
			TML_ERROR_OS,
			"the events need %" PRIu64 " descriptors, but the hard limit on "
			"open files is %" PRIu64 "; measure less, or raise it to %" PRIu64
			" with 'ulimit -Hn' or systemd's LimitNOFILE",
			count, (uint64_t)limit.rlim_max, needed);
	limit.rlim_cur = limit.rlim_max;
	if (setrlimit(RLIMIT_NOFILE, &limit) < 0)
		return tml_error_os(errno, "cannot raise the limit on open files to %" PRIu64,
				    needed);
	return NULL;
}
