/** Turns the elements inside a row into values, whether they are spelt out or referred to. */
#pragma once

#include "model/profile.h"
#include "read/xctrace/ids.h"
#include "read/xctrace/xml.h"

/** The `kind` of a value is its tag. Unless it says otherwise, it has one number: its text. */
enum tml_xctrace_tag {
	TML_XCTRACE_SPOILT, /**< It, or something in it, is damaged. */
	TML_XCTRACE_FRAME,  /**< Its id in the stacks. */
	TML_XCTRACE_SAMPLE_TIME,
	TML_XCTRACE_THREAD,  /**< Its id in the profile. */
	TML_XCTRACE_PROCESS, /**< As a thread with no TID. */
	TML_XCTRACE_CORE,
	TML_XCTRACE_THREAD_STATE, /**< No number. */
	TML_XCTRACE_WEIGHT,
	TML_XCTRACE_BACKTRACE, /**< Its id in the stacks, or 0 if it is empty. */
	TML_XCTRACE_TAGGED_BACKTRACE,
	TML_XCTRACE_CYCLE_WEIGHT,
	TML_XCTRACE_PMC_EVENT,
	TML_XCTRACE_PMC_EVENTS,	    /**< Any count of numbers. */
	TML_XCTRACE_TEXT_ADDRESSES, /**< Likewise. */
	TML_XCTRACE_BINARY,	    /**< The id of its path among the names. */
	TML_XCTRACE_PATH,	    /**< Likewise. */
	TML_XCTRACE_SOURCE,	    /**< The same, then a line. */
	TML_XCTRACE_TID,
	TML_XCTRACE_PID,
	TML_XCTRACE_SENTINEL, /**< No number: the cell is missing. */
	TML_XCTRACE_OTHER,    /**< No number. */
};

/** An element that has started, with what its attributes and children have said so far. */
struct tml_xctrace_element {
	enum tml_xctrace_tag tag;
	bool has_id, is_ref, is_spoilt;
	bool is_kernel; /**< Of a frame. */
	uint64_t id;	/**< Its own, or the one that it refers to. */
	uint32_t name, module, file, line;
	uint32_t stack;	    /**< Of a backtrace within it. */
	size_t first_frame; /**< Where its own start in `frames`. */
	int64_t pid, tid;
};

/** Start from `{ .profile = profile, .spare_addresses = ... }`. */
struct tml_xctrace_cells {
	struct tml_profile *profile;
	/** How many more may be read from lists. Refs to long lists could take quadratic time. */
	uint64_t spare_addresses;
	bool has_bare_addresses; /**< A stack had the old layout, in which callers have no names. */

	struct tml_xctrace_ids ids;
	struct tml_xctrace_element open[TML_XML_MAX_DEPTH];
	size_t depth;
	TML_VEC(uint32_t) frames;  /**< Of the open backtraces, leaf first. */
	TML_VEC(uint64_t) numbers; /**< Of the element that ended last. */
	struct tml_map address_frames;
};

/** After TML_ERROR_DAMAGED from this or the next, reading may go on. */
struct tml_error *tml_xctrace_cells_start(struct tml_xctrace_cells *cells,
					  const struct tml_xml *xml, const char *name,
					  const char **attributes);

/** @param[out] ret The element's value, until the next call. It is a cell if `depth` is now 0. */
struct tml_error *tml_xctrace_cells_end(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
					const char *name, const char *text,
					struct tml_xctrace_value *ret);

void tml_xctrace_cells_deinit(struct tml_xctrace_cells *cells);
