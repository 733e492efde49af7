#include "symbols/listing.h"

/** kallsyms has no sizes. This keeps the last function before a gap from claiming all of it. */
enum {
	MAX_KERNEL_FUNCTION_SIZE = 1 << 18
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/** Takes a field that is a hexadecimal number. Returns the next field, or NULL. */
static const char *take_hex(const char *text, uint64_t *ret)
{
	if (text[0] == '0' && (text[1] | 0x20) == 'x')
		text += 2;
	uint64_t value = 0;
	const char *end = text;
	for (unsigned digit; (digit = tml_digit_value(*end)) < 16 && !(value >> 60); end++)
		value = value << 4 | digit;
	*ret = value;
	return end > text && is_blank(*end) ? skip_blanks(end) : NULL;
}

/** Sets the range of @p ret and returns the name, or NULL if @p line is malformed. */
typedef const char *line_parser(const char *line, struct tml_area *ret);

static const char *parse_kernel_symbol(const char *line, struct tml_area *ret)
{
	const char *type = take_hex(line, &ret->start);
	if (!type || !type[0] || !is_blank(type[1]))
		return NULL;
	const char *name = skip_blanks(type + 1);
	// Any other symbol only ends the function before it.
	bool is_code = strchr("tTwW", type[0]) && strcmp(name, "_etext") != 0 &&
		       strcmp(name, "_einittext") != 0;
	ret->end = ret->start + (is_code ? MAX_KERNEL_FUNCTION_SIZE : 0);
	ret->is_open = true;
	return name;
}

static const char *parse_jit_symbol(const char *line, struct tml_area *ret)
{
	uint64_t size = 0;
	const char *rest = take_hex(line, &ret->start);
	const char *name = rest ? take_hex(rest, &size) : NULL;
	ret->end = ret->start + size;
	return name;
}

static struct tml_error *parse(struct tml_listing *listing, line_parser *parse_line)
{
	tml_buf_string(&listing->text);
	TML_TRY(tml_buf_check(&listing->text));
	char *text = listing->text.data;
	for (size_t at = 0, number = 1; at < listing->text.size; number++) {
		char *line = text + at;
		size_t size = strcspn(line, "\r\n");
		at += size + (line[size] == '\r' && line[size + 1] == '\n' ? 2 : 1);
		while (size && is_blank(line[size - 1]))
			size--;
		line[size] = '\0';
		if (!size)
			continue;
		struct tml_area area = { 0 };
		const char *name = parse_line(skip_blanks(line), &area);
		if (!name) {
			if (!listing->bad_lines++)
				listing->first_bad_line = number;
			continue;
		}
		area.value = (uint32_t)(name - text);
		// Those who may not see the kernel's addresses get zeros.
		if (area.start && !tml_vec_push(&listing->areas.list, area))
			return tml_error_nomem();
	}
	return tml_areas_seal(&listing->areas) ? NULL : tml_error_nomem();
}

struct tml_error *tml_listing_parse_kallsyms(struct tml_listing *listing)
{
	return parse(listing, parse_kernel_symbol);
}

struct tml_error *tml_listing_parse_jit_map(struct tml_listing *listing)
{
	return parse(listing, parse_jit_symbol);
}

bool tml_listing_add(struct tml_listing *listing, uint64_t start, uint64_t end, const char *name)
{
	size_t offset = listing->text.size;
	tml_buf_put(&listing->text, name, strlen(name) + 1);
	return !listing->text.failed && offset >> 20 < TML_MAX_LISTING_MIB &&
	       tml_vec_push(&listing->areas.list,
			    (struct tml_area){ start, end, .value = (uint32_t)offset });
}

const char *tml_listing_find(const struct tml_listing *listing, uint64_t address)
{
	const struct tml_area *area = tml_areas_greatest(&listing->areas, address);
	return area ? listing->text.data + area->value : NULL;
}

uint64_t tml_listing_address(const struct tml_listing *listing, const char *name)
{
	tml_vec_each(area, &listing->areas.list) {
		if (strcmp(listing->text.data + area->value, name) == 0)
			return area->start;
	}
	return 0;
}

void tml_listing_deinit(struct tml_listing *listing)
{
	tml_buf_deinit(&listing->text);
	tml_areas_deinit(&listing->areas);
	*listing = (struct tml_listing){ 0 };
}
