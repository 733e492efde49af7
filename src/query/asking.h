/** The parts of a question that the command line, the viewer and the public API take as text. */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "query/times.h"

/** Refuses a path map that is not "FROM=TO". */
struct tml_error *tml_check_path_maps(struct tml_strings maps);

/** Reads a decimal of at most @p most, and advances @p pos. */
bool tml_take_decimal(const char **pos, uint64_t most, uint64_t *ret);

/** Joins lists such as "0,2-5" in @p arena. @p taker is the flag or argument, for messages. */
struct tml_error *tml_read_ids(const char *taker, struct tml_strings lists, struct tml_arena *arena,
			       struct tml_id_list *ret);

/** Parses each of @p texts into the array @p ret, which lives in @p arena. */
struct tml_error *tml_read_conditions(struct tml_strings texts, struct tml_arena *arena,
				      struct tml_condition **ret);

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
