// yajl pushes, so each piece of the content is turned into a batch of tokens, which are pulled.
//
// Profiles are mostly long arrays of integers, which take a short cut. After an item and its comma,
// yajl's state is the same as after any number of them, so the rest of such a run goes past it.
#include "codec/json_stream.h"

#include <inttypes.h>

#include "base/vec.h"
#include "codec/json_syntax.h"

enum {
	PIECE_SIZE = 1 << 15, // with its tokens, it stays in the cache
	MAX_TOKEN_MIB = 512,
	MAX_FALSE_RUNS = 2,    // in a piece
	MAX_PLAIN_DIGITS = 18, // so few cannot overflow
	OVERREAD = 8,	       // yajl looks past a string that ends in half a surrogate pair
};

struct tml_json_lexer {
	struct tml_json_parser parser;
	struct tml_buf piece;
	uint64_t offset, end; // of the piece, and of the text
	uint64_t fed_offset;  // of what yajl was last given
	TML_VEC(struct tml_json_token) tokens;
	struct tml_arena copies; // of texts that are not in the piece as they stand
	struct tml_text key;	 // for the next value
	struct tml_buf kept_key; // holds it between pieces
	uint64_t token_end;	 // of the last value
	uint32_t depth, max_depth;
	bool is_array, is_over;
	const char *path;
	struct tml_error *error; // to be raised after the tokens
};

/** Where a stream stands when it has no value. */
static const struct tml_json_token nowhere = { .kind = TML_JSON_NULL };

static uint64_t last_offset(const struct tml_json_lexer *lexer)
{
	size_t consumed = yajl_get_bytes_consumed(lexer->parser.handle);
	return lexer->fed_offset + consumed - (consumed > 0);
}

static bool halt(struct tml_json_lexer *lexer, struct tml_error *err)
{
	lexer->error = err;
	return false;
}

/** Appends a token, for the caller to give its value. NULL if memory is short. */
static TML_INLINE struct tml_json_token *add(struct tml_json_lexer *lexer, enum tml_json_kind kind)
{
	if (tml_unlikely(!tml_vec_reserve(&lexer->tokens, lexer->tokens.count + 1))) {
		halt(lexer, tml_error_nomem());
		return NULL;
	}
	struct tml_json_token *token = &lexer->tokens.data[lexer->tokens.count++];
	token->offset = last_offset(lexer);
	token->key.data = TML_TAKE(lexer->key.data);
	token->key.size = lexer->key.size;
	token->depth = lexer->depth;
	token->kind = (uint8_t)kind;
	token->is_closing = false;
	lexer->key.size = 0;
	return token;
}

/** Makes a text from yajl last as long as the batch. */
static TML_INLINE bool hold(struct tml_json_lexer *lexer, const void *data, size_t size,
			    struct tml_text *ret)
{
	if (tml_unlikely((uintptr_t)data - (uintptr_t)lexer->piece.data >= lexer->piece.size))
		data = tml_arena_copy(&lexer->copies, data, size);
	*ret = (struct tml_text){ data, size };
	return data || halt(lexer, tml_error_nomem());
}

static TML_INLINE bool add_text(struct tml_json_lexer *lexer, enum tml_json_kind kind,
				const void *data, size_t size)
{
	struct tml_text text;
	struct tml_json_token *token = hold(lexer, data, size, &text) ? add(lexer, kind) : NULL;
	if (token)
		token->text = text;
	return token;
}

static int on_null(void *lexer)
{
	return add(lexer, TML_JSON_NULL) != NULL;
}

static int on_boolean(void *lexer, int truth)
{
	struct tml_json_token *token = add(lexer, TML_JSON_BOOL);
	if (token)
		token->truth = truth;
	return token != NULL;
}

static int on_number(void *lexer, const char *data, size_t size)
{
	struct tml_integer integer;
	if (!tml_json_read_integer((struct tml_text){ data, size }, &integer))
		return add_text(lexer, TML_JSON_NUMBER, data, size);
	struct tml_json_token *token = add(lexer, TML_JSON_INTEGER);
	if (token)
		token->integer = integer;
	return token != NULL;
}

static int on_string(void *lexer, const unsigned char *data, size_t size)
{
	return add_text(lexer, TML_JSON_STRING, data, size);
}

static int on_key(void *context, const unsigned char *data, size_t size)
{
	struct tml_json_lexer *lexer = context;
	return hold(lexer, data, size, &lexer->key);
}

static bool open_container(struct tml_json_lexer *lexer, enum tml_json_kind kind)
{
	if (lexer->depth == lexer->max_depth)
		return halt(lexer, tml_error_at(TML_ERROR_FORMAT, lexer->path, last_offset(lexer),
						"JSON nests deeper than %" PRIu32
						" levels; check that this is the right file",
						lexer->max_depth));
	if (!lexer->depth)
		lexer->is_array = kind == TML_JSON_ARRAY;
	bool is_added = add(lexer, kind);
	lexer->depth++;
	return is_added;
}

static int on_object(void *lexer)
{
	return open_container(lexer, TML_JSON_OBJECT);
}

