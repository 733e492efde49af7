/** Which thread emitted an event, by its contexts or by the scheduler, and which threads it names.
 */
#pragma once

#include "kernel/emitters.h"
#include "query/events/conditions.h"

/** The fields of a class that tell of threads. Those that it lacks have no type. */
struct tml_thread_fields {
	struct tml_emitter_fields own;
	const struct tml_field *named; /**< TIDs in the payload. */
	size_t named_count;
};

/** False if memory is short. */
bool tml_thread_fields_bind(const struct tml_event_class *class, struct tml_arena *arena,
			    struct tml_thread_fields *ret);

/**
 * Makes a machine that knows who is on each CPU at the start of the request's range, and reads no
 * further back than it must for that. Sets @p ret to NULL if the source has no scheduler to follow.
 */
struct tml_error *tml_scheduler_follow(struct tml_source *source, const struct tml_request *request,
				       struct tml_machine **ret);

/** @param emitters Their machine may be NULL. It has yet to apply the event. */
int32_t tml_emitter_tid(struct tml_emitters *emitters, const struct tml_thread_fields *fields,
			const struct tml_seen_event *seen);

/** Whether the request's thread filters allow the emitter or a thread that the event names. */
bool tml_event_concerns(const struct tml_request *request, const struct tml_machine *machine,
			const struct tml_thread_fields *fields, const struct tml_seen_event *seen);
