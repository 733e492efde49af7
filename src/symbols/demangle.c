#include "symbols/demangle.h"

#include <setjmp.h>

// Or else libiberty declares it, and differently from glibc.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
// Using it here makes the linker take char_classes.c before it searches libiberty.
#include <libiberty/safe-ctype.h>

typedef int demangler(const char *mangled, int options, demangle_callbackref put, void *context);

struct output {
	struct tml_buf *buf;
	size_t start;
	jmp_buf overflow;
};

static void put(const char *data, size_t size, void *context)
{
	struct output *out = context;
	// Back references let a short symbol stand for gigabytes, and a callback cannot say "stop".
	if (out->buf->failed || out->buf->size - out->start + size > TML_MAX_DEMANGLED_SIZE)
		longjmp(out->overflow, 1);
	tml_buf_put(out->buf, data, size);
}

static bool attempt(demangler *demangle, const char *symbol, struct tml_buf *buf)
{
	struct output out = { .buf = buf, .start = buf->size };
	if (!setjmp(out.overflow)) {
		if (demangle(symbol, DMGL_NO_OPTS, put, &out))
			return true;
	}
	buf->size = out.start;
	return false;
}

/** Whether @p at would be a count of thousands of lifetimes, were it not within an identifier. */
static bool may_bind_many(const char *at)
{
	return strchr("DF", at[-1]) && at[0] == 'G' && ISALNUM(at[1]) && ISALNUM(at[2]) &&
	       ISALNUM(at[3]);
}

/**
 * libiberty counts through the lifetimes that a Rust symbol binds even where it prints nothing, so
 * `put` cannot stop it. A copy with each such count spoilt demangles only if none of them was one.
 */
static bool binds_few_lifetimes(const char *name, struct tml_buf *buf)
{
	TML_AUTO_FREE char *spoilt = strdup(name);
	if (!spoilt) {
		buf->failed = true;
		return false;
	}
	for (size_t i = 1; name[i]; i++) {
		if (may_bind_many(name + i))
			spoilt[i] = 'H';
	}
	size_t size = buf->size;
	bool is_safe = strcmp(spoilt, name) == 0 || attempt(rust_demangle_callback, spoilt, buf);
	buf->size = size;
	return is_safe;
}

static bool put_demangled(const char *name, struct tml_buf *buf)
{
	if (tml_after_prefix(name, "_R"))
		return binds_few_lifetimes(name, buf) && attempt(rust_demangle_callback, name, buf);
	// Rust goes first, since its older scheme is also valid C++.
	return tml_is_mangled(name) && (attempt(rust_demangle_callback, name, buf) ||
					attempt(cplus_demangle_v3_callback, name, buf));
}

/** Whether @p rest is a mark such as ".cold" or ".isra.0". Go's names have other dots. */
static bool starts_clone_mark(const char *rest)
{
	static const char *const marks[] = { ".cold",	  ".constprop", ".isra",       ".llvm",
					     ".lto_priv", ".part",	".specialized" };
	for (size_t i = 0; i < TML_COUNT(marks); i++) {
		const char *after = tml_after_prefix(rest, marks[i]);
		if (after && after[0] == '.' && after[1] >= '0' && after[1] <= '9')
			return true;
	}
	return strcmp(rest, ".cold") == 0;
}

static size_t size_without_clone_mark(const char *name)
{
	const char *dot = strchr(name, '.');
	while (dot && (dot == name || !starts_clone_mark(dot)))
		dot = strchr(dot + 1, '.');
	return dot ? (size_t)(dot - name) : strlen(name);
}

void tml_demangle(const char *symbol, bool joins_clones, struct tml_buf *buf)
{
	TML_AUTO_FREE char *name = strndup(symbol, strcspn(symbol, "@"));
	if (!name) {
		buf->failed = true;
		return;
	}
	if (!put_demangled(name, buf))
		tml_buf_put(buf, name, joins_clones ? size_without_clone_mark(name) : strlen(name));
	if (tml_has_suffix(symbol, "@plt"))
		tml_buf_puts(buf, "@plt");
}
