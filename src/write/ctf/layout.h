/** The fields of a spec as they are written: each has its final name, and knows what shapes it. */
#pragma once

#include "base/arena.h"
#include "write/ctf/spec.h"

/** Every field starts on a byte. */
struct tml_ctf_field {
	const struct tml_type *type;
	const char *name; /**< NULL for a scope or an element, and perhaps for an option. */
	enum tml_scope scope;
	bool is_added; /**< It is the length or selector of the next field, and has no value. */
	const struct tml_ctf_field *parent;
	struct tml_ctf_field *children; /**< Its members, its options, or its element. */
	size_t child_count;

	const struct tml_ctf_field *link; /**< Its length or selector, unless it is fixed. */
	const struct tml_type_choice *choices;
	size_t choice_count;
};

/** NULL where absent. Classes of one channel share the first two. */
struct tml_ctf_scopes {
	const struct tml_ctf_field *of[TML_SCOPE_COUNT];
};

struct tml_ctf_layout {
	struct tml_ctf_scopes *channels, *classes;
};

/** False if memory is short. */
bool tml_ctf_lay_out(const struct tml_ctf_spec *spec, struct tml_arena *arena,
		     struct tml_ctf_layout *ret);
