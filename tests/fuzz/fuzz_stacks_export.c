/** Whatever is read as folded stacks or pprof exports as files that can be read in turn. */
#include <expat.h>
#include <limits.h>

#include "fuzz/fuzz.h"
#include "fuzz/round_trip.h"
#include "read/folded/reader.h"
#include "read/pprof/reader.h"

static const struct tml_measure *main_measure(const struct tml_profile *profile)
{
	return &profile->measures.data[profile->default_measure];
}

/** Whether the totals, in their units, differ by at most @p slack. */
static bool agree(const struct tml_measure *a, const struct tml_measure *b, int slack)
{
	__int128 difference = a->total * (TML_SAMPLES_SCALE / a->scale) -
			      b->total * (TML_SAMPLES_SCALE / b->scale);
	return TML_MAX(difference, -difference) <= slack * TML_SAMPLES_SCALE;
}

static void check_folded(const struct tml_source *source)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	require(export(&tml_folded_exporter, source, &text));
	TML_AUTO(tml_profile_deinit) struct tml_profile copy = TML_EMPTY_PROFILE;
	require(read_profile(&tml_folded_format, tml_buf_text(&text), &copy) == !!text.size);
	require(agree(main_measure(source->profile), main_measure(&copy), 0));
}

static void check_pprof(const struct tml_source *source)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf data = { 0 };
	if (!export(&tml_pprof_exporter, source, &data))
		return; // a total is too great for it
	TML_AUTO(tml_profile_deinit) struct tml_profile copy = TML_EMPTY_PROFILE;
	require(read_profile(&tml_pprof_format, tml_buf_text(&data), &copy));
	require(copy.measures.count == source->profile->measures.count);
	for (size_t i = 0; i < copy.measures.count; i++) {
		const struct tml_measure *measure = &source->profile->measures.data[i];
		require(agree(measure, &copy.measures.data[i], measure->has_fractions));
	}
}

static void check_svg(const struct tml_source *source)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	require(export(&tml_svg_exporter, source, &text) && text.size <= INT_MAX);
	XML_Parser parser = XML_ParserCreate(NULL);
	require(XML_Parse(parser, text.data, (int)text.size, true) == XML_STATUS_OK);
	XML_ParserFree(parser);
}

static void check_exports(const struct tml_profile_format *format, struct tml_text input)
{
	TML_AUTO(tml_profile_deinit) struct tml_profile profile = TML_EMPTY_PROFILE;
	if (!read_profile(format, input, &profile))
		return;
	const struct tml_source source = { .path = "input", .profile = &profile };
	check_folded(&source);
	check_pprof(&source);
	check_svg(&source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct tml_text input = { (const char *)data, size };
	check_exports(&tml_folded_format, input);
	check_exports(&tml_pprof_format, input);
	return 0;
}
