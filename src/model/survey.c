#include "model/source.h"

static int compare_tallies(const void *left, const void *right)
{
	const struct tml_tally *a = left, *b = right;
	return a->class_id != b->class_id ? TML_COMPARE(a->class_id, b->class_id)
					  : TML_COMPARE(a->cpu, b->cpu);
}

struct tml_error *tml_survey_set_tallies(struct tml_survey *survey, const struct tml_map *counts)
{
	for (size_t i = 0; i < counts->capacity; i++) {
		struct tml_map_entry entry = counts->entries[i];
		struct tml_tally tally = { (int32_t)(entry.key >> 32), (int32_t)entry.key,
					   entry.value };
		if (tally.count && !tml_vec_push(&survey->tallies, tally))
			return tml_error_nomem();
	}
	tml_vec_sort(&survey->tallies, compare_tallies);
	return NULL;
}

struct tml_error *tml_survey_add_loss(struct tml_survey *survey, struct tml_loss loss)
{
	if (loss.cause && !(loss.cause = tml_arena_strdup(&survey->arena, loss.cause)))
		return tml_error_nomem();
	return tml_vec_push(&survey->losses, loss) ? NULL : tml_error_nomem();
}

static void drop_lanes(struct tml_lanes **lanes)
{
	if (*lanes)
		(*lanes)->destroy(*lanes);
}

static struct tml_error *count_batch(struct tml_batch *batch, struct tml_map *counts,
				     struct tml_survey *survey)
{
	tml_vec_each(event, &batch->events) {
		if (event->class_id < 0)
			continue;
		if (!tml_map_add(counts, tml_tally_key(event->class_id, event->cpu), 1))
			return tml_error_nomem();
		tml_bounds_widen(&survey->bounds, event->time_ns);
	}
	tml_vec_each(loss, &batch->losses)
		TML_TRY(tml_survey_add_loss(survey, *loss));
	return TML_TAKE(batch->error);
}

static struct tml_error *count_lanes(struct tml_lanes *lanes, const struct tml_monitor *monitor,
				     struct tml_map *counts, struct tml_survey *survey)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf scratch = { 0 };
	TML_AUTO(tml_batch_deinit) struct tml_batch batch = { 0 };
	uint64_t done = 0, total = lanes->input_bytes;
	for (size_t lane = 0; lane < lanes->count; lane += batch.is_last) {
		tml_batch_clear(&batch);
		lanes->fill(lanes, lane, &scratch, &batch);
		tml_vec_each(warning, &batch.warnings)
			tml_warn(monitor, "%s", *warning);
		TML_TRY(count_batch(&batch, counts, survey));
		done += batch.input_bytes;
		TML_TRY(tml_progress(monitor, "counting", TML_MIN(done, total), total));
	}
	return tml_progress(monitor, "counting", total, total);
}

struct tml_error *tml_survey_lanes(struct tml_source *source, struct tml_range range,
				   struct tml_survey *ret)
{
	*ret = (struct tml_survey){ .bounds = TML_NO_BOUNDS };
	TML_AUTO_FREE struct tml_selection *selections =
		calloc(source->class_count + 1, sizeof(*selections));
	if (!selections)
		return tml_error_nomem();
	for (size_t i = 0; i < source->class_count; i++)
		selections[i].wanted = true;
	TML_AUTO(drop_lanes) struct tml_lanes *lanes = NULL;
	TML_TRY(source->ops->open_lanes(
		source, &(struct tml_lanes_spec){ selections, .range = range }, &lanes));
	TML_AUTO(tml_map_deinit) struct tml_map counts = { 0 };
	TML_TRY(count_lanes(lanes, &source->options.monitor, &counts, ret));
	return tml_survey_set_tallies(ret, &counts);
}
