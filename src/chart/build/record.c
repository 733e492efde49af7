#include "chart/build/record.h"

#include "base/file.h"
#include "chart/build/sketch.h"
#include "kernel/spans/store.h"
#include "model/profile.h"
#include "query/profiles.h"

enum {
	PART_NUMBER = 3,
	/** Raise it whenever anything else would be recorded, unless the machine is the cause. */
	CHART_VERSION = 3,
	SORT_MEMORY = 8 << 20,
};

static void sketch_deinit(struct tml_sketch *sketch)
{
	tml_legend_deinit(&sketch->legend);
	tml_vec_deinit(&sketch->thread_rows);
	tml_sorter_deinit(&sketch->intervals);
	tml_error_destroy(sketch->error);
}

static struct tml_error *record_changes(void *context, struct tml_history_writer *writer)
{
	struct tml_sketch *sketch = context;
	if (sketch->names->texts.count) // the pass has run, and is asked to mend its file
		return tml_error_new(TML_ERROR_OS,
				     "%s does not read back as it was written; check its disk, or "
				     "set TMPDIR to another",
				     TML_SCRATCH_NAME);
	TML_TRY(tml_sketch_pass(sketch, writer));
	return tml_history_writer_finish(writer, (struct tml_text){ 0 });
}

static struct tml_error *write_threads(struct tml_sketch *sketch, struct tml_history_writer *writer)
{
	const struct tml_history_spec spec = { .no_cache = true,
					       .monitor = &sketch->source->options.monitor,
					       .build = record_changes,
					       .context = sketch };
	struct tml_history *changes = NULL;
	TML_TRY(tml_history_open(&spec, &changes));
	struct tml_error *err = tml_sketch_write_changes(sketch, changes, writer);
	tml_history_close(changes);
	return err;
}

static struct tml_error *write_lanes(struct tml_sketch *sketch, struct tml_history_writer *writer)
{
	struct tml_source *source = sketch->source;
	if (tml_source_has_events(source))
		TML_TRY(tml_source_bounds(source, &sketch->bounds));
	if (sketch->bounds.first_ns == TML_NO_TIME)
		return NULL;
	if (tml_elapsed(sketch->bounds.first_ns, sketch->bounds.last_ns) >= TML_PYRAMID_MAX_NS)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: its events span more than the 73 years that a timeline can "
			"show; open traces with different clocks one at a time",
			source->path);
	TML_TRY(write_threads(sketch, writer));
	TML_TRY(tml_sketch_plots(sketch));
	TML_TRY(tml_sketch_write_intervals(sketch, writer));
	return tml_progress(&source->options.monitor, "summarising", 1, 1);
}

static struct tml_error *record(struct tml_source *source, struct tml_history_writer *writer,
				struct tml_intern *ret_names)
{
	TML_AUTO(sketch_deinit)
	struct tml_sketch sketch = {
		.source = source,
		.bounds = TML_NO_BOUNDS,
		.names = ret_names,
		.intervals = { .limit = UINT64_MAX, .memory = SORT_MEMORY },
	};
	for (uint32_t row = 0; row < TML_FIXED_ROW_COUNT; row++) {
		enum tml_row_type type = row == TML_LOSSES_ROW ? TML_ROW_LOSSES : TML_ROW_GROUP;
		tml_sketch_add_row(&sketch, (struct tml_row){ type, TML_BLANK_ROW });
	}
	TML_TRY(TML_TAKE(sketch.error));
	TML_TRY(write_lanes(&sketch, writer));
	return tml_legend_save(&sketch.legend, writer);
}

/** The source's identity does not cover the logs of energy that were given with it. */
static struct tml_error *hash_logs(struct tml_source *source, uint64_t *hash)
{
	if (!source->options.energy_logs.count)
		return NULL;
	TML_TRY(tml_source_load_energy(source));
	const struct tml_profile *meters = source->energy ? source->energy : source->profile;
	tml_vec_each(meter, &meters->measures) {
		*hash = XXH3_64bits_withSeed(meter->name, strlen(meter->name), *hash);
		tml_vec_each(reading, &meter->readings)
			*hash = XXH3_64bits_withSeed(reading, sizeof(*reading), *hash);
	}
	return NULL;
}

struct tml_error *tml_chart_part(struct tml_source *source, struct tml_index_part *ret)
{
	uint64_t version = tml_spans_version(source) ^ (uint64_t)CHART_VERSION << 32;
	TML_TRY(hash_logs(source, &version));
	*ret = (struct tml_index_part){ PART_NUMBER, version, record };
	return NULL;
}
