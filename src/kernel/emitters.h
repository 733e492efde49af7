/**
 * Which thread wrote an event. A `vtid` is a number within some container, so the scheduler
 * decides; the `vtid` serves to know the thread again while the scheduler cannot tell.
 */
#pragma once

#include "kernel/machine.h"

/** The contexts of a class that tell of the thread. Those that it lacks have no type. */
struct tml_emitter_fields {
	const struct tml_event_class *class;
	struct tml_field tid, vtid, pid, pid_ns, name;
	uint64_t host; /**< A hash of its name. */
};

struct tml_emitter_fields tml_emitter_fields_of(const struct tml_event_class *class);

/** Whether tml_emitters_find() reads the event's fields. */
static inline bool tml_emitter_fields_have_tid(const struct tml_emitter_fields *fields)
{
	return fields->tid.type || fields->vtid.type;
}

struct tml_emitter {
	uint32_t index; /**< From 1, in order of appearance. */
	/** The kernel's where it was traced, else the contexts'. Either may be TML_UNKNOWN_ID. */
	int32_t tid, pid;

	bool is_confirmed; /**< By the kernel. */
	int64_t born_ns;
	uint64_t alias;	      /**< A hash of what its contexts call it, or 0. */
	bool is_alias_shared; /**< With a thread of another container. */
};

/** Start from `{ .machine = machine }`. Like a tml_buf, it remembers failure. */
struct tml_emitters {
	const struct tml_machine *machine;
	struct tml_map by_tid, by_alias;
	uint32_t count;
	bool has_containers;
	struct tml_arena arena;
	bool failed;
};

/**
 * Returns the writer of an event that the machine has yet to apply, or NULL if nothing tells.
 * It lives as long as @p emitters, and its ids may become known later.
 * @param values Those of all the event's scopes.
 */
const struct tml_emitter *tml_emitters_find(struct tml_emitters *emitters,
					    const struct tml_emitter_fields *fields,
					    const union tml_value *values, int32_t cpu);

/** The kernel's record of @p emitter, which may be NULL, or NULL if there is none. */
const struct tml_thread *tml_emitters_thread(const struct tml_emitters *emitters,
					     const struct tml_emitter *emitter);

/** The name of @p emitter, which may be NULL, at the time of the event. It is empty if unknown. */
struct tml_text tml_emitters_name(const struct tml_emitters *emitters,
				  const struct tml_emitter *emitter,
				  const struct tml_emitter_fields *fields,
				  const union tml_value *values);

void tml_emitters_deinit(struct tml_emitters *emitters);
