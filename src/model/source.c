#include "model/source.h"

#include "model/profile.h"

void tml_survey_deinit(struct tml_survey *survey)
{
	tml_vec_deinit(&survey->tallies);
	tml_vec_deinit(&survey->losses);
	tml_arena_deinit(&survey->arena);
}

const char *tml_source_property(const struct tml_source *source, const char *name)
{
	const char *value = NULL;
	for (size_t i = 0; !value && i < source->recording_count; i++)
		value = tml_recording_property(&source->recordings[i], name);
	return value;
}

struct tml_error *tml_source_bounds(struct tml_source *source, struct tml_bounds *ret)
{
	if (!source->has_bounds)
		TML_TRY(source->ops->bounds(source, &source->bounds));
	source->has_bounds = true;
	*ret = source->bounds;
	return NULL;
}

struct tml_error *tml_source_survey(struct tml_source *source, struct tml_range range,
				    struct tml_survey *ret)
{
	TML_TRY(source->ops->survey(source, range, ret));
	struct tml_loss_totals totals = { 0 };
	tml_vec_each(loss, &ret->losses)
		tml_loss_report(&totals, loss, &source->options.monitor);
	tml_loss_report_totals(&totals, &source->options.monitor);
	return NULL;
}

void tml_source_close(struct tml_source *source)
{
	if (!source)
		return;
	struct tml_input *input = source->borrows_input ? NULL : source->input;
	tml_profile_destroy((struct tml_profile *)source->profile);
	tml_profile_destroy((struct tml_profile *)source->energy);
	source->ops->destroy(source);
	tml_input_close(input);
}
