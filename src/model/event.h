/** Events, their classes, and what was lost of them. */
#pragma once

#include "model/time.h"
#include "model/type.h"

enum {
	TML_NO_CPU = -1,
	TML_MAX_CPUS = 1 << 16,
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
};

/** Returns the value of a property, or NULL. */
const char *tml_recording_property(const struct tml_recording *recording, const char *name);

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

/** Marks that a scan sets among the events, in place of a class. Their one value is the channel. */
enum {
	/** Events of the channel may be missing on this CPU from here on... */
	TML_MARK_HOLE_BEGIN = -1,
	/** ...up to here. A hole at the end of a stream has no end. */
	TML_MARK_HOLE_END = -2,
};

struct tml_event {
	int64_t time_ns;
	const union tml_value *values; /**< As the scan's selection for the class asks. */
	int32_t class_id;	       /**< An index into the source's classes, or a mark. */
	int32_t cpu;
};

enum tml_loss_kind {
	TML_LOSS_EVENTS,  /**< The tracer discarded `count` events. */
	TML_LOSS_PACKETS, /**< `count` packets are missing, with an unknown number of events. */
	TML_LOSS_EARLIER, /**< `count` events were discarded before a stream's first packet ended.
			   */
	TML_LOSS_DAMAGE,  /**< `count` bytes could not be decoded, and were skipped. */
	TML_LOSS_KIND_COUNT,
};

struct tml_loss {
	enum tml_loss_kind kind;
	int32_t cpu;
	uint64_t count;
	int64_t start_ns, end_ns; /**< The window that holds it. Either may be TML_NO_TIME. */
	const char *path;	  /**< Of the file that tells of it. Lives as long as the source. */
};
