/** The parts of a question that the command line and the public API both take as text. */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "query/times.h"

/** Refuses a path map that is not "FROM=TO". */
struct tml_error *tml_check_path_maps(struct tml_strings maps);

/** Narrows @p request to the range in @p text, if there is one. It sets `is_live` itself. */
struct tml_error *tml_request_read_range(struct tml_request *request, struct tml_source *source,
					 struct tml_range_text text);

/** Sets the instants of @p request, whose range has been read, and keeps them in @p arena. */
struct tml_error *tml_request_read_instants(struct tml_request *request, struct tml_source *source,
					    struct tml_strings texts, struct tml_arena *arena);

/** For a reader of events that is no table: makes each of @p conditions a field condition. */
struct tml_error *tml_request_filter_events(struct tml_request *request, struct tml_source *source,
					    struct tml_condition *conditions, size_t count);

/** The order that suits @p request better than its table's own, as --sort takes it; or NULL. */
static inline const char *tml_request_order(const struct tml_request *request)
{
	return request->callers_of || request->callees_of ? "total,self" : NULL;
}
