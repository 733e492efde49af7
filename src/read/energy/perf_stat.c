// The output of `perf stat -I`: "TIME [SOCKET CPUS] VALUE Joules EVENT ...". Spaces part the
// fields, or else whatever was given to -x. The value is found from the unit, which never moves.
#include <ctype.h>
#include <strings.h>

#include "base/window.h"
#include "read/energy/log.h"

#define DIGITS "0123456789"

enum event {
	CORES,
	PACKAGE,
	RAM,
	EVENT_COUNT, // also any other event
};

static const char unit[] = "Joules";

/** The lines of one event in one interval. */
struct tally {
	size_t lines, counted;
	__int128 picojoules;
};

struct parser {
	struct tml_energy_log *log;
	struct tml_range interval;
	uint64_t interval_line; // its last so far
	struct tally tallies[EVENT_COUNT];
	bool is_spoilt;
	bool is_summary;

	// The lines of each event in the last interval that was kept, and in the very last.
	size_t usual_lines[EVENT_COUNT], last_lines[EVENT_COUNT];
	bool has_usual_lines;
	size_t uncounted_lines[EVENT_COUNT];
	bool has_energy[EVENT_COUNT];
	struct tml_energy_log package; // holds the CPU's readings by PACKAGE, until we choose
	struct tml_buf line, digits;
};

/** Returns what follows the time that starts @p line, or NULL. perf gives it nine decimals. */
static const char *take_time(const char *line, int64_t *ret_ns)
{
	const char *start = line + strspn(line, " \t"), *point = start + strspn(start, DIGITS);
	if (point == start || (*point != '.' && *point != ','))
		return NULL;
	const char *end = point + 1 + strspn(point + 1, DIGITS);
	struct tml_text text = { start, (size_t)(end - start) };
	return tml_energy_number(text, TML_S_AS_NS, ret_ns) ? end : NULL;
}

static enum event find_event(const char *line)
{
	static const struct {
		const char *name;
		enum event event;
	} names[] = {
		{ "energy-core", CORES }, // AMD's, and Intel's "energy-cores"
		{ "energy-pkg", PACKAGE },
		{ "energy-ram", RAM },
	};
	for (size_t i = 0; i < TML_COUNT(names); i++) {
		if (strcasestr(line, names[i].name))
			return names[i].event;
	}
	return EVENT_COUNT;
}

static const char *skip_digits_back(const char *start, const char *end)
{
	while (end > start && isdigit((unsigned char)end[-1]))
		end--;
	return end;
}

/** Finds the number that ends at @p end. The separator of fields may be the decimal comma too. */
static struct tml_text separated_value(const char *start, const char *end, char separator)
{
	const char *begin = skip_digits_back(start, end);
	// perf prints two decimals. What comes right after the time is never a fraction.
	if (begin > start + 1 && (begin[-1] == '.' || begin[-1] == ',') &&
	    (begin[-1] != separator || end - begin == 2))
		begin = skip_digits_back(start, begin - 1);
	if (begin == start || begin[-1] != separator)
		begin = end;
	return (struct tml_text){ begin, (size_t)(end - begin) };
}

/** The same for the plain form, whose numbers have the locale's marks between their thousands. */
static struct tml_text plain_value(struct tml_buf *digits, const char *start, const char *end)
{
	const char *begin = end, *fraction = skip_digits_back(start, end);
	while (begin > start && begin[-1] != ' ')
		begin--;
	digits->size = 0;
	for (const char *c = begin; c < end; c++) {
		bool is_mark = *c == '.' || *c == ',' || *c == '\'' || (unsigned char)*c >= 0x80;
		if (!is_mark || c + 1 == fraction)
			tml_buf_putc(digits, *c);
	}
	return tml_buf_text(digits);
}

/** @p rest is what follows the time. */
static bool read_value(struct parser *parser, const char *rest, int64_t *ret_picojoules)
{
	const char *end = strcasestr(rest, unit);
	if (!end || end == rest)
		return false;
	// The separator after the unit is the one before it.
	const char *after = end + strlen(unit);
	size_t size = strspn(rest, " ") ? 0 : 1;
	while (size && size < (size_t)(end - rest) && after[size - 1] &&
	       rest[size] == after[size] && !isalnum((unsigned char)rest[size]))
		size++;
	struct tml_text value;
	if (size) {
		value = separated_value(rest, end - size, rest[size - 1]);
	} else {
		while (end > rest && !isalnum((unsigned char)end[-1]))
			end--;
		value = plain_value(&parser->digits, rest, end);
	}
	return tml_energy_number(value, TML_J_AS_PJ, ret_picojoules);
}

/** A line that is lost or repeated would make the energy wrong. */
static struct tml_error *check_interval(struct parser *parser)
{
	const char *fault = NULL;
	for (enum event event = 0; event < EVENT_COUNT; event++) {
		size_t lines = parser->tallies[event].lines, usual = parser->usual_lines[event];
		// When salvaging, two intervals that agree outvote an odd first one.
		if (parser->has_usual_lines && lines != usual && lines != parser->last_lines[event])
			fault = lines < usual
					? "this interval has fewer readings than those before it"
					: "this interval has more readings than those before it";
		parser->last_lines[event] = lines;
	}
	if (!fault || parser->is_spoilt)
		return NULL;
	parser->is_spoilt = true;
	return tml_energy_log_damage(parser->log, parser->interval_line, fault);
}

