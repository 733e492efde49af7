/** Events and their classes. */
#pragma once

#include "base/error.h"
#include "model/time.h"
#include "model/type.h"

enum {
	TML_NO_CPU = -1,
	TML_MAX_CPUS = 1 << 16,
	TML_MAX_CLASSES = 1 << 24, /**< And as many channels. */
};

/** A fact that the tracer noted about its host or itself. A number is in decimal. */
struct tml_property {
	const char *name, *value;
};

/** What one tracer recorded of one system. A source may merge several. */
struct tml_recording {
	const char *path;
	const struct tml_property *properties;
	size_t property_count;
	size_t cpu_count;	 /**< That have a stream. */
	int64_t clock_offset_ns; /**< What its times have in addition to its clock's own count. */
};

#define TML_CUT_PROPERTY "tracemill_cut"
#define TML_CUT_FILTERS_PROPERTY "tracemill_cut_filters"

/** Returns the value of a property, or NULL. */
const char *tml_recording_property(const struct tml_recording *recording, const char *name);

/** Whether `tracemill record` wrote it. It then has samples, and sees only the recorded threads. */
bool tml_recording_is_own(const struct tml_recording *recording);

/** Whether `tracemill export` cut it from another. docs/export.md says what that adds. */
bool tml_recording_is_cut(const struct tml_recording *recording);

/** The filters by which a cut lacks events that the kernel's state rests on, or NULL. */
const char *tml_recording_cut_filters(const struct tml_recording *recording);

/** Refuses one of our own whose events may mean something that this release does not know. */
struct tml_error *tml_recording_check_version(const struct tml_recording *recording);

/** The groups in which an event's fields come, in this order. */
enum tml_scope {
	TML_SCOPE_PACKET,	    /**< Shared by a run of events. */
	TML_SCOPE_COMMON_CONTEXT,   /**< Added to every event of a channel. */
	TML_SCOPE_SPECIFIC_CONTEXT, /**< Added to every event of this class. */
	TML_SCOPE_PAYLOAD,
	TML_SCOPE_COUNT,
};

struct tml_event_class {
	const char *name;
	const struct tml_recording *recording;
	uint32_t channel; /**< The classes of a channel share buffers, and so are lost together. */
	const struct tml_type *scopes[TML_SCOPE_COUNT]; /**< Structures. NULL where absent. */
	bool is_timeless;				/**< Its channel has no clock. */
	bool surely_occurs; /**< The reader has seen an event of it. Else it may be only declared.
			     */
};

/** A member of one of a class's scopes. */
struct tml_field {
	enum tml_scope scope;
	uint32_t index;
	const struct tml_type *type; /**< NULL: there is no such field. */
};

struct tml_field tml_class_field(const struct tml_event_class *class, enum tml_scope scope,
				 const char *name);

/** Looks in both contexts. */
struct tml_field tml_class_context(const struct tml_event_class *class, const char *name);

/** Finds @p field among the values of all of an event's scopes, which start at @p values. */
const union tml_value *tml_field_locate(const struct tml_event_class *class, struct tml_field field,
					const union tml_value *values);

struct tml_event {
	int64_t time_ns;
	const union tml_value *values; /**< As the class's selection asks. NULL in a mark. */
	int32_t class_id;	       /**< An index into the source's classes. Negative: a mark. */
	int32_t cpu;
};

/**
 * The `class_id` of a mark, which a scan sets among the events. From one that opens a hole to the
 * next that closes it, if any, events of the channel may be missing on the mark's CPU.
 */
static inline int32_t tml_hole_mark(uint32_t channel, bool opens)
{
	return ~(int32_t)(2 * channel + opens);
}

/** A mark that means nothing, but takes its turn in the merge. */
enum {
	TML_PACKET_END_MARK = INT32_MIN
};

static inline uint32_t tml_mark_channel(const struct tml_event *mark)
{
	return (uint32_t)~mark->class_id / 2;
}

static inline bool tml_mark_opens(const struct tml_event *mark)
{
	return ~mark->class_id & 1;
}
