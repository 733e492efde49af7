/**
 * Plans: metadata compiled for decoding. Neighbouring fields of fixed size merge into a run, which
 * has one bounds check; a field that nobody wants costs nothing more.
 */
#pragma once

#include "base/vec.h"
#include "model/batch.h"
#include "read/ctf/metadata/schema.h"

/** What each step does with its `amount`, which is in bits unless it says otherwise. */
enum tml_ctf_step_code {
	TML_CTF_END,
	TML_CTF_ALIGN,	/**< Pads to a multiple of `amount`. */
	TML_CTF_RUN,	/**< Passes `amount`. The next five codes read at `amount` into the run. */
	TML_CTF_WORD,	/**< An integer that starts a byte, in its usual bit order. */
	TML_CTF_NUMBER, /**< Any number. */
	TML_CTF_CHARS,	/**< UTF-8 text or a BLOB, of static length. */
	TML_CTF_UUID,
	TML_CTF_ORDER, /**< Checks that the byte order does not change inside a byte. */
	TML_CTF_VARINT,
	TML_CTF_STRING,	  /**< Any other text or BLOB. */
	TML_CTF_SKIP,	  /**< An unwanted array, whose elements are `amount` each. */
	TML_CTF_ARRAY,	  /**< The element's plan follows; the rest goes on `amount` steps on. */
	TML_CTF_OPTIONAL, /**< Likewise. */
	TML_CTF_VARIANT,  /**< Likewise, after a TML_CTF_OPTION for each option. */
	TML_CTF_OPTION,	  /**< Its plan is `amount` steps after the variant. */
};

struct tml_ctf_step {
	uint8_t code;
	bool appends; /**< Its value goes after the event's others. */
	/** The rest copies `type`, so that the commonest steps touch nothing else. */
	bool big_endian, is_signed;
	uint8_t spare_bits; /**< 64 less the size. */
	uint16_t roles;
	uint32_t target;
	int32_t slot;  /**< Where a pick wants its value, or -1. */
	uint64_t mask; /**< Of the bits that a number keeps once its sign is extended. */
	uint64_t amount;
	const struct tml_ctf_type *type;
	const char *name; /**< Of the field, for messages. */
};

/** Holds the steps of any number of plans. Start from a zeroed one. */
struct tml_ctf_plans {
	TML_VEC(struct tml_ctf_step) steps;
	size_t fields_compiled;
};

/** One structure of a plan, and what is wanted of it. */
struct tml_ctf_plan_part {
	const struct tml_ctf_type *fields; /**< NULL if absent. */
	enum tml_scope scope;		   /**< Which of the selection's picks apply. */
	bool appends;			   /**< Yield all values, but those of fields with roles. */
	bool heeds_roles;
};

struct tml_ctf_plan_spec {
	const struct tml_ctf_plan_part *parts;
	size_t part_count;
	const struct tml_pick *picks;
	size_t pick_count;
	bool starts_on_byte; /**< Always. */
};

/**
 * @param path Of the metadata, for messages.
 * @param[out] ret The index of the plan's first step.
 */
struct tml_error *tml_ctf_plan_compile(struct tml_ctf_plans *plans, const char *path,
				       const struct tml_ctf_plan_spec *spec, uint32_t *ret);

/** A plan that passes a fixed number of bytes, and takes values from fixed places among them. */
struct tml_ctf_flat_plan {
	uint64_t size;
	const struct tml_ctf_step *reads, *end; /**< Each is TML_CTF_WORD or TML_CTF_CHARS. */
	size_t appended_count;
};

/** Returns false unless @p plan is flat. */
bool tml_ctf_plan_flatten(const struct tml_ctf_step *plan, struct tml_ctf_flat_plan *ret);
