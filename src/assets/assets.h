/** The files of web/, which the build embeds. */
#pragma once

#include "base/text.h"

struct tml_asset {
	const char *path; /**< From web/. */
	const char *media_type;
	struct tml_text content; /**< A NUL follows it. */
};

/** A zeroed one follows the last. */
extern const struct tml_asset tml_assets[];

/** Returns NULL if there is none at exactly @p path. */
const struct tml_asset *tml_asset_find(const char *path);
