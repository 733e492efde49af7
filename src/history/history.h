/**
 * A stored history: how attributes changed over time. An attribute is a 64-bit key, and a value is
 * a 64-bit number, of which 0 means null. Every attribute starts null. A change holds from its time
 * inclusive, and of several changes at one time the last wins.
 */
#pragma once

#include "base/buf.h"
#include "base/monitor.h"
#include "history/writer.h"
#include "model/time.h"

/** Use it and its cursors from one thread at a time. */
struct tml_history;

/** Which history is wanted, and how to build it. It and its strings outlive the history. */
struct tml_history_spec {
	uint64_t location;     /**< Names the file in the cache: one for each input and purpose. */
	uint64_t identity;     /**< A file with another identity is stale, and is replaced. */
	const char *cache_dir; /**< NULL: $XDG_CACHE_HOME/tracemill, or ~/.cache/tracemill. */
	bool no_cache;	       /**< Build into a scratch file. */
	size_t segment_size;   /**< Bytes of changes held in memory. 0: the default. */
	const struct tml_monitor *monitor;
	/**
	 * Records all changes, and ends with tml_history_writer_finish(). It must do the same on
	 * every call, for it is called again when the disk fills up or a query meets damage.
	 */
	struct tml_error *(*build)(void *context, struct tml_history_writer *writer);
	void *context;
};

static inline size_t tml_segment_size(const struct tml_history_spec *spec)
{
	return spec->segment_size ? spec->segment_size : 2 << 20;
}

/**
 * Opens the cached history, or builds and publishes it. Trouble with the cache is a warning, after
 * which it is built in a scratch file. Damage that a later query meets is mended by building again,
 * unseen by the caller but for a warning.
 */
struct tml_error *tml_history_open(const struct tml_history_spec *spec, struct tml_history **ret);

/** Accepts NULL. Close its cursors first. */
void tml_history_close(struct tml_history *history);

/** What was given to tml_history_writer_finish(). It lives as long as @p history. */
struct tml_text tml_history_appendix(const struct tml_history *history);

/** The attributes from `first_key` to `last_key` inclusive, for which `accepts` holds if set. */
struct tml_key_filter {
	uint64_t first_key, last_key;
	bool (*accepts)(void *context, uint64_t key);
	void *context;
};

/** An attribute held `value`, which is not null, during [start_ns, end_ns). */
struct tml_interval {
	uint64_t key, value;
	int64_t start_ns, end_ns;
};

struct tml_history_cursor;

/**
 * Queries @p range, with an O(log n) search in each segment that it touches. A point query at t is
 * the range [t, t + 1). Intervals are clipped to the range and come by key, then by time. Each is
 * as long as it can be: neighbours differ in value, or have null between them.
 * @param filter Copied. Its `accepts` is called once for a key, and may run other queries.
 */
struct tml_error *tml_history_query(struct tml_history *history,
				    const struct tml_key_filter *filter, struct tml_range range,
				    struct tml_history_cursor **ret);

/** At the end, sets `ret->value` to 0. After an error, the cursor may only be closed. */
struct tml_error *tml_history_next(struct tml_history_cursor *cursor, struct tml_interval *ret);

/** Accepts NULL. */
void tml_history_cursor_close(struct tml_history_cursor *cursor);

static inline void tml_history_cursor_drop(struct tml_history_cursor **cursor)
{
	tml_history_cursor_close(*cursor);
}
