/**
 * What a trace's metadata says, in one form for CTF 1.8 and CTF 2. All of it has been checked, and
 * all names are resolved: a decoder needs no lookup and meets no contradiction.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "model/event.h"

/** What a field means to the decoder. A field may have several roles. */
enum tml_ctf_role {
	TML_CTF_ROLE_MAGIC,
	TML_CTF_ROLE_UUID, /**< On a static BLOB of 16 bytes. All other roles are on integers. */
	TML_CTF_ROLE_STREAM_CLASS,
	TML_CTF_ROLE_STREAM_ID,
	TML_CTF_ROLE_PACKET_BITS,
	TML_CTF_ROLE_CONTENT_BITS,
	TML_CTF_ROLE_CLOCK, /**< Updates the clock: a packet's begin time, or an event's time. */
	TML_CTF_ROLE_END_CLOCK,
	TML_CTF_ROLE_DISCARDED,
	TML_CTF_ROLE_SEQUENCE,
	TML_CTF_ROLE_EVENT_CLASS,
	TML_CTF_ROLE_COUNT,
};

/** How the size of a field is known. */
enum tml_ctf_sizing {
	TML_CTF_STATIC,	    /**< From `type.bits` for numbers; else from `length`. */
	TML_CTF_DYNAMIC,    /**< Arrays, text and BLOBs: from the register `source`. */
	TML_CTF_TERMINATED, /**< Text that ends with a zero code unit, or a LEB128 integer. */
};

enum tml_ctf_encoding {
	TML_CTF_UTF8,
	TML_CTF_UTF16LE,
	TML_CTF_UTF16BE,
	TML_CTF_UTF32LE,
	TML_CTF_UTF32BE,
};

/**
 * A type with its layout. Every tml_type in a schema is the head of one of these.
 *
 * Lengths and selectors travel through numbered registers: the integer or boolean field stores its
 * value in register `target`, and each field that depends on it reads register `source`. A location
 * with several possible fields gives them all one register. Register 0 means none. The numbers are
 * below the schema's `register_count`.
 */
struct tml_ctf_type {
	struct tml_type type;
	/** In bits, a power of two. For a structure or an array it covers what is inside. */
	uint64_t alignment;
	enum tml_ctf_sizing sizing;
	enum tml_ctf_encoding encoding;
	bool big_endian;
	bool mirrored;	/**< The bit order is the opposite of the byte order's usual one. */
	uint16_t roles; /**< A bit for each tml_ctf_role. */
};

static inline const struct tml_ctf_type *tml_ctf_type_of(const struct tml_type *type)
{
	return (const struct tml_ctf_type *)type;
}

static inline bool tml_ctf_has_role(const struct tml_ctf_type *type, enum tml_ctf_role role)
{
	return type->roles >> role & 1;
}

struct tml_ctf_clock {
	const char *name;
	uint64_t frequency; /**< In Hz, above 0. */
	/** From the origin to cycle 0. Their sum counts; `offset_cycles` is below `frequency`. */
	int64_t offset_seconds;
	uint64_t offset_cycles;
	bool from_epoch; /**< The origin is the Unix epoch. */
	/** Equal for clocks that count from one origin: a UUID, or the like. NULL if not known. */
	const char *identity;
};

struct tml_ctf_event_class {
	uint64_t id;
	const char *name; /**< NULL if it has none. */
	/** Each scope is a structure, or NULL if absent. */
	const struct tml_ctf_type *specific_context, *payload;
};

struct tml_ctf_stream_class {
	uint64_t id;
	/** NULL if and only if no field of the stream has a clock role. */
	const struct tml_ctf_clock *clock;
	const struct tml_ctf_type *packet_context, *event_header, *common_context;
	/** Sorted by id, each id once. With several, the header has TML_CTF_ROLE_EVENT_CLASS. */
	const struct tml_ctf_event_class *event_classes;
	size_t event_class_count;
};

struct tml_ctf_schema {
	unsigned major; /**< 1 or 2. */
	bool has_uuid;
	uint8_t uuid[16]; /**< What fields with TML_CTF_ROLE_UUID must hold. */
	/** Equal for the chunks of one trace: its UUID, or namespace, name and uid. Else NULL. */
	const char *identity;
	const struct tml_property *environment;
	size_t environment_count;
	const struct tml_ctf_type *packet_header;
	/** Sorted by id, each id once. With several, the header has TML_CTF_ROLE_STREAM_CLASS. */
	const struct tml_ctf_stream_class *stream_classes;
	size_t stream_class_count;
	uint32_t register_count;
	struct tml_arena arena; /**< Holds all of the above. */
};

enum {
	TML_CTF_MAX_METADATA_SIZE = 256 << 20
};

/**
 * Parses the content of a `metadata` file: TSDL or JSON, plain or in packets.
 * @param path For messages, which also give the line or the byte.
 * @param data Not kept after the call.
 * @param[out] ret Release it with tml_ctf_schema_destroy().
 */
struct tml_error *tml_ctf_schema_parse(const char *path, const void *data, size_t size,
				       struct tml_ctf_schema **ret);

/** Accepts NULL. */
void tml_ctf_schema_destroy(struct tml_ctf_schema *schema);
