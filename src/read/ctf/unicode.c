#include "read/ctf/unicode.h"

#include <iconv.h>

bool tml_ctf_to_utf8(enum tml_ctf_encoding encoding, struct tml_arena *arena, struct tml_text *text)
{
	static const char *const names[] = {
		[TML_CTF_UTF8] = "UTF-8",	[TML_CTF_UTF16LE] = "UTF-16LE",
		[TML_CTF_UTF16BE] = "UTF-16BE", [TML_CTF_UTF32LE] = "UTF-32LE",
		[TML_CTF_UTF32BE] = "UTF-32BE",
	};
	static const char replacement[] = "\xef\xbf\xbd";
	size_t unit_size = tml_ctf_code_unit_size(encoding);
	size_t left = text->size, room = left / unit_size * 4;
	char *in = (char *)text->data, *start = tml_arena_alloc(arena, room), *out = start;
	if (!start)
		return false;
	iconv_t converter = iconv_open("UTF-8", names[encoding]);
	if (converter == (iconv_t)-1)
		return false;
	while (iconv(converter, &in, &left, &out, &room) == (size_t)-1) {
		out = mempcpy(out, replacement, strlen(replacement));
		room -= strlen(replacement);
		in += unit_size;
		left -= unit_size;
	}
	iconv_close(converter);
	*text = (struct tml_text){ start, (size_t)(out - start) };
	return true;
}
