#include "record/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

int tml_sys_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader_fd)
{
	struct perf_event_attr copy = *attr; // on E2BIG, the kernel writes to it
	long fd = syscall(SYS_perf_event_open, &copy, tid, cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : (int)fd;
}

ssize_t tml_sys_perf_read(int fd, void *data, size_t size)
{
	ssize_t got = read(fd, data, size);
	return got < 0 ? -errno : got;
}

int tml_sys_perf_control(int fd, unsigned long request, unsigned long argument)
{
	return ioctl(fd, request, argument) < 0 ? -errno : 0;
}

int tml_sys_perf_paranoia(int *ret)
{
	TML_AUTO(tml_close)
	int fd = open("/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
	char text[16] = "";
	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		return -errno;
	*ret = (int)strtol(text, NULL, 10);
	return 0;
}
