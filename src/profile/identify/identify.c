#include "profile/identify/identify.h"

#include "profile/identify/packages.h"
#include "profile/identify/project.h"
#include "profile/identify/scripts.h"
#include "profile/identify/structure.h"

enum {
	MAX_HINT_PATHS = 1000
};

struct identifier {
	const struct tml_stacks *stacks;
	struct tml_ledger *ledger; // which remembers failure
	uint32_t *routines;
	struct tml_locator locator;
	struct tml_packages packages;
	struct tml_scripts scripts;
	struct tml_map script_paths;  // from the name of a URL
	struct tml_map native_places; // from those of a module and a file, to a package and a file
	struct tml_arena arena;
	struct tml_buf text;
};

static void identifier_deinit(struct identifier *identifier)
{
	tml_packages_deinit(&identifier->packages);
	tml_scripts_deinit(&identifier->scripts);
	tml_map_deinit(&identifier->script_paths);
	tml_map_deinit(&identifier->native_places);
	tml_arena_deinit(&identifier->arena);
	tml_buf_deinit(&identifier->text);
}

static const char *name_of(const struct identifier *identifier, uint32_t name)
{
	return tml_stacks_name(identifier->stacks, name).data;
}

static void settle(struct identifier *identifier, uint32_t function, struct tml_routine routine,
		   const char *name, unsigned flags)
{
	struct tml_ledger *ledger = identifier->ledger;
	routine.identifier = tml_ledger_add_name(ledger, tml_text_of(name));
	identifier->routines[function] = tml_ledger_add_routine(ledger, routine, flags);
}

static struct tml_routine place_in(struct identifier *identifier, enum tml_origin origin,
				   const char *package, const char *file)
{
	return tml_place(&identifier->packages, origin, tml_text_of(package), tml_text_of(""),
			 file);
}

/** "Module._extensions..js" is "{Module}.{_extensions}.{.js}". */
static const char *engine_identifier(struct tml_buf *text, const char *name)
{
	if (tml_after_prefix(name, "RegExp: "))
		return name;
	text->size = 0;
	tml_buf_putc(text, '{');
	bool at_start = true;
	for (const char *c = *name ? name : "(anonymous)"; *c; c++) {
		at_start = *c == '.' && !at_start;
		if (at_start)
			tml_buf_puts(text, "}.{");
		else
			tml_buf_putc(text, *c);
	}
	tml_buf_putc(text, '}');
	return tml_buf_string(text);
}

/** For want of a source. The position keeps anonymous functions apart. */
static const char *recorded_identifier(struct identifier *identifier, uint32_t id)
{
	const struct tml_function *function = tml_stacks_function(identifier->stacks, id);
	struct tml_script_query query = {
		.name = name_of(identifier, function->name),
		.position = { function->line - 1, function->column - 1 },
	};
	if (tml_script_query_is_top_level(&query))
		return TML_ROOT_PART;
	struct tml_buf *text = &identifier->text;
	text->size = 0;
	tml_buf_printf(text, "{%s", query.name);
	if (function->line)
		tml_buf_printf(text, ":%u", function->line);
	if (function->line && function->column)
		tml_buf_printf(text, ":%u", function->column);
	tml_buf_putc(text, '}');
	return tml_buf_string(text);
}

/** NULL if memory is short. */
static const char *script_path(struct identifier *identifier, uint32_t url)
{
	const char *path = tml_map_get_pointer(&identifier->script_paths, url);
	if (path)
		return path;
	path = tml_locate(&identifier->locator, &identifier->arena, identifier->locator.root,
			  name_of(identifier, url));
	return path && tml_map_set_pointer(&identifier->script_paths, url, path) ? path : NULL;
}

/** Settles a function of a script at once, or leaves a query for its source. */
static struct tml_error *add_script(struct identifier *identifier, uint32_t id,
				    const struct tml_function *function)
{
	const char *url = name_of(identifier, function->file);
	const char *name = name_of(identifier, function->name);
	const char *wasm = tml_after_prefix(url, "wasm://");
	if (wasm || !*url || tml_after_prefix(url, "<unknown-scripts>/")) {
		const char *file = tml_arena_printf(&identifier->arena, "./%s",
						    wasm   ? wasm
						    : *url ? url
							   : "<unknown-scripts>");
		if (wasm)
			settle(identifier, id,
			       place_in(identifier, TML_ORIGIN_EXTERN, "{wasm}", file), name, 0);
		else
			settle(identifier, id,
			       place_in(identifier, TML_ORIGIN_PROJECT, "{self}", file),
			       recorded_identifier(identifier, id), TML_ROUTINE_ONLY_COMPILED);
		return NULL;
	}
	struct tml_script_query query = {
		.function = id,
		.name = name,
		.position = { function->line - 1, function->column - 1 },
		.path = script_path(identifier, function->file),
	};
	if (!query.path)
		return tml_error_nomem();
	if (function->line && function->column)
		return tml_vec_push(&identifier->scripts.queries, query) ? NULL : tml_error_nomem();
	settle(identifier, id, tml_place_file(&identifier->packages, query.path),
	       recorded_identifier(identifier, id), 0);
	return NULL;
}

static bool is_go_runtime(const char *name, const char *file)
{
	return (tml_after_prefix(name, "runtime.") || tml_after_prefix(name, "runtime/internal/") ||
		tml_after_prefix(name, "internal/runtime/")) &&
	       (!*file || tml_has_suffix(file, ".go") || tml_has_suffix(file, ".s"));
}

