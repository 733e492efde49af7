/**
 * Takes the place of record/syscall.c in a program for tests. It puts each call to the test, over
 * the socket at $MOCK_KERNEL. cli/mock_kernel.py is the other end.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/compiler.h"
#include "record/syscall.h"

enum call {
	CALL_OPEN,
	CALL_READ,
	CALL_CONTROL,
	CALL_PARANOIA,
};

/** The result that leaves a call to the real kernel. */
#define REAL INT64_MAX

struct question {
	int64_t call, fd, arguments[3];
	struct perf_event_attr attr;
};

struct answer {
	int64_t result;
	char data[1 << 14];
};

static int connect_to_test(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("MOCK_KERNEL");
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path ? path : "");
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		abort();
	return fd;
}

static int line = -1;

__attribute__((constructor)) static void open_line(void)
{
	line = connect_to_test();
}

static struct answer ask(struct question question)
{
	struct answer answer;
	if (send(line, &question, sizeof(question), 0) < 0 ||
	    recv(line, &answer, sizeof(answer), 0) <= 0)
		abort();
	return answer;
}

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

int tml_sys_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader_fd)
{
	int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	struct answer answer =
		ask((struct question){ CALL_OPEN, fd, { tid, cpu, leader_fd }, *attr });
	if (!answer.result)
		return fd;
	close(fd); // a real event gets the same number
	if (answer.result != REAL)
		return (int)answer.result;
	return (int)or_errno(syscall(SYS_perf_event_open, answer.data, tid, cpu, leader_fd,
				     PERF_FLAG_FD_CLOEXEC));
}

ssize_t tml_sys_perf_read(int fd, void *data, size_t size)
{
	struct answer answer = ask((struct question){ .call = CALL_READ, .fd = fd });
	if (answer.result == REAL)
		return or_errno(read(fd, data, size));
	if (answer.result > (int64_t)size)
		return -ENOSPC;
	memcpy(data, answer.data, (size_t)TML_MAX(answer.result, 0));
	return answer.result;
}

int tml_sys_perf_control(int fd, unsigned long request, unsigned long argument)
{
	struct question question = { .call = CALL_CONTROL,
				     .fd = fd,
				     .arguments = { (int64_t)request } };
	int64_t result = ask(question).result;
	return (int)(result == REAL ? or_errno(ioctl(fd, request, argument)) : result);
}

int tml_sys_perf_paranoia(int *ret)
{
	*ret = (int)ask((struct question){ .call = CALL_PARANOIA }).result;
	return 0;
}
