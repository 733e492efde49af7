// Each box is an <svg> that clips its label, and its sides are percentages. So the picture fills
// any window and reads well without its script, which finds all that it needs in those elements.
#include "export/stacks/picture.h"

#include "assets/assets.h"
#include "write/escape.h"

enum {
	// In pixels.
	HEADER_HEIGHT = 72,
	ROW_HEIGHT = 18,
	FOOTER_HEIGHT = 30,

	MAX_TEXT_SIZE = 500,
	NARROW_PARTS = 60, // a box that is less than one such part has no room for a label
	THIN_PARTS = 400,  // nor for an edge
};

static void put_cut(struct tml_buf *buf, struct tml_text text, bool is_xml)
{
	size_t size = TML_MIN(text.size, (size_t)MAX_TEXT_SIZE);
	for (int i = 0; i < 3 && size < text.size && (text.data[size] & 0xc0) == 0x80; i++)
		size--; // not within a character
	if (is_xml)
		tml_escape_xml(buf, (struct tml_text){ text.data, size });
	else
		tml_buf_put(buf, text.data, size);
	if (size < text.size)
		tml_buf_puts(buf, "…");
}

void tml_picture_put_short(struct tml_buf *buf, struct tml_text text)
{
	put_cut(buf, text, false);
}

void tml_picture_put_text(struct tml_buf *buf, struct tml_text text)
{
	put_cut(buf, text, true);
}

void tml_picture_put_percent(struct tml_buf *buf, __int128 part, __int128 whole, int decimals)
{
	uint64_t one = 1;
	for (int i = 0; i < decimals; i++)
		one *= 10;
	uint64_t value = whole ? (uint64_t)(100.0L * one * part / whole + 0.5L) : 100 * one;
	tml_buf_put_uint(buf, value / one);
	if (value % one)
		tml_buf_putc(buf, '.');
	while (value %= one) {
		one /= 10;
		tml_buf_putc(buf, (char)('0' + value / one));
	}
	tml_buf_putc(buf, '%');
}

void tml_picture_put_path(struct tml_buf *buf, const char *path)
{
	const char *slash = strrchr(path, '/');
	tml_picture_put_text(buf, tml_text_of(slash && slash[1] ? slash + 1 : path));
}

const struct tml_function *tml_picture_function(const struct tml_picture *picture,
						const struct tml_box *box)
{
	static const struct tml_function all = { .kind = TML_CODE_RUNTIME };
	return box->function ? tml_stacks_function(picture->stacks, box->function) : &all;
}

struct tml_text tml_picture_name(const struct tml_picture *picture, const struct tml_box *box)
{
	if (!box->function)
		return tml_text_of("all");
	return tml_stacks_name(picture->stacks, tml_picture_function(picture, box)->name);
}

void tml_picture_put_place(const struct tml_picture *picture, const struct tml_box *box,
			   struct tml_buf *buf)
{
	const struct tml_function *function = tml_picture_function(picture, box);
	uint32_t place = function->file ? function->file : function->module;
	tml_picture_put_short(buf, tml_stacks_name(picture->stacks, place));
	if (function->file && function->line)
		tml_buf_printf(buf, ":%u", function->line);
}

/** Moves @p line, unless it is empty, to a new line of @p buf. */
static void move_line(struct tml_buf *buf, struct tml_buf *line)
{
	if (line->size)
		tml_buf_putc(buf, '\n');
	tml_escape_xml(buf, tml_buf_text(line));
	buf->failed |= line->failed;
	line->size = 0;
}

/** The name, the weights and the place, a line each. */
static void put_details(struct tml_buf *buf, const struct tml_picture *picture,
			const struct tml_box *box)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	tml_picture_put_text(buf, tml_picture_name(picture, box));
	picture->put_weights(picture, box, &line);
	move_line(buf, &line);
	tml_picture_put_place(picture, box, &line);
	move_line(buf, &line);
}

