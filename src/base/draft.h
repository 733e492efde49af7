/** A file or a folder that appears whole or not at all. */
#pragma once

#include "base/error.h"

/** Start from TML_NO_DRAFT. */
struct tml_draft {
	int fd;		  /**< Write here. */
	const char *path; /**< As the user gave it. */
	char *target;	  /**< With links followed. NULL: `fd` is the pipe or device itself. */
	char *temporary;  /**< The draft's own name, while it has one. */
};

#define TML_NO_DRAFT ((struct tml_draft){ .fd = -1 })

/** @p path outlives the draft. Release @p draft, whatever the result. */
struct tml_error *tml_draft_open(struct tml_draft *draft, const char *path);

/** Puts the draft in the place of any file at its path. */
struct tml_error *tml_draft_publish(struct tml_draft *draft);

/** Discards a draft that was not published. */
void tml_draft_close(struct tml_draft *draft);

/** A folder of files and folders. Start from a zeroed one. */
struct tml_folder_draft {
	char *temporary;  /**< Write into this folder. */
	const char *path; /**< As the user gave it. */
	char *target;	  /**< With links followed. */
};

/**
 * If @p path exists, it must be an empty folder. It outlives the draft. Release @p draft, whatever
 * the result.
 */
struct tml_error *tml_folder_draft_open(struct tml_folder_draft *draft, const char *path);

/** Consumes @p err, and returns it with the user's path in place of the draft's. Accepts NULL. */
struct tml_error *tml_folder_draft_blame(const struct tml_folder_draft *draft,
					 struct tml_error *err);

struct tml_error *tml_folder_draft_publish(struct tml_folder_draft *draft);

/** Discards a draft that was not published, with its files. */
void tml_folder_draft_close(struct tml_folder_draft *draft);
