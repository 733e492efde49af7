/** Whose code a file is. */
#pragma once

#include "model/ledger.h"
#include "profile/identify/paths.h"

/** Start with `locator` and `ledger`. Failure is remembered there, or in `mishap`. */
struct tml_packages {
	const struct tml_locator *locator;
	struct tml_ledger *ledger;
	struct tml_error *mishap;
	struct tml_arena arena;
	struct tml_intern paths; /**< Of the files and folders that have been looked at. */
	struct tml_map of_files, of_folders;
	/** Whether some code of the project's own has its source, or only its binary, in the root.
	 */
	bool has_project_source, has_project_binary;
};

/** A routine with no identifier yet. */
struct tml_routine tml_place(struct tml_packages *packages, enum tml_origin origin,
			     struct tml_text name, struct tml_text version, const char *file);

/** The same for the file at @p path, which is resolved. */
struct tml_routine tml_place_file(struct tml_packages *packages, const char *path);

/** The same for a function of TML_CODE_PROGRAM, by its recorded paths. Either may be empty. */
struct tml_routine tml_place_native(struct tml_packages *packages, const char *file,
				    const char *module);

void tml_packages_deinit(struct tml_packages *packages);
