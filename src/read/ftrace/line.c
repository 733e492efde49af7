#include "read/ftrace/line.h"

#include "base/units.h"
#include "codec/integer.h"
#include "model/event.h"

enum {
	COMM_WIDTH = 16,
	MAX_HEAD_SIZE = 512,
	NS_DIGITS = 9,
};

bool tml_ftrace_take_number(struct tml_text *text, unsigned base, uint64_t *ret)
{
	size_t size = 0;
	uint64_t number = 0;
	for (unsigned digit;
	     size < text->size && (digit = tml_digit_value(text->data[size])) < base; size++) {
		if (!tml_integer_push_digit(&number, base, digit))
			return false;
	}
	*ret = number;
	*text = (struct tml_text){ text->data + size, text->size - size };
	return size;
}

static bool take_id(struct tml_text *text, uint64_t limit, int32_t *ret)
{
	uint64_t number = 0;
	bool is_id = tml_ftrace_take_number(text, 10, &number) && number < limit;
	*ret = (int32_t)number;
	return is_id;
}

static bool take_time(struct tml_text *text, struct tml_ftrace_line *line)
{
	uint64_t time, fraction;
	if (!tml_ftrace_take_number(text, 10, &time))
		return false;
	line->is_in_ticks = !tml_ftrace_take(text, ".");
	if (!line->is_in_ticks) {
		size_t before = text->size;
		if (!tml_ftrace_take_number(text, 10, &fraction) ||
		    before - text->size > NS_DIGITS || time > TML_MAX_TIME / TML_NS_PER_S)
			return false;
		for (size_t digits = before - text->size; digits < NS_DIGITS; digits++)
			fraction *= 10;
		time = time * TML_NS_PER_S + fraction;
	}
	line->time_ns = (int64_t)time;
	return time <= TML_MAX_TIME && tml_ftrace_take(text, ":");
}

/** Undoes trace_print_lat_fmt() in kernel/trace/trace_output.c. */
static bool take_flags(struct tml_text *text, struct tml_ftrace_line *line)
{
	static const uint8_t bits[3][128] = {
		{ ['d'] = 0x01, ['X'] = 0x02, ['b'] = 0x80, ['D'] = 0x81 },
		{ ['n'] = 0x04, ['p'] = 0x20, ['N'] = 0x24 },
		{ ['h'] = 0x08, ['s'] = 0x10, ['H'] = 0x18, ['z'] = 0x40, ['Z'] = 0x48 },
	};
	const char *word = text->data, *end = memchr(word, ' ', text->size);
	if (!end || end - word < 4 || tml_digit_value(*word) < 10)
		return false;
	// The real-time patches add a column, for lazy preemption, before the kind of interrupt.
	size_t lazy = end - word == 7;
	line->flags =
		bits[0][word[0] & 127] | bits[1][word[1] & 127] | bits[2][word[2 + lazy] & 127];
	line->preempt_count = tml_digit_value(word[3 + lazy]) & 15;
	if (end - word == 5)
		line->preempt_count |= (uint8_t)(tml_digit_value(word[4]) << 4);
	*text = (struct tml_text){ end, text->size - (size_t)(end - word) };
	return true;
}

/** "[003] d.h1.", "[003]", or "3d.h1." from 'trace-cmd report -l'. */
static bool take_cpu_and_flags(struct tml_text *text, struct tml_ftrace_line *line)
{
	bool has_brackets = tml_ftrace_take(text, "[");
	if (!take_id(text, TML_MAX_CPUS, &line->cpu) || has_brackets != tml_ftrace_take(text, "]"))
		return false;
	if (has_brackets)
		tml_ftrace_take_blanks(text);
	line->has_flags = take_flags(text, line);
	return has_brackets || line->has_flags;
}

/** @p text follows the dash after a thread's name, if this is that dash. */
static bool parse_from_tid(struct tml_text text, struct tml_ftrace_line *line)
{
	if (!take_id(&text, INT32_MAX, &line->tid))
		return false;
	tml_ftrace_take_blanks(&text);
	line->has_pid = tml_ftrace_take(&text, "(");
	if (line->has_pid) {
		tml_ftrace_take_blanks(&text);
		if (!take_id(&text, INT32_MAX, &line->pid))
			line->pid = -1;
		while (tml_ftrace_take(&text, "-"))
			;
		if (!tml_ftrace_take(&text, ") "))
			return false;
	}
	if (!take_cpu_and_flags(&text, line))
		return false;
	tml_ftrace_take_blanks(&text);
	if (!take_time(&text, line))
		return false;
	tml_ftrace_take_blanks(&text);
	uint64_t since_last; // from 'trace-cmd report --ts-diff'
	if (tml_ftrace_take(&text, "(+") &&
	    !(tml_ftrace_take_number(&text, 10, &since_last) && tml_ftrace_take(&text, ")")))
		return false;
	tml_ftrace_take_blanks(&text);
	line->rest = text;
	return true;
}

