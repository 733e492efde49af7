/** The keys of a TOML table into the members of a struct, with the types that Telegraf has. */
#pragma once

#include "base/monitor.h"
#include "codec/toml.h"
#include "write/line_protocol.h"

enum {
	TML_KEY_MAX_IDS = 8192, /**< In a list, with repeats. It is Telegraf's limit. */
	TML_KEY_MAX_TAGS = 128,
};

/** The file that is being read. What is read from it lives in `arena`. */
struct tml_key_file {
	const char *path;
	struct tml_arena *arena;
	const struct tml_monitor *monitor;
};

typedef struct tml_error *tml_key_reader(const struct tml_key_file *file,
					 const struct tml_toml *value, void *ret);

/** A zeroed one ends a list. */
struct tml_config_key {
	const char *name;
	tml_key_reader *read; /**< NULL: it means nothing to us. */
	size_t offset;	      /**< Of the member to read it into. */
};

/**
 * Leaves a member alone if its key is absent.
 * @param header What to call the table when it has a key that is not listed. NULL: that is allowed.
 */
struct tml_error *tml_keys_read(const struct tml_key_file *file, const struct tml_toml *table,
				const struct tml_config_key *keys, const char *header,
				void *object);

/** Numbers of CPUs or sockets, in the order written and without repeats. */
struct tml_key_ids {
	const uint32_t *items;
	size_t count, line;
};

/** No two have the same key. */
struct tml_key_tags {
	struct tml_line_tag items[TML_KEY_MAX_TAGS];
	size_t count;
};

/** Follow `next` for `count` tables. */
struct tml_key_tables {
	const struct tml_toml *first;
	size_t count;
};

/** Into a `bool`. */
tml_key_reader tml_key_read_bool;
/** Into a `const char *`. */
tml_key_reader tml_key_read_string;
/** "1m30s", or a number of seconds, into an `int64_t` of nanoseconds. */
tml_key_reader tml_key_read_duration;
/** At least one string, into a `const struct tml_toml *` of the array. */
tml_key_reader tml_key_read_strings;
/** The same for patterns of fnmatch(). None leave it alone. */
tml_key_reader tml_key_read_globs;
/** The same for a table of such arrays. */
tml_key_reader tml_key_read_tag_globs;
/** `["0,2", "4-7"]`, into a `struct tml_key_ids`. */
tml_key_reader tml_key_read_ids;
/** Adds to a `struct tml_key_tags`, replacing those of the same key. */
tml_key_reader tml_key_read_tags;
/** An array of tables, or a single table, into a `struct tml_key_tables`. */
tml_key_reader tml_key_read_tables;
