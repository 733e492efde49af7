#include "cli/console.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mishap.h"
#include "cli/mapped.h"
#include "write/escape.h"

#define ERASE_LINE "\r\033[K"

enum {
	EXIT_USAGE = 2,
	DEFAULT_WIDTH = 100,
	BAR_WIDTH = 24,
	BAR_DELAY_NS = 300000000,
	BAR_PERIOD_NS = 100000000,
};

static int64_t now_ns(void)
{
	return tml_clock_ns(CLOCK_MONOTONIC_COARSE);
}

static size_t screen_width(int fd)
{
	struct winsize size;
	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

static bool obeys_escapes(int fd)
{
	const char *term = getenv("TERM");
	return isatty(fd) && !(term && strcmp(term, "dumb") == 0);
}

static void erase_bar(struct tml_console *console)
{
	if (console->shows_bar)
		fputs(ERASE_LINE, stderr);
	console->shows_bar = false;
}

static void draw_bar(const char *task, double fraction)
{
	char bar[BAR_WIDTH + 1] = "", line[DEFAULT_WIDTH];
	memset(bar, '-', BAR_WIDTH);
	memset(bar, '#', (size_t)(fraction * BAR_WIDTH));
	snprintf(line, sizeof(line), "[%s] %2d%% %s", bar, (int)(fraction * 100), task);
	// A line that wrapped could not be erased.
	fprintf(stderr, ERASE_LINE "%.*s", (int)screen_width(STDERR_FILENO) - 1, line);
}

static void on_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
	struct tml_console *console = context;
	if (done >= total) {
		erase_bar(console);
	} else if (console->allows_bar && now_ns() >= console->next_bar_ns) {
		draw_bar(task, (double)done / (double)total);
		console->shows_bar = true;
		console->next_bar_ns = now_ns() + BAR_PERIOD_NS;
	}
}

/** What goes to a terminal or a pipe may reach the screen at any time from now on. */
static void retire_bar(struct tml_output *out)
{
	struct tml_console *console = TML_CONTAINER(out, struct tml_console, out);
	erase_bar(console);
	console->allows_bar = false;
}

static void flush(struct tml_console *console)
{
	tml_keep_first(&console->untold_error, tml_output_flush(&console->out));
}

static void put_without_memory(const char *message)
{
	for (const char *c = message; *c; c++)
		fputc(tml_printable_ascii(*c), stderr);
	fputc('\n', stderr);
}

static void say(struct tml_console *console, const char *prefix, const char *kind,
		const char *message)
{
	erase_bar(console);
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	tml_escape_terminal(&buf, tml_text_of(message));
	const char *escaped = tml_buf_string(&buf);
	fprintf(stderr, "%stracemill: %s%s%s", prefix, kind, escaped, buf.failed ? "" : "\n");
	if (buf.failed)
		put_without_memory(message);
}

void tml_console_note(struct tml_console *console, const char *message)
{
	say(console, "", "", message);
}

static void on_warning(void *context, const char *message)
{
	struct tml_console *console = context;
	size_t said = console->warnings.texts.count;
	uint32_t id = tml_intern_add(&console->warnings, tml_text_of(message));
	if (id && id <= said)
		return;
	if (!id) // a page that repeats the warnings would lack this one
		tml_keep_first(&console->untold_error, tml_error_nomem());
	flush(console);
	say(console, console->warning_prefix, "warning: ", message);
}

/** Else a file that we open could take the place of a closed one, and receive our output. */
static void occupy_standard_descriptors(void)
{
	int fd;
	do {
		fd = open("/dev/null", O_RDONLY);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

void tml_console_init(struct tml_console *console)
{
	occupy_standard_descriptors();
	// Writes then fail with an error, which we can report.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	tml_guard_mapped_files();
	setlocale(LC_CTYPE, "C.UTF-8");

	const char *no_color = getenv("NO_COLOR");
	*console = (struct tml_console){
		.out = { .fd = STDOUT_FILENO, .name = "standard output" },
		.is_terminal = isatty(STDOUT_FILENO),
		.has_color = obeys_escapes(STDOUT_FILENO) && !(no_color && *no_color),
		.width = screen_width(STDOUT_FILENO),
		.warning_prefix = "",
		.allows_bar = obeys_escapes(STDERR_FILENO),
		.next_bar_ns = now_ns() + BAR_DELAY_NS,
	};
	struct stat status;
	if (fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode))
		console->out.before_write = retire_bar;
}

struct tml_monitor tml_console_monitor(struct tml_console *console)
{
	return (struct tml_monitor){ .warn = on_warning,
				     .progress = on_progress,
				     .context = console };
}

static atomic_bool is_interrupted;
static atomic_int interrupt;

static void on_interrupt(int number)
{
	interrupt = number;
	is_interrupted = true;
}

const atomic_bool *tml_console_catch_interrupts(void)
{
	static const int numbers[] = { SIGINT, SIGTERM };
	const struct sigaction action = { .sa_handler = on_interrupt,
					  .sa_flags = SA_RESTART | SA_RESETHAND };
	for (size_t i = 0; i < TML_COUNT(numbers); i++) {
		struct sigaction old;
		// A shell shields its background jobs from Ctrl-C in this way.
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	}
	return &is_interrupted;
}

void tml_console_obey_interrupt(struct tml_console *console)
{
	if (!is_interrupted)
		return;
	erase_bar(console);
	raise(interrupt);
}

void tml_console_redirect(struct tml_console *console, int fd, const char *name)
{
	console->out.fd = fd;
	console->out.name = name;
	console->is_terminal = isatty(fd);
	console->has_color = false;
}

void tml_console_restart(struct tml_console *console)
{
	tml_intern_deinit(&console->warnings);
	console->allows_bar = obeys_escapes(STDERR_FILENO);
	console->next_bar_ns = now_ns() + BAR_DELAY_NS;
	if (console->is_terminal) // which may have been resized
		console->width = screen_width(STDOUT_FILENO);
}

struct tml_error *tml_console_flush(struct tml_console *console)
{
	flush(console);
	return TML_TAKE(console->untold_error);
}

/** A reader that has left wants no more, which is no failure. */
static bool is_failure(const struct tml_error *err)
{
	return err && tml_error_code(err) != TML_ERROR_CANCELLED;
}

int tml_console_finish(struct tml_console *console, struct tml_error *err)
{
	erase_bar(console);
	flush(console);
	const struct tml_error *worst = is_failure(err) ? err : console->untold_error;
	int status = console->status;
	if (is_failure(worst)) {
		say(console, "", "", tml_error_message(worst));
		status = tml_error_code(worst) == TML_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
		if (console->failure_status)
			status = console->failure_status;
	}
	tml_error_destroy(err);
	tml_error_destroy(console->untold_error);
	tml_intern_deinit(&console->warnings);
	tml_output_deinit(&console->out);
	return status;
}
