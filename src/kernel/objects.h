/**
 * What system calls act on: a file, by the name that the state dump or an earlier call gave its
 * descriptor, or a futex. A hole may hide any close or open, so it makes every name unknown.
 */
#pragma once

#include "kernel/call_shapes.h"
#include "kernel/machine.h"

struct tml_objects;

/**
 * Follows the calls that @p machine will apply. Call it before the machine's scan is opened, and
 * destroy @p ret only once the machine has finished.
 */
struct tml_error *tml_objects_create(struct tml_machine *machine, const struct tml_source *source,
				     struct tml_objects **ret);

/** Accepts NULL. */
void tml_objects_destroy(struct tml_objects *objects);

/** The object of the call that @p thread is in, as in the observer's `on_call`, or NULL. */
static inline const struct tml_object *tml_thread_object(const struct tml_machine *machine,
							 const struct tml_thread *thread)
{
	const struct tml_object *object = tml_thread_annex(thread, machine->object_annex);
	bool is_open = thread->call_start_ns != TML_NO_TIME && object->call == thread->call;
	return is_open && object->shape ? object : NULL;
}

/**
 * The same in words: "futex 0x55d0c2e3b040", "/etc/passwd", "pipe", "TCP 10.0.0.1:80" or "fd 3".
 * It is empty if there is none, and lives until the next call.
 */
struct tml_text tml_objects_describe(struct tml_objects *objects, const struct tml_thread *thread);

/** The name of a descriptor's file, or else its number. It lives until the next call. */
struct tml_text tml_objects_name(struct tml_objects *objects, struct tml_descriptor descriptor);

/** Returns NULL if the call with the machine's name @p call acts on nothing that is followed. */
const struct tml_call_shape *tml_objects_shape(const struct tml_objects *objects, uint32_t call);

/** Warns if descriptors were named though none was ever closed: a name may have outlasted its file.
 */
void tml_objects_warn(const struct tml_objects *objects, const struct tml_monitor *monitor);

/** What a dump calls the table of descriptors that @p thread uses. */
int64_t tml_objects_table_address(struct tml_objects *objects, const struct tml_thread *thread);

/** Tells of the descriptors and the open calls of the machine's threads. */
void tml_objects_dump(struct tml_objects *objects, struct tml_record_sink sink);
