#include "record/sample/proc_text.h"

#include <stdio.h>

#include "base/text.h"
#include "base/units.h"

/** Of a thread's `stat`, counted from the first after its name. */
enum {
	PARENT_FIELD = 1,
	START_FIELD = 19,
};

/** Of a line of `maps`. */
enum {
	PERMISSIONS_FIELD = 1,
	OFFSET_FIELD,
	INODE_FIELD = 4,
	PATH_FIELD,
};

/** Returns the text from field @p index on, which is empty if there are fewer. */
static const char *field(const char *text, int index)
{
	for (text += strspn(text, " "); index--; text += strspn(text, " "))
		text += strcspn(text, " ");
	return text;
}

bool tml_proc_parse_stat(const char *text, int64_t tick_ns, struct tml_thread_stat *ret)
{
	// The name is in parentheses, and may hold more of those, or a newline.
	const char *open = strchr(text, '('), *close = open ? strrchr(open, ')') : NULL;
	if (!close)
		return false;
	*ret = (struct tml_thread_stat){
		.parent_pid = (int32_t)strtol(field(close + 1, PARENT_FIELD), NULL, 10),
	};
	snprintf(ret->name, sizeof(ret->name), "%.*s", (int)(close - open - 1), open + 1);
	int64_t ticks = strtoll(field(close + 1, START_FIELD), NULL, 10);
	return !__builtin_mul_overflow(ticks, tick_ns, &ret->born_ns);
}

bool tml_proc_parse_clock_lead(const char *line, int64_t *ret_ns)
{
	return tml_after_prefix(line, "monotonic ") &&
	       !__builtin_mul_overflow(strtoll(field(line, 1), NULL, 10), TML_NS_PER_S, ret_ns) &&
	       !__builtin_add_overflow(strtoll(field(line, 2), NULL, 10), *ret_ns, ret_ns);
}

bool tml_proc_parse_own_pid(const char *line, int32_t *ret)
{
	if (!tml_after_prefix(line, "NStgid:\t"))
		return false;
	*ret = (int32_t)strtol(strrchr(line, '\t'), NULL, 10);
	return true;
}

bool tml_proc_parse_code_mapping(const char *line, struct tml_mapping_record *ret)
{
	const char *permissions = field(line, PERMISSIONS_FIELD), *path = field(line, PATH_FIELD);
	char *dash;
	uint64_t start = strtoull(line, &dash, 16);
	if (*dash != '-' || !memchr(permissions, 'x', strcspn(permissions, " ")))
		return false;
	*ret = (struct tml_mapping_record){
		.start = start,
		.size = strtoull(dash + 1, NULL, 16) - start,
		.offset = strtoull(field(line, OFFSET_FIELD), NULL, 16),
		.inode = strtoull(field(line, INODE_FIELD), NULL, 10),
		.path = *path ? path : "//anon",
	};
	return true;
}
