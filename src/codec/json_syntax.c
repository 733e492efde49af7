#include "codec/json_syntax.h"

static void *allocate(void *pool, size_t size)
{
	return tml_pool_resize(pool, NULL, size);
}

static void *resize(void *pool, void *data, size_t size)
{
	return tml_pool_resize(pool, data, size);
}

static void release(void *pool, void *data)
{
	(void)pool;
	tml_pool_free(data);
}

/** The arguments and results of a call to yajl. */
struct call {
	struct tml_json_parser *parser;
	const yajl_callbacks *callbacks;
	void *context;
	const struct tml_text *piece;
	yajl_status status;
	const char *message;
};

static struct tml_error *run(void (*work)(void *), struct call *call)
{
	return tml_pool_run(&call->parser->pool, work, call) ? NULL : tml_error_nomem();
}

static void create(void *context)
{
	struct call *call = context;
	yajl_alloc_funcs memory = { allocate, resize, release, &call->parser->pool };
	call->parser->handle = yajl_alloc(call->callbacks, &memory, call->context);
}

struct tml_error *tml_json_parser_init(struct tml_json_parser *parser,
				       const yajl_callbacks *callbacks, void *context)
{
	return run(create, &(struct call){ parser, .callbacks = callbacks, .context = context });
}

static void feed(void *context)
{
	struct call *call = context;
	yajl_handle handle = call->parser->handle;
	const struct tml_text *piece = call->piece;
	call->status = piece ? yajl_parse(handle, (const unsigned char *)piece->data, piece->size)
			     : yajl_complete_parse(handle);
}

struct tml_error *tml_json_parser_feed(struct tml_json_parser *parser, const struct tml_text *piece,
				       yajl_status *ret)
{
	struct call call = { parser, .piece = piece };
	TML_TRY(run(feed, &call));
	*ret = call.status;
	return NULL;
}

static void explain(void *context)
{
	struct call *call = context;
	call->message = (const char *)yajl_get_error(call->parser->handle, false, NULL, 0);
}

struct tml_error *tml_json_syntax_error(struct tml_json_parser *parser)
{
	struct call call = { .parser = parser };
	TML_TRY(run(explain, &call));
	int size = (int)strlen(call.message);
	while (size && strchr(".\n", call.message[size - 1]))
		size--;
	return tml_error_new(TML_ERROR_DAMAGED, "JSON %.*s", size, call.message);
}
