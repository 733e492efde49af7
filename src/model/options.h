/** How to read an input. */
#pragma once

#include "base/buf.h"
#include "base/monitor.h"

struct tml_strings {
	const char *const *items;
	size_t count;
};

/** Zero always means the default. The strings outlive the source. */
struct tml_options {
	uint32_t jobs;	       /**< Threads, the caller's included. */
	bool salvage;	       /**< Go on past damage, and report it as a loss. */
	bool no_cache;	       /**< Neither use an index nor keep one. */
	const char *cache_dir; /**< NULL: the user's cache folder. */
	struct tml_monitor monitor;
	const char *metadata; /**< The path of the CTF metadata of all the input's files. */
	const char
		*arch; /**< Whose names numbered system calls get, in place of the recording's. */
	struct tml_strings span_rules; /**< Each is "NAME=BEGIN,END[,KEY]". */

	// For profiles.
	const char *project;		/**< The folder of the code that is the user's own. */
	struct tml_strings energy_logs; /**< Their paths. */
	const char *toc;		/**< The path of an Instruments table of contents. */
	struct tml_strings path_maps;	/**< Each is "FROM=TO". */
	const char *symfs;		/**< The folder under which recorded binaries are found. */
	const char *kallsyms;		/**< The path of the recording kernel's symbols. */
	bool no_inline;			/**< Inlined functions get no frames. */
};

/** Appends a recorded @p path to @p buf as it is here: the longest FROM above it becomes its TO. */
void tml_options_map_path(const struct tml_options *options, struct tml_text path,
			  struct tml_buf *buf);
