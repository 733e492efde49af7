/** Source maps, as in ECMA-426. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "codec/document.h"
#include "profile/identify/lines.h"

#define TML_NO_SOURCE UINT32_MAX

struct tml_map_segment {
	struct tml_position generated, original;
	uint32_t source; /**< An index in `sources`, or TML_NO_SOURCE. */
};

struct tml_map_source {
	const char *url;	 /**< With the map's `sourceRoot`. NULL if the map does not say. */
	struct tml_text content; /**< Its `data` is NULL if the map has none. */
};

/** A zeroed one is empty. */
struct tml_source_map {
	TML_VEC(struct tml_map_segment) segments; /**< Sorted. */
	TML_VEC(struct tml_map_source) sources;
	struct tml_arena arena;
};

/** What the last `//# sourceMappingURL=` comment of @p script says, or else nothing. */
struct tml_text tml_source_map_url(struct tml_text script);

/** Appends the content of a `data:` URL. False if its base64 is damaged. */
bool tml_data_url_decode(const char *url, struct tml_buf *buf);

/**
 * Fills a zeroed @p ret, which is to be released in any case. Index maps are flattened.
 * @return TML_ERROR_DAMAGED or _FORMAT with file, line and cause. The caller adds the remedy.
 */
struct tml_error *tml_source_map_parse(const struct tml_document *document,
				       struct tml_source_map *ret);

/** The last segment of that line that is not past @p position; NULL if that has no source. */
const struct tml_map_segment *tml_source_map_find(const struct tml_source_map *map,
						  struct tml_position position);

void tml_source_map_deinit(struct tml_source_map *map);
