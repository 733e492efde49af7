/** One of Intel's metric files. A formula is compiled when it is wanted, so a bad one spoils no
 * other. */
#pragma once

#include "base/buf.h"
#include "base/intern.h"
#include "codec/json.h"

enum {
	TML_METRIC_FILE_MAX_MIB = 16,
	TML_METRIC_MAX_LEVEL = 16,
};

struct tml_metric {
	const char *name;
	const char *description, *unit; /**< Either may be empty. */
	const char *groups;		/**< With ";" between them. */
	const struct tml_metric *parent;
	unsigned level; /**< In the top-down tree, from 1. 0: it is no part of that. */
	/** Its place in the file, but that a parent comes just before what is below it. */
	uint32_t rank;
	bool is_tma; /**< It comes from Intel's top-down spreadsheet, be it in the tree or not. */
	bool is_per_core; /**< Intel holds it valid for a core, but not for one of its threads. */
	const struct tml_metric_file *file;
	const struct tml_json *json;
};

/** Metrics by a name in lower case. */
struct tml_metric_index {
	struct tml_intern names;
	TML_VEC(struct tml_metric *) metrics;
};

/** A zeroed one is empty. It must not be moved once it is filled. */
struct tml_metric_file {
	struct tml_metric *metrics;
	size_t count;
	const char *core_pmu; /**< For its owner to set, if it is for one type of core. */

	struct tml_document document;
	struct tml_metric_index by_name, by_legacy_name;
	struct tml_buf content;
	struct tml_arena arena;
};

/** @p document must outlive @p ret. Release that, whatever the result. */
struct tml_error *tml_metric_file_parse(struct tml_document document, struct tml_metric_file *ret);

/** The same for the file at @p path, however it was saved. */
struct tml_error *tml_metric_file_load(const char *path, struct tml_metric_file *ret);

/** By its name or else its legacy name, in any letter case. NULL if there is none. */
const struct tml_metric *tml_metric_file_find(const struct tml_metric_file *file, const char *name);

void tml_metric_file_deinit(struct tml_metric_file *file);

/** "PATH: line N: metric NAME: ...", where the line is that of @p place. */
TML_NEW_ERROR struct tml_error *tml_metric_error(const struct tml_metric *metric,
						 const struct tml_json *place, const char *format,
						 ...) TML_PRINTF(3, 4);

/** A member of @p object, which is a part of @p metric. NULL if it is absent or null. */
struct tml_error *tml_metric_member(const struct tml_metric *metric, const struct tml_json *object,
				    const char *key, enum tml_json_kind kind,
				    const struct tml_json **ret);

/** The same for a string, which is then empty. */
struct tml_error *tml_metric_string(const struct tml_metric *metric, const struct tml_json *object,
				    const char *key, const char **ret);
