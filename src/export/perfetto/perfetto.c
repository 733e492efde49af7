#include "base/units.h"
#include "cost/measures.h"
#include "export/export.h"
#include "export/perfetto/parts.h"
#include "model/profile.h"
#include "query/profiles.h"

static void export_deinit(struct tml_pf_export *export)
{
	tml_pf_threads_deinit(&export->threads);
	tml_pf_writer_deinit(&export->writer);
}

static bool passes(struct tml_error *lack)
{
	tml_error_destroy(lack);
	return !lack;
}

static struct tml_error *load(struct tml_source *source)
{
	if (source->sample_ops && passes(source->sample_ops->check(source)))
		TML_TRY(tml_source_load_samples_too(source));
	return tml_source_load_energy(source);
}

static struct tml_error *check_content(struct tml_source *source)
{
	const struct tml_profile *profile = source->profile;
	for (size_t i = 0; profile && i < profile->run_count; i++) {
		const struct tml_run *run = &profile->runs[i];
		if (run->has_samples && run->bounds.first_ns == TML_NO_TIME)
			return tml_error_new(
				TML_ERROR_MISSING,
				"%s: its samples have no times, which a timeline needs; "
				"export it with --to pprof or --to svg",
				run->path);
	}
	if (profile || passes(tml_check_kernel(source)) || passes(tml_check_power(source)) ||
	    passes(tml_check_spans(source)) || passes(tml_check_costs(source)))
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "%s: it has no kernel events, spans, counters or samples to show; "
			     "pair its events into spans with --span-rule",
			     source->path);
}

static struct tml_error *find_bounds(struct tml_source *source, struct tml_bounds *ret)
{
	TML_TRY(tml_source_bounds(source, ret));
	if (source->profile) {
		tml_bounds_widen(ret, source->profile->bounds.first_ns);
		tml_bounds_widen(ret, source->profile->bounds.last_ns);
	}
	if (ret->first_ns == TML_NO_TIME)
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: nothing in it has a time, which a timeline needs; see "
				     "'tracemill info'",
				     source->path);
	if (ret->first_ns < 0)
		tml_warn(&source->options.monitor,
			 "%s: Perfetto has no times below 0, so the export counts from %s",
			 source->path, tml_time_label(ret->first_ns).text);
	return NULL;
}

static struct tml_error *write_perfetto(struct tml_source *source,
					const struct tml_request *request, struct tml_output *out)
{
	if (request->names.count || request->field_condition_count)
		return tml_error_new(TML_ERROR_USAGE, "%s does not apply to perfetto; leave it out",
				     request->names.count ? "--name" : "--where");
	TML_TRY(load(source));
	TML_TRY(check_content(source));
	struct tml_bounds bounds;
	TML_TRY(find_bounds(source, &bounds));

	TML_AUTO(export_deinit)
	struct tml_pf_export export = { source, request, .threads.writer = &export.writer };
	tml_pf_writer_init(&export.writer, out, bounds, request->range);
	if (tml_source_has_events(source)) {
		TML_TRY(tml_pf_put_timeline(&export));
		TML_TRY(tml_pf_put_power(&export));
		TML_TRY(tml_pf_put_losses(&export));
	}
	TML_TRY(tml_pf_put_energy(&export));
	TML_TRY(tml_pf_put_samples(&export));
	TML_TRY(tml_pf_threads_finish(&export.threads));
	return tml_pf_finish(&export.writer);
}

const struct tml_exporter tml_perfetto_exporter = { .name = "perfetto",
						    .write_trace = write_perfetto };
