/** Draws a flame graph as SVG. What its colours and words mean is left to each kind of graph. */
#pragma once

#include "export/stacks/flame.h"
#include "write/output.h"

enum {
	TML_MAX_COLOURS = 7
};

/** An entry of a legend. */
struct tml_colour {
	const char *class, *meaning;
};

/** A kind of graph embeds it as its first member. */
struct tml_picture {
	const struct tml_flame *flame;
	const struct tml_stacks *stacks;
	/** As XML. The others append plain text. */
	void (*put_title)(const struct tml_picture *picture, struct tml_buf *buf);
	/** Sentences, each with a space after it. They hold nothing from the input. */
	void (*put_notes)(const struct tml_picture *picture, struct tml_buf *buf);
	/** The classes of web/flame.css that colour a box. */
	void (*put_classes)(const struct tml_picture *picture, const struct tml_box *box,
			    struct tml_buf *buf);
	/** One line. */
	void (*put_weights)(const struct tml_picture *picture, const struct tml_box *box,
			    struct tml_buf *buf);
	struct tml_colour legend[TML_MAX_COLOURS];
	size_t colour_count;
};

/** What to make of a picture, which lives only during the call. */
struct tml_medium {
	struct tml_error *(*render)(const struct tml_picture *picture, void *context);
	void *context;
	bool is_inverted; /**< See tml_flame_invert(). */
};

/** A file of SVG. The caller flushes @p out. */
struct tml_medium tml_svg_medium(struct tml_output *out);

/** Likewise an element for an HTML page, with no script. */
struct tml_medium tml_still_svg_medium(struct tml_output *out);

/** The function of @p box, which for the first box is one with no place. */
const struct tml_function *tml_picture_function(const struct tml_picture *picture,
						const struct tml_box *box);

struct tml_text tml_picture_name(const struct tml_picture *picture, const struct tml_box *box);

/** Its file and line, or else its module, as plain text that is cut short if it is long. */
void tml_picture_put_place(const struct tml_picture *picture, const struct tml_box *box,
			   struct tml_buf *buf);

/** Appends @p text as it is, but cuts it short if it is long. */
void tml_picture_put_short(struct tml_buf *buf, struct tml_text text);

/** Escapes @p text, and cuts it short if it is long. */
void tml_picture_put_text(struct tml_buf *buf, struct tml_text text);

/** Likewise for the last part of @p path. */
void tml_picture_put_path(struct tml_buf *buf, const char *path);

/** Writes @p part as a percentage with at most so many @p decimals, the same in every locale. */
void tml_picture_put_percent(struct tml_buf *buf, __int128 part, __int128 whole, int decimals);
