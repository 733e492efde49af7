#include "base/shell.h"

#include <ctype.h>

static bool needs_quotes(const char *path)
{
	for (const char *c = path; *c; c++) {
		if (!isalnum((unsigned char)*c) && !strchr("_-+.,/:@%", *c))
			return true;
	}
	return false;
}

void tml_shell_put_path(struct tml_buf *buf, const char *path)
{
	const char *quote = needs_quotes(path) ? "'" : "";
	tml_buf_printf(buf, " %s%s", quote, *path == '-' ? "./" : "");
	for (; *path; path++) {
		if (*path == '\'')
			tml_buf_puts(buf, "'\\''");
		else
			tml_buf_putc(buf, *path);
	}
	tml_buf_puts(buf, quote);
}
