#include "record/child.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

/** As shells have them. */
enum {
	STATUS_NOT_EXECUTABLE = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128,
};

static _Noreturn void run_child(int gate, char *const *command, const struct tml_heritage *heritage)
{
	char go;
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(EXIT_FAILURE);
	// The program ignores these two, which exec would keep.
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigaction(SIGCHLD, &heritage->on_child, NULL);
	setrlimit(RLIMIT_NOFILE, &heritage->open_files);
	sigprocmask(SIG_SETMASK, &heritage->blocked, NULL);
	execvp(command[0], command);
	int errnum = errno;
	send(gate, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	_exit(errnum == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

struct tml_error *tml_child_fork(struct tml_child *child, char *const *command,
				 const struct tml_heritage *heritage)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return tml_error_os(errno, "cannot start %s", command[0]);
	TML_AUTO(tml_close) int theirs = ends[1];
	child->gate = ends[0];
	pid_t pid = fork();
	if (pid < 0)
		return tml_error_os(errno, "cannot start %s", command[0]);
	if (!pid) {
		close(child->gate);
		run_child(theirs, command, heritage);
	}
	child->pid = pid;
	return NULL;
}

struct tml_error *tml_child_release(struct tml_child *child, const char *program)
{
	// Its end closes on exec, or if it was killed meanwhile, which its status will tell.
	int errnum = 0;
	send(child->gate, "", 1, MSG_NOSIGNAL);
	ssize_t size = TEMP_FAILURE_RETRY(recv(child->gate, &errnum, sizeof(errnum), 0));
	tml_close(&child->gate);
	if (size <= 0)
		return NULL;
	tml_child_reap(child);
	return tml_error_suffix(tml_error_os(errnum, "cannot run %s", program), "; check %s",
				errnum == ENOENT ? "its name and $PATH" : "that it is executable");
}

void tml_child_reap(struct tml_child *child)
{
	tml_close(&child->gate);
	int status;
	if (child->pid && TEMP_FAILURE_RETRY(wait4(child->pid, &status, 0, &child->usage)) > 0)
		child->status = WIFEXITED(status) ? WEXITSTATUS(status)
						  : STATUS_SIGNALLED + WTERMSIG(status);
	child->pid = 0;
}
