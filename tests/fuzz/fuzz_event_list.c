/** The input is a list of events. Its size picks the machine, and it is read in every dialect. */
#include "fuzz/fuzz.h"
#include "pmu/resolve.h"

#include "machines.h"

static void try_list(struct tml_platform *platform, const char *text, enum tml_pmu_dialect dialect)
{
	struct tml_resolve_opts opts = { .dialect = dialect };
	TML_AUTO(tml_vec_deinit) struct tml_pmu_events events = { 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_pmu_resolve_list(platform, text, &opts, &events);
	if (!err && !events.list.count)
		abort();
	// The machines are sound, so only the list can be at fault.
	if (err && tml_error_code(err) != TML_ERROR_QUERY &&
	    tml_error_code(err) != TML_ERROR_MISSING)
		abort();
	tml_vec_each(event, &events.list) {
		if (!event->instance_count || !*event->text || !*event->name)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = NULL;
	TML_AUTO_FREE char *text = strndup(size ? (const char *)data : "", size);
	if (!text || tml_platform_open(&machines[size % TML_COUNT(machines)], &platform))
		abort();
	try_list(platform, text, TML_DIALECT_PERF);
	try_list(platform, text, TML_DIALECT_TELEGRAF);
	try_list(platform, text, TML_DIALECT_PERFMON);
	return 0;
}
