#include "query/asking.h"

#include <ctype.h>
#include <errno.h>

#include "base/units.h"
#include "query/plan.h"
#include "query/tables.h"

enum {
	MAX_LISTED_IDS = TML_MAX_CPUS
};

bool tml_take_decimal(const char **pos, uint64_t most, uint64_t *ret)
{
	if (!isdigit((unsigned char)**pos))
		return false;
	char *end;
	errno = 0;
	*ret = strtoull(*pos, &end, 10);
	*pos = end;
	return !errno && *ret <= most;
}

/** Reads N or N-M, and advances @p pos. */
static bool take_span(const char **pos, uint64_t *first, uint64_t *last)
{
	if (!tml_take_decimal(pos, INT64_MAX, first))
		return false;
	*last = *first;
	if (**pos != '-')
		return true;
	(*pos)++;
	return tml_take_decimal(pos, INT64_MAX, last) && *first <= *last;
}

struct ids {
	TML_VEC(int64_t) list;
};

static struct tml_error *add_ids(const char *taker, const char *text, struct ids *ids)
{
	const char *pos = text;
	do {
		uint64_t first, last;
		if (!take_span(&pos, &first, &last) || (*pos && *pos != ','))
			return tml_error_new(TML_ERROR_USAGE,
					     "%s takes numbers, such as 3 or 0,2-5, not '%s'",
					     taker, text);
		if (last - first >= MAX_LISTED_IDS - ids->list.count)
			return tml_error_new(TML_ERROR_USAGE,
					     "%s lists more than %d numbers; use --where", taker,
					     MAX_LISTED_IDS);
		for (uint64_t id = first; id <= last; id++) {
			if (!tml_vec_push(&ids->list, (int64_t)id))
				return tml_error_nomem();
		}
	} while (*pos++);
	return NULL;
}

struct tml_error *tml_read_ids(const char *taker, struct tml_strings lists, struct tml_arena *arena,
			       struct tml_id_list *ret)
{
	TML_AUTO(tml_vec_deinit) struct ids ids = { 0 };
	for (size_t i = 0; i < lists.count; i++)
		TML_TRY(add_ids(taker, lists.items[i], &ids));
	ret->count = ids.list.count;
	ret->ids = tml_arena_copy(arena, ids.list.data, ret->count * sizeof(*ret->ids));
	return ret->ids ? NULL : tml_error_nomem();
}

struct tml_error *tml_read_conditions(struct tml_strings texts, struct tml_arena *arena,
				      struct tml_condition **ret)
{
	*ret = tml_arena_array(arena, texts.count, sizeof(**ret));
	if (!*ret)
		return tml_error_nomem();
	for (size_t i = 0; i < texts.count; i++)
		TML_TRY(tml_condition_parse(texts.items[i], arena, &(*ret)[i]));
	return NULL;
}

struct tml_error *tml_check_path_maps(struct tml_strings maps)
{
	for (size_t i = 0; i < maps.count; i++) {
		const char *map = maps.items[i], *sign = strchr(map, '=');
		if (!sign || sign == map || !sign[1])
			return tml_error_new(TML_ERROR_USAGE, "--path-map takes FROM=TO, not '%s'",
					     map);
	}
	return NULL;
}

/** Whether @p text is from 1 to 999, with no unit: nanoseconds, though hardly meant as such. */
static bool is_small_and_bare(const char *text)
{
	size_t digits = strspn(text, "0123456789");
	return !text[digits] && digits <= 3 && text[strspn(text, "0")];
}

/** @param text May be NULL. @param lead What comes before its number if that is a length. */
static void warn_of_bare_length(const struct tml_source *source, struct tml_bounds bounds,
				const char *text, const char *lead)
{
	const char *length = text ? tml_after_prefix(text, lead) : NULL;
	if (length && is_small_and_bare(length) &&
	    tml_elapsed(bounds.first_ns, bounds.last_ns) >= TML_NS_PER_S / 1000)
		tml_warn(&source->options.monitor,
			 "%s has no unit, so it is in nanoseconds; for seconds write %ss", text,
			 text);
}

struct tml_error *tml_request_read_range(struct tml_request *request, struct tml_source *source,
					 struct tml_range_text text)
{
	if (!text.begin && !text.end && !text.duration)
		return NULL;
	text.is_live = tml_source_is_live(source);
	struct tml_bounds bounds;
	TML_TRY(tml_bounds_for_times(source, &bounds));
	TML_TRY(tml_range_parse(text, bounds, &request->range));
	int64_t begin_ns = request->range.begin_ns;
	if (text.begin && begin_ns > 0 && begin_ns < bounds.first_ns / 2 &&
	    (uint64_t)begin_ns <= tml_elapsed(bounds.first_ns, bounds.last_ns))
		tml_warn(
			&source->options.monitor,
			"--begin %s is long before the first event; for a time from the start write +%s%s",
			text.begin, text.begin, is_small_and_bare(text.begin) ? "s" : "");
	warn_of_bare_length(source, bounds, text.begin, "+");
	warn_of_bare_length(source, bounds, text.end, "+");
	warn_of_bare_length(source, bounds, text.duration, "");
	return NULL;
}

struct tml_error *tml_request_read_instants(struct tml_request *request, struct tml_source *source,
					    struct tml_strings texts, struct tml_arena *arena)
{
	if (!texts.count)
		return NULL;
	if (!tml_range_is_all(request->range))
		return tml_error_new(TML_ERROR_USAGE, "give either --at or a time range, not both");
	int64_t *instants_ns = tml_arena_array(arena, texts.count, sizeof(*instants_ns));
	if (!instants_ns)
		return tml_error_nomem();
	struct tml_bounds bounds;
	TML_TRY(tml_bounds_for_times(source, &bounds));
	for (size_t i = 0; i < texts.count; i++) {
		TML_TRY(tml_instant_parse(texts.items[i], bounds, &instants_ns[i]));
		warn_of_bare_length(source, bounds, texts.items[i], "+");
	}
	request->instants_ns = instants_ns;
	request->instant_count = texts.count;
	return NULL;
}

struct tml_error *tml_request_filter_events(struct tml_request *request, struct tml_source *source,
					    struct tml_condition *conditions, size_t count)
{
	const struct tml_table *table = &tml_events_table;
	for (size_t i = 0; i < count; i++) {
		int column =
			tml_column_find(table->columns, table->column_count, conditions[i].name);
		if (column >= 0)
			TML_TRY(tml_condition_bind(&conditions[i], &table->columns[column],
						   source));
	}
	request->field_conditions = conditions;
	request->field_condition_count = count;
	return NULL;
}
