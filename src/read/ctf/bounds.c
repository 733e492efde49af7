// The first and the last event, from the two ends of each stream.
#include "read/ctf/source.h"
#include "read/ctf/walker.h"

enum {
	FIRST_EVENT_WINDOW_SIZE = 4 << 10
};

/** Widens @p bounds by the first event of @p span, or by all. Sets @p ret_found if there is any. */
static struct tml_error *look(struct tml_ctf_walk walk, struct tml_ctf_span span, bool only_first,
			      struct tml_bounds *bounds, bool *ret_found)
{
	walk.window_size = only_first ? FIRST_EVENT_WINDOW_SIZE : TML_CTF_WINDOW_SIZE;
	TML_AUTO(tml_buf_deinit) struct tml_buf scratch = { 0 };
	TML_AUTO(tml_batch_deinit) struct tml_batch batch = { 0 };
	TML_AUTO(tml_ctf_walker_deinit) struct tml_ctf_walker walker = { 0 };
	TML_TRY(tml_ctf_walker_init(&walker, span, &walk));
	while (!batch.is_last && !batch.error && !(only_first && walker.times.first_file)) {
		tml_batch_clear(&batch);
		tml_ctf_walker_fill(&walker, &scratch, &batch);
	}
	if (batch.error && tml_error_code(batch.error) != TML_ERROR_DAMAGED)
		return TML_TAKE(batch.error);
	tml_bounds_widen(bounds, walker.times.bounds.first_ns);
	tml_bounds_widen(bounds, walker.times.bounds.last_ns);
	if (batch.error && !only_first &&
	    walker.baseline.channel) // a range may ask for what is damaged
		tml_bounds_widen(bounds, walker.baseline.end_ns);
	*ret_found = walker.times.first_file;
	return NULL;
}

struct tml_error *tml_ctf_bounds(struct tml_source *source, struct tml_bounds *ret)
{
	const struct tml_ctf_source *ctf = (const struct tml_ctf_source *)source;
	TML_AUTO(tml_ctf_program_deinit) struct tml_ctf_program program = { 0 };
	TML_TRY(tml_ctf_program_compile(source, &ctf->traces, NULL, &program));
	TML_AUTO(tml_ctf_counter_deinit) struct tml_ctf_counter unused = { 0 };
	TML_TRY(tml_ctf_counter_init(&unused, source->class_count));
	const struct tml_ctf_walk walk = { &program, TML_ALL_TIME,
					   .salvage = source->options.salvage, .counter = &unused };

	*ret = TML_NO_BOUNDS;
	tml_vec_each(stream, &ctf->streams.list) {
		size_t count = stream->extents.list.count;
		bool found = false;
		for (size_t i = 0; i < count && !found; i++)
			TML_TRY(look(walk, (struct tml_ctf_span){ stream, i, i + 1 }, true, ret,
				     &found));
		found = false;
		for (size_t i = count; i > 0 && !found; i--)
			TML_TRY(look(walk, (struct tml_ctf_span){ stream, i - 1, i }, false, ret,
				     &found));
	}
	return NULL;
}
