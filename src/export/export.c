#include "export/export.h"

#include "base/suggest.h"
#include "model/profile.h"

const struct tml_exporter *const tml_exporters[] = {
	// clang-format off
	&tml_parquet_exporter,
	&tml_html_exporter,
	&tml_ctf_exporter,
	&tml_svg_exporter,
	&tml_folded_exporter,
	&tml_pprof_exporter,
	&tml_oak_exporter,
	&tml_oak_json_exporter,
	&tml_perfetto_exporter,
	NULL,
	// clang-format on
};

struct tml_error *tml_exporter_find(const char *name, const struct tml_exporter **ret)
{
	struct tml_suggestion suggestion = { .typed = name };
	for (const struct tml_exporter *const *exporter = tml_exporters; *exporter; exporter++) {
		*ret = *exporter;
		if (strcmp((*exporter)->name, name) == 0)
			return NULL;
		tml_suggestion_offer(&suggestion, (*exporter)->name);
	}
	struct tml_error *err = tml_error_new(TML_ERROR_USAGE, "nothing is exported to '%s'", name);
	return tml_suggestion_add(&suggestion, err, "see 'tracemill help export'");
}

struct tml_error *tml_export(const struct tml_exporter *exporter, const struct tml_source *source,
			     const struct tml_request *request, struct tml_output *out)
{
	if (!source->profile ||
	    (tml_profile_is_report(source->profile) && !exporter->takes_reports))
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: it has no sampled stacks, which %s needs; give a profile",
				     source->path, exporter->name);
	if (request->oak_version && !exporter->takes_reports)
		return tml_error_new(TML_ERROR_USAGE,
				     "--oak-version is for oak and oak-json; leave it out for %s",
				     exporter->name);
	TML_TRY(exporter->write(source, request, out));
	return tml_output_flush(out);
}
