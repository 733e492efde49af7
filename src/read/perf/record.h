/**
 * The records of a perf.data. <linux/perf_event.h> describes the kernel's, and
 * tools/perf/Documentation/perf.data-file-format.txt in Linux those that perf adds.
 */
#pragma once

#include <linux/perf_event.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"

enum {
	TML_PERF_RECORD_HEADER_SIZE = 8,
	TML_PERF_MISC_LOST_TO_FILTER = 1 << 15, /**< The user's BPF filter dropped the samples. */

	TML_PERF_FIRST_TOOL_RECORD = 64,
	TML_PERF_RECORD_ATTR = 64,
	TML_PERF_RECORD_TRACING_DATA = 66,
	TML_PERF_RECORD_BUILD_ID = 67,
	TML_PERF_RECORD_FINISHED_ROUND = 68,
	TML_PERF_RECORD_AUXTRACE = 71,
	TML_PERF_RECORD_THREAD_MAP = 73,
	TML_PERF_RECORD_STAT = 76,
	TML_PERF_RECORD_EVENT_UPDATE = 78,
	TML_PERF_RECORD_FEATURE = 80,
	TML_PERF_RECORD_COMPRESSED = 81,
	TML_PERF_RECORD_COMPRESSED2 = 83,
	TML_PERF_RECORD_TYPE_LIMIT = 256, /**< Far above any that is defined. */
};

#define TML_PERF_REMEDY "copy the file again, or record anew"

struct tml_perf_record {
	uint32_t type; /**< 0 at the end of the data. */
	uint16_t misc;
	struct tml_text body; /**< All that follows its header. */
	uint64_t offset; /**< In the file: its own, or that of the record that it was packed in. */
};

/** @p bytes hold a whole record. */
static inline struct tml_perf_record tml_perf_record_at(const char *bytes, uint64_t offset)
{
	struct tml_text body = { bytes + TML_PERF_RECORD_HEADER_SIZE,
				 tml_le16(bytes + 6) - TML_PERF_RECORD_HEADER_SIZE };
	return (struct tml_perf_record){ tml_le32(bytes), tml_le16(bytes + 4), body, offset };
}

/** Reads fields in turn. One that is not all there reads as zero, and sets `is_short`. */
struct tml_perf_cursor {
	struct tml_text rest;
	bool is_short;
};

/** Takes @p count items of @p size bytes. */
static inline struct tml_text tml_perf_take(struct tml_perf_cursor *cursor, uint64_t count,
					    size_t size)
{
	if (tml_unlikely(count > cursor->rest.size / size)) {
		*cursor = (struct tml_perf_cursor){ { "", 0 }, true };
		return cursor->rest;
	}
	struct tml_text taken = { cursor->rest.data, count * size };
	cursor->rest = (struct tml_text){ taken.data + taken.size, cursor->rest.size - taken.size };
	return taken;
}

static inline uint32_t tml_perf_u32(struct tml_perf_cursor *cursor)
{
	struct tml_text bytes = tml_perf_take(cursor, 1, sizeof(uint32_t));
	return bytes.size ? tml_le32(bytes.data) : 0;
}

static inline uint64_t tml_perf_u64(struct tml_perf_cursor *cursor)
{
	struct tml_text bytes = tml_perf_take(cursor, 1, sizeof(uint64_t));
	return bytes.size ? tml_le64(bytes.data) : 0;
}

/** The string that the rest starts with. It does not advance, since padding follows. */
static inline const char *tml_perf_string(struct tml_perf_cursor *cursor)
{
	if (cursor->rest.size && memchr(cursor->rest.data, '\0', cursor->rest.size))
		return cursor->rest.data;
	cursor->is_short = true;
	return "";
}

/** The error for a record that ends before its fields do. */
TML_NEW_ERROR static inline struct tml_error *
tml_perf_short_record(const char *path, const struct tml_perf_record *record)
{
	return tml_error_at(TML_ERROR_DAMAGED, path, record->offset,
			    "a record of type %u ends before its fields do; " TML_PERF_REMEDY,
			    (unsigned)record->type);
}
