#include "read/ftrace/body.h"

enum {
	INTEGER = TML_FTRACE_SIGNED | TML_FTRACE_UNSIGNED,
	MINOR_BITS = 20,
	MAX_INNER_TEXT = 128, // bounds the search for where a name ends
};

#define TASK_WAKES "sched_waking sched_wakeup sched_wakeup_new"
#define REQUEST_STARTS "block_rq_issue block_rq_insert block_rq_merge block_io_start block_io_done"
#define REQUEST_ENDS "block_rq_complete block_rq_requeue block_rq_error"

/**
 * The events that NAME=VALUE would get wrong, as the kernel or trace-cmd's plugins print them.
 * {NAME} is text, and {} is skipped. In {NAME:KIND}, read_value() defines the kinds.
 */
static const struct pattern {
	const char *events, *text;
} patterns[] = {
	{ "sys_enter", "NR {id:d} ({args:a})" },
	{ "sys_exit", "NR {id:d} = {ret:d}" },
	{ "sched_switch", "prev_comm={prev_comm} prev_pid={prev_pid:d} prev_prio={prev_prio:d} "
			  "prev_state={prev_state:s} {}next_comm={next_comm} next_pid={next_pid:d} "
			  "next_prio={next_prio:d}" },
	{ "sched_switch", "{prev_comm}:{prev_pid:d} [{prev_prio:d}] {prev_state:p} ==> "
			  "{next_comm}:{next_pid:d} [{next_prio:d}]" },
	{ TASK_WAKES, "comm={comm} pid={pid:d} prio={prio:d} {}target_cpu={target_cpu:d}" },
	{ TASK_WAKES, "{comm}:{pid:d} [{prio:d}]{} CPU:{target_cpu:d}" },
	{ "sched_process_fork",
	  "comm={parent_comm} pid={parent_pid:d} child_comm={child_comm} child_pid={child_pid:d}" },
	{ "softirq_raise softirq_entry softirq_exit", "vec={vec:d} [action={}]" },
	{ "irq_handler_entry", "irq={irq:d} name={name}" },
	{ "irq_handler_exit", "irq={irq:d} ret={ret:h}" },
	{ REQUEST_STARTS,
	  "{dev:D} {rwbs:w} {bytes:d} ({cmd}) {sector:d} + {nr_sector:d} {}[{comm}]" },
	{ REQUEST_ENDS, "{dev:D} {rwbs:w} ({cmd}) {sector:d} + {nr_sector:d} {}[{error:d}]" },
	{ "function", "{ip:w} <-- {parent_ip}" },
	{ "function", "{ip:w}" },
};

/** Whether @p word is among the blank-separated @p words. */
static bool is_among(struct tml_text word, const char *words)
{
	for (const char *end = words; *end; words = end + 1) {
		end = strchrnul(words, ' ');
		if (tml_text_equal(word, (struct tml_text){ words, (size_t)(end - words) }))
			return true;
	}
	return false;
}

static struct tml_text split(struct tml_text *text, size_t size)
{
	struct tml_text start = { text->data, size };
	*text = (struct tml_text){ text->data + size, text->size - size };
	return start;
}

static struct tml_text take_until(struct tml_text *text, char stop)
{
	const char *end = memchr(text->data, stop, text->size);
	return split(text, end ? (size_t)(end - text->data) : text->size);
}

static size_t word_size(struct tml_text text)
{
	size_t size = 0;
	for (; size < text.size; size++) {
		char c = text.data[size];
		if (c != '_' && (unsigned)(c | 0x20) - 'a' >= 26 && (unsigned)c - '0' >= 10)
			break;
	}
	return size;
}

static unsigned read_integer(struct tml_text text, unsigned base, uint64_t *ret)
{
	bool is_negative = tml_ftrace_take(&text, "-");
	bool is_hex = !is_negative && (tml_ftrace_take(&text, "0x") || base == 16);
	if (!tml_ftrace_take_number(&text, is_hex ? 16 : 10, ret) || text.size)
		return 0;
	if (!is_negative)
		return (is_hex ? TML_FTRACE_HEX : 0) |
		       (*ret > INT64_MAX ? TML_FTRACE_UNSIGNED : INTEGER);
	*ret = -*ret;
	return (int64_t)*ret <= 0 ? TML_FTRACE_SIGNED : 0;
}

