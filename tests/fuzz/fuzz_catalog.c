/** The input is a file of Intel's events. Each that it has is found by its name, and encoded. */
#include "fuzz/fuzz.h"
#include "pmu/lookup.h"

#include "machines.h"

static void try_entry(struct tml_platform *platform, const struct tml_catalog_entry *entry)
{
	static const struct tml_resolve_opts opts;
	struct tml_lookup lookup = { .platform = platform, .opts = &opts };
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_lookup_entry(&lookup, entry);
	if (!err && !lookup.instances.count)
		abort();
	tml_vec_deinit(&lookup.instances);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = NULL;
	if (tml_platform_open(&machines[SERVER], &platform))
		abort();
	TML_AUTO(tml_catalog_deinit) struct tml_catalog catalog = { 0 };
	struct tml_perfmon_file file = { .path = "a.json" };
	struct tml_document document = { file.path, { (const char *)data, size } };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_catalog_add(&catalog, &document, &file);
	tml_vec_each(entry, &catalog.firsts) {
		if (err || tml_catalog_find(&catalog, tml_text_of((*entry)->name)) != *entry)
			abort();
		try_entry(platform, *entry);
	}
	return 0;
}
