#include "symbols/jit.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/content.h"
#include "base/units.h"
#include "symbols/places.h"

struct tml_error *tml_jit_load(const struct tml_options *options, const char *recorded_path,
			       struct tml_listing *ret)
{
	TML_AUTO(tml_places_deinit) struct tml_places places = { .options = options };
	tml_places_add_recorded(&places, recorded_path);
	tml_vec_each(path, &places.paths) {
		if (access(*path, F_OK) < 0)
			continue;
		TML_TRY(tml_content_load(*path, TML_MAX_LISTING_MIB, &ret->text));
		TML_TRY(tml_listing_parse_jit_map(ret));
		if (ret->bad_lines)
			tml_warn(&options->monitor,
				 "%s: line %" PRIu64
				 ": it is not 'ADDRESS SIZE NAME' (%s such line%s), "
				 "so the code that it lists has no name",
				 *path, ret->first_bad_line, tml_count_label(ret->bad_lines).text,
				 tml_plural(ret->bad_lines));
		break;
	}
	return places.failed ? tml_error_nomem() : NULL;
}

bool tml_jit_is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/anon_hugepage", "/dev/zero", "/memfd:",
						"/SYSV",  "[anon",	    "[heap]",	 "[stack" };
	for (size_t i = 0; i < TML_COUNT(prefixes); i++) {
		if (tml_after_prefix(path, prefixes[i]))
			return true;
	}
	return !path[0];
}

bool tml_jit_is_image(const char *path)
{
	return fnmatch("jitted-[0-9]*-[0-9]*.so", basename(path), 0) == 0;
}

static const char *after_any(const char *name, const char *const *prefixes)
{
	const char *rest = NULL;
	while (*prefixes && !rest)
		rest = tml_after_prefix(name, *prefixes++);
	return rest;
}

/** Takes ":NUMBER" off the end of @p text. Returns 0 if it is not there. */
static uint32_t take_last_number(struct tml_text *text)
{
	uint32_t number = 0, weight = 1;
	for (size_t at = text->size; at-- && weight <= 1000000000 / 10; weight *= 10) {
		char c = text->data[at];
		if (c == ':' && number) {
			text->size = at;
			return number;
		}
		if (c < '0' || c > '9')
			break;
		number += (uint32_t)(c - '0') * weight;
	}
	return 0;
}

/** The space between a name and its script. Both may hold others: "get x /my app/a.js". */
static const char *find_separator(struct tml_text text)
{
	const char *last = NULL;
	for (const char *at = text.data; at < text.data + text.size; at++) {
		if (*at != ' ')
			continue;
		if (at[1] == '/' || at[1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz-")] == ':')
			return at;
		last = at;
	}
	return last;
}

/** @p name is what follows the tag, such as "*f /path/file.js:10:20". */
static struct tml_function script_function(struct tml_stacks *stacks, const char *name)
{
	// The tier, and whether the code is specialised for one closure.
	if (*name && strchr("~^+*", *name))
		name += name[1] == '\'' ? 2 : 1;
	struct tml_function function = { .kind = TML_CODE_SCRIPT };
	struct tml_text text = tml_text_of(name), place = text;
	uint32_t last = take_last_number(&place), before = take_last_number(&place);
	const char *space = last ? find_separator(place) : NULL;
	if (space) {
		text.size = (size_t)(space - name);
		function.file = tml_stacks_add_name(
			stacks, (struct tml_text){ space + 1, place.size - text.size - 1 });
		function.line = before ? before : last;
		function.column = before ? last : 0;
		if (tml_after_prefix(space + 1, "node:"))
			function.kind = TML_CODE_RUNTIME;
	}
	function.name = tml_stacks_add_name(stacks, text.size ? text : tml_text_of("(anonymous)"));
	return function;
}

struct tml_function tml_jit_function(struct tml_namer *namer, const char *name)
{
	static const char *const script_tags[] = {
		"JS:", "Eval:", "Script:", "Function:", "LazyCompile:", "InterpretedFunction:", NULL
	};
	static const char *const runtime_tags[] = {
		"Builtin:", "BytecodeHandler:", "Handler:", "RegExp:", "Stub:", NULL
	};
	const char *script = after_any(name, script_tags);
	if (script)
		return script_function(namer->stacks, script);
	return (struct tml_function){
		.name = tml_is_mangled(name)
				? tml_namer_symbol(namer, name)
				: tml_stacks_add_name(namer->stacks, tml_text_of(name)),
		.module = tml_stacks_add_name(namer->stacks, tml_text_of(TML_JIT_MODULE)),
		.kind = after_any(name, runtime_tags) ? TML_CODE_RUNTIME : TML_CODE_PROGRAM,
	};
}
