// The first and the last event, from the two ends of each stream.
#include "read/ctf/source.h"
#include "read/ctf/walker.h"

enum {
	FIRST_EVENT_WINDOW_SIZE = 4 << 10
};

struct search {
	struct tml_ctf_walk walk;
	struct tml_bounds bounds;
	bool has_event;
	struct tml_error *damage; // the first that was met
};

static void search_deinit(struct search *search)
{
	tml_error_destroy(search->damage);
}

static void note_skipped(struct search *search, const struct tml_batch *batch)
{
	tml_vec_each(loss, &batch->losses) {
		if (loss->kind == TML_LOSS_DAMAGE && !search->damage)
			search->damage =
				tml_error_new(TML_ERROR_DAMAGED,
					      "%s; no event is left once the damage is skipped; "
					      "'report losses --salvage' lists it",
					      loss->cause);
	}
}

/** Widens the bounds by the first event of @p span, or by all. Sets @p ret_found if it has any. */
static struct tml_error *look(struct search *search, struct tml_ctf_span span, bool only_first,
			      bool *ret_found)
{
	search->walk.window_size = only_first ? FIRST_EVENT_WINDOW_SIZE : TML_CTF_WINDOW_SIZE;
	TML_AUTO(tml_buf_deinit) struct tml_buf scratch = { 0 };
	TML_AUTO(tml_batch_deinit) struct tml_batch batch = { 0 };
	TML_AUTO(tml_ctf_walker_deinit) struct tml_ctf_walker walker = { 0 };
	TML_TRY(tml_ctf_walker_init(&walker, span, &search->walk));
	while (!batch.is_last && !batch.error && !(only_first && walker.times.first_file)) {
		tml_batch_clear(&batch);
		tml_ctf_walker_fill(&walker, &scratch, &batch);
		note_skipped(search, &batch);
	}
	if (batch.error && tml_error_code(batch.error) != TML_ERROR_DAMAGED)
		return TML_TAKE(batch.error);
	tml_bounds_widen(&search->bounds, walker.times.bounds.first_ns);
	tml_bounds_widen(&search->bounds, walker.times.bounds.last_ns);
	// A range may ask for what is damaged.
	if (batch.error && !only_first && walker.baseline.channel)
		tml_bounds_widen(&search->bounds, walker.baseline.end_ns);
	if (!search->damage)
		search->damage = TML_TAKE(batch.error);
	*ret_found = walker.times.first_file;
	search->has_event |= *ret_found;
	return NULL;
}

static struct tml_error *look_at_ends(struct search *search, const struct tml_ctf_stream *stream)
{
	size_t count = stream->extents.list.count;
	bool found = false;
	for (size_t i = 0; i < count && !found; i++)
		TML_TRY(look(search, (struct tml_ctf_span){ stream, i, i + 1 }, true, &found));
	found = false;
	for (size_t i = count; i > 0 && !found; i--)
		TML_TRY(look(search, (struct tml_ctf_span){ stream, i - 1, i }, false, &found));
	return NULL;
}

struct tml_error *tml_ctf_bounds(struct tml_source *source, struct tml_bounds *ret)
{
	const struct tml_ctf_source *ctf = (const struct tml_ctf_source *)source;
	TML_AUTO(tml_ctf_program_deinit) struct tml_ctf_program program = { 0 };
	TML_TRY(tml_ctf_program_compile(source, &ctf->traces, NULL, &program));
	TML_AUTO(tml_ctf_counter_deinit) struct tml_ctf_counter unused = { 0 };
	TML_TRY(tml_ctf_counter_init(&unused, source->class_count));
	TML_AUTO(search_deinit) struct search search = { .bounds = TML_NO_BOUNDS };
	search.walk =
		(struct tml_ctf_walk){ &program, TML_ALL_TIME, .salvage = source->options.salvage,
				       .counter = &unused };
	tml_vec_each(stream, &ctf->streams.list)
		TML_TRY(look_at_ends(&search, stream));
	if (!search.has_event && search.damage)
		return TML_TAKE(search.damage);
	*ret = search.bounds;
	return NULL;
}
