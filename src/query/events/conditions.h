/** A request's conditions on events, bound to the fields of each class. */
#pragma once

#include "model/request.h"
#include "model/source.h"

/** An event, and what is known of it besides. */
struct tml_seen_event {
	const struct tml_event *event;
	const struct tml_event_class *class;
	const union tml_value *fields; /**< Of all scopes, if they were asked for. */
	int32_t tid;		       /**< That emitted it, or TML_UNKNOWN_ID. */
};

/**
 * A condition names a column of `events`, or else a field of the payload or of a context.
 * "fields.X" is the payload's X and "ctx_X" a context's, even if X is a column's name. A name that
 * no chosen class has, or a value that no such field can take, is TML_ERROR_USAGE.
 */
struct tml_error *tml_event_conditions_check(const struct tml_source *source,
					     const struct tml_request *request);

/** Whether any condition is on the `tid` column. */
bool tml_event_conditions_need_tid(const struct tml_request *request);

/**
 * Fills @p ret with a field for each condition; one on a column gets none.
 * Returns false if the class lacks a field, so that its events meet no such condition.
 */
bool tml_event_conditions_bind(const struct tml_event_class *class,
			       const struct tml_request *request, struct tml_field *ret);

bool tml_event_conditions_hold(const struct tml_request *request, const struct tml_field *fields,
			       const struct tml_seen_event *seen);
