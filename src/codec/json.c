#include "codec/json.h"

#include "codec/json_syntax.h"

#include "base/decimal.h"
#include "codec/fixed.h"

struct tree_builder {
	const struct tml_document *document;
	struct tml_arena *arena;
	struct tml_json_parser parser;
	size_t begin;
	struct tml_error *err; // why a callback stopped the parser
	const char *key;       // for the next value
	size_t depth;
	struct {
		struct tml_json *container;
		struct tml_json **tail;
	} levels[TML_JSON_MAX_DEPTH + 1];
};

static size_t last_offset(const struct tree_builder *builder)
{
	size_t consumed = yajl_get_bytes_consumed(builder->parser.handle);
	return builder->begin + consumed - (consumed > 0);
}

static bool stop(struct tree_builder *builder, struct tml_error *err)
{
	builder->err = err;
	return false;
}

static struct tml_json *append(struct tree_builder *builder, struct tml_json value)
{
	struct tml_json *added = tml_arena_alloc(builder->arena, sizeof(*added));
	if (!added) {
		stop(builder, tml_error_nomem());
		return NULL;
	}
	*added = value;
	added->offset = last_offset(builder);
	added->key = TML_TAKE(builder->key);
	builder->levels[builder->depth].container->count++;
	*builder->levels[builder->depth].tail = added;
	builder->levels[builder->depth].tail = &added->next;
	return added;
}

static bool append_text(struct tree_builder *builder, enum tml_json_kind kind, const void *data,
			size_t size)
{
	const char *copy = tml_arena_copy(builder->arena, data, size);
	if (!copy)
		return stop(builder, tml_error_nomem());
	return append(builder, (struct tml_json){ .kind = kind, .text = { copy, size } });
}

static void enter(struct tree_builder *builder, size_t depth, struct tml_json *container)
{
	builder->depth = depth;
	builder->levels[depth].container = container;
	builder->levels[depth].tail = &container->first;
}

static bool open_container(struct tree_builder *builder, enum tml_json_kind kind)
{
	if (builder->depth == TML_JSON_MAX_DEPTH)
		return stop(builder,
			    tml_document_error(builder->document, last_offset(builder),
					       TML_ERROR_FORMAT, "JSON nests deeper than %d levels",
					       TML_JSON_MAX_DEPTH));
	struct tml_json *container =
		append(builder, (struct tml_json){ .kind = kind, .first = NULL });
	if (container)
		enter(builder, builder->depth + 1, container);
	return container;
}

static int on_null(void *builder)
{
	return append(builder, (struct tml_json){ .kind = TML_JSON_NULL }) != NULL;
}

static int on_boolean(void *builder, int truth)
{
	return append(builder, (struct tml_json){ .kind = TML_JSON_BOOL, .truth = truth }) != NULL;
}

static int on_number(void *builder, const char *text, size_t size)
{
	struct tml_json value = { .kind = TML_JSON_INTEGER };
	if (tml_json_read_integer((struct tml_text){ text, size }, &value.integer))
		return append(builder, value) != NULL;
	return append_text(builder, TML_JSON_NUMBER, text, size);
}

static int on_string(void *builder, const unsigned char *text, size_t size)
{
	return append_text(builder, TML_JSON_STRING, text, size);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
	struct tree_builder *builder = context;
	builder->key = tml_arena_copy(builder->arena, text, size);
	return builder->key || stop(builder, tml_error_nomem());
}

static int on_object(void *builder)
{
	return open_container(builder, TML_JSON_OBJECT);
}

static int on_array(void *builder)
{
	return open_container(builder, TML_JSON_ARRAY);
}

static int on_close(void *context)
{
	struct tree_builder *builder = context;
	builder->depth--;
	return true;
}

static struct tml_error *syntax_error(struct tree_builder *builder)
{
	return tml_error_prefix(tml_json_syntax_error(&builder->parser),
				"%s: line %zu: ", builder->document->path,
				tml_document_line(builder->document, last_offset(builder)));
}

static struct tml_error *build(struct tree_builder *builder, size_t end)
{
	struct tml_text text = { builder->document->text.data + builder->begin,
				 end - builder->begin };
	yajl_status status;
	TML_TRY(tml_json_parser_feed(&builder->parser, &text, &status));
	if (status != yajl_status_ok)
		return builder->err ? builder->err : syntax_error(builder);
	// yajl counts bytes afresh for the last token, which can only be a number.
	builder->begin = end - (end > builder->begin);
	TML_TRY(tml_json_parser_feed(&builder->parser, NULL, &status));
	if (status == yajl_status_ok || builder->err)
		return builder->err;
	return tml_document_error(builder->document, builder->begin, TML_ERROR_DAMAGED,
				  TML_JSON_ENDS_EARLY);
}

static struct tml_error *parse(const struct tml_document *document, size_t begin, size_t end,
			       bool has_comments, struct tml_arena *arena, struct tml_json **ret)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null,
		.yajl_boolean = on_boolean,
		.yajl_number = on_number,
		.yajl_string = on_string,
		.yajl_start_map = on_object,
		.yajl_map_key = on_key,
		.yajl_end_map = on_close,
		.yajl_start_array = on_array,
		.yajl_end_array = on_close,
	};
	struct tree_builder builder = { .document = document, .arena = arena, .begin = begin };
	struct tml_json top = { .kind = TML_JSON_ARRAY, .first = NULL };
	enter(&builder, 0, &top);
	struct tml_error *err = tml_json_parser_init(&builder.parser, &callbacks, &builder);
	if (!err) {
		yajl_config(builder.parser.handle, yajl_allow_comments, has_comments);
		err = build(&builder, end);
	}
	tml_json_parser_deinit(&builder.parser);
	if (!err)
		*ret = top.first;
	return err;
}

struct tml_error *tml_json_parse(const struct tml_document *document, size_t begin, size_t end,
				 struct tml_arena *arena, struct tml_json **ret)
{
	return parse(document, begin, end, false, arena, ret);
}

struct tml_error *tml_json_parse_commented(const struct tml_document *document,
					   struct tml_arena *arena, struct tml_json **ret)
{
	return parse(document, 0, document->text.size, true, arena, ret);
}

const char *tml_json_kind_name(enum tml_json_kind kind)
{
	static const char *const names[] = {
		[TML_JSON_NULL] = "null",
		[TML_JSON_BOOL] = "true or false",
		[TML_JSON_INTEGER] = "an integer of at most 64 bits",
		[TML_JSON_NUMBER] = "a number",
		[TML_JSON_STRING] = "a string",
		[TML_JSON_ARRAY] = "an array",
		[TML_JSON_OBJECT] = "an object",
	};
	return names[kind];
}

const struct tml_json *tml_json_get(const struct tml_json *object, const char *key)
{
	if (!object || object->kind != TML_JSON_OBJECT)
		return NULL;
	const struct tml_json *member = object->first;
	while (member && strcmp(member->key, key) != 0)
		member = member->next;
	return member;
}

bool tml_json_fixed(const struct tml_json *number, int places, __int128 *ret)
{
	if (number->kind != TML_JSON_INTEGER)
		return number->kind == TML_JSON_NUMBER &&
		       tml_fixed_parse(number->text, places, ret);
	char digits[TML_DECIMAL_ROOM];
	const char *end = number->integer.negative
				  ? tml_decimal_int(digits, (int64_t)number->integer.bits)
				  : tml_decimal_uint(digits, number->integer.bits);
	return tml_fixed_parse((struct tml_text){ digits, (size_t)(end - digits) }, places, ret);
}
