/** All of a trace.dat but its events. */
#pragma once

#include "base/map.h"
#include "read/ftrace/cursor.h"

#define TML_DAT_MAGIC "\x17\x08\x44tracing"

/** The ids of options. That of one which points to a section is the section's too. */
enum tml_dat_option {
	TML_DAT_DONE = 0,
	TML_DAT_DATE = 1,
	TML_DAT_CPUSTAT = 2,
	TML_DAT_BUFFER = 3,
	TML_DAT_TRACECLOCK = 4,
	TML_DAT_UNAME = 5,
	TML_DAT_OFFSET = 7,
	TML_DAT_TIME_SHIFT = 12,
	TML_DAT_TSC2NSEC = 14,
	TML_DAT_HEADER_INFO = 16,
	TML_DAT_FTRACE_EVENTS = 17,
	TML_DAT_EVENT_FORMATS = 18,
	TML_DAT_KALLSYMS = 19,
	TML_DAT_PRINTK = 20,
	TML_DAT_CMDLINES = 21,
	TML_DAT_BUFFER_TEXT = 22,
	TML_DAT_OPTION_COUNT,
};

/** A set of ring buffers, one for each CPU. */
struct tml_dat_instance {
	const char *name;  /**< Empty for the top one. */
	const char *clock; /**< NULL if the file does not say. */
	uint32_t page_size;
	bool is_compressed;
	uint64_t table_offset; /**< In version 6. */
};

/** Where the pages of one ring buffer lie. It may reach beyond the end of a truncated file. */
struct tml_dat_ring {
	uint32_t instance;
	int32_t cpu;
	uint64_t offset, size;
	uint64_t dropped; /**< Events that did not fit, of which no page tells. */
};

struct tml_dat_header {
	struct tml_dat_file file;
	uint64_t sections[TML_DAT_OPTION_COUNT]; /**< Their offsets, or 0. */
	TML_VEC(struct tml_dat_instance) instances;
	TML_VEC(struct tml_dat_ring) rings; /**< Those that are not empty. None overlap. */
	/** Nanoseconds are `(ticks * multiplier >> shift) + offset_ns`. */
	struct {
		uint32_t multiplier, shift;
		int64_t offset_ns;
	} clock;
	bool is_guest; /**< It has corrections towards its host's clock. */
	char *uname;   /**< "SYSTEM HOST RELEASE MACHINE", or NULL. */

	struct tml_map tracepoints;    /**< By id. */
	const char *description_fault; /**< Why one of them could not be read, or NULL. */
	struct tml_arena arena;
};

/** Set `file.content` in a zeroed @p header. Release it, and so the content, whatever the result.
 */
struct tml_error *tml_dat_header_read(struct tml_dat_header *header);

void tml_dat_header_deinit(struct tml_dat_header *header);
