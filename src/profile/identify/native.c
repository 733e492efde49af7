#include <ctype.h>

#include "profile/identify/packages.h"

static const char *after(const char *path, const char *marker)
{
	const char *found = strstr(path, marker);
	return found ? found + strlen(marker) : NULL;
}

/** @p version ends at a slash, and the file's path within the package follows. */
static struct tml_routine place_versioned(struct tml_packages *packages, struct tml_text name,
					  const char *version)
{
	size_t size = strcspn(version, "/");
	return tml_place(packages, TML_ORIGIN_EXTERN, name, (struct tml_text){ version, size },
			 tml_arena_printf(&packages->arena, ".%s", version + size));
}

/** .../pkg/mod/NAME@VERSION/FILE, or just that end of it after `go build -trimpath`. */
static bool try_go_module(struct tml_packages *packages, const char *file, struct tml_routine *ret)
{
	const char *name = *file == '/' ? after(file, "/pkg/mod/") : file;
	const char *sign = name ? strstr(name, "@v") : NULL;
	if (!sign || !isdigit((unsigned char)sign[2]) || !strchr(sign, '/'))
		return false;
	TML_AUTO(tml_buf_deinit) struct tml_buf spelt = { 0 };
	// The module cache writes a capital as "!" and its small letter.
	for (const char *c = name; c < sign; c++)
		tml_buf_putc(&spelt, *c == '!' ? (char)toupper((unsigned char)*++c) : *c);
	packages->ledger->failed |= spelt.failed;
	*ret = place_versioned(packages, tml_buf_text(&spelt), sign + 1);
	return true;
}

/** .../registry/src/INDEX/NAME-VERSION/FILE */
static bool try_crate(struct tml_packages *packages, const char *file, struct tml_routine *ret)
{
	const char *index = after(file, "/registry/src/");
	const char *name = index ? after(index, "/") : NULL, *end = name ? strchr(name, '/') : NULL;
	// A name has no dot, so the first one is in the version.
	const char *dot = end ? memchr(name, '.', end - name) : NULL;
	const char *dash = dot ? memrchr(name, '-', dot - name) : NULL;
	if (!dash || !isdigit((unsigned char)dash[1]))
		return false;
	*ret = place_versioned(packages, (struct tml_text){ name, dash - name }, dash + 1);
	return true;
}

/** .../site-packages/NAME/FILE, or the one file NAME.py. A virtual environment may be in the root.
 */
static bool try_python_package(struct tml_packages *packages, const char *file,
			       struct tml_routine *ret)
{
	const char *name = after(file, "/site-packages/");
	if (!name)
		name = after(file, "/dist-packages/");
	if (!name || !strcspn(name, "/."))
		return false;
	const char *inside = after(name, "/");
	*ret = tml_place(packages, TML_ORIGIN_EXTERN,
			 (struct tml_text){ name, strcspn(name, "/.") }, tml_text_of(""),
			 tml_arena_printf(&packages->arena, "./%s", inside ? inside : name));
	return true;
}

/** Where @p recorded is here; or NULL if it is empty, or is relative and not the project's. */
static const char *locate(struct tml_packages *packages, const char *recorded)
{
	if (!*recorded)
		return NULL;
	const struct tml_locator *locator = packages->locator;
	const char *path = tml_locate(locator, &packages->arena, locator->root, recorded);
	packages->ledger->failed |= !path;
	if (!path || tml_path_is_absolute(recorded))
		return path;
	return tml_source_exists(path, &packages->mishap) ? path : NULL;
}

struct tml_routine tml_place_native(struct tml_packages *packages, const char *file,
				    const char *module)
{
	struct tml_routine routine;
	if (try_go_module(packages, file, &routine) || try_crate(packages, file, &routine) ||
	    try_python_package(packages, file, &routine))
		return routine;
	const char *root = packages->locator->root, *source = locate(packages, file);
	if (source && (tml_path_below(source, root) || tml_path_is_installed(source)))
		return tml_place_file(packages, source);
	// The binary decides only for want of a source: what was inlined from a system's header, or
	// linked in from a standard library, is not the project's.
	const char *binary = source ? NULL : locate(packages, module);
	if (binary && tml_path_is_installed(binary))
		return tml_place_file(packages, binary);
	if (binary && tml_path_below(binary, root)) {
		packages->has_project_binary = true;
		return tml_place(packages, TML_ORIGIN_PROJECT, tml_text_of("{self}"),
				 tml_text_of(""),
				 *file ? file : tml_path_relative(&packages->arena, root, binary));
	}
	const char *name = basename(module);
	return tml_place(packages, TML_ORIGIN_EXTERN, tml_text_of(*name ? name : "[unknown]"),
			 tml_text_of(""), file);
}
