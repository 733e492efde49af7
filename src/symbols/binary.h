/** Finding and opening the ELF file that was recorded, and its separate debug information. */
#pragma once

#include <elfutils/libdwfl.h>

#include "base/vec.h"
#include "model/options.h"
#include "symbols/build_id.h"

#define TML_VDSO "[vdso]"

/** Set the first group and zero the rest. It must not move once it is open. */
struct tml_binary {
	const struct tml_options *options;
	const char *recorded_path;
	struct tml_build_id id; /**< If it is unknown, any file at the path will do. */
	bool may_use_own_vdso;	/**< Even if the ID is unknown. */

	Dwfl *dwfl;
	Dwfl_Module *module; /**< NULL if no file was found. Addresses are libdwfl's. */
	Elf *elf;
	bool is_handed_over; /**< `elf` is libdwfl's to end. */
	uint64_t bias;	     /**< Turns an address in `elf` into one of libdwfl's. */
	TML_VEC(GElf_Phdr) segments;
	char *path;
	char *image; /**< What `elf` reads, if that is no file. */

	char *rejected_path;   /**< The first file that was there but would not do. */
	const char *rejection; /**< Why, as the end of a sentence; or NULL, and see the next. */
	int rejection_errno;
	bool failed;		  /**< Memory was short. */
	struct tml_error *mishap; /**< The first in opening a file. */
};

void tml_binary_open(struct tml_binary *binary);

/** False if no segment loads that @p offset of the file. */
bool tml_binary_address(const struct tml_binary *binary, uint64_t offset, uint64_t *ret);

void tml_binary_close(struct tml_binary *binary);
