/** The types of event fields, and their values. */
#pragma once

#include "base/text.h"

enum tml_type_kind {
	TML_TYPE_UINT,
	TML_TYPE_SINT,
	TML_TYPE_BITS, /**< Bits with no numeric meaning. Its labels name bit positions. */
	TML_TYPE_BOOL,
	TML_TYPE_REAL,
	TML_TYPE_TEXT,
	TML_TYPE_BLOB,
	TML_TYPE_STRUCT,
	TML_TYPE_ARRAY,
	TML_TYPE_VARIANT,
	TML_TYPE_OPTIONAL,
};

/** No type nests deeper, so code may recurse over types. */
enum {
	TML_MAX_TYPE_DEPTH = 100
};

/** An inclusive range of integers. For a signed type, the bounds are int64_t in disguise. */
struct tml_int_range {
	uint64_t low, high;
};

static inline bool tml_int_range_holds(struct tml_int_range range, uint64_t value)
{
	return value - range.low <= range.high - range.low; // right for either signedness
}

/** A name for some values of an integer, or for some bits of a bit field. */
struct tml_type_label {
	const char *name;
	const struct tml_int_range *ranges;
	size_t range_count;
};

/** A member of a structure, or an option of a variant. Only an option's name may be NULL. */
struct tml_member {
	const char *name;
	const struct tml_type *type;
};

/** The selector values that choose one option of a variant, or enable an optional. */
struct tml_type_choice {
	struct tml_int_range range;
	uint32_t option; /**< An index into the variant's members. 0 for an optional. */
};

struct tml_type {
	enum tml_type_kind kind;
	uint8_t bits;  /**< Of an integer, bit field, boolean or real: 1 to 64. */
	uint8_t base;  /**< In which to show an integer: 2, 8, 10 or 16. */
	bool is_fixed; /**< An array or blob that always has `length`. */
	/** Sorted by name, each name once. An integer with labels is an enumeration. */
	const struct tml_type_label *labels;
	size_t label_count;
	const struct tml_member *members; /**< Of a structure or variant. */
	size_t member_count;
	const struct tml_type *element; /**< Of an array or optional. */

	// What decides a field's shape, if its format says. Values tell it too, so only a reader
	// and a writer need these.
	uint64_t length; /**< In elements; of text or a blob, in bytes. */
	/** The length or selector is the latest field whose `target` is this `source`. 0: none. */
	uint32_t target, source;
	/** Of a variant or optional. The first that holds wins. A boolean selector has [1, max]. */
	const struct tml_type_choice *choices;
	size_t choice_count;
};

/**
 * A decoded field is a run of these, in the order of a walk through its type:
 *
 * | kind             | values                                       |
 * |------------------|----------------------------------------------|
 * | UINT, BITS, BOOL | `u`                                          |
 * | SINT             | `i`                                          |
 * | REAL             | `real`                                       |
 * | TEXT, BLOB       | `bytes`, then their count; text has no NUL   |
 * | STRUCT           | each member                                  |
 * | ARRAY            | the count, then each element                 |
 * | VARIANT          | the index of the option, then the option     |
 * | OPTIONAL         | 0, or 1 and then the element                 |
 */
union tml_value {
	uint64_t u;
	int64_t i;
	double real;
	const char *bytes;
};

static inline struct tml_text tml_value_text(const union tml_value *value)
{
	return (struct tml_text){ value[0].bytes, (size_t)value[1].u };
}

/** Returns what follows the two values. */
static inline union tml_value *tml_value_set_text(union tml_value *value, struct tml_text text)
{
	value[0].bytes = text.data;
	value[1].u = text.size;
	return value + 2;
}

static inline bool tml_type_is_integer(const struct tml_type *type)
{
	return type->kind == TML_TYPE_UINT || type->kind == TML_TYPE_SINT;
}

/** Returns what follows the field of @p type that starts at @p value. */
const union tml_value *tml_value_skip(const struct tml_type *type, const union tml_value *value);

/** Whether @p label applies to @p value of the integer or bit field @p type. */
bool tml_type_label_holds(const struct tml_type *type, const struct tml_type_label *label,
			  uint64_t value);