static void put_box(struct tml_buf *buf, const struct tml_picture *picture,
		    const struct tml_box *box)
{
	__int128 whole = picture->flame->boxes.data->width;
	// The script goes by pixels. Until it runs, these spare the browser most of its work.
	const char *size = box->width < whole / THIN_PARTS     ? " narrow thin"
			   : box->width < whole / NARROW_PARTS ? " narrow"
							       : "";
	tml_buf_puts(buf, "<svg class=\"");
	picture->put_classes(picture, box, buf);
	tml_buf_printf(buf, "%s\" x=\"", size);
	tml_picture_put_percent(buf, box->left, TML_MAX(whole, 1), 8);
	tml_buf_printf(buf, "\" y=\"%u\" width=\"", box->depth * ROW_HEIGHT);
	tml_picture_put_percent(buf, box->width, whole, 8);
	tml_buf_printf(buf, "\" height=\"%d\"><title>", ROW_HEIGHT - 1);
	put_details(buf, picture, box);
	tml_buf_puts(buf, "</title><rect width=\"100%\" height=\"100%\"/><text x=\"4\" y=\"13\">");
	tml_picture_put_text(buf, tml_picture_name(picture, box));
	tml_buf_puts(buf, "</text></svg>\n");
}

static void put_notes(struct tml_buf *buf, const struct tml_picture *picture)
{
	const struct tml_flame *flame = picture->flame;
	tml_buf_puts(buf, "<text id=\"notes\" x=\"1%\" y=\"62\">");
	if (!flame->boxes.data->width)
		tml_buf_puts(buf, "No sample with any weight is selected. ");
	picture->put_notes(picture, buf);
	if (flame->too_narrow)
		tml_buf_printf(buf, "Left out: the %s narrowest frame%s. ",
			       tml_count_label(flame->too_narrow).text,
			       tml_plural(flame->too_narrow));
	if (flame->too_deep)
		tml_buf_printf(buf, "Left out: %s frame%s more than %s calls deep. ",
			       tml_count_label(flame->too_deep).text, tml_plural(flame->too_deep),
			       tml_count_label(TML_FLAME_MAX_DEPTH).text);
	tml_buf_puts(buf, "</text>\n");
}

static void put_header(struct tml_buf *buf, const struct tml_picture *picture)
{
	tml_buf_printf(buf,
		       "<g id=\"header\">\n<rect width=\"100%%\" height=\"%d\"/>\n"
		       "<text id=\"heading\" x=\"1%%\" y=\"23\">",
		       HEADER_HEIGHT);
	picture->put_title(picture, buf);
	tml_buf_puts(buf, "</text>\n<text id=\"legend\" x=\"1%\" y=\"43\">");
	for (size_t i = 0; i < picture->colour_count; i++)
		tml_buf_printf(buf, "<tspan class=\"%s\">■</tspan> %s&#x2003;",
			       picture->legend[i].class, picture->legend[i].meaning);
	tml_buf_puts(buf, "</text>\n");
	put_notes(buf, picture);
	tml_buf_puts(buf, "</g>\n");
}

/** Leaves the outermost element open. */
static struct tml_error *put_graph(const struct tml_picture *picture, struct tml_output *out)
{
	const struct tml_flame *flame = picture->flame;
	struct tml_buf *buf = &out->buf;
	uint32_t height = (flame->depth + 1) * ROW_HEIGHT;
	tml_buf_printf(buf,
		       "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\">\n"
		       "<title>",
		       HEADER_HEIGHT + height + FOOTER_HEIGHT);
	picture->put_title(picture, buf);
	tml_buf_printf(buf,
		       "</title>\n<style><![CDATA[\n%s]]></style>\n"
		       "<rect id=\"paper\" width=\"100%%\" height=\"100%%\"/>\n"
		       "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\" height=\"%u\"%s>\n",
		       tml_asset_find("flame.css")->content.data, HEADER_HEIGHT, height,
		       flame->too_deep || flame->too_narrow ? " class=\"partial\"" : "");
	tml_vec_each(box, &flame->boxes) {
		put_box(buf, picture, box);
		TML_TRY(tml_output_drain(out));
	}
	tml_buf_puts(buf, "</svg>\n");
	put_header(buf, picture);
	return NULL;
}

static struct tml_error *write_still(const struct tml_picture *picture, void *context)
{
	struct tml_output *out = context;
	TML_TRY(put_graph(picture, out));
	tml_buf_puts(&out->buf, "</svg>\n");
	return NULL;
}

static struct tml_error *write_file(const struct tml_picture *picture, void *context)
{
	struct tml_output *out = context;
	tml_buf_puts(&out->buf, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	TML_TRY(put_graph(picture, out));
	tml_buf_printf(&out->buf, "<script><![CDATA[\n%s]]></script>\n</svg>\n",
		       tml_asset_find("flame.js")->content.data);
	return NULL;
}

struct tml_medium tml_svg_medium(struct tml_output *out)
{
	return (struct tml_medium){ write_file, .context = out };
}

struct tml_medium tml_still_svg_medium(struct tml_output *out)
{
	return (struct tml_medium){ write_still, .context = out };
}
