/**
 * A source serves one thread at a time, so the server has a few of the same input, each at a
 * *desk*. A request waits for a desk of its lane, and works there on its own thread. Any thread may
 * call these functions.
 */
#pragma once

#include "base/intern.h"
#include "model/source.h"

enum {
	TML_DESK_COUNT = 4
};

enum tml_desk_lane {
	TML_LANE_NONE, /**< It needs no source, and never waits. */
	/**
	 * One desk, for answers that are quick once the index is there. Work that has begun goes on
	 * without its client, or each move of the view would start the index anew.
	 */
	TML_LANE_TIMELINE,
	TML_LANE_QUERY, /**< The other desks. The work is cancelled when its client leaves. */
};

struct tml_desk;
struct tml_desks;

/** One request's stay. Start from `{ .lane = lane, .client_fd = fd }`. */
struct tml_visit {
	enum tml_desk_lane lane;
	int client_fd; /**< A socket, whose end shows that the client has left. */
	struct tml_desk *desk;
	struct tml_source *source;
	struct tml_intern warnings; /**< The first few of the work. The visitor frees them. */
	bool lacks_warning;	    /**< There was no memory for one. */

	// The rest is private.
	struct tml_visit *next;
	bool is_abandoned;
};

/**
 * @param source Takes the first desk for queries, and gets that desk's monitor until the desks are
 * destroyed. It outlives them, as does @p warnings.
 * @param warnings Those that opening it gave.
 */
struct tml_error *tml_desks_create(struct tml_source *source, const struct tml_intern *warnings,
				   struct tml_desks **ret);

/** No visit may be under way. Accepts NULL. */
void tml_desks_destroy(struct tml_desks *desks);

/** Waits for a desk, or fails with TML_ERROR_CANCELLED. Leave, whatever the result. */
struct tml_error *tml_desks_enter(struct tml_desks *desks, struct tml_visit *visit);
void tml_desks_leave(struct tml_desks *desks, struct tml_visit *visit);

/** Cancels the visits whose clients have left. Call it often. */
void tml_desks_patrol(struct tml_desks *desks);

/** Cancels every visit, now and from now on. */
void tml_desks_shut(struct tml_desks *desks);

/** Tells @p monitor the warnings of opening the input, and of loading its samples or an index. */
void tml_desks_repeat_warnings(struct tml_desks *desks, const struct tml_monitor *monitor);

struct tml_desk_task {
	char name[64];
	double fraction; /**< That is done. */
};

/** Yields the long work that is under way, and returns its count. */
size_t tml_desks_tasks(struct tml_desks *desks, struct tml_desk_task ret[TML_DESK_COUNT]);

/** Something that is made from a source and worth keeping between requests, such as an index. */
struct tml_keeper {
	/** Sets @p ret only on success. */
	struct tml_error *(*open)(struct tml_source *source, void **ret);
	void (*close)(void *kept);
};

/** Yields what @p keeper keeps at @p desk, and opens that on first need. Only for its visitor. */
struct tml_error *tml_desk_keep(struct tml_desk *desk, const struct tml_keeper *keeper, void **ret);
