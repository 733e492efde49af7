/** What a perf.data says of itself: in its header and trailer, or, from a pipe, in records. */
#pragma once

#include "base/content.h"
#include "base/intern.h"
#include "read/perf/event.h"
#include "symbols/build_id.h"

struct tml_perf_section {
	uint64_t offset, size;
};

/** Start from `{ .content = content }`. Its texts live as long as it does. */
struct tml_perf_header {
	const struct tml_content *content;
	bool is_pipe;
	bool is_unfinished; /**< Its writer was killed, so the data runs to the end of the file. */
	struct tml_perf_section data;	      /**< It may reach beyond a file that is cut short. */
	struct tml_perf_section tracing_data; /**< The formats of its tracepoints. Not checked. */
	uint64_t features;		      /**< A bit for each section of the trailer. */

	TML_VEC(struct tml_perf_event) events;
	TML_VEC(const char *) names; /**< Of events. It may be shorter, and hold NULLs. */
	struct tml_map event_ids;    /**< From the id in a record to an event's index plus one. */
	const char *host, *release, *arch; /**< Or NULL. */
	uint32_t online_cpus;		   /**< Or 0. */
	struct tml_intern built_paths;
	TML_VEC(struct tml_build_id) build_ids; /**< By the ids of those, less one. */
	struct tml_arena arena;
};

/** Whether @p head starts as some version of the format does, in either byte order. */
bool tml_perf_has_magic(struct tml_text head);

/** Reads what comes before the data. If this fails, nothing can be salvaged. */
struct tml_error *tml_perf_header_read(struct tml_perf_header *header);

/** Reads the trailer, which has names and build IDs. The data can be read without it. */
struct tml_error *tml_perf_header_read_features(struct tml_perf_header *header);

/** Replaces what @p buf holds with a @p section, which messages call @p what. */
struct tml_error *tml_perf_header_load(const struct tml_perf_header *header,
				       struct tml_perf_section section, const char *what,
				       struct tml_buf *buf);

/** Takes in a record of perf's own, if it is one of those that stand for a part of the header. */
struct tml_error *tml_perf_header_absorb(struct tml_perf_header *header,
					 const struct tml_perf_record *record);

/** The name that the file gives an event, which may be empty. */
const char *tml_perf_header_name(const struct tml_perf_header *header, size_t event);

/** Whether an event is that of 'perf record --off-cpu', whose periods are nanoseconds of waiting.
 */
static inline bool tml_perf_header_is_off_cpu(const struct tml_perf_header *header, size_t index)
{
	const struct tml_perf_event *event = &header->events.data[index];
	return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_BPF_OUTPUT &&
	       tml_after_prefix(tml_perf_header_name(header, index), "offcpu-time");
}

/** The build ID of the host's binary at @p path, which may be unknown. */
struct tml_build_id tml_perf_header_build_id(const struct tml_perf_header *header,
					     const char *path);

void tml_perf_header_deinit(struct tml_perf_header *header);
