/**
 * Writes events of any classes as a folder of CTF. Unless it is a draft, what has been flushed is a
 * valid trace, whenever and however the writer stops. Use it from one thread.
 */
#pragma once

#include "base/error.h"
#include "write/ctf/spec.h"

struct tml_ctf_writer;

/** The events of one channel, on one CPU if it has them, in time order. Its writer owns it. */
struct tml_ctf_outlet;

/**
 * Makes the folder @p path and its metadata. If @p path exists, it must be an empty folder.
 * @param spec Is copied, but its classes and channels must outlive the writer.
 * @param is_private Whether only the owner may read the files.
 */
struct tml_error *tml_ctf_writer_create(const char *path, const struct tml_ctf_spec *spec,
					bool is_private, struct tml_ctf_writer **ret);

/** Drops what was not flushed. Accepts NULL. */
void tml_ctf_writer_destroy(struct tml_ctf_writer *self);

/** Removes what it has written, and the folder if it made that. Then only destroy it. */
void tml_ctf_writer_remove(struct tml_ctf_writer *self);

struct tml_ctf_outlet_spec {
	const char *name; /**< Of its file, which is made when it has something to hold. Copied. */
	uint32_t channel;
	int32_t cpu; /**< For a channel that adds it. */
	uint64_t begin_ns;
	/** Readers order events of one time by channel, then by this, then as outlets were added.
	 */
	uint32_t rank;
};

/** Fails only if memory is short. */
struct tml_error *tml_ctf_writer_add(struct tml_ctf_writer *self, struct tml_ctf_outlet_spec spec,
				     struct tml_ctf_outlet **ret);

/** The bytes of events that wait for a flush. */
size_t tml_ctf_writer_pending(const struct tml_ctf_writer *self);

/** Writes a packet for each outlet with events, in the order in which they were added. */
struct tml_error *tml_ctf_writer_flush(struct tml_ctf_writer *self);

/** Flushes and closes the files, since some file systems tell of a full disk only then. */
struct tml_error *tml_ctf_writer_finish(struct tml_ctf_writer *self);

/**
 * In a draft, call this before each event. It writes the open packet if that is full, or has other
 * values in its scope.
 * @param[in,out] values Those of the packet scope, if there is one. It is moved past them.
 */
struct tml_error *tml_ctf_outlet_prepare(struct tml_ctf_outlet *outlet,
					 const union tml_value **values);

/**
 * Adds an event. A lack of memory is reported by the next flush.
 * @param time_ns On the clock. A time before the outlet's latest is taken as that.
 * @param values Those of the class's contexts and payload, in order.
 */
void tml_ctf_outlet_put(struct tml_ctf_outlet *outlet, size_t class_id, uint64_t time_ns,
			const union tml_value *values);

/** Notes that @p count events were lost between the latest one and @p end_ns. It flushes. */
struct tml_error *tml_ctf_outlet_lose(struct tml_ctf_outlet *outlet, uint64_t count,
				      uint64_t end_ns);

/** A packet with no events, and what was lost since the one before. */
struct tml_ctf_gap {
	uint64_t begin_ns, end_ns; /**< As the times of events. */
	uint64_t lost_events, lost_packets;
};

/** Writes the open packet if it has events, and then @p gap. */
struct tml_error *tml_ctf_outlet_put_gap(struct tml_ctf_outlet *outlet, struct tml_ctf_gap gap);
