#include "base/monitor.h"

void tml_warn(const struct tml_monitor *monitor, const char *format, ...)
{
	if (!monitor->warn)
		return;
	va_list args;
	va_start(args, format);
	struct tml_error *warning = tml_error_vnew(TML_ERROR_DAMAGED, format, args);
	va_end(args);
	monitor->warn(monitor->context, tml_error_message(warning));
	tml_error_destroy(warning);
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
