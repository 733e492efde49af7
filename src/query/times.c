#include "query/times.h"

#include "base/units.h"
#include "model/calendar.h"
#include "model/number.h"
#include "model/source.h"

/** Consumes @p err, and returns it with the trace's range after its message. */
static struct tml_error *with_bounds(struct tml_error *err, struct tml_bounds bounds)
{
	return tml_error_suffix(
		err, "; the trace runs from %s to %s (+%s)", tml_time_label(bounds.first_ns).text,
		tml_time_label(bounds.last_ns).text,
		tml_duration_label(tml_elapsed(bounds.first_ns, bounds.last_ns)).text);
}

static struct tml_error *need_clock(struct tml_bounds bounds)
{
	if (bounds.first_ns != TML_NO_TIME)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE, "nothing in the input has a time; leave times out");
}

static bool is_within(__int128 time_ns, struct tml_bounds bounds)
{
	return time_ns >= bounds.first_ns && time_ns <= bounds.last_ns;
}

static struct tml_error *to_nanoseconds(const char *text, struct tml_number number, __int128 *ret)
{
	if (number.has_point && !number.has_unit)
		number.exponent += 9;
	if (tml_number_to_integer(number, ret))
		return NULL;
	return tml_error_new(TML_ERROR_USAGE, "'%s' is %s", text,
			     number.exponent < 0 ? "finer than a nanosecond" : "too large");
}

static bool fits_only_as_seconds(__int128 value, struct tml_bounds bounds)
{
	// Zero is the same in any unit.
	return value && !is_within(value, bounds) && value >= bounds.first_ns / TML_NS_PER_S &&
	       value <= bounds.last_ns / TML_NS_PER_S;
}

static struct tml_error *resolve_number(const char *text, struct tml_number number,
					struct tml_bounds bounds, __int128 *ret)
{
	TML_TRY(to_nanoseconds(text, number, ret));
	if (*text == '+')
		*ret += bounds.first_ns;
	else if (!number.has_point && !number.has_unit && fits_only_as_seconds(*ret, bounds))
		return with_bounds(tml_error_new(TML_ERROR_USAGE,
						 "%s is in nanoseconds; for seconds write %ss",
						 text, text),
				   bounds);
	return NULL;
}

struct tml_error *tml_time_parse(const char *text, struct tml_bounds bounds, int64_t *ret)
{
	TML_TRY(need_clock(bounds));
	struct tml_number number;
	__int128 time_ns;
	if (tml_number_parse(text, &number))
		TML_TRY(resolve_number(text, number, bounds, &time_ns));
	else if (!tml_time_of_day_parse(text, bounds, &time_ns) && !tml_date_parse(text, &time_ns))
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' is not a time; write nanoseconds, seconds with a point, "
				     "+1.5s from the start, 14:03:07.25 or 2024-05-17T14:03:07Z",
				     text);
	if (time_ns < TML_MIN_TIME || time_ns > TML_MAX_TIME)
		return with_bounds(
			tml_error_new(TML_ERROR_USAGE, "%s is beyond any clock's range", text),
			bounds);
	*ret = (int64_t)time_ns;
	return NULL;
}

struct tml_error *tml_instant_parse(const char *text, struct tml_bounds bounds, int64_t *ret)
{
	TML_TRY(tml_time_parse(text, bounds, ret));
	if (is_within(*ret, bounds))
		return NULL;
	const char *side = *ret < bounds.first_ns ? "before the first" : "after the last";
	return with_bounds(tml_error_new(TML_ERROR_USAGE, "%s is %s event", text, side), bounds);
}

/** Sets the end of @p range that was not typed. */
static struct tml_error *apply_duration(struct tml_range_text text, struct tml_bounds bounds,
					struct tml_range *range)
{
	struct tml_number number;
	if (!tml_number_parse(text.duration, &number) || number.digits <= 0)
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' is not a duration; write a number above 0 "
				     "with ns, us, ms or s",
				     text.duration);
	__int128 duration_ns;
	TML_TRY(to_nanoseconds(text.duration, number, &duration_ns));
	if (text.end) {
		range->begin_ns = (int64_t)TML_MAX(range->end_ns - duration_ns, INT64_MIN);
		return NULL;
	}
	if (!text.begin)
		range->begin_ns = bounds.first_ns;
	range->end_ns = (int64_t)TML_MIN(range->begin_ns + duration_ns, INT64_MAX);
	return NULL;
}

struct tml_error *tml_range_parse(struct tml_range_text text, struct tml_bounds bounds,
				  struct tml_range *ret)
{
	if (text.begin && text.end && text.duration)
		return tml_error_new(TML_ERROR_USAGE,
				     "give at most two of --begin, --end and --duration");
	TML_TRY(need_clock(bounds));
	struct tml_range range = TML_ALL_TIME;
	if (text.begin)
		TML_TRY(tml_time_parse(text.begin, bounds, &range.begin_ns));
	if (text.end)
		TML_TRY(tml_time_parse(text.end, bounds, &range.end_ns));
	if (text.duration)
		TML_TRY(apply_duration(text, bounds, &range));

	*ret = range;
	if (text.is_live)
		return range.begin_ns < range.end_ns
			       ? NULL
			       : tml_error_new(
					 TML_ERROR_USAGE,
					 "the time range must begin before it ends; it is now %s",
					 tml_time_label(bounds.first_ns).text);
	const char *fault = range.begin_ns >= range.end_ns    ? "must begin before it ends"
			    : range.begin_ns > bounds.last_ns ? "begins after the last event"
			    : range.end_ns <= bounds.first_ns ? "ends before the first event"
							      : NULL;
	if (fault)
		return with_bounds(tml_error_new(TML_ERROR_USAGE, "the time range %s", fault),
				   bounds);
	return NULL;
}

struct tml_error *tml_bounds_for_times(struct tml_source *source, struct tml_bounds *ret)
{
	TML_TRY(tml_source_bounds(source, ret));
	if (ret->first_ns != TML_NO_TIME || !tml_source_has_events(source) ||
	    tml_source_is_live(source))
		return NULL;
	TML_AUTO(tml_survey_deinit) struct tml_survey survey = { 0 };
	return tml_source_survey(source, TML_ALL_TIME, &survey);
}
