#include "read/xctrace/labels.h"

#define LEFTWARDS_ARROW "\xe2\x86\x90"

/** @p label up to @p end, or all of it if that is NULL, less spaces at its ends. */
static struct tml_text cut(const char *label, const char *end)
{
	end = end ? end : label + strlen(label);
	while (label < end && *label == ' ')
		label++;
	while (label < end && end[-1] == ' ')
		end--;
	return (struct tml_text){ label, (size_t)(end - label) };
}

const char *tml_xctrace_after_address(const char *text)
{
	const char *digits = tml_after_prefix(text, "0x");
	size_t count = digits ? strspn(digits, "0123456789abcdefABCDEF") : 0;
	return count ? digits + count : NULL;
}

struct tml_text tml_xctrace_thread_name(const char *label)
{
	// A thread with no name of its own may go by an address, so the TID is the last that fits.
	const char *end = NULL;
	for (const char *c = label; *c; c++) {
		bool is_enclosed = *c == '(';
		if (c > label && c[-1] != ' ')
			continue;
		const char *rest = tml_xctrace_after_address(c + is_enclosed);
		if (rest && tml_after_prefix(rest, is_enclosed ? ") (" : " ("))
			end = c;
	}
	return cut(label, end);
}

struct tml_text tml_xctrace_process_name(const char *label)
{
	return cut(label, strrchr(label, '('));
}

struct tml_text tml_xctrace_leaf_name(const char *label)
{
	return cut(label, strstr(label, LEFTWARDS_ARROW));
}