/** @p letters name the nine bits, and then name them again. Those of @p others add nothing. */
static bool read_state(struct tml_text text, const char *letters, const char *others, uint64_t *ret)
{
	*ret = 0;
	for (size_t i = 0; i < text.size; i++) {
		const char *letter = strchr(letters, text.data[i]);
		if (letter)
			*ret |= 1U << (letter - letters) % 9;
		else if (!strchr(others, text.data[i]))
			return false;
	}
	return text.size;
}

static unsigned read_device(struct tml_text text, uint64_t *ret)
{
	uint64_t major, minor;
	if (!tml_ftrace_take_number(&text, 10, &major) || !tml_ftrace_take(&text, ",") ||
	    !tml_ftrace_take_number(&text, 10, &minor) || text.size)
		return 0;
	*ret = major << MINOR_BITS | minor;
	return TML_FTRACE_UNSIGNED;
}

static unsigned count_arguments(struct tml_text text, uint64_t *ret)
{
	uint64_t argument;
	for (*ret = 1; tml_ftrace_take_number(&text, 16, &argument); ++*ret) {
		if (!tml_ftrace_take(&text, ", "))
			return text.size ? 0 : TML_FTRACE_ARGUMENTS;
	}
	return 0;
}

static unsigned read_value(char kind, struct tml_text text, uint64_t *ret)
{
	switch (kind) {
	case 'a':
		return count_arguments(text, ret);
	case 'D':
		return read_device(text, ret);
	case 'h':
		*ret = is_among(text, "handled");
		return is_among(text, "handled unhandled") ? INTEGER : 0;
	case 's': // the kernel's letters; after the ninth, those that it had before 4.14
		if (read_state(text, "SDTtXZPI+    x  N", "R|KWn", ret))
			return TML_FTRACE_STATE;
		break;
	case 'p': // trace-cmd's, which it gives the same bits on every kernel
		return read_state(text, "SDTtZXxW+      PI", "R|", ret) ? INTEGER : 0;
	}
	return read_integer(text, 10, ret);
}

static bool match(const char *pattern, struct tml_text text, struct tml_ftrace_body *body,
		  size_t count)
{
	for (; *pattern != '{'; pattern++, split(&text, 1)) {
		body->count = count;
		if (!*pattern || !text.size || *pattern != *text.data)
			return !*pattern && !text.size;
	}
	struct tml_ftrace_cell *cell = &body->cells[count];
	*cell = (struct tml_ftrace_cell){ .name = { pattern + 1, strcspn(pattern + 1, ":}") } };
	const char *kind = cell->name.data + cell->name.size, *rest = strchr(kind, '}') + 1;
	if (*kind++ == ':') {
		cell->text = take_until(&text, *rest);
		cell->readings = *kind == 'w' ? 0 : read_value(*kind, cell->text, &cell->number);
		return (cell->readings || *kind == 'w') && match(rest, text, body, count + 1);
	}
	size_t size = *rest ? 0 : text.size, next = count + (cell->name.size > 0);
	for (size_t most = TML_MIN(text.size, size + MAX_INNER_TEXT); size <= most; size++) {
		struct tml_text after = text, value = split(&after, size);
		if ((after.size ? *after.data : 0) == *rest && match(rest, after, body, next)) {
			if (next > count)
				cell->text = value;
			return true;
		}
	}
	return false;
}

/** Adds a cell, unless there is no room or its name is taken. */
static struct tml_ftrace_cell *add_cell(struct tml_ftrace_body *body, struct tml_text name,
					struct tml_text text)
{
	for (size_t i = 0; i < body->count; i++) {
		if (tml_text_equal(name, body->cells[i].name))
			return NULL;
	}
	if (!name.size || body->count == TML_FTRACE_MAX_CELLS)
		return NULL;
	body->cells[body->count] = (struct tml_ftrace_cell){ name, .text = text };
	return &body->cells[body->count++];
}

static bool starts_pair(struct tml_text text)
{
	size_t size = word_size(text);
	return size && size < text.size && text.data[size] == '=';
}

/** "NAME=VALUE NAME=VALUE". A value may have blanks. */
static bool parse_pairs(struct tml_text text, struct tml_ftrace_body *body)
{
	while (starts_pair(text)) {
		struct tml_text name = take_until(&text, '=');
		struct tml_text value = { split(&text, 1).data + 1, 0 };
		do {
			take_until(&text, ' ');
			value.size = (size_t)(text.data - value.data);
			tml_ftrace_take_blanks(&text);
		} while (text.size && !starts_pair(text));
		struct tml_ftrace_cell *cell = add_cell(body, name, value);
		if (!cell)
			return false;
		if (tml_text_ends_with(name, "comm") || tml_text_ends_with(name, "name"))
			continue;
		value.size -=
			tml_text_ends_with(value, " [ns]") ? 5 : tml_text_ends_with(value, ",");
		// Zeros may lead a CPU's number. Any other such number is octal or hexadecimal.
		if (value.size < 2 || value.data[0] != '0' || value.data[1] == 'x' ||
		    tml_text_ends_with(name, "cpu"))
			cell->readings = read_integer(value, 10, &cell->number);
	}
	return !text.size;
}

