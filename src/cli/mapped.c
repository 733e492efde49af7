#include "cli/mapped.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "write/escape.h"

enum {
	LINE_SIZE = PATH_MAX + 128
};

// All that follows runs in a signal handler, and so neither allocates nor uses stdio.

/** What is not printable ASCII becomes '?', since a path may come from a trace. */
static bool read_line(int fd, char line[static LINE_SIZE])
{
	size_t size = 0;
	for (char c; read(fd, &c, 1) == 1 && c != '\n';) {
		if (size < LINE_SIZE - 1)
			line[size++] = tml_printable_ascii(c);
	}
	line[size] = '\0';
	return size;
}

/** Returns the path, within @p line, of the file that is mapped at @p address; or NULL. */
static const char *file_at(uintptr_t address, char line[static LINE_SIZE])
{
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	const char *path = NULL;
	while (!path && read_line(fd, line)) {
		char *dash;
		if (address >= strtoumax(line, &dash, 16) &&
		    address < strtoumax(dash + 1, NULL, 16))
			path = strchr(line, '/');
	}
	close(fd);
	return path;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
	(void)context;
	char line[LINE_SIZE], message[2 * LINE_SIZE];
	const char *path =
		info->si_code == BUS_ADRERR ? file_at((uintptr_t)info->si_addr, line) : NULL;
	if (!path) {
		signal(number, SIG_DFL);
		raise(number);
		return;
	}
	char *end = stpcpy(stpcpy(message, "tracemill: "), path);
	end = stpcpy(end, ": the file shrank while it was read, or its disk failed; "
			  "try again when nothing writes to it\n");
	(void)!write(STDERR_FILENO, message, (size_t)(end - message));
	_exit(EXIT_FAILURE);
}

void tml_guard_mapped_files(void)
{
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO },
		  NULL);
}