static struct tml_error *end_interval(struct parser *parser)
{
	struct tml_energy_log *log = parser->log;
	TML_TRY(check_interval(parser));
	parser->has_usual_lines |= parser->interval_line && !parser->is_spoilt;
	for (enum event event = 0; event < EVENT_COUNT && !parser->is_spoilt; event++) {
		const struct tally *tally = &parser->tallies[event];
		parser->usual_lines[event] = tally->lines;
		parser->uncounted_lines[event] += tally->lines - tally->counted;
		parser->has_energy[event] |= tally->picojoules != 0;
		if (tally->counted && parser->interval.begin_ns < parser->interval.end_ns)
			tml_energy_log_add(event == PACKAGE ? &parser->package : log,
					   event == RAM ? TML_ENERGY_RAM : TML_ENERGY_CPU,
					   parser->interval, tally->picojoules);
	}
	memset(parser->tallies, 0, sizeof(parser->tallies));
	parser->is_spoilt = false;
	return NULL;
}

static struct tml_error *refuse_form(const struct parser *parser)
{
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: it has no readings with times; run perf stat with -I 100, and "
			     "without --json",
			     parser->log->content->path);
}

/** Without -I, the number that starts a line is its value. */
static bool starts_with_unit(const char *rest)
{
	while (*rest && !isalnum((unsigned char)*rest))
		rest++;
	return strncasecmp(rest, unit, strlen(unit)) == 0;
}

static struct tml_error *read_line(struct parser *parser, const char *line, uint64_t number)
{
	enum event event = find_event(line);
	int64_t time_ns;
	const char *rest = take_time(line, &time_ns);
	// The measured program may write to the same file, since perf's default is stderr.
	if (event == EVENT_COUNT && !(rest && rest - line > 10 && strspn(rest - 9, DIGITS) == 9))
		return NULL;
	if (!parser->interval_line && (rest ? starts_with_unit(rest) : line[0] == '{'))
		return refuse_form(parser);
	if (!rest)
		return tml_energy_log_damage(parser->log, number, "the reading has no time");
	if (time_ns < parser->interval.end_ns)
		return tml_energy_log_damage(parser->log, number,
					     "its time lies before that of an earlier line");
	if (time_ns > parser->interval.end_ns) {
		TML_TRY(end_interval(parser));
		parser->interval = (struct tml_range){ parser->interval.end_ns, time_ns };
	}
	parser->interval_line = number;
	if (event == EVENT_COUNT)
		return NULL;
	struct tally *tally = &parser->tallies[event];
	tally->lines++;
	if (strcasestr(rest, "<not "))
		return NULL;
	int64_t picojoules;
	if (!read_value(parser, rest, &picojoules)) {
		parser->is_spoilt = true;
		return tml_energy_log_damage(parser->log, number,
					     "the reading is no number of joules");
	}
	tally->counted++;
	tally->picojoules += picojoules;
	return NULL;
}

/** The package holds the cores, so one of the two stands for the CPU. */
static void choose_cpu_event(struct parser *parser)
{
	struct tml_energy_log *log = parser->log;
	const struct tml_monitor *monitor = &log->options->monitor;
	enum event cpu = parser->has_energy[CORES] ? CORES : PACKAGE;
	if (parser->has_energy[PACKAGE])
		tml_warn(monitor, "%s: cpu_energy is %s", log->content->path,
			 cpu == CORES ? "energy-cores; energy-pkg, which includes it, is left out"
				      : "energy-pkg, the whole package, for lack of energy-cores");
	if (cpu == PACKAGE) {
		log->readings[TML_ENERGY_CPU].count = 0;
		tml_vec_each(reading, &parser->package.readings[TML_ENERGY_CPU])
			tml_energy_log_add(log, TML_ENERGY_CPU, reading->range, reading->amount);
	}
	size_t gaps = (parser->has_energy[cpu] ? parser->uncounted_lines[cpu] : 0) +
		      (parser->has_energy[RAM] ? parser->uncounted_lines[RAM] : 0);
	if (gaps)
		tml_warn(monitor,
			 "%s: perf did not count %zu reading%s, so energy is too low there",
			 log->content->path, gaps, tml_plural(gaps));
}

static void drop_parser(struct parser *parser)
{
	tml_vec_deinit(&parser->package.readings[TML_ENERGY_CPU]);
	tml_buf_deinit(&parser->line);
	tml_buf_deinit(&parser->digits);
}

/** Comments and the totals of --summary hold no readings. With --append, a run may follow them. */
static bool is_remark(struct parser *parser, const char *line)
{
	const char *start = line + strspn(line, " ");
	if (strcasestr(line, "Performance counter stats"))
		parser->is_summary = true;
	else if (tml_after_prefix(start, "# started on"))
		parser->is_summary = false;
	return parser->is_summary || *start == '#' ||
	       strncasecmp(start, "summary", strlen("summary")) == 0;
}

static struct tml_error *read_perf_stat(struct tml_energy_log *log)
{
	TML_AUTO(tml_window_deinit)
	struct tml_window window = { .content = log->content, .monitor = &log->options->monitor };
	TML_AUTO(drop_parser) struct parser parser = { .log = log };
	log->is_relative = true;
	for (;;) {
		struct tml_text text;
		TML_TRY(tml_window_line(&window, &text));
		if (!text.data)
			break;
		parser.line.size = 0;
		tml_buf_put(&parser.line, text.data, text.size);
		const char *line = tml_buf_string(&parser.line);
		TML_TRY(tml_buf_check(&parser.line));
		if (!is_remark(&parser, line))
			TML_TRY(read_line(&parser, line, window.line));
	}
	TML_TRY(end_interval(&parser));
	if (!parser.interval.end_ns)
		return refuse_form(&parser);
	choose_cpu_event(&parser);
	log->failed |= parser.package.failed || parser.digits.failed;
	return NULL;
}

static bool sniff(struct tml_text head)
{
	return strcasestr(head.data, "/energy-") ||
	       (strcasestr(head.data, unit) && strcasestr(head.data, "energy-"));
}

const struct tml_energy_form tml_perf_stat_form = { sniff, read_perf_stat };
