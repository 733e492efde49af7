/** The input is a list of events. Its size picks the machine, and it is read in every dialect. */
#include "fuzz/fuzz.h"
#include "pmu/resolve.h"

#include "machines.h"

/** A platform reads its files once, but keeps all that it gave out. So it serves for a while. */
static struct tml_platform *platform_of(size_t machine)
{
	static struct tml_platform *platforms[TML_COUNT(machines)];
	static size_t uses[TML_COUNT(machines)];
	if (uses[machine]++ % 1000 == 0) {
		tml_platform_close(platforms[machine]);
		require(!tml_platform_open(&machines[machine], &platforms[machine]));
	}
	return platforms[machine];
}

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
	struct tml_platform *platform = platform_of(size % TML_COUNT(machines));
	TML_AUTO_FREE char *text = strndup(size ? (const char *)data : "", size);
	require(text);
	try_list(platform, text, TML_DIALECT_PERF);
	try_list(platform, text, TML_DIALECT_TELEGRAF);
	try_list(platform, text, TML_DIALECT_PERFMON);
	return 0;
}
