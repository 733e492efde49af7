#include "fault.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum {
	PLACE_SIZE = 256,
	LOG_FD = 100, // so that the program's descriptors have their usual numbers
};

// The linker defines these.
extern const char __executable_start[], etext[]; // NOLINT(bugprone-reserved-identifier)

static enum {
	IDLE,
	LISTING,
	ONCE,
	LASTING,
	SHORT
} mode;
static const char *prefix;
static atomic_long calls_to_spare;
static atomic_int lasting_errnum;
static int descriptors_at_start;

static int count_descriptors(void)
{
	int count = 0;
	for (int fd = STDERR_FILENO + 1; fd < LOG_FD; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

__attribute__((constructor)) static void start(void)
{
	const char *log = getenv("FAULT_LOG"), *fault = getenv("FAULT");
	if (log) {
		// Here and below, the C library's function would come back to this file.
		long fd = syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_CREAT | O_APPEND, 0600);
		if (fd < 0 || dup2((int)fd, LOG_FD) < 0)
			abort();
		syscall(SYS_close, fd);
		mode = LISTING;
	}
	descriptors_at_start = count_descriptors();
	if (fault && strcmp(fault, "short") == 0) {
		mode = SHORT;
	} else if (fault) {
		char *end;
		mode = strncmp(fault, "once ", strlen("once ")) == 0 ? ONCE : LASTING;
		calls_to_spare = strtol(strchrnul(fault, ' '), &end, 10);
		prefix = end + (*end == ' ');
	}
}

__attribute__((destructor)) static void finish(void)
{
	if (count_descriptors() != descriptors_at_start)
		fputs("a descriptor leaked\n", stderr);
}

struct place {
	char text[PLACE_SIZE];
	size_t size;
	int frames_to_skip;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
	struct place *place = context;
	uintptr_t address = _Unwind_GetIP(frame), base = (uintptr_t)__executable_start;
	if (place->frames_to_skip-- > 0 || address < base || address >= (uintptr_t)etext)
		return _URC_NO_REASON;
	if (PLACE_SIZE - place->size < sizeof("ffffffff \n"))
		return _URC_END_OF_STACK;
	place->size += (size_t)sprintf(place->text + place->size, "%x ", (int)(address - base));
	return _URC_NO_REASON;
}

static bool is_chosen(const char *text, size_t size)
{
	return strncmp(text, prefix, size) == 0;
}

__attribute__((noinline)) bool tml_fault_strikes(const char *function, int errnum)
{
	if (lasting_errnum == errnum) {
		errno = errnum;
		return true;
	}
	bool may_strike = prefix && calls_to_spare >= 0 && is_chosen(function, strlen(function));
	if (mode != LISTING && !may_strike)
		return false;
	int saved_errno = errno;
	struct place place = { .frames_to_skip = 2 }; // this function and the wrapper
	place.size = (size_t)sprintf(place.text, "%s ", function);
	_Unwind_Backtrace(add_frame, &place);
	bool strikes = may_strike && is_chosen(place.text, strlen(prefix)) && calls_to_spare-- == 0;
	place.text[place.size++] = '\n';
	if (strikes || mode == LISTING)
		syscall(SYS_write, LOG_FD, place.text, place.size);
	if (strikes && mode == LASTING)
		lasting_errnum = errnum;
	errno = strikes ? errnum : saved_errno;
	return strikes;
}

bool tml_fault_interrupts(size_t *size)
{
	static _Thread_local unsigned calls;
	if (mode != SHORT)
		return false;
	*size -= *size / 2;
	if (calls++ % 3)
		return false;
	errno = EINTR;
	return true;
}