static int on_array(void *lexer)
{
	return open_container(lexer, TML_JSON_ARRAY);
}

static int on_close(void *context)
{
	struct tml_json_lexer *lexer = context;
	lexer->depth--;
	struct tml_json_token *token = add(lexer, TML_JSON_NULL);
	if (token)
		token->is_closing = true;
	return token != NULL;
}

static struct tml_error *create_lexer(struct tml_json_stream *stream)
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
	struct tml_json_lexer *lexer = stream->lexer = malloc(sizeof(*lexer));
	if (!lexer)
		return tml_error_nomem();
	*lexer = (struct tml_json_lexer){
		.offset = stream->begin,
		.token_end = stream->begin,
		.end = stream->end ? stream->end : stream->content->size,
		.max_depth = stream->max_depth ? stream->max_depth : TML_JSON_MAX_DEPTH,
		.path = stream->content->path,
	};
	TML_TRY(tml_json_parser_init(&lexer->parser, &callbacks, lexer));
	yajl_config(lexer->parser.handle, yajl_dont_validate_strings, 1);
	return NULL;
}

static struct tml_error *syntax_error(struct tml_json_lexer *lexer, uint64_t offset)
{
	struct tml_error *err = tml_error_prefix(tml_json_syntax_error(&lexer->parser),
						 "%s: byte %" PRIu64 ": ", lexer->path, offset);
	return tml_error_suffix(err, TML_JSON_REMEDY);
}

static struct tml_error *lex_end(struct tml_json_stream *stream)
{
	struct tml_json_lexer *lexer = stream->lexer;
	lexer->is_over = true;
	if (stream->may_stay_open && lexer->is_array && lexer->depth == 1) {
		stream->stayed_open = on_close(lexer);
		return NULL;
	}
	// Within an array or object, a number that meets the end may have lost digits.
	yajl_status status = yajl_status_error;
	if (!lexer->depth)
		TML_TRY(tml_json_parser_feed(&lexer->parser, NULL, &status));
	if (status == yajl_status_ok)
		return NULL;
	bool follows_whole_value = !lexer->depth && stream->last;
	return follows_whole_value ? syntax_error(lexer, lexer->end - 1)
				   : tml_error_at(TML_ERROR_DAMAGED, lexer->path, lexer->end,
						  TML_JSON_ENDS_EARLY TML_JSON_REMEDY);
}

/** Ends the life of the last batch, but not of a key that still awaits its value. */
static struct tml_error *drop_batch(struct tml_json_lexer *lexer)
{
	if (lexer->key.size && lexer->key.data != lexer->kept_key.data) {
		lexer->kept_key.size = 0;
		tml_buf_put(&lexer->kept_key, lexer->key.data, lexer->key.size);
		lexer->key = tml_buf_text(&lexer->kept_key);
	}
	lexer->offset += lexer->piece.size;
	lexer->fed_offset = lexer->offset;
	lexer->piece.size = 0;
	tml_arena_reset(&lexer->copies);
	return tml_buf_check(&lexer->kept_key);
}

/** Reads white space, a plain integer and a comma. Returns what follows, or else NULL. */
static TML_INLINE const char *read_item(const char *pos, struct tml_integer *ret)
{
	while (*pos == ' ' || *pos == '\n' || *pos == '\t' || *pos == '\r')
		pos++;
	bool minus = *pos == '-';
	const char *first = pos += minus;
	uint64_t magnitude = 0;
	for (; *pos >= '0' && *pos <= '9'; pos++)
		magnitude = magnitude * 10 + (unsigned)(*pos - '0');
	ptrdiff_t digits = pos - first;
	if (*pos != ',' || !digits || digits > MAX_PLAIN_DIGITS || (*first == '0' && digits > 1))
		return NULL;
	tml_integer_make(minus, magnitude, ret);
	return pos + 1;
}

/** The end of what looks like the first item of a run, or else of the piece. */
static const char *find_run(const struct tml_buf *piece, const char *pos)
{
	const char *end = piece->data + piece->size;
	// A piece may start within a run.
	const char *lead = memchr(pos, pos == piece->data ? ',' : '[', (size_t)(end - pos));
	for (; lead; lead = memchr(lead + 1, '[', (size_t)(end - lead - 1))) {
		const char *next = read_item(lead + 1, &(struct tml_integer){ 0 });
		if (next)
			return next;
	}
	return end;
}

static uint64_t offset_of(const struct tml_json_lexer *lexer, const char *pos)
{
	return lexer->offset + (uint64_t)(pos - lexer->piece.data);
}

/** Whether yajl took what precedes @p pos for an integer in an array, and then its comma. */
static bool is_in_run(const struct tml_json_lexer *lexer, const char *pos)
{
	if (!lexer->tokens.count || pos[-1] != ',')
		return false;
	const struct tml_json_token *last = &lexer->tokens.data[lexer->tokens.count - 1];
	return last->kind == TML_JSON_INTEGER && !last->key.data &&
	       last->offset + 2 == offset_of(lexer, pos);
}

