/**
 * A schema under construction. The parser of either language fills in a draft, with locations still
 * as names; tml_ctf_assemble() then does all that the two have in common.
 *
 * Names are ids in the draft's table of names. Offsets are places in the text, for messages.
 */
#pragma once

#include "base/intern.h"
#include "codec/document.h"
#include "codec/integer.h"
#include "read/ctf/metadata/schema.h"

struct tml_ctf_node;

enum {
	/** Comes before each fragment of CTF 2 metadata. */
	TML_CTF_RECORD_SEPARATOR = 0x1e
};

/** In the order of decoding. */
enum tml_ctf_scope {
	TML_CTF_PACKET_HEADER,
	TML_CTF_PACKET_CONTEXT,
	TML_CTF_EVENT_HEADER,
	TML_CTF_COMMON_CONTEXT,
	TML_CTF_SPECIFIC_CONTEXT,
	TML_CTF_PAYLOAD,
	TML_CTF_SCOPE_COUNT,
};

struct tml_ctf_draft_stream {
	uint64_t id;
	const struct tml_ctf_clock *clock;
	struct tml_ctf_node *packet_context, *event_header, *common_context;
	uint32_t offset;
};

struct tml_ctf_draft_event {
	uint64_t id, stream_id;
	const char *name;
	struct tml_ctf_node *specific_context, *payload;
	uint32_t offset;
	bool has_stream_id; /**< Otherwise it belongs to the only stream class. */
};

struct tml_ctf_draft {
	struct tml_document document;
	struct tml_ctf_schema *schema;
	/** Its arena becomes the schema's, so that names need no second copy. */
	struct tml_intern names;
	struct tml_ctf_node *packet_header;
	TML_VEC(struct tml_ctf_draft_stream) streams;
	TML_VEC(struct tml_ctf_draft_event) events;
	TML_VEC(struct tml_property) environment;
	struct tml_map properties; /**< By name: an index into the environment, plus 1. */
	struct tml_map clocks;	   /**< By name. */
	struct tml_map members;	   /**< By a node's offset and a name: an index plus 1. */
	size_t spent;		   /**< See tml_ctf_spend(). */
};

#define TML_CTF_REMEDY_INVALID "; correct the metadata, or report it to the makers of the tracer"
#define TML_CTF_REMEDY_VERSION "; record with a tracer that writes CTF 1.8 or CTF 2"
#define TML_CTF_REMEDY_UNFLUSHED \
	"; the tracer probably had not flushed it: stop tracing, then copy the trace again"

/** The metadata breaks a rule of CTF. The format gives the cause alone. */
TML_NEW_ERROR struct tml_error *tml_ctf_invalid(const struct tml_ctf_draft *draft, size_t offset,
						const char *format, ...) TML_PRINTF(3, 4);

/** The metadata may be valid, but is beyond what we read. */
TML_NEW_ERROR struct tml_error *tml_ctf_unsupported(const struct tml_ctf_draft *draft,
						    size_t offset, const char *format, ...)
	TML_PRINTF(3, 4);

/** Holds what the schema keeps. */
static inline struct tml_arena *tml_ctf_arena(struct tml_ctf_draft *draft)
{
	return &draft->names.arena;
}

static inline struct tml_error *tml_ctf_intern(struct tml_ctf_draft *draft, struct tml_text text,
					       uint32_t *ret)
{
	*ret = tml_intern_add(&draft->names, text);
	return *ret ? NULL : tml_error_nomem();
}

static inline const char *tml_ctf_name(const struct tml_ctf_draft *draft, uint32_t name)
{
	return tml_intern_text(&draft->names, name).data;
}

/** Copies @p clock, but not its identity, and files it under @p name, which must be new. */
struct tml_error *tml_ctf_add_clock(struct tml_ctf_draft *draft, size_t offset, uint32_t name,
				    const struct tml_ctf_clock *clock);

/** Adds to the environment, or replaces what has that name. @p value must be in the arena. */
struct tml_error *tml_ctf_set_property(struct tml_ctf_draft *draft, uint32_t name,
				       const char *value);

/** Returns @p integer as text in the arena, or NULL. */
const char *tml_ctf_decimal(struct tml_ctf_draft *draft, struct tml_integer integer);

void tml_ctf_draft_deinit(struct tml_ctf_draft *draft);

/** The two parsers. Each reads all of the draft's document. */
struct tml_error *tml_tsdl_parse(struct tml_ctf_draft *draft);
struct tml_error *tml_ctf2_parse(struct tml_ctf_draft *draft);

/** Links and checks the classes, and puts them in the schema. */
struct tml_error *tml_ctf_assemble(struct tml_ctf_draft *draft);
