/**
 * Taps: how an analysis hears of events, or of fields, that the machine itself has no use for. A
 * class without a tap costs nothing more.
 */
#pragma once

#include "kernel/transitions.h"

enum {
	TML_TAP_MAX_FIELDS = 10
};

enum tml_tap_kind {
	TML_TAP_INTEGER,
	TML_TAP_TEXT,
	TML_TAP_INTEGERS, /**< An array. It makes the class's events much slower to decode. */
	TML_TAP_CONTEXT,  /**< An integer that is in a context, and not in the payload. */
};

struct tml_tap_field {
	const char *name; /**< NULL: none. */
	enum tml_tap_kind kind;
};

struct tml_tapped {
	struct tml_kernel_event event; /**< As the machine has just applied it. */
	const void *meaning;	       /**< The tap's. */
	/** In the tap's order. NULL where the class has none of that name and kind. */
	const union tml_value *fields[TML_TAP_MAX_FIELDS];
};

struct tml_tap {
	void (*on_event)(void *context, const struct tml_tapped *tapped);
	void *context;
	const void *meaning;
	struct tml_tap_field fields[TML_TAP_MAX_FIELDS];
	size_t required; /**< How many of the first fields the class must have. */
};

/**
 * Call it before the machine's scan is opened. @p tap is copied. A class may have several.
 * @return TML_ERROR_MISSING if the class lacks a required field.
 */
struct tml_error *tml_machine_tap(struct tml_machine *machine, const struct tml_source *source,
				  size_t class_id, const struct tml_tap *tap);

/** What the class means to the machine, whether or not it has a tap. */
const struct tml_binding *tml_machine_binding(const struct tml_machine *machine, size_t class_id);

struct tml_field tml_tap_find_field(const struct tml_event_class *class,
				    struct tml_tap_field wanted);

/** For the machine: tells the taps of a class of its @p event. */
void tml_tell_taps(const struct tml_machine *m, size_t class_id, struct tml_kernel_event event);
