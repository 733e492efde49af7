/** Writing an input in another tool's format. Each format is a file or a folder of its name. */
#pragma once

#include "base/intern.h"
#include "model/request.h"
#include "model/source.h"
#include "model/table.h"
#include "write/output.h"

/** It has exactly one of the functions. The caller flushes `out`. */
struct tml_exporter {
	const char *name;

	bool takes_reports; /**< Its `write` can do without stacks. */
	/** @p source has a profile. */
	struct tml_error *(*write)(const struct tml_source *source,
				   const struct tml_request *request, struct tml_output *out);
	/**
	 * @p source is of any kind, and its samples are not loaded. The user's --name and --where
	 * are the `names` and `field_conditions` of @p request.
	 */
	struct tml_error *(*write_trace)(struct tml_source *source,
					 const struct tml_request *request, struct tml_output *out);
	/** Likewise, as files in the empty folder @p path. The caller publishes or removes it. */
	struct tml_error *(*write_folder)(struct tml_source *source,
					  const struct tml_request *request, const char *path);
	/** As `write_trace`, for people. @p warnings are those so far, and grow as it works. */
	struct tml_error *(*write_report)(struct tml_source *source,
					  const struct tml_request *request,
					  const struct tml_intern *warnings,
					  struct tml_output *out);
	/** It may wrap @p cursor, which is over @p source and stays the caller's. */
	struct tml_error *(*write_table)(const struct tml_source *source,
					 struct tml_cursor **cursor, struct tml_output *out);
};

extern const struct tml_exporter tml_parquet_exporter, tml_html_exporter;
extern const struct tml_exporter tml_folded_exporter, tml_pprof_exporter, tml_svg_exporter,
	tml_oak_exporter, tml_oak_json_exporter;

extern const struct tml_exporter tml_perfetto_exporter;

extern const struct tml_exporter tml_ctf_exporter;

/** With NULL after the last. */
extern const struct tml_exporter *const tml_exporters[];

/** An unknown name is TML_ERROR_USAGE, with a suggestion. */
struct tml_error *tml_exporter_find(const char *name, const struct tml_exporter **ret);

/** For an exporter with `write`: checks that @p source has what it needs, writes, and flushes. */
struct tml_error *tml_export(const struct tml_exporter *exporter, const struct tml_source *source,
			     const struct tml_request *request, struct tml_output *out);