/** Takes "NAME: ", as trace-cmd prints it, if at least @p width bytes follow. */
static void take_instance(struct tml_text *text, size_t width, struct tml_ftrace_line *line)
{
	tml_ftrace_take_blanks(text);
	const char *end = memchr(text->data, ' ', text->size);
	size_t size = end ? (size_t)(end - text->data) : 0;
	if (size < 2 || end[-1] != ':' || text->size - size <= width)
		return;
	line->instance = (struct tml_text){ text->data, size - 1 };
	*text = (struct tml_text){ end, text->size - size };
	tml_ftrace_take_blanks(text);
}

static bool parse_event(struct tml_text text, struct tml_ftrace_line *line)
{
	const char *end = text.data + text.size;
	const char *limit = text.data + TML_MIN(text.size, MAX_HEAD_SIZE);
	for (const char *at = text.data; (at = memchr(at, '-', (size_t)(limit - at)));) {
		at++;
		if (!parse_from_tid((struct tml_text){ at, (size_t)(end - at) }, line))
			continue;
		line->comm = (struct tml_text){ text.data, (size_t)(at - 1 - text.data) };
		take_instance(&line->comm, COMM_WIDTH, line);
		if (tml_text_is(line->comm, "<...>")) // the kernel forgot the name
			line->comm.size = 0;
		return true;
	}
	return false;
}

/** "CPU:2 [LOST 17 EVENTS]" from the kernel, or "CPU:2 [17 EVENTS DROPPED]" from trace-cmd. */
static bool parse_loss(struct tml_text text, struct tml_ftrace_line *line)
{
	take_instance(&text, 0, line);
	if (!tml_ftrace_take(&text, "CPU:") || !take_id(&text, TML_MAX_CPUS, &line->cpu) ||
	    !tml_ftrace_take(&text, " ["))
		return false;
	tml_ftrace_take(&text, "LOST ");
	tml_ftrace_take_number(&text, 10, &line->count);
	tml_ftrace_take_blanks(&text);
	return tml_ftrace_take(&text, "EVENTS]") || tml_ftrace_take(&text, "EVENTS DROPPED]");
}

static enum tml_ftrace_line_kind parse_remark(struct tml_text text, struct tml_ftrace_line *line)
{
	uint64_t kept, written;
	take_instance(&text, 0, line);
	if (tml_ftrace_take(&text, "##### CPU "))
		return TML_FTRACE_OVERWRITTEN;
	if (tml_ftrace_take(&text, "# entries-in-buffer/entries-written: ")) {
		if (!tml_ftrace_take_number(&text, 10, &kept) || !tml_ftrace_take(&text, "/") ||
		    !tml_ftrace_take_number(&text, 10, &written) || written <= kept)
			return TML_FTRACE_REMARK;
		line->count = written - kept;
		return TML_FTRACE_OVERWRITTEN;
	}
	static const char *const starts[] = { "#",    "cpus=",	"version = ",
					      "CPU ", "TRACE:", "capturing trace..." };
	for (size_t i = 0; i < TML_COUNT(starts); i++) {
		if (tml_ftrace_take(&text, starts[i]))
			return TML_FTRACE_REMARK;
	}
	return text.size ? TML_FTRACE_OTHER : TML_FTRACE_REMARK;
}

void tml_ftrace_line_parse(struct tml_text text, struct tml_ftrace_line *ret)
{
	*ret = (struct tml_ftrace_line){ TML_FTRACE_EVENT, .instance = { "", 0 } };
	if (memchr(text.data, 0, text.size))
		ret->kind = TML_FTRACE_OTHER;
	else if (!parse_event(text, ret))
		ret->kind = parse_loss(text, ret) ? TML_FTRACE_LOSS : parse_remark(text, ret);
}
