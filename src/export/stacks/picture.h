/** Draws a flame graph as SVG. What its colours and words mean is left to each kind of graph. */
#pragma once

#include "export/stacks/flame.h"
#include "write/output.h"

/** A kind of graph embeds it as its first member. Each function appends XML. */
struct tml_picture {
	const struct tml_flame *flame;
	const struct tml_stacks *stacks;
	void (*put_title)(const struct tml_picture *picture, struct tml_buf *buf);
	void (*put_legend)(const struct tml_picture *picture, struct tml_buf *buf);
	/** Sentences, each with a space after it. */
	void (*put_notes)(const struct tml_picture *picture, struct tml_buf *buf);
	/** The classes of web/flame.css that colour a box. */
	void (*put_classes)(const struct tml_picture *picture, const struct tml_box *box,
			    struct tml_buf *buf);
	/** One line. */
	void (*put_weights)(const struct tml_picture *picture, const struct tml_box *box,
			    struct tml_buf *buf);
};

/** The caller flushes @p out. */
struct tml_error *tml_picture_write(const struct tml_picture *picture, struct tml_output *out);

/** Likewise as an element for an HTML page, with no script. */
struct tml_error *tml_picture_write_still(const struct tml_picture *picture,
					  struct tml_output *out);

/** The function of @p box, which for the first box is one with no place. */
const struct tml_function *tml_picture_function(const struct tml_picture *picture,
						const struct tml_box *box);

struct tml_text tml_picture_name(const struct tml_picture *picture, const struct tml_box *box);

/** Escapes @p text, and cuts it short if it is long. */
void tml_picture_put_text(struct tml_buf *buf, struct tml_text text);

/** Likewise for the last part of @p path. */
void tml_picture_put_path(struct tml_buf *buf, const char *path);

/** Writes @p part as a percentage with at most so many @p decimals, the same in every locale. */
void tml_picture_put_percent(struct tml_buf *buf, __int128 part, __int128 whole, int decimals);