static struct tml_routine place_native(struct identifier *identifier,
				       const struct tml_function *function)
{
	const char *file = name_of(identifier, function->file);
	if (is_go_runtime(name_of(identifier, function->name), file))
		return place_in(identifier, TML_ORIGIN_LANG_INTERNAL, "{go}", file);
	uint64_t key = (uint64_t)function->module << 32 | function->file;
	uint64_t known = tml_map_get(&identifier->native_places, key);
	if (known)
		return (struct tml_routine){ .package = known >> 32, .file = (uint32_t)known };
	struct tml_routine routine = tml_place_native(&identifier->packages, file,
						      name_of(identifier, function->module));
	identifier->ledger->failed |=
		!routine.package || !tml_map_set(&identifier->native_places, key,
						 (uint64_t)routine.package << 32 | routine.file);
	return routine;
}

static struct tml_error *add_function(struct identifier *identifier, uint32_t id)
{
	const struct tml_function *function = tml_stacks_function(identifier->stacks, id);
	const char *name = name_of(identifier, function->name);
	if (function->kind == TML_CODE_SCRIPT)
		return add_script(identifier, id, function);
	if (function->kind == TML_CODE_PROGRAM) {
		settle(identifier, id, place_native(identifier, function), name, 0);
		return NULL;
	}
	struct tml_routine routine = place_in(identifier, TML_ORIGIN_LANG_INTERNAL,
					      function->module ? "{kernel}" : "{node}",
					      name_of(identifier, function->file));
	settle(identifier, id, routine,
	       function->module ? name : engine_identifier(&identifier->text, name), 0);
	return NULL;
}

/** The start of a recorded path whose rest is a file of the project; the longest rest wins. */
struct hint {
	struct tml_text from;
	size_t rest_size;
};

static void offer_hint(struct identifier *identifier, uint32_t name, struct hint *hint)
{
	const char *path = tml_url_path(&identifier->arena, name_of(identifier, name));
	identifier->ledger->failed |= !path;
	if (!path || !tml_path_is_absolute(path))
		return;
	for (const char *rest = path;
	     (rest = strchr(rest + 1, '/')) && strlen(rest) > hint->rest_size;) {
		identifier->text.size = 0;
		tml_buf_printf(&identifier->text, "%s%s", identifier->locator.root, rest);
		if (rest[-1] != '/' && rest[1] != '/' &&
		    tml_source_exists(tml_buf_string(&identifier->text),
				      &identifier->packages.mishap))
			*hint = (struct hint){ { path, rest - path }, strlen(rest) };
	}
}

static void warn_of_no_project(struct identifier *identifier)
{
	TML_AUTO(tml_map_deinit) struct tml_map seen = { 0 };
	struct hint hint = { 0 };
	const struct tml_stacks *stacks = identifier->stacks;
	for (uint32_t id = 1; id <= stacks->functions.texts.count && seen.count < MAX_HINT_PATHS;
	     id++) {
		const struct tml_function *function = tml_stacks_function(stacks, id);
		uint32_t name = function->file ? function->file : function->module;
		if (!name || function->kind == TML_CODE_RUNTIME || tml_map_get(&seen, name))
			continue;
		identifier->ledger->failed |= !tml_map_set(&seen, name, 1);
		offer_hint(identifier, name, &hint);
	}
	const char *root = identifier->locator.root;
	const struct tml_monitor *monitor = &identifier->locator.options->monitor;
	if (hint.rest_size && !tml_text_is(hint.from, root))
		tml_warn(
			monitor,
			"no source file lies in the project, %s, which seems to have moved since the "
			"recording; add --path-map '%.*s=%s'",
			root, (int)hint.from.size, hint.from.data, root);
	else if (!seen.count)
		tml_warn(monitor,
			 "the profile names no source file and no binary, so nothing can be "
			 "told to be the project's");
	else if (!identifier->packages.has_project_binary)
		tml_warn(
			monitor,
			"no function lies in the project, %s; name the folder of your own code with "
			"--project DIR, and add --path-map FROM=DIR if it was elsewhere when recorded",
			root);
}

struct tml_error *tml_identify(const struct tml_stacks *stacks, const struct tml_options *options,
			       struct tml_ledger *ledger, uint32_t *routines)
{
	TML_AUTO(identifier_deinit)
	struct identifier identifier = {
		.stacks = stacks,
		.ledger = ledger,
		.routines = routines,
		.locator = { .options = options },
		.packages = { .locator = &identifier.locator, .ledger = ledger },
		.scripts = { .locator = &identifier.locator },
	};
	struct tml_project project;
	TML_TRY(tml_project_find(options->project, &identifier.arena, &project));
	identifier.locator.root = project.root;
	ledger->root = tml_ledger_add_name(ledger, tml_text_of(project.root));
	if (project.identifier)
		ledger->project_id = tml_ledger_add_name(ledger, tml_text_of(project.identifier));

	bool has_functions = false;
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++) {
		has_functions |= routines[id];
		if (routines[id])
			TML_TRY(add_function(&identifier, id));
	}
	TML_TRY(tml_scripts_read(&identifier.scripts));
	tml_vec_each(query, &identifier.scripts.queries) {
		settle(&identifier, query->function,
		       tml_place_file(&identifier.packages, query->path),
		       query->identifier ? query->identifier
					 : recorded_identifier(&identifier, query->function),
		       query->flags);
	}
	if (has_functions && !identifier.packages.has_project_source)
		warn_of_no_project(&identifier);
	TML_TRY(TML_TAKE(identifier.packages.mishap));
	return ledger->failed ? tml_error_nomem() : tml_buf_check(&identifier.text);
}
