#include "model/calendar.h"

#include <ctype.h>
#include <time.h>

#include "base/units.h"

struct clock_reading {
	struct tm tm;
	int64_t fraction_ns;
};

static bool skip(const char **pos, char c)
{
	bool is_there = **pos == c;
	*pos += is_there;
	return is_there;
}

/** Reads exactly @p digits, which must not exceed @p most. */
static bool read_field(const char **pos, int digits, int most, int *ret)
{
	for (*ret = 0; digits; digits--) {
		if (!isdigit((unsigned char)**pos))
			return false;
		*ret = *ret * 10 + (*(*pos)++ - '0');
	}
	return *ret <= most;
}

static bool read_fraction(const char **pos, int64_t *ret)
{
	const char *start = *pos;
	for (int64_t place = TML_NS_PER_S / 10; place && isdigit((unsigned char)**pos); place /= 10)
		*ret += place * (*(*pos)++ - '0');
	return *pos > start;
}

static bool read_time_of_day(const char **pos, struct clock_reading *reading)
{
	int hour_digits = **pos && (*pos)[1] == ':' ? 1 : 2;
	if (!read_field(pos, hour_digits, 23, &reading->tm.tm_hour) || !skip(pos, ':') ||
	    !read_field(pos, 2, 59, &reading->tm.tm_min))
		return false;
	if (!skip(pos, ':'))
		return true;
	if (!read_field(pos, 2, 59, &reading->tm.tm_sec))
		return false;
	bool has_fraction = skip(pos, '.') || skip(pos, ',');
	return !has_fraction || read_fraction(pos, &reading->fraction_ns);
}

static bool read_date(const char **pos, struct tm *tm)
{
	if (!read_field(pos, 4, 9999, &tm->tm_year) || !skip(pos, '-') ||
	    !read_field(pos, 2, 12, &tm->tm_mon) || !skip(pos, '-') ||
	    !read_field(pos, 2, 31, &tm->tm_mday))
		return false;
	tm->tm_year -= 1900;
	tm->tm_mon--;
	struct tm normal = *tm;
	timegm(&normal); // it moves a day that does not exist into another month
	return normal.tm_mon == tm->tm_mon;
}

/** Reads all of @p pos as Z, +HH, +HHMM or +HH:MM. */
static bool read_offset(const char *pos, int *ret_s)
{
	int sign = *pos == '-' ? -1 : 1, hours = 0, minutes = 0;
	if (!skip(&pos, 'Z')) {
		if (!(skip(&pos, '+') || skip(&pos, '-')) || !read_field(&pos, 2, 23, &hours))
			return false;
		if ((skip(&pos, ':') || *pos) && !read_field(&pos, 2, 59, &minutes))
			return false;
	}
	*ret_s = sign * (hours * 60 + minutes) * 60;
	return !*pos;
}

static __int128 local_ns(struct clock_reading reading)
{
	reading.tm.tm_isdst = -1;
	return (__int128)mktime(&reading.tm) * TML_NS_PER_S + reading.fraction_ns;
}

static __int128 distance(__int128 time_ns, struct tml_bounds bounds)
{
	if (time_ns < bounds.first_ns)
		return bounds.first_ns - time_ns;
	return time_ns > bounds.last_ns ? time_ns - bounds.last_ns : 0;
}

bool tml_time_of_day_parse(const char *text, struct tml_bounds bounds, __int128 *ret)
{
	struct clock_reading reading = { 0 };
	time_t first_s = bounds.first_ns / TML_NS_PER_S;
	struct tm day;
	if (!read_time_of_day(&text, &reading) || *text || !localtime_r(&first_s, &day))
		return false;
	reading.tm.tm_year = day.tm_year;
	reading.tm.tm_mon = day.tm_mon;
	for (int days = -1; days <= 1; days++) {
		reading.tm.tm_mday = day.tm_mday + days;
		__int128 time_ns = local_ns(reading);
		if (days == -1 || distance(time_ns, bounds) < distance(*ret, bounds))
			*ret = time_ns;
	}
	return true;
}

bool tml_date_parse(const char *text, __int128 *ret)
{
	struct clock_reading reading = { 0 };
	if (!read_date(&text, &reading.tm))
		return false;
	if (*text && !((skip(&text, 'T') || skip(&text, ' ')) && read_time_of_day(&text, &reading)))
		return false;
	if (!*text) {
		*ret = local_ns(reading);
		return true;
	}
	int offset_s;
	if (!read_offset(text, &offset_s))
		return false;
	*ret = (__int128)(timegm(&reading.tm) - offset_s) * TML_NS_PER_S + reading.fraction_ns;
	return true;
}
