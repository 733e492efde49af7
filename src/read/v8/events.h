/** The first pass over a Chrome trace: where the events of profiles are, and what threads are
 * called. */
#pragma once

#include "read/v8/nodes.h"

enum tml_v8_event_kind {
	TML_V8_OTHER,
	TML_V8_PROFILE, /**< Starts one, which goes on in chunks. */
	TML_V8_CHUNK,
	TML_V8_WHOLE_PROFILE,
	TML_V8_THREAD_NAME,
	TML_V8_PROCESS_NAME,
};

struct tml_v8_event {
	uint64_t begin, end; /**< In the content. */
	int64_t pid, tid;    /**< Either may be TML_NO_ID. */
	double time;	     /**< It only orders events. */
	uint32_t id;	     /**< In `ids`. */
	enum tml_v8_event_kind kind;
};

/** Start from `{ .job = job }`. */
struct tml_v8_trace {
	struct tml_json_job job;
	TML_VEC(struct tml_v8_event) events; /**< Of profiles alone, in the order of the file. */
	struct tml_intern ids;
	uint64_t empty_chunks; /**< They have no data, and are not among the events. */
	bool stayed_open;      /**< Its array has no closing bracket. */

	struct tml_intern named;  // threads and processes
	TML_VEC(uint32_t) names;  // by id in `named`: ids in the names of the stacks
	struct tml_buf id, label; // of the current event
};

/** Whatever the result, @p trace then has the whole events that came before any damage. */
struct tml_error *tml_v8_survey(struct tml_v8_trace *trace);

/** The thread's own name, or else that of its process. It may be empty, and has a NUL after it. */
struct tml_text tml_v8_thread_name(const struct tml_v8_trace *trace, int64_t pid, int64_t tid);

void tml_v8_trace_deinit(struct tml_v8_trace *trace);
