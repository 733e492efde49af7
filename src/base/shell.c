#include "base/shell.h"

#include <ctype.h>

static bool needs_quotes(const char *word)
{
	for (const char *c = word; *c; c++) {
		if (!isalnum((unsigned char)*c) && !strchr("_-+.,/:@%", *c))
			return true;
	}
	return !*word;
}

static void put_word(struct tml_buf *buf, const char *prefix, const char *word)
{
	const char *quote = needs_quotes(word) ? "'" : "";
	tml_buf_printf(buf, " %s%s", quote, prefix);
	for (; *word; word++) {
		if (*word == '\'')
			tml_buf_puts(buf, "'\\''");
		else
			tml_buf_putc(buf, *word);
	}
	tml_buf_puts(buf, quote);
}

void tml_shell_put_word(struct tml_buf *buf, const char *word)
{
	put_word(buf, "", word);
}

void tml_shell_put_path(struct tml_buf *buf, const char *path)
{
	put_word(buf, path[0] == '-' && path[1] ? "./" : "", path);
}
