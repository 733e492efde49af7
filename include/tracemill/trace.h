/**
 * Opening a trace or a profile.
 *
 * Throughout, a list is an array of strings with NULL after the last, or NULL if it is empty.
 * An option means what the command line's flag of that name does, and messages call it so.
 */
#ifndef TRACEMILL_TRACE_H
#define TRACEMILL_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tracemill/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * An open trace or profile. Any thread may use it, or the results and iterators made from it, but
 * each of those from one thread at a time. Their calls take turns. Traces share nothing.
 */
struct tml_trace;

enum tml_open_flag {
	TML_OPEN_SALVAGE = 1 << 0,   /**< Go on past damage, and warn of what was skipped. */
	TML_OPEN_NO_CACHE = 1 << 1,  /**< Neither use an index nor keep one. */
	TML_OPEN_NO_INLINE = 1 << 2, /**< Inlined functions get no frames of their own. */
};

/** Start from `{ .size = sizeof(opts) }`. Zero always means the default. */
struct tml_open_opts {
	size_t size;
	uint32_t flags; /**< TML_OPEN_* bits. Unknown bits are an error. */
	uint32_t jobs;	/**< Threads, the caller's included. 0: one for each CPU. */

	/**
	 * Callbacks run on the thread that called the library, for as long as the trace or anything
	 * made from it is open. They must not read from the trace.
	 * @param message Such as of lost events. It is like an error's, and may repeat.
	 */
	void (*warn)(void *context, const char *message);
	/** Called often during long reading. Return false to cancel, as tml_trace_cancel() does. */
	bool (*progress)(void *context, const char *task, uint64_t done, uint64_t total);
	void *context;

	const char *const *with_paths; /**< Other inputs to merge with the first. */
	const char *cache_dir;	       /**< NULL: the user's cache folder. */
	const char *metadata;	       /**< The CTF metadata of a bare capture. */
	const char *arch;	       /**< Whose names numbered system calls get. */
	const char *const *span_rules; /**< Each is "NAME=BEGIN,END[,KEY]". */
	const char *const *energy;     /**< Logs of energy. */

	/* For samples. */
	const char *project;	      /**< The folder of the user's own code. */
	const char *toc;	      /**< Instruments' table of contents. */
	const char *const *path_maps; /**< Each is "FROM=TO". */
	const char *symfs;	      /**< The folder under which recorded binaries are found. */
	const char *kallsyms;	      /**< A copy of the recording kernel's symbols. */
};

/**
 * Opens a file, an archive, a trace folder or a folder above one, choosing the reader by content.
 * Damage further in is found only when that part is read.
 * @param opts May be NULL. It is copied, with its strings.
 * @param[out] ret Set only on success. Release it with tml_trace_close().
 */
TML_API struct tml_error *tml_trace_open(const char *path, const struct tml_open_opts *opts,
					 struct tml_trace **ret);

/** What was made from @p trace stays usable, and the last to close frees it. Accepts NULL. */
TML_API void tml_trace_close(struct tml_trace *trace);

/**
 * Makes the running call on @p trace fail soon with TML_ERROR_CANCELLED; other results that are
 * being read may fail too. The trace stays usable. If no call is running, it does nothing. It does
 * not wait its turn, and is safe in a signal handler.
 */
TML_API void tml_trace_cancel(struct tml_trace *trace);

/**
 * Names the tables that @p trace has, from @p index 0.
 * @param[out] ret Set only on success: to a static string, or past the last table to NULL.
 */
TML_API struct tml_error *tml_trace_table_name(struct tml_trace *trace, size_t index,
					       const char **ret);

#ifdef __cplusplus
}
#endif

#endif
