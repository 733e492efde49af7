/** Taking the parts of a trace.dat apart. trace-cmd.dat.v6(5) and v7(5) describe the file. */
#pragma once

#include "base/window.h"
#include "codec/tracepoint.h"

enum tml_dat_compression {
	TML_DAT_PLAIN,
	TML_DAT_ZLIB,
	TML_DAT_ZSTD,
};

enum {
	TML_DAT_MAX_PART_MIB = 128
};

/** What it takes to read any part of the file. */
struct tml_dat_file {
	struct tml_content content;
	struct tml_kernel_abi abi;
	bool has_sections; /**< From version 7 on. */
	enum tml_dat_compression compression;
};

/** Appends to @p buf the @p unpacked_size bytes that the @p size at @p offset expand to. */
struct tml_error *tml_dat_unpack(const struct tml_dat_file *file, uint64_t offset, uint32_t size,
				 uint32_t unpacked_size, struct tml_buf *buf);

/** It remembers its first error, after which all it yields is zero or empty. It must not move. */
struct tml_dat_cursor {
	const struct tml_dat_file *file;
	struct tml_window window;
	struct tml_error *error;

	uint64_t section_offset;
	struct tml_buf unpacked;
	struct tml_content unpacked_content;
};

struct tml_dat_cursor tml_dat_cursor_at(const struct tml_dat_file *file, uint64_t offset);
void tml_dat_cursor_deinit(struct tml_dat_cursor *cursor);

/** Notes damage at the cursor, unless there is an error already. */
void tml_dat_fail(struct tml_dat_cursor *cursor, const char *format, ...) TML_PRINTF(2, 3);

/** The bytes live until the next call. */
struct tml_text tml_dat_take(struct tml_dat_cursor *cursor, uint64_t size);
uint64_t tml_dat_take_number(struct tml_dat_cursor *cursor, size_t size);
const char *tml_dat_take_string(struct tml_dat_cursor *cursor);

/** Takes a length of @p width bytes, and then that many. */
static inline struct tml_text tml_dat_take_sized(struct tml_dat_cursor *cursor, size_t width)
{
	return tml_dat_take(cursor, tml_dat_take_number(cursor, width));
}

/** Takes the head of the section @p id, and says whether its content is compressed. */
bool tml_dat_take_section_head(struct tml_dat_cursor *cursor, unsigned id);

/** Goes to the content of the section @p id. Version 6 has no heads, so there it stays put. */
void tml_dat_enter_section(struct tml_dat_cursor *cursor, unsigned id);
