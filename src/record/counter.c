#include "record/counter.h"

#include <errno.h>
#include <time.h>

#include "record/refusal.h"
#include "record/syscall.h"

enum {
	/** The count of members, and the two times. */
	GROUP_HEADER_WORDS = 3,
	READ_ATTEMPTS = 1000,
	READ_PAUSE_NS = 100000,
};

static int try_open(const struct tml_counter_spec *spec, const struct perf_event_attr *attr)
{
	return tml_sys_perf_open(attr, spec->tid, spec->cpu, spec->leader_fd);
}

static int try_user_mode(struct tml_counter_spec *spec)
{
	struct perf_event_attr attr = spec->attr;
	attr.exclude_kernel = attr.exclude_hv = 1;
	int fd = try_open(spec, &attr);
	if (fd >= 0 || fd == -EACCES) // kernel mode is then not what the refusal is about
		spec->attr = attr;
	// A PMU that cannot tell the modes apart says EINVAL, but privilege is what is lacking.
	return fd == -EINVAL && spec->leader_fd < 0 ? -EACCES : fd;
}

struct tml_error *tml_counter_open(struct tml_counter_spec *spec, int *ret)
{
	spec->attr.size = sizeof(spec->attr);
	int fd = try_open(spec, &spec->attr);
	if (fd == -EACCES && spec->may_exclude_kernel && !spec->attr.exclude_kernel &&
	    !spec->attr.exclude_user)
		fd = try_user_mode(spec);
	*ret = TML_MAX(fd, -1);
	spec->refusal = fd >= 0 || fd == -ESRCH ? 0 : -fd;
	return spec->refusal ? tml_refusal_explain(spec) : NULL;
}

struct tml_error *tml_counter_enable(int fd, const char *name)
{
	int result = tml_sys_perf_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	return result < 0 ? tml_error_os(-result, "cannot start counting %s", name) : NULL;
}

struct tml_error *tml_counter_read_words(int fd, const char *name, uint64_t *words, size_t count)
{
	size_t size = count * sizeof(*words);
	ssize_t got = tml_sys_perf_read(fd, words, size);
	// Since Linux 6.6, a group cannot be read while a task's copy of it is half made or half
	// gone.
	for (int attempt = 1; got == -ECHILD && attempt < READ_ATTEMPTS; attempt++) {
		nanosleep(&(struct timespec){ .tv_nsec = READ_PAUSE_NS }, NULL);
		got = tml_sys_perf_read(fd, words, size);
	}
	if (!got)
		return tml_error_new(TML_ERROR_MISSING,
				     "%s is pinned, and lost its counter; pin fewer events", name);
	if ((size_t)got != size)
		return tml_error_os(got < 0 ? (int)-got : EIO, "cannot read the count of %s", name);
	return NULL;
}

struct tml_error *tml_counter_read(int fd, const char *name, struct tml_count *ret)
{
	uint64_t words[3];
	TML_TRY(tml_counter_read_words(fd, name, words, TML_COUNT(words)));
	*ret = (struct tml_count){ words[0], words[1], words[2] };
	return NULL;
}

struct tml_error *tml_counter_read_group(int fd, const char *name, size_t count,
					 struct tml_count *ret)
{
	TML_AUTO_FREE uint64_t *words = calloc(GROUP_HEADER_WORDS + count, sizeof(*words));
	if (!words)
		return tml_error_nomem();
	TML_TRY(tml_counter_read_words(fd, name, words, GROUP_HEADER_WORDS + count));
	for (size_t i = 0; i < count; i++)
		ret[i] = (struct tml_count){ words[GROUP_HEADER_WORDS + i], words[1], words[2] };
	return NULL;
}
