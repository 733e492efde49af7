/** Writing an input in another tool's format. Each format is a file or a folder of its name. */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "write/output.h"

struct tml_exporter {
	const char *name;

	bool takes_reports; /**< It can do without stacks. */
	/** @p source has a profile. The caller flushes @p out. */
	struct tml_error *(*write)(const struct tml_source *source,
				   const struct tml_request *request, struct tml_output *out);
};

extern const struct tml_exporter tml_folded_exporter, tml_pprof_exporter, tml_svg_exporter,
	tml_oak_exporter, tml_oak_json_exporter;

/** With NULL after the last. */
extern const struct tml_exporter *const tml_exporters[];

/** An unknown name is TML_ERROR_USAGE, with a suggestion. */
struct tml_error *tml_exporter_find(const char *name, const struct tml_exporter **ret);

/** Checks that @p source has what @p exporter needs, writes, and flushes. */
struct tml_error *tml_export(const struct tml_exporter *exporter, const struct tml_source *source,
			     const struct tml_request *request, struct tml_output *out);
