/** Whatever is read as a report is refused by a writer, or can be read again with its totals. */
#include "fuzz/fuzz.h"
#include "fuzz/round_trip.h"
#include "read/oak/reader.h"

struct totals {
	uint64_t hits;
	__int128 self[TML_SLOT_COUNT];
};

static struct totals totals_of(const struct tml_ledger *ledger)
{
	struct totals totals = { 0 };
	memcpy(totals.self, ledger->unattributed, sizeof(totals.self));
	tml_vec_each(account, &ledger->accounts) {
		totals.hits += account->hits;
		for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++)
			totals.self[slot] += account->shares[slot].self;
	}
	return totals;
}

static void check(const struct tml_exporter *exporter, const char *version,
		  const struct tml_profile *profile)
{
	const struct tml_source source = { .path = "input", .profile = profile };
	TML_AUTO(tml_buf_deinit) struct tml_buf data = { 0 };
	if (!export_version(exporter, version, &source, &data)) {
		require(!data.size);
		return;
	}
	TML_AUTO(tml_profile_deinit) struct tml_profile copy = TML_EMPTY_PROFILE;
	require(read_profile(&tml_oak_format, tml_buf_text(&data), &copy));
	struct totals before = totals_of(&profile->ledger), after = totals_of(&copy.ledger);
	require(before.hits == after.hits);
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		bool is_double = exporter == &tml_oak_exporter && slot != TML_SLOT_TIME;
		__int128 slack = is_double ? before.self[slot] >> 50 : 0;
		require(after.self[slot] >= before.self[slot] - slack &&
			after.self[slot] <= before.self[slot] + slack);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_profile_deinit) struct tml_profile profile = TML_EMPTY_PROFILE;
	if (!read_profile(&tml_oak_format, (struct tml_text){ (const char *)data, size }, &profile))
		return 0;
	check(&tml_oak_exporter, NULL, &profile);
	check(&tml_oak_json_exporter, NULL, &profile);
	check(&tml_oak_json_exporter, size % 2 ? "0.0.9" : "0.0.10", &profile);
	return 0;
}
