/** Which events begin and end which spans: by the user's rules, or else by their names. */
#pragma once

#include "base/intern.h"
#include "kernel/emitters.h"

struct tml_span_rule {
	const char *name;
	const char *key;      /**< The field that a begin and its end share, or NULL. */
	bool crosses_threads; /**< The user gave the key, so the end may come on any thread. */
};

/** What a class is to one rule. */
struct tml_span_role {
	uint32_t rule; /**< An index. */
	bool is_end;
	struct tml_field key;
	struct tml_span_role *next; /**< Of the same class. Ends come before begins. */
};

struct tml_span_class {
	struct tml_span_role *roles; /**< NULL if its events make no spans. */
	struct tml_emitter_fields emitter;
};

/** A zeroed one is empty. */
struct tml_span_rules {
	TML_VEC(struct tml_span_rule) rules;
	struct tml_span_class *classes; /**< By class. */
	struct tml_intern names;	/**< A rule's is its index plus 1. */
	struct tml_arena arena;
};

/** A wrong one of the source's `span_rules` is an error. Release @p ret whatever the result. */
struct tml_error *tml_span_rules_bind(const struct tml_source *source, struct tml_span_rules *ret);

void tml_span_rules_deinit(struct tml_span_rules *rules);

/** Whether @p name is @p typed, with or without its "provider:". */
bool tml_name_answers_to(const char *name, const char *typed);

/** Returns TML_ERROR_MISSING if no events of @p source make spans. */
struct tml_error *tml_check_spans(const struct tml_source *source);
