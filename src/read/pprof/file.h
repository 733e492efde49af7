/**
 * A pprof file, field by field. Its parts refer to each other and come in any order, so a first
 * pass gathers the tables here, and a second streams the samples.
 */
#pragma once

#include "base/window.h"
#include "codec/pprof.h"
#include "codec/protobuf.h"
#include "model/format.h"

enum {
	TML_PPROF_MAX_FIELD_MIB = 64,
	TML_PPROF_RECORD_FIELDS = 6,
};

/** A small message. */
struct tml_pprof_record {
	uint64_t offset;			  /**< In the file, for messages. */
	uint64_t fields[TML_PPROF_RECORD_FIELDS]; /**< The varints, by field number. */
	size_t first_line, line_count;		  /**< Of a location: the innermost is first. */
};

struct tml_pprof_line {
	uint64_t function, number;
};

struct tml_pprof_table {
	TML_VEC(struct tml_pprof_record) records;
	struct tml_map places; /**< From an id to its index plus one. */
};

/** Start from the first three members. */
struct tml_pprof_file {
	struct tml_profile *profile;
	const struct tml_options *options;
	struct tml_window window;
	uint64_t end;	       /**< Of the fields that can be read. */
	uint64_t field_offset; /**< Of the last one that was taken. */

	TML_VEC(uint32_t) strings; /**< As names of the profile's stacks. */
	TML_VEC(struct tml_pprof_record) types;
	struct tml_pprof_table mappings, locations, functions;
	TML_VEC(struct tml_pprof_line) lines;
	uint64_t default_type, default_type_offset;
};

/** Makes the first pass, and goes back to the start. */
struct tml_error *tml_pprof_gather(struct tml_pprof_file *file);

/** Yields the Profile's next field, which lives until the next call; at the end, number 0. */
struct tml_error *tml_pprof_next(struct tml_pprof_file *file, struct tml_pb_field *ret);

/** Whether the schema gives that field of a Profile that wire type. Unknown fields may have any. */
bool tml_pprof_fits(const struct tml_pb_field *field);

/** Decodes a message that has only numbers. False if it is malformed. */
bool tml_pprof_decode(struct tml_text message, struct tml_pprof_record *ret);

/** Reports damage through tml_profile_damage(), with the remedy. */
struct tml_error *tml_pprof_damage(struct tml_pprof_file *file, uint64_t offset, const char *format,
				   ...) TML_PRINTF(3, 4);

/** Looks up a string for the message at @p offset. One that is salvaged is empty. */
struct tml_error *tml_pprof_string(struct tml_pprof_file *file, uint64_t offset, uint64_t index,
				   uint32_t *ret);

/** Returns NULL if there is none. */
static inline const struct tml_pprof_record *tml_pprof_find(const struct tml_pprof_table *table,
							    uint64_t id)
{
	uint64_t place = tml_map_get(&table->places, id);
	return place ? &table->records.data[place - 1] : NULL;
}

void tml_pprof_file_deinit(struct tml_pprof_file *file);
