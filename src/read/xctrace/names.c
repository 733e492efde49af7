// Instruments takes Rust's older symbols for C++, and so stops halfway: it joins their parts with
// "::", and leaves the escapes and the hash. Undoing that lets the real demangler do all of it.
#include "read/xctrace/names.h"

#include <ctype.h>

#include "symbols/demangle.h"

#define SEPARATOR "::"
#define HASH_MARK SEPARATOR "h"

enum {
	HASH_DIGITS = 16
};

static bool ends_in_hash(struct tml_text name)
{
	size_t size = name.size;
	while (size && isxdigit((unsigned char)name.data[size - 1]))
		size--;
	size_t mark_size = strlen(HASH_MARK);
	return name.size - size == HASH_DIGITS && size > mark_size &&
	       memcmp(name.data + size - mark_size, HASH_MARK, mark_size) == 0;
}

/** From "a::bc::h0123456789abcdef" to "_ZN1a2bc17h0123456789abcdefE". */
static void put_mangled(struct tml_buf *buf, struct tml_text name)
{
	tml_buf_puts(buf, "_ZN");
	for (const char *part = name.data, *end = part + name.size; part;) {
		const char *stop = memmem(part, (size_t)(end - part), SEPARATOR, strlen(SEPARATOR));
		size_t size = (size_t)((stop ? stop : end) - part);
		tml_buf_put_uint(buf, size);
		tml_buf_put(buf, part, size);
		part = stop ? stop + strlen(SEPARATOR) : NULL;
	}
	tml_buf_putc(buf, 'E');
}

uint32_t tml_xctrace_add_function_name(struct tml_stacks *stacks, struct tml_text name)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf symbol = { 0 };
	if (ends_in_hash(name))
		put_mangled(&symbol, name);
	else if (name.size > 2 && tml_is_mangled(name.data))
		tml_buf_put(&symbol, name.data, name.size);
	else
		return tml_stacks_add_name(stacks, name);
	TML_AUTO(tml_buf_deinit) struct tml_buf plain = { 0 };
	tml_demangle(tml_buf_string(&symbol), false, &plain);
	bool is_demangled = !tml_is_mangled(tml_buf_string(&plain));
	stacks->failed |= symbol.failed || plain.failed;
	return tml_stacks_add_name(stacks, is_demangled ? tml_buf_text(&plain) : name);
}
