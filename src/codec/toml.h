/**
 * TOML 1.0 as a tree, with the line of each value. As in Telegraf's files, an inline table may also
 * span lines and end in a comma, and `\/` is a slash.
 */
#pragma once

#include "base/arena.h"
#include "codec/document.h"

enum {
	TML_TOML_MAX_DEPTH = 64, /**< Of tables and arrays, and of variables in defaults. */
	TML_TOML_MAX_MIB = 16,	 /**< Of a text whose variables have been replaced. */
};

enum tml_toml_kind {
	TML_TOML_STRING,
	TML_TOML_INTEGER,
	TML_TOML_FLOAT,
	TML_TOML_BOOL,
	TML_TOML_DATE, /**< A date, a time of day, or both. */
	TML_TOML_ARRAY,
	TML_TOML_TABLE,
};

struct tml_toml {
	enum tml_toml_kind kind;
	size_t line;	       /**< Where it starts. */
	struct tml_text key;   /**< If this is a member of a table. A NUL follows it. */
	struct tml_toml *next; /**< In the same array or table, in the order of the text. */
	union {
		bool truth;
		int64_t integer;
		/** A STRING, or a FLOAT or DATE as written. It is UTF-8, and a NUL follows it. */
		struct tml_text text;
		struct {
			struct tml_toml *first;
			size_t count;
		};
	};
};

/**
 * @param environment "NAME=VALUE" strings with NULL after the last, as `environ`. Unless it is
 * NULL, variables are first replaced in the text, outside comments: `$NAME`, `${NAME}`, and as in a
 * shell
 * `${NAME-default}`, `${NAME+alternative}` and `${NAME?complaint}`, each also with a colon. `$$`
 * is `$`. A variable that is not set stays as it was written.
 * @param[out] ret The root table. It lives in @p arena.
 * @return TML_ERROR_DAMAGED or _FORMAT, with file, line and cause. A message quotes no value, since
 * such files hold passwords.
 */
struct tml_error *tml_toml_parse(const struct tml_document *document, char *const *environment,
				 struct tml_arena *arena, const struct tml_toml **ret);

/** "a string", "an integer"... */
const char *tml_toml_kind_name(enum tml_toml_kind kind);

/** The member of that name, or NULL. @p table may be NULL, or of any kind. */
const struct tml_toml *tml_toml_get(const struct tml_toml *table, const char *key);

/** "PATH: line N: ..." */
TML_NEW_ERROR struct tml_error *tml_toml_error(const char *path, size_t line, const char *format,
					       ...) TML_PRINTF(3, 4);
