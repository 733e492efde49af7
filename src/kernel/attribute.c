#include "kernel/attribute.h"

#include <ctype.h>

static const char *const thread_words[] = { "",		"unknown", "blocked",
					    "user",	"syscall", "interrupted",
					    "runnable", "waiting", "forked" };
static const char *const cpu_words[] = {
	"", "unknown", "idle", "user", "syscall", "softirq", "irq"
};
static const char *const softirq_words[] = { "", "unknown", "raised", "running", "running+raised" };

/** The paths are those of Trace Compass. */
static const struct form {
	const char *name;
	const char *const *words;
	size_t word_count;
	bool holds_name;
} forms[16] = {
	[TML_ATTR_RUN_QUEUE] = { .name = "Current_cpu_rq" },
	[TML_ATTR_NAME] = { "Exec_name", .holds_name = true },
	[TML_ATTR_PID] = { .name = "PID" },
	[TML_ATTR_PPID] = { .name = "PPID" },
	[TML_ATTR_PRIO] = { .name = "Prio" },
	[TML_ATTR_THREAD_STATUS] = { "Status", thread_words,
				     .word_count = TML_COUNT(thread_words) },
	[TML_ATTR_CALL] = { "System_call", .holds_name = true },
	[TML_ATTR_CURRENT] = { .name = "Current_thread" },
	[TML_ATTR_FREQUENCY] = { .name = "Frequency" },
	[TML_ATTR_HANDLER] = { .name = "IRQs/" },
	[TML_ATTR_SOFTIRQ] = { "Soft_IRQs/", softirq_words,
			       .word_count = TML_COUNT(softirq_words) },
	[TML_ATTR_CPU_STATUS] = { "Status", cpu_words, .word_count = TML_COUNT(cpu_words) },
};

/** What comes before the subject, for the owners that have one. */
static const char *const owner_paths[16] = {
	[TML_OWNER_CPU] = "CPUs/",
	[TML_OWNER_IDLE_THREAD] = "Threads/0_",
	[TML_OWNER_THREAD] = "Threads/",
};

uint64_t tml_activity_part(uint64_t activity, enum tml_attribute attribute)
{
	return attribute == TML_ATTR_CALL ? tml_name_value((uint32_t)(activity >> 4))
					  : activity & 15;
}

static struct tml_text name_of(const struct tml_intern *names, uint64_t id)
{
	return tml_intern_text(names, id <= names->texts.count ? (uint32_t)id : 0);
}

void tml_key_put_path(struct tml_buf *out, struct tml_key key, const struct tml_intern *names)
{
	if (owner_paths[key.owner]) {
		tml_buf_puts(out, owner_paths[key.owner]);
		tml_buf_put_int(out, (int32_t)key.subject);
		tml_buf_putc(out, '/');
	}
	if (forms[key.attribute].name)
		tml_buf_puts(out, forms[key.attribute].name);
	if (key.attribute == TML_ATTR_SOFTIRQ)
		tml_buf_put_uint(out, key.detail);
	if (key.attribute == TML_ATTR_HANDLER)
		tml_buf_puts(out, name_of(names, key.detail).data);
}

bool tml_value_decode(enum tml_attribute attribute, uint64_t value, const struct tml_intern *names,
		      int64_t *ret_number, struct tml_text *ret_word)
{
	const struct form *form = &forms[attribute];
	if (value == TML_VALUE_UNKNOWN || (form->words && value >= form->word_count)) {
		*ret_word = tml_text_of("unknown");
	} else if (form->words) {
		*ret_word = tml_text_of(form->words[value]);
	} else if (form->holds_name) {
		*ret_word = name_of(names, value - 1);
	} else {
		*ret_number = tml_unzigzag(value - 2);
		return true;
	}
	return false;
}

void tml_glob_key_range(const char *glob, uint64_t *ret_first, uint64_t *ret_last)
{
	struct tml_key first = { 0 }, last = { TML_OWNER_THREAD, UINT32_MAX, 15, TML_MAX_DETAIL };
	for (enum tml_owner owner = 0; glob && owner <= TML_OWNER_THREAD; owner++) {
		const char *rest =
			owner_paths[owner] ? tml_after_prefix(glob, owner_paths[owner]) : NULL;
		if (!rest)
			continue;
		char *end;
		uint32_t subject = (uint32_t)strtoul(rest, &end, 10);
		first.owner = last.owner = owner;
		if (isdigit((unsigned char)*rest) && (*end == '/' || !*end))
			first.subject = last.subject = subject;
		else if (owner == TML_OWNER_THREAD)
			first.owner = TML_OWNER_IDLE_THREAD;
		break;
	}
	*ret_first = tml_key_pack(first);
	*ret_last = tml_key_pack(last);
}
