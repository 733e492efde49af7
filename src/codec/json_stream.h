/**
 * JSON of any size, pulled one value at a time. What a loop does not look into is skipped:
 *
 *	tml_json_start(&stream);
 *	tml_json_each(&stream, TML_JSON_OBJECT) {
 *		if (tml_json_key_is(&stream, "id"))
 *			id = tml_json_int(&stream);
 *	}
 *	TML_TRY(tml_json_finish(&stream));
 *
 * A stream remembers its first failure, which ends every loop. All values before that place are
 * delivered. Strings may hold bytes that are not UTF-8.
 */
#pragma once

#include "base/content.h"
#include "codec/json.h"
#include "model/number.h"

/** How a message about damage ends. */
#define TML_JSON_REMEDY "; copy or record the file again"

/** Its texts have no NUL after them, and live until the stream moves. */
struct tml_json_token {
	struct tml_text key; /**< If this is a member of an object. */
	union {
		struct tml_text text; /**< A STRING, or a NUMBER as written. */
		struct tml_integer integer;
		bool truth;
	};
	uint64_t offset; /**< In the content: of a scalar's last byte, or of a bracket. */
	uint32_t depth;	 /**< How many arrays and objects are around it. */
	uint8_t kind;	 /**< An enum tml_json_kind. */
	bool is_closing; /**< It is the last bracket of an array or object. */
};

/** Start from `{ .content = content }`, with any of the settings. It must not be moved. */
struct tml_json_stream {
	const struct tml_content *content;
	const struct tml_monitor *monitor; /**< Told of progress. May be NULL. */
	uint64_t begin, end; /**< The bytes to read. An `end` of 0 is the content's. */
	uint32_t max_depth;  /**< 0: TML_JSON_MAX_DEPTH. */
	bool may_stay_open;  /**< An outermost array needs no closing bracket. */

	const struct tml_json_token *value; /**< Where it stands. After a loop: on the bracket. */
	struct tml_error *error;
	bool stayed_open; /**< That bracket was indeed missing. */

	const struct tml_json_token *next, *last; // the tokens that wait: [next, last)
	struct tml_json_lexer *lexer;
};

/** Moves to the outermost value. */
void tml_json_start(struct tml_json_stream *stream);

/**
 * Reads what is left, and hands over any failure: TML_ERROR_DAMAGED or _FORMAT with file, byte,
 * cause and remedy, or that of the content.
 */
struct tml_error *tml_json_finish(struct tml_json_stream *stream);

void tml_json_stream_deinit(struct tml_json_stream *stream);

/** Fails the stream with @p err, which may be NULL, and consumes it. */
void tml_json_stop(struct tml_json_stream *stream, struct tml_error *err);

/** Fails the stream at the current value. The text gives cause and remedy. */
void tml_json_fail(struct tml_json_stream *stream, enum tml_error_code code, const char *format,
		   ...) TML_PRINTF(3, 4);

/** Fails the stream, since the current value is not @p wanted, such as "an integer". */
TML_COLD void tml_json_reject(struct tml_json_stream *stream, const char *wanted);

bool tml_json_refill(struct tml_json_stream *stream);

/** Moves to the next value or closing bracket at any depth. False at the end, or on failure. */
static inline bool tml_json_step(struct tml_json_stream *stream)
{
	if (tml_unlikely(stream->next == stream->last) && !tml_json_refill(stream))
		return false;
	stream->value = stream->next++;
	return true;
}

/** Moves to the next value at @p depth. False once the array or object around it has closed. */
static inline bool tml_json_next(struct tml_json_stream *stream, uint32_t depth)
{
	while (tml_json_step(stream) && stream->value->depth >= depth) {
		if (stream->value->depth == depth && !stream->value->is_closing)
			return true;
	}
	return false;
}

static inline bool tml_json_is(const struct tml_json_stream *stream, enum tml_json_kind kind)
{
	return stream->value->kind == kind;
}

/** Fails the stream unless the current value is of that @p kind. */
static inline bool tml_json_expect(struct tml_json_stream *stream, enum tml_json_kind kind)
{
	if (tml_likely(tml_json_is(stream, kind)))
		return true;
	tml_json_reject(stream, tml_json_kind_name(kind));
	return false;
}

/** Expects an array or an object, and returns the depth of what it holds. */
static inline uint32_t tml_json_enter(struct tml_json_stream *stream, enum tml_json_kind kind)
{
	tml_json_expect(stream, kind);
	return stream->value->depth + 1;
}

#define TML_JSON_LOOP(stream, kind, line) TML_JSON_LOOP_AT(stream, kind, line)
#define TML_JSON_LOOP_AT(stream, kind, line)                       \
	for (uint32_t depth_##line = tml_json_enter(stream, kind); \
	     tml_json_next(stream, depth_##line);)

/** Loops with the stream on each item or member of the current value, which must be a @p kind. */
#define tml_json_each(stream, kind) TML_JSON_LOOP(stream, kind, __LINE__)

static TML_INLINE bool tml_json_key_is(const struct tml_json_stream *stream, const char *key)
{
	return tml_text_is(stream->value->key, key);
}

static inline bool tml_json_string_is(const struct tml_json_stream *stream, const char *string)
{
	return tml_json_is(stream, TML_JSON_STRING) && tml_text_is(stream->value->text, string);
}

// These read the current value. If it is of another kind, they fail the stream and yield zero.

static inline struct tml_text tml_json_string(struct tml_json_stream *stream)
{
	return tml_json_expect(stream, TML_JSON_STRING) ? stream->value->text
							: (struct tml_text){ "", 0 };
}

/** Exact to 36 digits. */
struct tml_number tml_json_number(struct tml_json_stream *stream);

int64_t tml_json_int_slowly(struct tml_json_stream *stream);

/** It may be written as 2.0 or 2e3. */
static inline int64_t tml_json_int(struct tml_json_stream *stream)
{
	const struct tml_json_token *value = stream->value;
	if (tml_likely(value->kind == TML_JSON_INTEGER && tml_integer_fits_signed(value->integer)))
		return (int64_t)value->integer.bits;
	return tml_json_int_slowly(stream);
}

/** The number times ten to the @p exponent, rounded. It must lie within 2^62 of zero. */
int64_t tml_json_scaled(struct tml_json_stream *stream, int exponent);
