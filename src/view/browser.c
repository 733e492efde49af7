#include "view/browser.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

static const char *variable(const char *name)
{
	const char *value = getenv(name);
	return value && *value ? value : NULL;
}

/** Its output would mix with ours, and keep a pipe open after we have gone. */
static int silence(posix_spawn_file_actions_t *actions)
{
	int failure = 0;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !failure; fd++)
		failure = posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0);
	return failure;
}

/** Returns 0 or an errno. */
static int spawn(const char *program, const char *url)
{
	sigset_t signals;
	sigfillset(&signals);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);

	char *const words[] = { (char *)program, (char *)url, NULL };
	pid_t pid;
	int failure = silence(&actions);
	if (!failure)
		failure = posix_spawnp(&pid, program, &actions, &attributes, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

struct tml_error *tml_browser_open(const char *url)
{
	const char *chosen = variable("BROWSER");
	if (!chosen && !variable("DISPLAY") && !variable("WAYLAND_DISPLAY"))
		return tml_error_new(TML_ERROR_OS, "there is no desktop to open a browser on");
	// By convention it is a list, like $PATH.
	TML_AUTO_FREE char *programs = strdup(chosen ? chosen : "xdg-open");
	if (!programs)
		return tml_error_nomem();
	for (char *rest = programs;;) {
		const char *program = strsep(&rest, ":");
		int failure = spawn(program, url);
		if (!failure)
			return NULL;
		if (!rest)
			return tml_error_os(failure, "cannot start %s", program);
	}
}
