// The output of Oaklean's Windows sensor: "MILLISECONDS|NAME|WATTS|NAME|WATTS...".
#include <strings.h>

#include "base/window.h"
#include "read/energy/log.h"

static const char cpu_sensor[] = "CPU Package";

struct line {
	int64_t time_ns;
	size_t sensor_count, cpu_count;
	__int128 cpu_picowatts; // of all sockets
};

/** Takes a field, less the spaces around it. After the last one, `rest->data` is NULL. */
static struct tml_text take_field(struct tml_text *rest)
{
	const char *bar = memchr(rest->data, '|', rest->size);
	struct tml_text field = { rest->data, bar ? (size_t)(bar - rest->data) : rest->size };
	*rest = (struct tml_text){ bar ? bar + 1 : NULL, rest->size - field.size - !!bar };
	while (field.size && field.data[field.size - 1] == ' ')
		field.size--;
	while (field.size && field.data[0] == ' ')
		field = (struct tml_text){ field.data + 1, field.size - 1 };
	return field;
}

static bool is_blank(struct tml_text line)
{
	return !take_field(&line).size && !line.data;
}

/** Returns what is wrong with it, or NULL. */
static const char *parse_line(struct tml_text rest, struct line *ret)
{
	*ret = (struct line){ 0 };
	if (!tml_energy_number(take_field(&rest), TML_MS_AS_NS, &ret->time_ns))
		return "it does not start with a time in milliseconds";
	for (; rest.size; ret->sensor_count++) {
		struct tml_text name = take_field(&rest);
		if (!rest.size)
			return "a sensor has no value";
		struct tml_text value = take_field(&rest);
		if (name.size != strlen(cpu_sensor) ||
		    strncasecmp(name.data, cpu_sensor, name.size) != 0)
			continue;
		int64_t picowatts;
		if (!tml_energy_number(value, TML_J_AS_PJ, &picowatts))
			return "the power of the CPU is no number of watts";
		ret->cpu_count++;
		ret->cpu_picowatts += picowatts;
		if (ret->cpu_picowatts > INT64_MAX)
			return "the power of the CPU exceeds 9 MW";
	}
	return NULL;
}

static bool sniff(struct tml_text head)
{
	const char *start = head.data + strspn(head.data, " \r\n");
	struct tml_text first = { start, strcspn(start, "\r\n") };
	struct line line;
	return !parse_line(first, &line) && line.sensor_count &&
	       (strcasestr(start, "|CPU ") || strcasestr(start, "|GPU "));
}

static struct tml_error *read_windows(struct tml_energy_log *log)
{
	TML_AUTO(tml_window_deinit)
	struct tml_window window = { .content = log->content, .monitor = &log->options->monitor };
	log->is_relative = true;
	struct line first = { .time_ns = -1 };
	int64_t last_ns = -1; // or -1, if the next line only sets the clock
	for (int64_t latest_ns = -1;;) {
		struct tml_text text;
		TML_TRY(tml_window_line(&window, &text));
		if (!text.data)
			return NULL;
		if (is_blank(text))
			continue;
		struct line line;
		const char *fault = parse_line(text, &line);
		if (!fault && line.time_ns < latest_ns)
			fault = "its time lies before that of an earlier line";
		if (!fault && line.sensor_count < first.sensor_count)
			fault = "it has fewer sensors than the first line";
		if (!fault && first.time_ns >= 0 && line.cpu_count != first.cpu_count)
			fault = "it has other CPU packages than the first line";
		if (fault) {
			TML_TRY(tml_energy_log_damage(log, window.line, fault));
			last_ns = -1;
			continue;
		}
		if (first.time_ns < 0)
			first = line;
		if (last_ns >= 0 && line.time_ns > last_ns) {
			struct tml_range range = { last_ns - first.time_ns,
						   line.time_ns - first.time_ns };
			__int128 energy = line.cpu_picowatts * (line.time_ns - last_ns);
			tml_energy_log_add(log, TML_ENERGY_CPU, range,
					   (energy + TML_NS_PER_S / 2) / TML_NS_PER_S);
		}
		latest_ns = last_ns = line.time_ns;
	}
}

const struct tml_energy_form tml_windows_sensor_form = { sniff, read_windows };
