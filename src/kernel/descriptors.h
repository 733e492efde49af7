/** What the file descriptors of each process stand for, as far as that is known. */
#pragma once

#include "base/map.h"

enum tml_file_kind {
	TML_FILE_UNKNOWN,
	TML_FILE_PATH,
	TML_FILE_SOCKET,
	TML_FILE_PIPE,
	TML_FILE_OTHER,
};

/** A zeroed one is not known. */
struct tml_open_file {
	uint32_t name; /**< Interned. It may be 0 though the kind is known. */
	uint8_t kind;
	bool closes_on_exec;
};

/** A zeroed one is empty. Like a tml_buf, it remembers failure. */
struct tml_descriptors {
	struct tml_map tables; /**< By process: a map by descriptor. */
	bool failed;
};

struct tml_open_file tml_descriptors_get(const struct tml_descriptors *all, int32_t process,
					 int32_t fd);

/** A @p file that is not known closes the descriptor. */
void tml_descriptors_set(struct tml_descriptors *all, int32_t process, int32_t fd,
			 struct tml_open_file file);

/** Closes those from @p first to @p last; with @p is_exec, only those that close on exec. */
void tml_descriptors_close(struct tml_descriptors *all, int32_t process, uint32_t first,
			   uint32_t last, bool is_exec);

/** Gives @p child, which has none, a copy of its parent's. */
void tml_descriptors_inherit(struct tml_descriptors *all, int32_t parent, int32_t child);

void tml_descriptors_forget(struct tml_descriptors *all, int32_t process);

/** Forgets every process, and may be used again. */
void tml_descriptors_deinit(struct tml_descriptors *all);