/** Returns the end of the run at @p pos, or NULL if memory is short. */
static const char *add_run(struct tml_json_lexer *lexer, const char *pos)
{
	struct tml_integer integer;
	for (const char *next; (next = read_item(pos, &integer)); pos = next) {
		if (!tml_vec_reserve(&lexer->tokens, lexer->tokens.count + 1))
			return NULL;
		lexer->tokens.data[lexer->tokens.count++] = (struct tml_json_token){
			.integer = { integer.bits, integer.negative },
			.offset = offset_of(lexer, next) - 2,
			.depth = lexer->depth,
			.kind = TML_JSON_INTEGER,
		};
	}
	return pos;
}

static struct tml_error *feed(struct tml_json_lexer *lexer, const char *pos, const char *end)
{
	lexer->fed_offset = offset_of(lexer, pos);
	struct tml_text text = { pos, (size_t)(end - pos) };
	yajl_status status;
	TML_TRY(tml_json_parser_feed(&lexer->parser, &text, &status));
	return status == yajl_status_error ? syntax_error(lexer, last_offset(lexer)) : NULL;
}

/** The piece has a NUL after it. */
static struct tml_error *parse_piece(struct tml_json_lexer *lexer)
{
	const char *pos = lexer->piece.data, *end = pos + lexer->piece.size;
	// A false run lies in a string, which yajl would scan afresh after each.
	for (unsigned misses = 0; pos < end;) {
		const char *run = misses < MAX_FALSE_RUNS ? find_run(&lexer->piece, pos) : end;
		TML_TRY(feed(lexer, pos, run));
		pos = run;
		if (!is_in_run(lexer, run))
			misses++;
		else if (!(pos = add_run(lexer, run)))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *lex_piece(struct tml_json_stream *stream)
{
	struct tml_json_lexer *lexer = stream->lexer;
	TML_TRY(drop_batch(lexer));
	if (stream->monitor)
		TML_TRY(tml_progress(stream->monitor, "reading", lexer->offset, lexer->end));
	if (lexer->offset == lexer->end)
		return lex_end(stream);

	// yajl scans an unfinished token afresh with each piece, so pieces grow with it.
	uint64_t unfinished = lexer->offset - lexer->token_end;
	if (unfinished > (uint64_t)MAX_TOKEN_MIB << 20)
		return tml_error_at(TML_ERROR_FORMAT, lexer->path, lexer->token_end,
				    "a JSON value exceeds the limit of %d MiB; check that this is "
				    "the right file",
				    MAX_TOKEN_MIB);
	size_t size = TML_MIN(TML_MAX(unfinished, PIECE_SIZE), lexer->end - lexer->offset);
	char *data = tml_buf_reserve(&lexer->piece, size + OVERREAD);
	if (!data)
		return tml_error_nomem();
	TML_TRY(tml_content_read(stream->content, lexer->offset, data, size));
	memset(data + size, 0, OVERREAD);
	lexer->piece.size = size;
	return parse_piece(lexer);
}

bool tml_json_refill(struct tml_json_stream *stream)
{
	struct tml_json_lexer *lexer = stream->lexer;
	stream->value = &nowhere;
	if (stream->error || !lexer)
		return false;
	lexer->tokens.count = 0;
	while (!lexer->tokens.count && !lexer->is_over && !lexer->error) {
		struct tml_error *err = lex_piece(stream);
		if (err) {
			tml_error_destroy(lexer->error);
			lexer->error = err;
		}
	}
	if (!lexer->tokens.count) {
		lexer->is_over = true;
		tml_json_stop(stream, TML_TAKE(lexer->error));
		return false;
	}
	stream->next = lexer->tokens.data;
	stream->last = stream->next + lexer->tokens.count;
	lexer->token_end = TML_MIN(stream->last[-1].offset, lexer->end);
	return true;
}

void tml_json_start(struct tml_json_stream *stream)
{
	tml_json_stop(stream, create_lexer(stream));
	tml_json_step(stream);
}

struct tml_error *tml_json_finish(struct tml_json_stream *stream)
{
	while (tml_json_refill(stream))
		;
	stream->next = stream->last;
	return TML_TAKE(stream->error);
}

void tml_json_stream_deinit(struct tml_json_stream *stream)
{
	tml_error_destroy(TML_TAKE(stream->error));
	TML_AUTO_FREE struct tml_json_lexer *lexer = TML_TAKE(stream->lexer);
	if (!lexer)
		return;
	tml_json_parser_deinit(&lexer->parser);
	tml_buf_deinit(&lexer->piece);
	tml_buf_deinit(&lexer->kept_key);
	tml_vec_deinit(&lexer->tokens);
	tml_arena_deinit(&lexer->copies);
	tml_error_destroy(lexer->error);
}

void tml_json_stop(struct tml_json_stream *stream, struct tml_error *err)
{
	if (!err || stream->error) {
		tml_error_destroy(err);
		return;
	}
	stream->error = err;
	stream->value = &nowhere;
	stream->next = stream->last;
}
