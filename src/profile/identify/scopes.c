#include "profile/identify/scopes.h"

static void put_number(struct tml_buf *text, uint32_t number)
{
	tml_buf_putc(text, ':');
	tml_buf_put_uint(text, number);
}

static void put_key(struct tml_scopes *scopes, const struct tml_code_scope *scope, uint32_t parent)
{
	struct tml_buf *text = &scopes->text;
	tml_buf_puts(text, scope->is_static ? "@static:" : ":");
	if (scope->name)
		tml_buf_puts(text, scope->name);
	else if (scope->naming == TML_NAMING_HASHED)
		tml_put_hash(text, scopes->parsed, scope->key);
	else if (!tml_put_key(text, scopes->parsed, scope->key))
		tml_buf_printf(
			text, "(anonymous:%u)",
			tml_structure_count(scopes->structure, parent, tml_text_of("anonymous")));
}

static uint32_t add_part(struct tml_scopes *scopes, const struct tml_code_scope *scope,
			 uint32_t parent)
{
	struct tml_buf *text = &scopes->text;
	enum tml_naming naming = scope->naming;
	text->size = 0;
	tml_buf_puts(text, scope->is_code ? "{" : "{scope:(");
	tml_buf_puts(text, scope->word);
	if (naming != TML_NAMING_PLAIN && naming != TML_NAMING_NUMBERED &&
	    naming != TML_NAMING_BROKEN)
		put_key(scopes, scope, parent);
	uint32_t earlier = tml_structure_count(scopes->structure, parent, tml_buf_text(text));
	if (naming == TML_NAMING_NUMBERED || naming == TML_NAMING_NAMESPACE ||
	    (earlier && (naming == TML_NAMING_KEYED || naming == TML_NAMING_HASHED)))
		put_number(text, earlier);
	tml_buf_puts(text, scope->is_code ? "}" : ")}");
	scopes->structure->failed |= text->failed;

	struct tml_part part = {
		.parent = parent,
		.begin = tml_abridged_origin(scopes->parsed->abridged, scope->begin),
		.end = tml_abridged_origin(scopes->parsed->abridged, scope->end),
		.is_broken = naming == TML_NAMING_BROKEN,
	};
	return tml_structure_add(scopes->structure, part, tml_buf_text(text));
}

void tml_scopes_open(struct tml_scopes *scopes, struct tml_code_scope scope)
{
	scopes->structure->failed |= !tml_vec_push(&scopes->open, scope);
	if (!scope.is_code)
		return;
	struct tml_code_scope *open = scopes->open.data;
	for (size_t i = scopes->named_count; i < scopes->open.count; i++)
		open[i].part = add_part(scopes, &open[i], i ? open[i - 1].part : 0);
	scopes->named_count = scopes->open.count;
}

void tml_scopes_deinit(struct tml_scopes *scopes)
{
	tml_vec_deinit(&scopes->open);
	tml_buf_deinit(&scopes->text);
}
