#include "profile/identify/packages.h"

#include <unistd.h>

#include "base/mishap.h"
#include "codec/json.h"

enum {
	NO_PACKAGE = UINT32_MAX
};

static uint32_t add_package(struct tml_ledger *ledger, enum tml_origin origin, struct tml_text name,
			    struct tml_text version)
{
	struct tml_package package = { .origin = origin,
				       .name = tml_ledger_add_name(ledger, name) };
	package.version = tml_ledger_add_name(ledger, version);
	return tml_ledger_add_package(ledger, package);
}

/** @p file is NULL if memory was short. */
static struct tml_routine routine_in(struct tml_ledger *ledger, uint32_t package, const char *file)
{
	ledger->failed |= !file;
	return (struct tml_routine){
		.package = package,
		.file = file ? tml_ledger_add_name(ledger, tml_text_of(file)) : 0,
	};
}

struct tml_routine tml_place(struct tml_packages *packages, enum tml_origin origin,
			     struct tml_text name, struct tml_text version, const char *file)
{
	return routine_in(packages->ledger, add_package(packages->ledger, origin, name, version),
			  file);
}

static struct tml_routine place_in_project(struct tml_packages *packages, const char *path)
{
	const char *root = packages->locator->root;
	packages->has_project_source |= tml_path_below(path, root) != NULL;
	return tml_place(packages, TML_ORIGIN_PROJECT, tml_text_of("{self}"), tml_text_of(""),
			 tml_path_relative(&packages->arena, root, path));
}

static struct tml_text string_of(const struct tml_json *object, const char *key)
{
	const struct tml_json *value = tml_json_get(object, key);
	return value && value->kind == TML_JSON_STRING ? value->text : tml_text_of("");
}

static struct tml_error *read_manifest(struct tml_packages *packages, const char *folder,
				       uint32_t *ret)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	const char *path = tml_arena_printf(&arena, "%s/package.json", folder);
	if (!path)
		return tml_error_nomem();
	if (!tml_source_exists(path, &packages->mishap))
		return NULL;
	TML_TRY(tml_load_source(path, &text));
	struct tml_json *top;
	TML_TRY(tml_json_parse(&(struct tml_document){ path, tml_buf_text(&text) }, 0, text.size,
			       &arena, &top));
	if (string_of(top, "name").size)
		*ret = add_package(packages->ledger, TML_ORIGIN_EXTERN, string_of(top, "name"),
				   string_of(top, "version"));
	return NULL;
}

/** The version of @p name in pnpm's or Yarn's path to its @p folder, or else nothing. */
static struct tml_text version_in_path(const char *folder, const char *name)
{
	const char *end = name - strlen(TML_NODE_MODULES),
		   *start = memrchr(folder, '/', end - folder);
	// .pnpm/@scope+name@1.0.0_peers, and .yarn/cache/@scope-name-npm-1.0.0-HASH-HASH.zip
	const char *rest = start ? start + 1 : folder;
	for (; *name && rest < end; name++, rest++) {
		if (*name != *rest && *name != '/')
			return tml_text_of("");
	}
	if (*rest == '@')
		return (struct tml_text){ rest + 1, strcspn(rest + 1, "/_(") };
	const char *version = tml_after_prefix(rest, "-npm-");
	for (const char *dash = version; dash && (dash = memchr(dash, '-', end - dash)); dash++) {
		if (strspn(dash + 1, "0123456789abcdef") == 10)
			return (struct tml_text){ version, dash - version };
	}
	return tml_text_of("");
}

/**
 * The package that @p folder is, or NO_PACKAGE.
 * @param name Its end after TML_NODE_MODULES, or NULL. It serves if the package.json does not.
 */
static uint32_t read_package(struct tml_packages *packages, const char *folder, const char *name)
{
	uint32_t package = NO_PACKAGE;
	TML_AUTO(tml_error_drop) struct tml_error *err = read_manifest(packages, folder, &package);
	if (tml_is_mishap(err))
		tml_keep_first(&packages->mishap, TML_TAKE(err));
	else if (err)
		tml_warn(&packages->locator->options->monitor,
			 "%s; install the package again to get its name and version",
			 tml_error_message(err));
	if (package != NO_PACKAGE || !name || *name == '.' || (!err && access(folder, F_OK) == 0))
		return package;
	return add_package(packages->ledger, TML_ORIGIN_EXTERN, tml_text_of(name),
			   version_in_path(folder, name));
}

/** Whether @p path up to @p end is a package. If so, this places it there. @p name may be NULL. */
static bool try_package(struct tml_packages *packages, const char *path, const char *name,
			const char *end, struct tml_routine *ret)
{
	uint32_t id = tml_intern_add(&packages->paths, (struct tml_text){ path, end - path });
	uint32_t package = (uint32_t)tml_map_get(&packages->of_folders, id);
	if (id && !package) {
		const char *folder = tml_intern_text(&packages->paths, id).data;
		package = read_package(packages, folder, name ? folder + (name - path) : NULL);
	}
	packages->ledger->failed |= !package || !tml_map_set(&packages->of_folders, id, package);
	if (package == NO_PACKAGE)
		return false;
	*ret = routine_in(packages->ledger, package,
			  tml_arena_printf(&packages->arena, ".%s", end));
	return true;
}

static struct tml_routine find_place(struct tml_packages *packages, const char *path)
{
	const char *root = packages->locator->root, *below = tml_path_below(path, root);
	// Yarn writes its module loader into the project.
	const char *file = strrchr(path, '/');
	if (file && tml_after_prefix(file, "/.pnp."))
		return tml_place(packages, TML_ORIGIN_EXTERN, tml_text_of("yarn"), tml_text_of(""),
				 tml_arena_printf(&packages->arena, ".%s", file));
	// The project may itself lie in a node_modules.
	const char *start = below ? below - 1 : path, *last = path + strlen(path);
	struct tml_routine routine;
	for (const char *slash = last; (slash = memrchr(start, '/', slash - start));) {
		const char *name = tml_after_prefix(slash, TML_NODE_MODULES);
		const char *end = name ? strchr(name, '/') : NULL;
		if (end && *name == '@')
			end = strchr(end + 1, '/');
		if (end && try_package(packages, path, name, end, &routine))
			return routine;
	}
	// Outside the root, as a linked package is. A folder above the root holds the project too.
	for (const char *end = last; !below && (end = memrchr(path, '/', end - path));) {
		if (strncmp(root, path, end - path + 1) == 0)
			break;
		if (try_package(packages, path, NULL, end, &routine))
			return routine;
	}
	return place_in_project(packages, path);
}

struct tml_routine tml_place_file(struct tml_packages *packages, const char *path)
{
	uint32_t id = tml_intern_add(&packages->paths, tml_text_of(path));
	uint64_t known = tml_map_get(&packages->of_files, id);
	if (known)
		return (struct tml_routine){ .package = known >> 32, .file = (uint32_t)known };
	struct tml_routine routine = find_place(packages, path);
	packages->ledger->failed |= !id || !routine.package ||
				    !tml_map_set(&packages->of_files, id,
						 (uint64_t)routine.package << 32 | routine.file);
	return routine;
}

void tml_packages_deinit(struct tml_packages *packages)
{
	tml_error_destroy(packages->mishap);
	tml_arena_deinit(&packages->arena);
	tml_intern_deinit(&packages->paths);
	tml_map_deinit(&packages->of_files);
	tml_map_deinit(&packages->of_folders);
}
