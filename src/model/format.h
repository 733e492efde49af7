/** What the reader of a format that is one file must provide: a profile, a log or a trace. */
#pragma once

#include "base/content.h"
#include "model/profile.h"
#include "model/source.h"

enum tml_match {
	TML_MATCH_NO,
	TML_MATCH_MAYBE, /**< Enough for a file that the user named, if no other format is sure. */
	TML_MATCH_SURE,	 /**< Enough to pick the file out of a folder. */
	TML_MATCH_NOMEM, /**< There was no memory to tell. */
};

enum {
	TML_SNIFF_SIZE = 1 << 16
};

struct tml_profile_format {
	const char *name; /**< As `info` shows it. */
	/** @p head is the first TML_SNIFF_SIZE bytes, or all if they are fewer. A NUL follows it.
	 */
	enum tml_match (*sniff)(struct tml_text head);
	/**
	 * Adds one run to @p profile, which may hold others. It must cope with any bytes. If
	 * `run_count` is 0, it may choose the default measure. An energy log comes after all runs.
	 */
	struct tml_error *(*read)(const struct tml_content *content,
				  const struct tml_options *options, struct tml_profile *profile);
	/**
	 * For a file of events. Sets the source's `ops`, classes and recordings. It may move
	 * @p content into the source, and leave TML_NO_CONTENT. A format that also has `read` sets
	 * @p ret to NULL for a file that is only a profile.
	 */
	struct tml_error *(*open_events)(struct tml_content *content,
					 const struct tml_options *options,
					 struct tml_source **ret);
};
