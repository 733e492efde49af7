/** A report, laid out and ready to be written in either form. */
#pragma once

#include "export/export.h"
#include "export/oak/index.h"
#include "profile/attribute.h"

/** The map of a file's item that holds its functions. */
#define TML_OAK_FUNCTIONS TML_OAK_INTERN

/** A zeroed one may be released. */
struct tml_oak_report {
	const struct tml_ledger *ledger;
	struct tml_text version;
	enum tml_oak_layout layout;
	bool has_energy;
	struct tml_buf details, project; /**< JSON objects. */
	struct tml_buf root;		 /**< From the output's folder. Empty if it is unknown. */
	struct tml_oak_index index;
	/**
	 * Its keys are the index's ids. The `datum` of a module is its package, and that of a
	 * function or a reference is an index in `values`.
	 */
	struct tml_oak_outline body;
	TML_VEC(struct tml_oak_values) values; /**< The first are the headless ones. */

	struct tml_attribution attribution; /**< Holds the ledger, if the input is sampled. */
};

/** @param path Of the output. One with no folder lies in the working folder. */
struct tml_error *tml_oak_report_init(struct tml_oak_report *report,
				      const struct tml_source *source,
				      const struct tml_request *request, const char *path);

void tml_oak_report_deinit(struct tml_oak_report *report);

/** Sets the `ledger` and the `details` of @p report from a sampled profile. */
struct tml_error *tml_oak_attribute(struct tml_oak_report *report, const struct tml_source *source,
				    const struct tml_request *request);

/** Appends the path that leads from the folder of @p file to @p folder. Neither need exist. */
struct tml_error *tml_oak_put_relative_path(struct tml_buf *buf, const char *file,
					    const char *folder);

static inline enum tml_oak_node_type tml_oak_function_type(enum tml_oak_map map)
{
	return map == TML_OAK_LANG_INTERNAL ? TML_OAK_RUNTIME_FUNCTION : TML_OAK_FUNCTION;
}
