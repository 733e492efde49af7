/** What the parts of the CTF 2 parser share. */
#pragma once

#include "codec/json.h"
#include "read/ctf/metadata/node.h"

struct tml_ctf2 {
	struct tml_ctf_draft *draft;
	struct tml_map aliases; /**< By name. */
	struct tml_arena trees; /**< Holds the fragment being read. */
	bool has_preamble, has_trace;
};

/*
 * properties.c. Reading a property takes it out of its object, so that what is left at the end is
 * unknown. Where an optional property is absent, `*ret` stays as it was.
 */

enum tml_ctf2_need {
	TML_CTF2_OPTIONAL,
	TML_CTF2_REQUIRED,
};

/** Checks the kind of any value. */
struct tml_error *tml_ctf2_check(const struct tml_ctf2 *parser, const struct tml_json *value,
				 enum tml_json_kind kind);

/** Takes a property of any kind. */
struct tml_error *tml_ctf2_take_any(const struct tml_ctf2 *parser, struct tml_json *object,
				    const char *key, enum tml_ctf2_need need,
				    struct tml_json **ret);
struct tml_error *tml_ctf2_take(const struct tml_ctf2 *parser, struct tml_json *object,
				const char *key, enum tml_ctf2_need need, enum tml_json_kind kind,
				struct tml_json **ret);
struct tml_error *tml_ctf2_take_unsigned(const struct tml_ctf2 *parser, struct tml_json *object,
					 const char *key, enum tml_ctf2_need need, uint64_t *ret);

/** Takes a string, and interns it. */
struct tml_error *tml_ctf2_take_name(const struct tml_ctf2 *parser, struct tml_json *object,
				     const char *key, enum tml_ctf2_need need, uint32_t *ret);

/** Gives the index of @p value among @p names, which end with NULL. */
struct tml_error *tml_ctf2_choose(const struct tml_ctf2 *parser, const struct tml_json *value,
				  const char *const *names, unsigned *ret);
struct tml_error *tml_ctf2_take_choice(const struct tml_ctf2 *parser, struct tml_json *object,
				       const char *key, enum tml_ctf2_need need,
				       const char *const *names, unsigned *ret);

/** Skips the attributes of @p object, and refuses any other property that is left. */
struct tml_error *tml_ctf2_finish(const struct tml_ctf2 *parser, struct tml_json *object);

/** Says that @p value should be @p wanted. */
TML_NEW_ERROR struct tml_error *
tml_ctf2_bad_value(const struct tml_ctf2 *parser, const struct tml_json *value, const char *wanted);

/** Says that the string @p value means nothing in its place. */
TML_NEW_ERROR struct tml_error *tml_ctf2_unknown(const struct tml_ctf2 *parser,
						 const struct tml_json *value);

// ranges.c

/** Takes the `mappings` of an integer, or the `flags` of a bit map. */
struct tml_error *tml_ctf2_take_labels(const struct tml_ctf2 *parser, struct tml_json *object,
				       struct tml_ctf_node *node);

/** The ranges of the options of a variant, or of an optional. A zeroed set is empty. */
struct tml_ctf2_choices {
	TML_VEC(struct tml_ctf2_choice) list;
};

struct tml_error *tml_ctf2_take_choices(const struct tml_ctf2 *parser, struct tml_json *object,
					enum tml_ctf2_need need, uint32_t option,
					struct tml_ctf2_choices *choices);

/** Gives @p node the choices, of which no two options may share a value. */
struct tml_error *tml_ctf2_set_choices(const struct tml_ctf2 *parser, struct tml_ctf_node *node,
				       struct tml_ctf2_choices *choices);

// fields.c

/** Takes a field class, or the name of an alias. */
struct tml_error *tml_ctf2_take_class(const struct tml_ctf2 *parser, struct tml_json *object,
				      const char *key, enum tml_ctf2_need need,
				      struct tml_ctf_node **ret);
