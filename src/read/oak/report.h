/** Puts what either form of a report holds into a profile's ledger. */
#pragma once

#include "codec/json.h"
#include "codec/oak.h"
#include "model/format.h"

/** A module, a file in it, or a function in that. Texts are ids in the ledger's `names`. */
struct tml_oak_name {
	struct tml_package package;
	uint32_t file, identifier;
	unsigned flags; /**< Of enum tml_routine_flag. */
};

enum tml_oak_level {
	TML_OAK_LEVEL_MODULE,
	TML_OAK_LEVEL_FILE,
	TML_OAK_LEVEL_FUNCTION,
};

/** What a node cost itself, which becomes a sample when the measures are known. */
struct tml_oak_cost {
	uint32_t routine;
	uint64_t hits;
	__int128 self[TML_SLOT_COUNT];
};

/** Start from a zeroed one, with the first three members set. */
struct tml_oak_reader {
	struct tml_document document;
	const struct tml_options *options;
	struct tml_profile *profile;

	struct tml_arena arena; /**< For JSON. */
	TML_VEC(struct tml_oak_name) names;
	struct tml_map name_ids; /**< From a level and an id to an index in `names`, plus one. */
	TML_VEC(struct tml_oak_cost) costs;
	enum tml_oak_layout layout; /**< Of the project's report. */
	uint64_t hits;
	struct tml_oak_cost unattributed; /**< It has no routine. */
	bool has_slot[TML_SLOT_COUNT];
	bool had_sensor, has_our_energy, has_negative_cost;
};

/** For a node that was skipped, and whose references are skipped with it. */
#define TML_OAK_NO_ACCOUNT UINT32_MAX

void tml_oak_reader_deinit(struct tml_oak_reader *reader);

/** Makes TML_ERROR_DAMAGED, with the remedy. */
TML_NEW_ERROR struct tml_error *tml_oak_damaged(const struct tml_oak_reader *reader, size_t offset,
						const char *format, ...) TML_PRINTF(3, 4);

/** Passes @p err through tml_profile_damage(). */
static inline struct tml_error *tml_oak_skip(struct tml_oak_reader *reader, struct tml_error *err)
{
	return tml_profile_damage(reader->profile, reader->options, err);
}

/** An unknown version is TML_ERROR_FORMAT. */
struct tml_error *tml_oak_check_version(const struct tml_oak_reader *reader, size_t offset,
					struct tml_text text, enum tml_oak_layout *ret);

/** Whether a report at @p depth, which is 0 for the project's, may be read. */
struct tml_error *tml_oak_check_nesting(const struct tml_oak_reader *reader, size_t offset,
					size_t depth);

/** What a report says of itself. Any of it may be missing. */
struct tml_oak_header {
	struct tml_text version, root;
	const struct tml_json *details, *project;
	bool is_merged;
};

struct tml_error *tml_oak_add_header(struct tml_oak_reader *reader,
				     const struct tml_oak_header *header);

/** The package of a key such as "{self}" or "name@version". */
struct tml_package tml_oak_package(struct tml_ledger *ledger, struct tml_text key);

struct tml_error *tml_oak_read_index(struct tml_oak_reader *reader, const struct tml_json *index);

/** Looks up an id that is used at @p offset. One that the index lacks is damage. */
struct tml_error *tml_oak_find(const struct tml_oak_reader *reader, size_t offset,
			       enum tml_oak_level level, uint64_t id, struct tml_oak_name *ret);

/** A function, or a reference to one. */
struct tml_oak_node {
	size_t offset;
	enum tml_oak_map map; /**< That holds the reference, or the function's file. */
	struct tml_oak_name name;
	struct tml_oak_values values;
};

struct tml_error *tml_oak_add_function(struct tml_oak_reader *reader, uint32_t context,
				       const struct tml_oak_node *node, uint32_t *ret_account);
struct tml_error *tml_oak_add_reference(struct tml_oak_reader *reader, uint32_t account,
					const struct tml_oak_node *node);

void tml_oak_add_headless(struct tml_oak_reader *reader, const struct tml_oak_values *values);

/** Adds the measures and the samples. */
struct tml_error *tml_oak_finish(struct tml_oak_reader *reader);

bool tml_oak_is_binary(struct tml_text head);
struct tml_error *tml_oak_read_binary(struct tml_oak_reader *reader);
struct tml_error *tml_oak_read_json(struct tml_oak_reader *reader);