/** "NAME: HEX, NAME: HEX" */
static bool parse_arguments(struct tml_text text, struct tml_ftrace_body *body)
{
	for (; text.size; tml_ftrace_take(&text, ", ")) {
		struct tml_text name = split(&text, word_size(text));
		struct tml_ftrace_cell *cell =
			tml_ftrace_take(&text, ": ") ? add_cell(body, name, take_until(&text, ','))
						     : NULL;
		if (!cell)
			return false;
		cell->readings = read_integer(cell->text, 16, &cell->number);
	}
	return true;
}

static bool parse_return(struct tml_text text, struct tml_ftrace_body *body)
{
	struct tml_ftrace_cell *cell = add_cell(body, tml_text_of("ret"), text);
	cell->readings = TML_FTRACE_SIGNED;
	return read_integer(text, 16, &cell->number);
}

static bool parse_free_text(struct tml_text text, struct tml_ftrace_body *body)
{
	body->count = 0;
	return add_cell(body, tml_text_of("buf"), text);
}

static bool parse_fields(struct tml_text text, struct tml_ftrace_body *body)
{
	if (tml_ftrace_body_may_continue(body))
		return parse_free_text(text, body);
	while (tml_text_ends_with(text, " "))
		text.size--;
	for (size_t i = 0; i < TML_COUNT(patterns); i++) {
		if (is_among(body->name, patterns[i].events) &&
		    match(patterns[i].text, text, body, 0))
			return true;
	}
	if (is_among(body->name, "sched_switch " TASK_WAKES))
		return false;
	struct tml_text name = body->name;
	body->count = 0;
	if (tml_ftrace_take(&name, "sys_enter_") && parse_arguments(text, body))
		return true;
	body->count = 0;
	if (tml_ftrace_take(&name, "sys_exit_") && parse_return(text, body))
		return true;
	body->count = 0;
	return parse_pairs(text, body) || parse_free_text(text, body);
}

/** The kernel prints some events with no name: calls, functions and stacks. */
static bool parse_nameless(struct tml_text text, struct tml_ftrace_body *body)
{
	struct tml_text rest = text;
	bool is_user = tml_ftrace_take(&rest, "<user stack trace>");
	if (is_user || tml_ftrace_take(&rest, "<stack trace>")) {
		body->name = tml_text_of(is_user ? "user_stack" : "kernel_stack");
		return parse_free_text(rest, body);
	}
	if (tml_ftrace_take(&rest, "sys_")) {
		body->name = split(&rest, word_size(rest));
		body->prefix = "sys_exit_";
		if (tml_ftrace_take(&rest, " -> "))
			return parse_return(rest, body);
		body->prefix = "sys_enter_";
		if (tml_ftrace_take(&rest, "(") && tml_text_ends_with(rest, ")")) {
			rest.size--;
			return parse_arguments(rest, body) || parse_free_text(rest, body);
		}
	}
	body->prefix = "";
	body->name = tml_text_of("function");
	return match("{ip:w} <-{parent_ip}", text, body, 0);
}

bool tml_ftrace_body_parse(struct tml_text text, struct tml_ftrace_body *ret)
{
	ret->prefix = "";
	ret->count = 0;
	struct tml_text rest = text;
	ret->name = take_until(&rest, ':');
	if (!ret->name.size || memchr(ret->name.data, ' ', ret->name.size) ||
	    memchr(ret->name.data, '(', ret->name.size) || !tml_ftrace_take(&rest, ":"))
		return parse_nameless(text, ret);
	tml_ftrace_take_blanks(&rest);
	// The kernel prints a marker under the name of the function that wrote it.
	if (is_among(ret->name, "tracing_mark_write"))
		ret->name = tml_text_of("print");
	else if (is_among(ret->name, "print"))
		tml_ftrace_take(&rest, "tracing_mark_write: ");
	return parse_fields(rest, ret);
}

bool tml_ftrace_body_may_continue(const struct tml_ftrace_body *body)
{
	return !*body->prefix && is_among(body->name, "print bprint bputs kernel_stack user_stack");
}
