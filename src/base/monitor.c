#include "base/monitor.h"

#include <stdio.h>

void tml_warn(const struct tml_monitor *monitor, const char *format, ...)
{
	if (!monitor->warn)
		return;
	// The work goes on, so a lack of memory may cut a long warning short, but must not hide it.
	char start[1024];
	va_list args;
	va_start(args, format);
	int size = vsnprintf(start, sizeof(start), format, args);
	va_end(args);
	TML_AUTO_FREE char *whole = size >= (int)sizeof(start) ? malloc((size_t)size + 1) : NULL;
	if (whole) {
		va_start(args, format);
		vsnprintf(whole, (size_t)size + 1, format, args);
		va_end(args);
	}
	monitor->warn(monitor->context, whole ? whole : start);
}

struct tml_error *tml_check_cancel(const struct tml_monitor *monitor)
{
	if (monitor->cancel && atomic_load(monitor->cancel))
		return tml_error_new(TML_ERROR_CANCELLED, "cancelled");
	return NULL;
}

struct tml_error *tml_progress(const struct tml_monitor *monitor, const char *task, uint64_t done,
			       uint64_t total)
{
	TML_TRY(tml_check_cancel(monitor));
	if (monitor->progress)
		monitor->progress(monitor->context, task, done, total);
	return NULL;
}
